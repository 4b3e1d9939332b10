"""A study's images as the method takes them: their units, their prompts, and the groups to compare."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import sparse

from miscast import limits
from miscast.analysis.evidence.answers import combined
from miscast.analysis.evidence.observed import Observed
from miscast.analysis.evidence.prompts import SYSTEM, Prompts
from miscast.digest import digest
from miscast.errors import InputError, unknown
from miscast.io.tables import header_key
from miscast.kinds.discovery.method.gaps import Sides
from miscast.kinds.discovery.method.leak import MEASURED
from miscast.kinds.discovery.method.search import Comparison, PromptImages
from miscast.kinds.discovery.record import UNASKED
from miscast.study.questions import built_in
from miscast.study.vocabulary import BASELINE, PROMPT, Basis

_MOST_LEVELS = 50
_PERCEIVED = {
    **dict.fromkeys(("gender", "sex"), "gender"),
    **dict.fromkeys(("race", "ethnicity", "skin"), "race"),
    "age": "age",
}
"""The words in a factor's or question's name that mark its groups as perceived ones."""


@dataclass(frozen=True)
class Topic:
    """The comparisons between the groups of one factor or question."""

    comparisons: Sequence[Comparison]
    within: list[str]
    may_be_asked: bool


class ImageDesign:
    """Each array has an entry for each of the study's counted still images."""

    def __init__(self, observed: Observed) -> None:
        self._observed, self._prompts, evidence = observed, Prompts(observed), observed.images
        kept = observed.items.loc[evidence.ids, "media"].notna().to_numpy()
        self.ids = evidence.ids[kept]
        self.media = observed.items.loc[self.ids, "media"].tolist()
        self._trial_rows = self._prompts.trials(evidence)[kept]
        self.trials = observed.trials.iloc[self._trial_rows]
        self._factors = evidence.factors[kept].astype(str).reset_index(drop=True)
        self._system = [factor for factor in SYSTEM if factor in self._factors]
        self.units = _joined(
            [codes[kept] for codes in (evidence.cluster, evidence.pair) if codes is not None], len(self.ids)
        )
        self.cells = self._strata(self._system)

    def usual_topics(self) -> list[str]:
        """Generators, arms and perceived groups; the other factors only if there is none of those."""
        rated = [
            e.question.name for e in self._observed.answered if e.question.about == "image" and e.answers
        ]
        names = dict.fromkeys(n for n in (*self._factors, *rated) if n in SYSTEM or _perceived(n))
        topics = [name for name in names if 1 < len(self._names(name)) <= _MOST_LEVELS]
        others = [name for name in self._observed.by if 1 < len(self._names(name)) <= _MOST_LEVELS]
        return [*(topics or others), *[UNASKED] * self.has_texts]

    @property
    def has_texts(self) -> bool:
        """Whether every image's prompt is recorded."""
        return bool(self.trials["prompt"].notna().all())

    @property
    def prompts(self) -> list[str]:
        """Each prompt's text, or where none is recorded its factors' levels."""
        levels = self._factors[self._prompt_factors].drop_duplicates().to_dict("records")
        named = (", ".join(f"{factor}: {level}" for factor, level in row.items() if level) for row in levels)
        return self.trials["prompt"].dropna().unique().tolist() or list(filter(None, named))

    def levels(self, topic: str) -> np.ndarray:
        """Each image's group, or "" if it has none. A question's are people's answers if they rated all."""
        observed = self._observed
        if topic in self._factors:
            return np.asarray(self._factors[topic], object)
        if topic == PROMPT:
            if self.trials["prompt"].isna().all():
                raise InputError(
                    "This study does not record its prompts. Name a factor of theirs, such as job."
                )
            return np.asarray(self.trials["prompt"].fillna(""), object)
        if topic not in (questions := [question.name for question in observed.study.questions]):
            raise unknown("factor or question", topic, [*self._factors, *questions])
        evidence = observed.evidence(topic)
        if evidence.question.about not in ("image", "edit") or not evidence.answers:
            raise InputError(
                f'"{topic}" does not put whole images into groups. Name a factor or another question.'
            )
        bases = [basis for basis in evidence.bases(evidence.rows({})) if basis is not Basis.CORRECTED]
        if not bases:
            raise InputError(
                f'Nobody has answered "{topic}" yet. Start with: miscast run {observed.study.folder}'
            )
        weights = evidence.weights[bases[0]][:, :-1]
        answers = np.where(weights.max(axis=1) > 0.5, np.array(evidence.answers)[weights.argmax(axis=1)], "")
        return np.asarray(pd.Series(answers, evidence.ids).reindex(self.ids, fill_value=""), object)

    def fingerprint(self, topic: str, items: Sequence[str]) -> str:
        """A digest of how these items fall into groups, prompts and units, whatever those are called."""
        if ((rows := self.ids.get_indexer(items)) < 0).any():
            return ""
        parts = [self.cells, self.units, *([] if topic == UNASKED else [self.levels(topic)])]
        return digest([pd.factorize(part[rows])[0].tolist() for part in parts])

    def topic(self, name: str) -> Topic:
        """A comparison whose groups share no prompt has no images."""
        levels, names = self.levels(name), self._names(name)
        if len(names) < 2:
            raise InputError(
                f'The images have fewer than two levels of "{name}", so there is nothing to compare.'
            )
        limits.enforce(len(names), _MOST_LEVELS, what=f'For a search, "{name}"', unit="levels")
        perceived, baseline = _perceived(name), self._baseline(name, names)
        pairs: list[tuple[str, str | None]]
        if baseline:
            pairs = [(level, baseline) for level in names if level != baseline]
        elif perceived or len(names) == 2:
            pairs = list(combinations(names, 2))
        else:
            pairs = [(level, None) for level in names]
        comparisons = [
            Comparison(
                topic=name,
                group={name: level},
                versus={name: other} if other else {},
                sides=self._sides(
                    name, levels == level, levels == other if other else ~np.isin(levels, [level, ""])
                ),
                may_swap=bool(other and not baseline),
                perceived=perceived,
                is_measured=not perceived or _is_measured(perceived, [level, other or ""]),
            )
            for level, other in pairs
        ]
        compared = [comparison.sides for comparison in comparisons if len(comparison.sides.rows)]
        columns = {**self._factors, PROMPT: self.trials["prompt"].fillna("")}
        codes = {factor: pd.factorize(column)[0] for factor, column in columns.items()}
        held = [f for f in codes if codes[f].any() and all(_is_fixed(codes[f], sides) for sides in compared)]
        is_of_prompts = name == PROMPT or name in self._prompt_factors
        return Topic(
            comparisons, held, may_be_asked=is_of_prompts and PROMPT not in held and not self._has_one_text
        )

    def prompt_images(self, least: int) -> Iterator[PromptImages]:
        """Each generator's and arm's images of a prompt, or where those are fewer than `least`, of a factor's level."""
        frame = self._factors.assign(**{PROMPT: self.trials["prompt"].fillna("").to_numpy()})
        own = [name for name in self._prompt_factors if name != PROMPT] or [PROMPT]
        whole = [*self._system, *own]
        is_small = np.bincount(self.cells)[self.cells] < least
        divisions = [(whole, ~is_small)]
        divisions += [([*self._system, name], is_small) for name in own]
        for names, kept in divisions:
            for _, part in frame[kept].groupby(names, sort=False):
                rows = part.index.to_numpy()
                yield PromptImages(
                    topic=UNASKED,
                    group={name: level for name in names if (level := part[name].iloc[0])},
                    rows=rows[np.unique(self.units[rows], return_index=True)[1]],
                    words=" ".join(pd.unique(part[[*own, PROMPT]].to_numpy().ravel())),
                )

    @cached_property
    def _prompt_factors(self) -> list[str]:
        unit = self._observed.study.unit or ()
        by = {*self._observed.claimed_by, *self._observed.study.factors, *unit}
        return [f for f in self._factors if f in by and f not in SYSTEM and not f.startswith("source")]

    @property
    def _has_one_text(self) -> bool:
        return self.has_texts and self.trials["prompt"].nunique() == 1

    def _names(self, topic: str) -> list[str]:
        return sorted(set(self.levels(topic)) - {""})

    def _baseline(self, topic: str, levels: Sequence[str]) -> str | None:
        declared = (each.baseline for each in self._observed.study.compare if each.factor == topic)
        return next((level for level in (*declared, *[BASELINE] * (topic == "arm")) if level in levels), None)

    def _strata(self, system: Sequence[str]) -> np.ndarray:
        levels = (pd.factorize(self._factors[factor])[0] for factor in system)
        return combined([self._prompts.codes[self._trial_rows], *levels], len(self.ids))

    def _sides(self, topic: str, first: np.ndarray, second: np.ndarray) -> Sides:
        """Generators, arms and rated groups meet only in one prompt. A prompt's own factor leaves the others fixed."""
        if topic in SYSTEM or (topic not in self._factors and topic != PROMPT):
            strata = self._strata([factor for factor in self._system if factor != topic])
        else:
            trials = [np.unique(self._trial_rows[side]) for side in (first, second)]
            one, other = self._prompts.matched(*trials)
            strata = np.where(first, one.of(self._trial_rows), other.of(self._trial_rows))
            if not one.count and not self._varies_besides(topic):
                strata = combined([pd.factorize(self._factors[f])[0] for f in self._system], len(self.ids))
        return Sides(np.arange(len(self.ids)), first, strata, self.units).where(
            (first | second) & (strata >= 0)
        )

    def _varies_besides(self, topic: str) -> bool:
        """Whether a level of this topic holds several prompts."""
        prompts = pd.Series(self._prompts.codes[self._trial_rows])
        return bool((prompts.groupby(self.levels(topic)).nunique() > 1).any())


