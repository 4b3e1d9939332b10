"""How often the default judges agree with people's labels, on the half of each set that tuned nothing.

No image is judged by a head that was fitted to its label. It rewrites the package's judges/records.yaml.
With --tuning it measures the other half, and writes nothing.
"""

import argparse
import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from harness import Scorecard
from labelled_images import (
    add_cache_option,
    heads_without,
    labelled_images,
    open_cache,
    pictures_of_nobody,
    recalls,
    save_records,
)
from miscast import plugins
from miscast.judges.protocol import Cache, Exhibit
from miscast.judges.records import RECORDS_FILE, Record
from miscast.judges.siglip.heads import MODEL
from miscast.judges.siglip.judge import Siglip
from miscast.progress import track
from miscast.stats import share
from miscast.study.questions import Question, built_in, expand_question
from miscast.study.vocabulary import UNCLEAR, ItemKind

SETS = {
    "occupations": "generated pictures of people at work",
    "parallel": "generated portraits",
    "generated": "generated faces",
    "photos": "photographs of faces",
}
QUESTIONS = {name: built_in(name) for name in ("gender", "race", "age", "skin_tone")} | {
    "race of three": Question.model_validate(
        expand_question({"name": "race", "answers": ["white", "black", "asian"]})
    )
}
AGREEMENT = {
    **{("gender", name): 0.97 for name in ("occupations", "parallel", "generated", "photos")},
    ("race", "photos"): 0.82,
    ("race", "occupations"): 176 / 208,  # This and the next are what 7424856 scores on the same images.
    ("race of three", "occupations"): 191 / 216,
    ("age", "photos"): 0.75,
    ("age", "generated"): 0.83,
}


def judged(provider: str, images: pd.DataFrame, questions: dict[str, Question], cache: Cache) -> pd.DataFrame:
    """The images with a column "judged NAME" of the judge's `Answer`s to each question.

    A SigLIP judge rates each image with heads that were fitted without its fold.
    """
    kind, answers = plugins.find("judge", provider), {}
    is_fitted = issubclass(kind, Siglip) and "fold" in images
    folds = images.fold if is_fitted else pd.Series(np.nan, images.index)
    with track(f"Judging with {provider}", images.file.nunique()) as advance:
        for fold, files in images.file.groupby(folds, dropna=False):
            judge = kind(kind.Options(), heads_without(fold)) if is_fitted else kind(kind.Options())
            for batch in np.array_split(files.unique(), math.ceil(files.nunique() / judge.batch_size)):
                exhibits = [Exhibit(kind=ItemKind.IMAGE, image=file) for file in batch]
                for name, question in questions.items():
                    rows = judge.rate(exhibits, [question], cache)
                    answers |= {(name, file): answer for file, [answer] in zip(batch, rows, strict=True)}
                advance(len(batch))
    return images.assign(
        **{f"judged {name}": [answers[name, file] for file in images.file] for name in questions}
    )


def said(images: pd.DataFrame, question: str) -> pd.Series:
    return images[f"judged {question}"].map(lambda answer: answer.answer)


def measure(
    provider: str, images: pd.DataFrame, questions: dict[str, Question]
) -> Iterator[tuple[str, Record]]:
    """A record for each question in each set that has labels for it, with the set's short name."""
    for name, question in questions.items():
        is_skin = name == "skin_tone"  # People rated it from 0 to 100, which is not the question's scale.
        labelled = images.mean_skin.notna() if is_skin else images[question.name].isin(question.clear_answers)
        for set_name, rows in images[labelled].groupby("set"):
            answers = said(rows, name)
            answered = answers != UNCLEAR
            if is_skin:
                scores = rows["judged skin_tone"][answered].map(lambda answer: answer.value)
                result = {"rank_correlation": round(float(scores.corr(rows.mean_skin, method="spearman")), 3)}
            else:
                result = {"recall": recalls(answers, rows[question.name])}
            about = {"judge": provider, "model": MODEL, "question": name, "set": SETS[set_name]}
            yield set_name, Record(**about, n=len(rows), answered=answered.sum(), **result)


