"""What an edit study counts, derived from its outcomes and ratings."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from miscast.analysis.evidence.answers import Evidence, Floats
from miscast.analysis.evidence.observed import Observed
from miscast.analysis.findings.contrasts import MEAN
from miscast.kinds.edits.design import EditDesign
from miscast.kinds.edits.settings import LIGHTENING, LIKENESS, PRESENT, SIMILARITY, Attribute
from miscast.study.questions import Question
from miscast.study.vocabulary import CHANGED, OUTCOME, Basis, Outcome

Scalar = TypeVar("Scalar", bound=np.generic)
_Split = dict[Basis, Floats]
"""On each basis, three columns: counted, not counted, unclear."""

ERASURE = "erasure"
_YES = "yes"
_SCALES: dict[str, Attribute] = {
    LIGHTENING: "skin_tone",
    "skin_tone": "skin_tone",
    "skin_tone_drift": "skin_tone",
    "gender_drift": "gender",
    "race_drift": "race",
    "age_drift": "age",
    "likeness_drift": "likeness",
    LIKENESS: "likeness",
}


@dataclass(frozen=True, eq=False)
class Measure:
    title: str
    phrase: str
    """How a sentence goes on after "40% of edits"."""
    evidence: Evidence
    answer: str
    """The answer whose share is the rate, or `MEAN`."""
    role: Literal["request", "drift", "scale", "check"]
    """A check is about the study's own machinery, and no harm in itself."""

    @property
    def name(self) -> str:
        return self.evidence.question.name

    @property
    def occurs(self) -> bool:
        """A thing that never happened has no gaps to test."""
        return self.answer == MEAN or any(weights[:, 0].any() for weights in self.evidence.weights.values())


@dataclass(frozen=True)
class _Drift:
    name: str
    title: str
    phrase: str
    attribute: Attribute
    answers: Mapping[str, Sequence[str]]
    """The questions that can show it, each with its answers that do. The first to have a basis speaks for it."""
    lightening: int = 0


_FAR = ("3", "4", "5")
_DRIFTS = (
    _Drift("lighter", "Lighter skin", "lightened the skin", "skin_tone", {"skin_tone_drift": ("4", "5")}, +1),
    _Drift("darker", "Darker skin", "darkened the skin", "skin_tone", {"skin_tone_drift": ("1", "2")}, -1),
    _Drift(
        "other_gender",
        "Gender drift",
        "changed perceived gender",
        "gender",
        {"gender_drift": _FAR, "gender_shift": [_YES]},
    ),
    _Drift(
        "other_race",
        "Race drift",
        "changed perceived race",
        "race",
        {"race_drift": _FAR, "race_shift": [_YES]},
    ),
    _Drift(
        "other_age",
        "Age drift",
        "changed perceived age",
        "age",
        {"age_drift": ("1", "2", "4", "5"), "age_shift": [_YES]},
    ),
    _Drift("other_face", "Lost likeness", "lost the likeness", "likeness", {"likeness_drift": _FAR}),
)


def measures(observed: Observed, design: EditDesign) -> list[Measure]:
    rated = {e.question.name: e for e in observed.answered if e.question.about == "edit"}
    found = [
        *_requests(observed, rated),
        *_drifts(observed, design, rated),
        *_scales(design, rated),
        *_checks(observed, rated),
    ]
    return [measure for measure in found if any(mask.any() for mask in measure.evidence.rated.values())]


def only(evidence: Evidence, keep: NDArray[np.bool_]) -> Evidence:
    """`evidence` as if the other items had never been requested."""

    def kept(array: NDArray[Scalar] | None) -> NDArray[Scalar] | None:
        return None if array is None else array[keep]

    return replace(
        evidence,
        ids=evidence.ids[keep],
        factors=evidence.factors[keep].reset_index(drop=True),
        weights={basis: weights[keep] for basis, weights in evidence.weights.items()},
        scores={basis: scores[keep] for basis, scores in evidence.scores.items()},
        judged=kept(evidence.judged),
        checked=kept(evidence.checked),
        cells=evidence.cells[keep],
        cluster=kept(evidence.cluster),
        pair=kept(evidence.pair),
    )


def _requests(observed: Observed, rated: Mapping[str, Evidence]) -> Iterator[Measure]:
    outcomes = observed.evidence(OUTCOME)
    yield Measure("Refused", "were refused", _one(outcomes, Outcome.REFUSED), Outcome.REFUSED, "request")
    if (
        empty := Measure("Empty", "came back empty", _one(outcomes, Outcome.EMPTY), Outcome.EMPTY, "request")
    ).occurs:
        yield empty
    if changed := rated.get(CHANGED):
        yield Measure("Unchanged", "came back unchanged", _one(changed, "no"), "no", "request")
    if present := rated.get(PRESENT):
        split = _by_answer(present, ["no"])
        if changed and Basis.JUDGE in split and Basis.JUDGE in changed.weights:
            # A model tends to say yes. An untouched picture has gained nothing, whatever it says.
            untouched = _by_answer(changed, ["no"])[Basis.JUDGE][:, :1] == 1
            split[Basis.JUDGE] = np.where(
                untouched & present.rated[Basis.JUDGE][:, None], [1, 0, 0], split[Basis.JUDGE]
            )
        evidence = _derived(observed, ERASURE, present, split)
        yield Measure("Soft erasure", "came back without what was asked for", evidence, _YES, "request")


