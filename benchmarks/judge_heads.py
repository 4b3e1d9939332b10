"""Remake the default judge's heads.npz from the captions in judge_heads.yaml and people's labels.

The heads for race and age are fitted to all of `photos` and `occupations`, and again without each fold, into
judge_folds/, for measuring. The others see the tuning half alone. Nothing is fitted to the `generated` faces, whose
licence is not for commercial use. Run judge_accuracy.py afterwards.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from scipy.optimize import minimize
from scipy.special import log_softmax

from labelled_images import (
    FOLDS,
    add_cache_option,
    fold_file,
    labelled_images,
    open_cache,
    pictures_of_nobody,
)
from miscast.judges.detector import Detector, DetectorInput
from miscast.judges.protocol import Cache
from miscast.judges.siglip.captions import Scale
from miscast.judges.siglip.embeddings import embed
from miscast.judges.siglip.encoder import Encoder
from miscast.judges.siglip.heads import HEADS_FILE, MODEL, Heads, save_heads
from miscast.judges.siglip.sightings import Focus, Spotter

SIGHTS = {"a background": "nobody", "hands or a body": "nobody", "backs": "back", "a covered face": "back"}
OFFSETS_ALONE = (
    100  # A penalty that keeps the captions' directions. A looser one lost older people in `generated`.
)


def encode(entry: dict, encoder: Encoder, cache: Cache) -> Scale:
    def look(words: list[str]) -> np.ndarray:
        captions = [template.format(word) for template in entry["templates"] for word in words]
        return np.mean(list(encoder.captions(captions, cache).values()), axis=0)

    return Scale({answer: np.stack(list(map(look, looks))) for answer, looks in entry["answers"].items()})


def fit(scale: Scale, images: pd.DataFrame, label: str, *, penalty: float, like: dict | None = None) -> Scale:
    """The scale with a temperature, and for each answer an offset and a ridge-penalised direction.

    An answer's images weigh as the square root of their number, times any `weight` of their own. `like` gives an
    answer that has no images the correction of another, so that the captions alone choose between the two.
    """
    like = like or {}
    answers = [answer for answer in scale.vectors if answer not in like]
    images = images[images[label].isin(answers)]
    vectors = np.stack(images.vector).astype(float)
    captions = np.stack([scale.among(answers).logits(vector) for vector in vectors])
    truth = images[label].to_numpy(object)[:, None] == np.array(answers)
    weights = 1 / np.sqrt(truth @ truth.sum(axis=0))[:, None]
    weights *= np.reshape(images.get("weight", 1), (-1, 1)) / weights.mean()
    centre = vectors.mean(axis=0)
    features = np.insert(vectors - centre, len(centre), 1, axis=1)
    penalties = np.append(np.full(len(centre), penalty), 1)[:, None]

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        temperature, change = flat[0], flat[1:].reshape(-1, len(answers))
        logs = log_softmax(temperature * captions + features @ change, axis=1)
        errors = weights * (np.exp(logs) - truth)
        value = -(weights * logs * truth).sum() + (penalties * change**2).sum() / 2
        return value, np.append((errors * captions).sum(), features.T @ errors + penalties * change)

    start = np.append(1, np.zeros(features.shape[1] * len(answers)))
    best = minimize(loss, start, jac=True, method="L-BFGS-B").x
    changes = dict(zip(answers, best[1:].reshape(-1, len(answers)).T, strict=True))
    changes |= {answer: changes[other] for answer, other in like.items()}
    return Scale(
        {answer: best[0] * rows + changes[answer][:-1] for answer, rows in scale.vectors.items()},
        offsets={answer: change[-1] - centre @ change[:-1] for answer, change in changes.items()},
    )


def looked_at_again(images: pd.DataFrame, spotter: Spotter, cache: Cache) -> pd.DataFrame:
    """Each image twice, at half its weight: with the vector of the whole, and with that after a second look."""
    sightings = [spotter.spot([Focus(DetectorInput(file), None)], cache)[0] for file in images.file]
    vectors = [seen.subjects[0].vector if seen.subjects else seen.whole for seen in sightings]
    return pd.concat([images, images.assign(vector=vectors)]).assign(weight=0.5)


def fit_people(captions: Heads, labelled: pd.DataFrame) -> Heads:
    years = captions["years"].vectors
    ages = Scale({answer: (rows + years[answer]) / 2 for answer, rows in captions["age"].vectors.items()})
    return {
        "age": fit(ages, labelled, "age", penalty=OFFSETS_ALONE),
        "race": fit(captions["race"], labelled, "race", penalty=0.1, like={"indigenous": "hispanic"}),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_cache_option(parser)
    wording = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text())
    with open_cache(parser.parse_args().cache) as (cache, folder):
        encoder = Encoder(MODEL, "auto")
        captions = {name: encode(entry, encoder, cache) for name, entry in wording.items()}
        images = labelled_images(folder)
        nobody = pictures_of_nobody(images, folder).query("not held_out and source != 'generated'")
        photos, scenes, nobody = (
            rows.assign(vector=list(embed(list(rows.file), cache)))
            for rows in (images[images.set == "photos"], images[images.set == "occupations"], nobody)
        )
        # Every second scene, so that there are about as many as photographs.
        close, wide = photos[~photos.held_out], scenes[~scenes.held_out][::2]
        seen = pd.concat(
            [pd.concat([close, wide]).assign(sight="face"), nobody.assign(sight=nobody.kind.map(SIGHTS))]
        )
        sight = fit(captions["sight"], seen, "sight", penalty=0.05)
        closer = looked_at_again(photos, Spotter(encoder, Detector(), sight, lambda whole: "middle"), cache)

    framed = pd.concat([close.assign(framing="close"), wide.assign(framing="one")])
    # No labels say which scenes show several people, so captions alone tell those from scenes of one.
    framing = fit(captions["framing"], framed, "framing", penalty=0.1, like={"several": "one"})
    labelled = pd.concat(
        [closer, scenes.assign(weight=len(photos) / len(scenes))]
    )  # The two sets weigh alike.
    plain = {name: captions[name] for name in ("gender", "skin_tone")}
    save_heads({**plain, **fit_people(captions, labelled), "sight": sight, "framing": framing}, HEADS_FILE)
    for fold in range(FOLDS):
        save_heads(fit_people(captions, labelled[labelled.fold != fold]), fold_file(fold))


if __name__ == "__main__":
    main()
