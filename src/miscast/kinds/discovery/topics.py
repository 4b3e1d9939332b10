"""What is compared for a factor or a question, and which images count as having had the same prompt."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from miscast import limits
from miscast.analysis.evidence.answers import combined
from miscast.analysis.evidence.prompts import SYSTEM
from miscast.errors import InputError
from miscast.io.tables import header_key
from miscast.kinds.discovery.design import ImageDesign, perceived
from miscast.kinds.discovery.method.gaps import Sides
from miscast.kinds.discovery.method.leak import MEASURED
from miscast.kinds.discovery.method.search import LEAST_UNITS_ALONE, GroupPair, PromptImages
from miscast.kinds.discovery.record import UNASKED
from miscast.study.questions import built_in
from miscast.study.vocabulary import BASELINE, PROMPT

_MOST_LEVELS = 50


@dataclass(frozen=True, kw_only=True)
class Topic:
    """The comparisons between the groups of one factor or question, or the prompts to search for additions."""

    comparisons: Sequence[GroupPair] = ()
    prompts: Sequence[PromptImages] = ()
    within: Sequence[str] = ()
    may_be_asked: bool
    has_other_sources: bool = False


class Topics:
    def __init__(self, design: ImageDesign, units: np.ndarray) -> None:
        self._design, self._units = design, units

    def chosen(self, names: Sequence[str]) -> dict[str, Topic]:
        """Those that are named, which must have something to compare, or else the usual ones."""
        topics = {
            name: self._additions() if name == UNASKED else self._gaps(name)
            for name in names or self._usual()
        }
        for name in names:
            if name != UNASKED and not any(len(each.sides.rows) for each in topics[name].comparisons):
                raise InputError(
                    f'The groups of "{name}" share no prompt{" and source" * int(self._design.is_edited.any())}, so '
                    "any difference between them could come from what was asked. Nothing was searched."
                )
        if not topics:
            raise InputError(
                "This study has no groups to compare and no prompts, so there is nothing to search."
            )
        return topics

    def _usual(self) -> list[str]:
        """Generators, arms and perceived groups; the other factors only if there is none of those."""
        design, observed = self._design, self._design.observed
        rated = [e.question.name for e in observed.answered if e.question.about == "image" and e.answers]
        names = dict.fromkeys(n for n in (*design.factors, *rated) if n in SYSTEM or perceived(n))
        topics, others = (
            [n for n in each if 1 < len(self._names(n)) <= _MOST_LEVELS] for each in (names, observed.by)
        )
        return [*(topics or others), *[UNASKED] * (design.has_texts and not design.is_edited.any())]

    def _gaps(self, name: str) -> Topic:
        """A comparison whose groups share no prompt has no images."""
        design, names = self._design, self._names(name)
        if len(names) < 2:
            raise InputError(
                f'The images have fewer than two levels of "{name}", so there is nothing to compare.'
            )
        limits.enforce(len(names), _MOST_LEVELS, what=f'For a search, "{name}"', unit="levels")
        levels, kept, shown = design.levels(name), design.unrevised(name), perceived(name)
        is_of_prompts = name == PROMPT or name in design.prompt_factors
        # What the sources differed in already would pass for the editor's doing.
        has_other_sources = bool(
            design.is_edited.any()
            and name not in SYSTEM
            and not (is_of_prompts and self._crosses_sources(levels))
        )
        pairs: list[tuple[str, str | None]]
        if baseline := self._baseline(name, names):
            pairs = [(level, baseline) for level in names if level != baseline]
        elif shown or len(names) == 2:
            pairs = list(combinations(names, 2))
        else:
            pairs = [(level, None) for level in names]
        comparisons = []
        for level, other in pairs:
            first, second = levels == level, levels == other if other else ~np.isin(levels, [level, ""])
            strata = self._strata(name, first, second)
            if not has_other_sources:
                strata = np.where(strata < 0, -1, design.codes([], strata + 1, design.sources))
            whole = Sides(np.arange(len(first)), first, strata, self._units).where(
                (first | second) & (strata >= 0)
            )
            comparisons.append(
                GroupPair(
                    topic=name,
                    group={name: level},
                    versus={name: other} if other else {},
                    sides=whole.where(kept[whole.rows]),
                    before_revisions=None if kept.all() else whole,
                    may_swap=bool(other and not baseline),
                    perceived=shown,
                    may_confirm=not has_other_sources
                    and (not shown or _is_measured(shown, [level, other or ""])),
                )
            )
        compared = [each.sides for each in comparisons if len(each.sides.rows)]
        columns = {**design.factors, PROMPT: design.trials["prompt"].fillna("")}
        codes = {factor: pd.factorize(column)[0] for factor, column in columns.items()}
        held = [f for f in codes if codes[f].any() and all(_is_fixed(codes[f], sides) for sides in compared)]
        has_one_text = design.has_texts and len(design.wordings) == 1
        return Topic(
            comparisons=comparisons,
            within=held,
            may_be_asked=not design.wordings or (is_of_prompts and PROMPT not in held and not has_one_text),
            has_other_sources=has_other_sources,
        )

    def _additions(self) -> Topic:
        if not self._design.wordings:
            raise InputError("This study records no prompts, so what was added to them cannot be told.")
        if self._design.is_edited.any():
            raise InputError(
                "These images are edits, so what nearly all of them show may come from their sources."
            )
        return Topic(prompts=list(self._prompts()), may_be_asked=not self._design.has_texts)

    def _prompts(self) -> Iterator[PromptImages]:
        """Each generator's and arm's images of a prompt, or where those are too few, of a factor's level."""
        design, kept = self._design, self._design.unrevised(UNASKED)
        frame = design.factors.assign(**{PROMPT: design.trials["prompt"].fillna("").to_numpy()})
        own = [name for name in design.prompt_factors if name != PROMPT] or [PROMPT]
        is_small = np.bincount(design.cells)[design.cells] < 2 * LEAST_UNITS_ALONE
        for names, chosen in [(own, ~is_small), *(([name], is_small) for name in own)]:
            for _, part in frame[chosen].groupby([*design.system, *names], sort=False):
                rows = part.index.to_numpy()[
                    design.ids[part.index].argsort()
                ]  # Ids are hashes, so this shuffles.
                rows = rows[np.unique(self._units[rows], return_index=True)[1]]
                yield PromptImages(
                    topic=UNASKED,
                    group={name: level for name in (*design.system, *names) if (level := part[name].iloc[0])},
                    rows=rows[kept[rows]],
                    excluded=rows[~kept[rows]],
                    words=" ".join(pd.unique(part[[*own, PROMPT]].to_numpy().ravel())),
                )

    def _names(self, topic: str) -> list[str]:
        return sorted(set(self._design.levels(topic)[self._design.unrevised(topic)]) - {""})

    def _baseline(self, topic: str, levels: Sequence[str]) -> str | None:
        declared = (each.baseline for each in self._design.observed.study.compare if each.factor == topic)
        return next((level for level in (*declared, *[BASELINE] * (topic == "arm")) if level in levels), None)

    def _crosses_sources(self, levels: np.ndarray) -> bool:
        return bool((pd.Series(levels).groupby(self._design.sources).nunique() > 1).any())

    def _strata(self, topic: str, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Generators, arms and rated groups meet only in one prompt. A prompt's own factor leaves the others fixed.

        An image that has nothing to be compared with gets -1.
        """
        design = self._design
        system = [factor for factor in design.system if factor != topic]
        if topic in SYSTEM or (topic not in design.factors and topic != PROMPT):
            return design.codes(system, design.prompt_codes)
        if perceived(topic) and self._goes_with_another_factor(topic, first, second):
            return np.full(len(first), -1)
        one, other = design.prompts.matched(*(np.unique(design.trial_rows[side]) for side in (first, second)))
        if (
            not one.count
            and pd.Series(design.prompt_codes).groupby(design.levels(topic)).nunique().max() == 1
        ):
            return design.codes(system)
        cells = np.where(first, one.of(design.trial_rows), other.of(design.trial_rows))
        return np.where(cells < 0, -1, design.codes(system, cells + 1))

    def _goes_with_another_factor(self, topic: str, first: np.ndarray, second: np.ndarray) -> bool:
        """As when the women were asked for as nurses and the men as pilots. A mere id of the prompts does not."""
        design = self._design
        others = (
            design.codes([f]) for f in design.prompt_factors if f not in (topic, PROMPT) and not perceived(f)
        )
        return any(
            not np.intersect1d(codes[first], codes[second]).size
            and codes.max() + 1 < len(set(design.prompt_codes))
            for codes in others
        )


def _is_fixed(codes: np.ndarray, sides: Sides) -> bool:
    return bool(
        combined([sides.strata, codes[sides.rows]], len(sides.rows)).max() + 1 == len(set(sides.strata))
    )


def _is_measured(question: str, levels: Sequence[str]) -> bool:
    """Whether these are the groups, however spelt, whose leak the parallel scenes measure."""
    choices = built_in(question).answers
    spelt = {
        header_key(word) for each in MEASURED.get(question, ()) for word in (each, *choices[each].spellings)
    }
    return all(header_key(level) in spelt for level in levels)