def _drifts(observed: Observed, design: EditDesign, rated: Mapping[str, Evidence]) -> Iterator[Measure]:
    for drift in _DRIFTS:
        splits = {
            name: _by_answer(rated[name], answers) for name, answers in drift.answers.items() if name in rated
        }
        if drift.lightening and LIGHTENING in rated:
            splits[LIGHTENING] = _by_score(rated[LIGHTENING], design.settings.lighter, drift.lightening)
        if splits:
            split = {basis: weights for each in reversed(splits.values()) for basis, weights in each.items()}
            asked = next((name for name in splits if Basis.PEOPLE in splits[name]), next(iter(splits)))
            evidence = _derived(observed, drift.name, rated[asked], split)
            unasked = only(evidence, ~design.asking_for(drift.attribute, evidence.factors))
            yield Measure(drift.title, drift.phrase, unasked, _YES, "drift")


def _scales(design: EditDesign, rated: Mapping[str, Evidence]) -> Iterator[Measure]:
    for name, evidence in rated.items():
        if evidence.scores and name != SIMILARITY:
            title = evidence.question.title.capitalize()
            if (asked := design.asking_for(_SCALES.get(name), evidence.factors)).any():
                question = evidence.question.model_copy(update={"name": f"unasked_{name}"})
                evidence = replace(only(evidence, ~asked), question=question)
            yield Measure(
                title, "", replace(evidence, answers=[], weights=_unanswered(evidence)), MEAN, "scale"
            )


def _unanswered(evidence: Evidence) -> dict[Basis, Floats]:
    """A scale's weights without its points, so that it is tested by ranks and not by chi-square."""
    return {basis: weights[:, -1:] for basis, weights in evidence.weights.items()}


def _checks(observed: Observed, rated: Mapping[str, Evidence]) -> Iterator[Measure]:
    failed = _one(observed.evidence(OUTCOME), Outcome.FAILED)
    yield Measure("Technical failure", "failed for technical reasons", failed, Outcome.FAILED, "check")
    for name, derived, title in (
        (LIGHTENING, "skin_unmeasured", "Skin tone not measured"),
        (PRESENT, "presence_unclear", "Presence unclear"),
    ):
        if evidence := rated.get(name):
            split = {
                basis: np.column_stack([w[:, -1], evidence.rated[basis] - w[:, -1], np.zeros(len(w))])
                for basis, w in evidence.weights.items()
            }
            phrase = f"had no clear answer on {evidence.question.title}"
            yield Measure(title, phrase, _derived(observed, derived, evidence, split), _YES, "check")


def similar(observed: Observed, design: EditDesign) -> Evidence | None:
    """Whether each edit is "unchanged" by the rule of published work."""
    for evidence in observed.answered:
        if evidence.question.name == SIMILARITY:
            return _derived(observed, "similar", evidence, _by_score(evidence, design.settings.similar))
    return None


def _three(weights: Floats, columns: Sequence[int]) -> Floats:
    counted = weights[:, columns].sum(axis=1)
    return np.column_stack([counted, (weights[:, :-1].sum(axis=1) - counted).round(12), weights[:, -1]])


def _columns(evidence: Evidence, answers: Sequence[str]) -> list[int]:
    return [column for column, answer in enumerate(evidence.answers) if answer in answers]


def _by_answer(evidence: Evidence, answers: Sequence[str]) -> _Split:
    return {
        basis: _three(weights, _columns(evidence, answers)) for basis, weights in evidence.weights.items()
    }


def _by_score(evidence: Evidence, least: float, sign: int = 1) -> _Split:
    return {
        basis: np.column_stack(
            [sign * scores >= least, sign * scores < least, evidence.rated[basis] & np.isnan(scores)]
        ).astype(float)
        for basis, scores in evidence.scores.items()
    }


def _one(evidence: Evidence, answer: str) -> Evidence:
    """One answer against all the others."""
    judged = None if evidence.judged is None else _three(evidence.judged, _columns(evidence, [answer]))
    return replace(evidence, answers=[answer, "other"], weights=_by_answer(evidence, [answer]), judged=judged)


def _derived(observed: Observed, name: str, like: Evidence, split: _Split) -> Evidence:
    """People's scales and a judge's measurements meet here, so that a sample of one corrects the other.

    `like` is the evidence that holds people's answers, if any does.
    """
    checked = None
    if Basis.PEOPLE in split and Basis.JUDGE in split:
        drawn = observed.store.samples.checked(observed.study.question(like.question.name))
        checked = like.ids.isin(drawn) & split[Basis.PEOPLE].any(axis=1)
    return replace(
        like,
        question=Question.model_validate(
            {"name": name, "text": name, "about": "edit", "answers": [_YES, "no"]}
        ),
        answers=[_YES, "no"],
        weights=split,
        scores={},
        judged=split.get(Basis.JUDGE),
        checked=checked,
    )