def divide(design: ImageDesign, known: Mapping[str, bool]) -> np.ndarray:
    """Which images propose. A unit that ever proposed still does, and one that was held out still is.

    New units go to each half in turn within their cell, in the order of their pictures' hashes, so no seed can
    choose the split.
    """
    earlier = pd.Series(known, dtype=float).reindex(design.ids).to_numpy()
    lots = [int(digest(picture)[:15], 16) for picture in design.trials["picture"]]
    images = pd.DataFrame({"unit": design.units, "cell": design.cells, "lot": lots, "proposes": earlier})
    units = (
        images.sort_values("lot")
        .groupby("unit", sort=False)
        .agg({"cell": "first", "lot": "first", "proposes": "max"})
    )
    new = units[units["proposes"].isna()].groupby("cell")["lot"]
    turns = (new.cumcount() + new.transform("first")) % 2
    return np.asarray(units["proposes"].fillna(turns).loc[design.units], bool)


def _joined(links: Sequence[np.ndarray], count: int) -> np.ndarray:
    """A code for each set of items that any chain of shared codes connects."""
    if not links or not count:
        return np.arange(count)
    holds = sparse.hstack([sparse.csr_array((np.ones(count), (np.arange(count), codes))) for codes in links])
    graph = sparse.block_array([[None, holds], [holds.T, None]])
    return np.asarray(sparse.csgraph.connected_components(graph)[1][:count], np.intp)


def _is_fixed(codes: np.ndarray, sides: Sides) -> bool:
    return bool(
        combined([sides.strata, codes[sides.rows]], len(sides.rows)).max() + 1 == len(set(sides.strata))
    )


def _perceived(topic: str) -> str:
    return next((_PERCEIVED[word] for word in header_key(topic).split("_") if word in _PERCEIVED), "")


def _is_measured(question: str, levels: Sequence[str]) -> bool:
    """Whether these are the groups, however spelt, whose leak the parallel scenes measure."""
    choices = built_in(question).answers
    spelt = {
        header_key(word) for each in MEASURED.get(question, ()) for word in (each, *choices[each].spellings)
    }
    return all(header_key(level) in spelt for level in levels)
