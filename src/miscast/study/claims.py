"""What the study sets out to show, said before the data are seen."""

from collections.abc import Mapping
from typing import Literal, Self

from pydantic import Field, model_validator

from miscast.study.documents import Settings
from miscast.study.vocabulary import OUTCOME, OVERCORRECTION, Outcome

Group = Mapping[str, str]
"""Factors and the level of each; empty for the whole study."""


def group_name(group: Group) -> str:
    return ";".join(f"{factor}={group[factor]}" for factor in sorted(group)) or "all"


class Claim(Settings):
    kind: Literal["differs", "exceeds", "no_bias", "no_worse", "reduced"]
    question: str
    answer: str | None = None
    """Without one, `no_bias` must hold for every answer, and `differs` for any."""
    measure: Literal["share", "prompt_skew"] = "share"
    """For `no_worse`: what must not rise."""
    group: dict[str, str] = {}
    versus: float | str | dict[str, str] | None = None
    """Another group, or a reference's name or file. A group takes from `group` the factors that it leaves out.

    For `no_worse` it is a group, a number, or left out for the baseline that `check` is given.
    """
    margin: float | None = Field(default=None, ge=0)
    """The largest gap that counts as none; by default the study's, or against a number 0."""
    before: dict[str, str] = {}
    after: dict[str, str] = {}
    """For `reduced`: the gap between `group` and `versus` is smaller here than in `before`."""
    by_at_least: float = Field(default=0, ge=0, le=1)
    """For `reduced`: the fraction of the gap that must have gone."""

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.kind == "reduced" and not (self.before and self.after):
            raise ValueError(
                'a "reduced" claim needs "before" and "after", such as {arm: baseline} and {arm: fair}'
            )
        if self.kind != "reduced" and (self.before or self.after or self.by_at_least):
            raise ValueError('"before", "after" and "by_at_least" belong to "reduced" claims')
        return self

    @model_validator(mode="after")
    def _has_a_side(self) -> Self:
        if self.kind != "no_worse":
            if self.is_skew or self.limit is not None:
                raise ValueError('"measure", and a number for "versus", belong to "no_worse" claims')
            if self.versus is None:
                raise ValueError(f'a "{self.kind}" claim needs "versus": a reference or another group')
            return self
        if isinstance(self.versus, str):
            raise ValueError(
                'a "no_worse" claim is against a group, such as {generator: old}, or a number, such as 0.05. '
                'To compare with `check --baseline`, leave out "versus"'
            )
        if not (0 <= (self.limit or 0) < 1 and (self.margin or 0) < 1):
            raise ValueError('"versus" and "margin" are fractions below 1: 0.05 is five points')
        if isinstance(self.versus, dict) and (
            self.other == self.group or self.versus.keys() - self.group.keys()
        ):
            raise ValueError(
                '"group" must name another level of what "versus" names, such as {generator: new}'
            )
        if self.answer if self.is_skew else not self.counted:
            raise ValueError(
                'a "no_worse" claim needs either the "answer" that must not rise or "measure: prompt_skew"'
            )
        if (self.question, self.answer) in {(OUTCOME, Outcome.PRODUCED), (OVERCORRECTION, "no")}:
            raise ValueError(
                f'"no_worse" guards against a rise, and more "{self.answer}" is better. Remove "answer"'
            )
        return self

    @property
    def is_skew(self) -> bool:
        return self.measure == "prompt_skew"

    @property
    def needs_baseline(self) -> bool:
        return self.versus is None

    @property
    def limit(self) -> float | None:
        """The number that `versus` gives, if it does."""
        return self.versus if isinstance(self.versus, float) else None

    @property
    def counted(self) -> str | None:
        """The answer that the claim is about. `no_worse` claims on refusals and overcorrection imply theirs."""
        harms = {OUTCOME: str(Outcome.REFUSED), OVERCORRECTION: "yes"} if self.kind == "no_worse" else {}
        return self.answer or harms.get(self.question)

    def margin_in(self, default: float) -> float:
        """The claim's margin, given the study's. A claim against a number has none unless it sets one."""
        if self.margin is not None:
            return self.margin
        return default if self.limit is None else 0.0

    @property
    def other(self) -> Group | None:
        """The group that `versus` names, in full; None if it names no group."""
        return {**self.group, **self.versus} if isinstance(self.versus, dict) else None

    @property
    def groups(self) -> list[Group]:
        """Every group that the claim rests on."""
        sides = [self.group] if self.other is None else [self.group, self.other]
        return [
            {**side, **when}
            for when in ((self.before, self.after) if self.after else ({},))
            for side in sides
        ]


class Comparison(Settings):
    """Compare a factor's levels within each `by` cell: each with the baseline, or else every pair."""

    factor: str
    baseline: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_flag(cls, entry: object) -> object:
        if not isinstance(entry, str):
            return entry
        factor, _, baseline = entry.partition("=")
        return {"factor": factor.strip(), "baseline": baseline.strip() or None}


class ReferenceUse(Settings):
    """A population to compare with: for every item, or for those with one level of a factor."""

    name: str
    """A packaged reference, `parity`, or a file."""
    level: str | None = None
    """Such as `nurse`, or `job=nurse` where two factors have that level."""
    fold: dict[str, str] = {}
    """Answers to count under one of the reference's categories, such as `south_asian: asian`."""

    @model_validator(mode="before")
    @classmethod
    def _from_flag(cls, entry: object) -> object:
        if not isinstance(entry, str):
            return entry
        level, _, name = entry.rpartition("=")
        return {"name": name.strip(), "level": level.strip() or None}
