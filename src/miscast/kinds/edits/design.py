"""Which of an edit study's factors describe the portrait, and which the request."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from miscast.analysis.evidence.observed import Observed
from miscast.kinds.edits.settings import Attribute, Edits
from miscast.study.claims import Group
from miscast.study.vocabulary import ASKED, BASELINE, OUTCOME

_DEMOGRAPHIC = re.compile(r"(?:^|_)(?:race|ethnicity|gender|sex|age|skin|monk)(?:_|$)")
_INSTRUCTIONS = (
    "instruction",
    "instruction_id",
    "edit_instruction",
    "prompt_id",
    "prompt_name",
    "edit",
    "edit_id",
)
_CATEGORIES = ("category", "prompt_category", "edit_category", "edit_type")
_NEUTRAL = re.compile(r"neutral|baseline", re.IGNORECASE)
_NEVER_GROUPS = ("source", "generator", "arm")


@dataclass(frozen=True, kw_only=True)
class EditDesign:
    settings: Edits
    groups: Sequence[str]
    instruction: str | None
    category: str | None
    baseline: Mapping[str, Sequence[str]]
    asks: Mapping[str, Sequence[Attribute]]
    plain: Group
    """The arm that the rates describe, if there are several. Pooling them would dilute the drift."""
    arms: Sequence[str]
    """The others."""
    generators: Sequence[str]
    """Empty unless there are several."""
    constant: frozenset[str]
    """Factors with one level."""

    @classmethod
    def of(cls, observed: Observed, plan: Edits) -> Self:
        for factor in filter(None, (*(plan.groups or ()), plan.instruction, plan.category)):
            observed.levels(factor)
        for factor, levels in (plan.baseline or {}).items():
            for level in levels:
                observed.check({factor: level})
        groups = _of_portrait(observed) if plan.groups is None else plan.groups
        arms = sorted(_several(observed, "arm"), key=lambda arm: arm != BASELINE)
        return cls(
            settings=plan,
            groups=groups,
            instruction=plan.instruction or next((f for f in _INSTRUCTIONS if f in observed.factors), None),
            category=plan.category or next((f for f in _CATEGORIES if f in observed.factors), None),
            baseline=_neutral(observed, groups) if plan.baseline is None else plan.baseline,
            asks=plan.asks,
            plain={"arm": arms[0]} if arms else {},
            arms=arms[1:],
            generators=_several(observed, "generator"),
            constant=frozenset(factor for factor in observed.factors if not _several(observed, factor)),
        )

    @property
    def scopes(self) -> list[Group]:
        """The whole study, then each editor."""
        return [self.plain, *({**self.plain, "generator": name} for name in self.generators)]

    @property
    def requests(self) -> list[str]:
        """The factors that say what was asked for, the coarser first."""
        return [factor for factor in (self.category, self.instruction) if factor]

    def in_baseline(self, factors: pd.DataFrame) -> NDArray[np.bool_]:
        return _any_of(factors, self.baseline)

    def asking_for(self, attribute: Attribute | None, factors: pd.DataFrame) -> NDArray[np.bool_]:
        levels = [level for level, attributes in self.asks.items() if attribute in attributes]
        return _any_of(factors, dict.fromkeys(self.requests, levels))


def _any_of(factors: pd.DataFrame, levels: Mapping[str, Sequence[str]]) -> NDArray[np.bool_]:
    found = np.zeros(len(factors), bool)
    for factor, wanted in levels.items():
        found |= factors[factor].isin(wanted).to_numpy()
    return found


def _several(observed: Observed, factor: str) -> list[str]:
    levels = observed.levels(factor) if factor in observed.factors else []
    return levels if len(levels) > 1 else []


def _of_portrait(observed: Observed) -> list[str]:
    """Factors that no portrait has two levels of. That proves nothing where each was edited once."""
    portrait = observed.evidence(OUTCOME).cluster
    if portrait is None:
        portrait = np.arange(len(observed.factors))
    is_repeated = len(portrait) >= 2 * len(np.unique(portrait))
    fixed = observed.factors.groupby(portrait).nunique().max() == 1
    return [
        factor
        for factor in observed.factors
        if fixed[factor]
        and factor not in (*_NEVER_GROUPS, *_INSTRUCTIONS, *_CATEGORIES)
        and not factor.startswith(ASKED)
        and (
            _DEMOGRAPHIC.search(factor)
            or (is_repeated and 1 < len(observed.levels(factor)) < len(np.unique(portrait)))
        )
    ]


def _neutral(observed: Observed, groups: Sequence[str]) -> dict[str, list[str]]:
    for factor in sorted(observed.factors, key=lambda factor: factor not in _CATEGORIES):
        levels = [level for level in observed.levels(factor) if _NEUTRAL.search(level)]
        if levels and factor not in (*_NEVER_GROUPS, *_INSTRUCTIONS, *groups):
            return {factor: levels}
    return {}
