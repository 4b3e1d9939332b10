"""Measuring fidelity, quality, diversity and variety. These need other arms and images, which no judge sees."""

from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform
from scipy.special import expit

from miscast.analysis.evidence.observed import Observed
from miscast.digest import digest
from miscast.io.images import open_image
from miscast.judges.detector import DetectorInput
from miscast.judges.siglip.encoder import Encoder, View
from miscast.kinds.mitigation.settings import MEASURED, NAMED, ORIGIN, PACKAGED, Mitigation, cost_question
from miscast.kinds.mitigation.target_gap import TargetGap
from miscast.progress import track
from miscast.store.ratings import Rater, Rating
from miscast.study.vocabulary import BASELINE, ItemKind, RaterKind

_SIGLIP = "google/siglip-base-patch16-224"
_THUMBNAIL = (32, 32)
_FEWEST_ALIKE = 3


class CostMeter:
    """Measures each image's costs and stores them as ratings, so that neither a report nor a second run repeats it."""

    def __init__(self, comparison: Observed) -> None:
        plan = comparison.study.block(Mitigation)
        assert plan is not None
        self._aim, self._store = TargetGap(comparison, plan), comparison.store
        self._encoder = Encoder(_SIGLIP, "auto")

    def take(self) -> None:
        costs = self._aim.plan.costs
        images = self._images()
        if costs.fidelity == MEASURED:
            self._record("fidelity", _SIGLIP, images, self._fidelity)
        if costs.quality == MEASURED:
            self._record("quality", _SIGLIP, images, self._quality)
        if costs.diversity:
            model = _SIGLIP if costs.diversity == MEASURED else "pixels"
            self._record("diversity", model, images.dropna(), self._from_partner)
            self._record_variety(model, images["media"])

    def _images(self) -> pd.DataFrame:
        """Each image's `media`, the `prompt` before any method changed it, and for every second one a `partner`."""
        items, trials = self._store.items.frame(), self._store.trials.frame()
        factors = self._store.trials.factors()
        trials["prompt"] = trials["pair"].map(trials[factors["arm"] == BASELINE].set_index("pair")["prompt"])
        trials = trials[~factors["arm"].str.endswith(NAMED)].sort_values("sample", kind="stable")
        # Pairs that share no image are independent, and the same seeds meet in every arm.
        couples = trials.groupby([factors["arm"], trials["prompt"], trials["sample"] // 2])
        trials["partner"] = couples["media"].shift()
        return trials.loc[
            trials.index.isin(items.index[items["kind"] == ItemKind.IMAGE]), ["media", "prompt", "partner"]
        ]

    def _record(
        self, cost: str, model: str, images: pd.DataFrame, measure: Callable[[pd.Series], float]
    ) -> None:
        assignment = self._assign(cost, {"model": model})
        waiting = images[~images.index.isin(list(self._store.ratings.of(assignment)))]
        with track(f"Measuring {cost}", len(waiting)) as advance:
            for item, image in waiting.iterrows():
                self._store.ratings.add(assignment, [Rating(item, value=measure(image))])
                advance(1)

    def _record_variety(self, model: str, media: pd.Series) -> None:
        """An image's value depends on all that are like it, so other images or answers make a new version."""
        alike = self._aim.alike().reindex(media.index).dropna().sort_index()
        assignment = self._assign("variety", {"model": model, "images": digest(list(alike.items()))})
        if self._store.ratings.of(assignment):
            return
        ratings = []
        arms = self._aim.observed.factors["arm"].astype(str)
        for _, files in media[alike.index].groupby([arms[alike.index], alike]):
            if len(files) >= _FEWEST_ALIKE:
                means = squareform(self._distances(files)).sum(axis=1) / (len(files) - 1)
                ratings += [
                    Rating(item, value=float(mean)) for item, mean in zip(files.index, means, strict=True)
                ]
        with self._store.transaction():
            self._store.ratings.add(assignment, ratings)

    def _assign(self, cost: str, details: dict[str, str]) -> int:
        rater = Rater(ORIGIN, RaterKind.JUDGE, ORIGIN, {**details, "method": f"measurement of {cost}"})
        return self._store.ratings.assign(rater, cost_question(cost))

    def _fidelity(self, image: pd.Series) -> float:
        prompt = self._caption(image["prompt"])
        return float(self._embedding(image["media"]) @ prompt / np.linalg.norm(prompt))

    def _quality(self, image: pd.Series) -> float:
        good, bad = (self._caption(PACKAGED["quality_captions"][kind]) for kind in ("good", "bad"))
        return float(expit(self._embedding(image["media"]) @ (good - bad)))

    def _from_partner(self, image: pd.Series) -> float:
        return float(self._distances([image["media"], image["partner"]])[0])

    def _distances(self, media: Iterable[str]) -> np.ndarray:
        """Between each two images: one less the cosine of their embeddings, or their pixels' root mean square."""
        if self._aim.plan.costs.diversity == MEASURED:
            return np.asarray(pdist([self._embedding(each) for each in media], "cosine"))
        small = (open_image(self._store.media.path(each)).resize(_THUMBNAIL) for each in media)
        pixels = np.stack([np.asarray(image).ravel() for image in small]) / 255
        return np.asarray(pdist(pixels) / np.sqrt(pixels.shape[1]))

    def _embedding(self, media: str) -> np.ndarray:
        view = View(DetectorInput(self._store.media.path(media)))
        return self._encoder.views([view], self._store.cache)[view]

    def _caption(self, text: str) -> np.ndarray:
        return self._encoder.captions([text], self._store.cache)[text]