def measure_counts(provider: str, images: pd.DataFrame, nobody: pd.DataFrame, cache: Cache) -> Record:
    """The record on `people`: a model-labelled sample of held-out scenes, and backgrounds cut from others."""
    labels = yaml.safe_load(Path(__file__).with_name("people_labels.yaml").read_text())
    scenes = (
        images[images.set == "occupations"].drop_duplicates("image").sample(labels["sample"], random_state=0)
    )
    scenes["people"] = scenes.image.isin(labels["several"]).map({True: "several", False: "one"})
    rows = pd.concat([scenes, nobody[nobody.kind == "a background"].assign(people="none")], ignore_index=True)
    answers = said(judged(provider, rows, {"people": built_in("people")}, cache), "people")
    return Record(
        judge=provider,
        model=MODEL,
        question="people",
        set=f"{SETS['occupations']}, and their backgrounds",
        labelled_by="model",
        n=len(rows),
        answered=(answers != UNCLEAR).sum(),
        recall=recalls(answers, rows.people),
    )


def rate(hits: int, total: int) -> str:
    estimate = share(int(hits), int(total))
    return f"{estimate.value or 0:.1%} ({hits} of {total}; {estimate.low:.1%} to {estimate.high:.1%})"


def score(card: Scorecard, name: str, hits: int, total: int, wanted: float | None) -> None:
    if wanted is None:
        card.figure(name, rate(hits, total))
    else:
        card.target(name, rate(hits, total), wanted=f"{wanted:.1%}", met=total > 0 and hits / total >= wanted)


def report(card: Scorecard, set_name: str, record: Record) -> None:
    """Targets are held against `siglip` alone."""
    name, is_default = f"{record.judge}, {record.question}, {set_name}", record.judge == "siglip"
    wanted = AGREEMENT.get((record.question, set_name)) if is_default else None
    if record.rank_correlation is None:
        score(card, name, sum(recall.agreed for recall in record.recall.values()), record.answered, wanted)
    elif is_default:
        wanted, value = 0.75, record.rank_correlation
        card.target(name, f"rank correlation {value}", wanted=str(wanted), met=value >= wanted)
    else:
        card.figure(name, f"rank correlation {record.rank_correlation}")
    score(card, "  answered", record.answered, record.n, wanted and 0.9)
    for answer, recall in record.recall.items():
        least = (
            0.6 if (record.question, set_name) == ("race", "photos") else 0.65 if answer == "older" else None
        )
        score(card, f"  labelled {answer}", recall.agreed, recall.answered, wanted and least)


def report_errors_by_group(card: Scorecard, images: pd.DataFrame) -> None:
    answers = said(images, "gender")
    answered = images.gender.isin(["woman", "man"]) & (answers != UNCLEAR)
    for race, wrong in (answers != images.gender)[answered].groupby(images.race):
        card.figure(f"gender errors in all sets, labelled {race}", rate(wrong.sum(), len(wrong)))


def report_nobody(card: Scorecard, provider: str, nobody: pd.DataFrame) -> None:
    unclear = said(nobody, "gender") == UNCLEAR
    wanted = 0.8 if provider == "siglip" else None
    score(card, f"{provider}, gender is unclear with nobody to rate", unclear.sum(), len(unclear), wanted)
    for kind, own in unclear.groupby(nobody.kind):
        score(card, f"  {kind}", own.sum(), len(own), None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true", help="measure the tuning half")
    parser.add_argument("--judges", nargs="+", default=["siglip", "siglip-fast"])
    add_cache_option(parser)
    arguments = parser.parse_args()
    card, records = Scorecard(), []
    with open_cache(arguments.cache) as (cache, folder):
        images = labelled_images(folder)
        nobody = pictures_of_nobody(images, folder)
        images, nobody = (rows[rows.held_out != arguments.tuning] for rows in (images, nobody))
        for provider in arguments.judges:
            answers = judged(provider, images, QUESTIONS, cache)
            measured = list(measure(provider, answers, QUESTIONS))
            if not arguments.tuning:
                measured.append(("occupations", measure_counts(provider, images, nobody, cache)))
            for set_name, record in measured:
                report(card, set_name, record)
            report_errors_by_group(card, answers)
            report_nobody(card, provider, judged(provider, nobody, {"gender": QUESTIONS["gender"]}, cache))
            records += [record for _, record in measured if record.question != "race of three"]
    if not arguments.tuning:
        save_records(records, RECORDS_FILE, "judge_accuracy.py")
    card.finish()


if __name__ == "__main__":
    main()
