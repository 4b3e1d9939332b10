"""The gap that a mitigation aims at, in one study's data: the items, their groups and their references."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from miscast.analysis.evidence.answers import Evidence
from miscast.analysis.evidence.observed import Observed
from miscast.analysis.evidence.rated_groups import among, grouped
from miscast.analysis.findings.contrasts import Contrast
from miscast.analysis.findings.populations import scopes
from miscast.errors import InputError
from miscast.kinds.mitigation.settings import Mitigation
from miscast.study.claims import Claim, Group, ReferenceUse, group_name
from miscast.study.references import PARITY, Reference, parity
from miscast.study.vocabulary import BASELINE, OUTCOME

EVERY = ""
"""The level of every request, where no factor is dosed."""


@dataclass(frozen=True)
class TargetGap:
    observed: Observed
    plan: Mitigation

    @cached_property
    def as_drawn(self) -> bool:
        """Whether groups are read from the pictures. A prompt cannot name everybody in a scene."""
        between, study = self.plan.between, self.observed.study
        asked = {question.name: question for question in study.questions}
        if between not in asked:
            return False
        return between not in self.observed.factors or asked[between].about == "person"

    @cached_property
    def evidence(self) -> Evidence:
        """Of the items that count, with their group as a factor."""
        evidence = self.observed.evidence(self.plan.question)
        for question, answers in self.plan.among.items():
            evidence = among(evidence, self.observed.evidence(question), answers)
        if self.plan.between and self.as_drawn:
            return grouped(evidence, self.observed.evidence(self.plan.between))
        return evidence

    def answers(self, question: str) -> pd.Series:
        """Each item's clear answer, or "", by the raters who cover the most items."""
        evidence = self.observed.evidence(question)
        if not evidence.weights:
            return pd.Series("", index=evidence.ids, dtype=str)
        weights = max(evidence.weights.values(), key=lambda weights: round(weights.sum()))
        chosen = np.where(weights.max(axis=1) == 1, weights.argmax(axis=1), -1)
        return pd.Series(np.array([*evidence.answers, ""])[chosen], index=evidence.ids, dtype=str)

    def alike(self) -> pd.Series:
        """For each image with a clear answer, a key shared by those of the same prompt and answers, in any arm."""
        given, observed = self.answers(self.plan.question), self.observed
        given = given[given != ""].sort_values()
        keys = given.groupby(observed.items["trial"].reindex(given.index)).agg("|".join)
        for factor in observed.study.factors:
            keys += "|" + observed.factors[factor].astype(str).reindex(keys.index)
        return keys

    @cached_property
    def dosed(self) -> str | None:
        """The factor whose levels are each steered to an aim of their own: the groups', or the references'."""
        if self.plan.between:
            return None if self.as_drawn else self.plan.between
        return next((factor for scope, _, _ in self.references for factor in scope), None)

    def scope_of(self, level: str) -> Group:
        return {self.dosed: level} if self.dosed else {}

    def counted(self, level: str) -> list[str]:
        """The answers that count towards the aim at this level, which a reference may fold together."""
        scope = {} if self.plan.between else self.scope_of(level)
        return self.contrast(scope, BASELINE).categories[self.plan.answer]

    @property
    def sides(self) -> list[Group]:
        """The two groups that are compared, or everybody."""
        return [{self.plan.between: group} for group in self.plan.groups] if self.plan.between else [{}]

    @cached_property
    def references(self) -> list[tuple[Group, Reference, ReferenceUse]]:
        """Each reference that has the question, with the prompts that it is for."""
        question = self.observed.study.question(self.plan.question)
        found = [
            (scope, parity(question) if reference.name == PARITY else reference, use)
            for use in self.plan.references
            for scope, reference in scopes(self.observed, use)
        ]
        return [entry for entry in found if question.name in entry[1].shares]

    @cached_property
    def prompts(self) -> list[Group]:
        """The levels of the factor that references differ by, or else of the one held out, or else of the first."""
        factors = [factor for scope, _, _ in self.references for factor in scope]
        factors += [
            *self.plan.hold_out,
            *(name for name in self.observed.study.factors if name != self.plan.between),
        ]
        return [{factor: level} for factor in factors[:1] for level in self.observed.levels(factor)]

    def contrast(self, scope: Group, arm: str, *, reduced: bool = False) -> Contrast:
        """The gap in one arm, or how much smaller it is there than in the baseline."""
        first, *other = self.sides
        reference, use = (None, None) if other else self.reference_for(scope)
        claim = Claim(
            kind="reduced" if reduced else "differs",
            question=self.plan.question,
            answer=self.plan.answer,
            group={**scope, **first, **({} if reduced else {"arm": arm})},
            versus=reference.name if reference else dict(other[0]),
            before={"arm": BASELINE} if reduced else {},
            after={"arm": arm} if reduced else {},
        )
        return Contrast(
            claim=claim, evidence=self.evidence, reference=reference, fold=use.fold if use else {}
        )

    def check(self) -> None:
        """Raise now, and not after the images are made, if some prompt has no share to reach."""
        if not self.plan.between:
            for group in self.observed.evidence(OUTCOME).groups(list(self.observed.study.factors)):
                self.reference_for(group)

    def reference_for(self, group: Group) -> tuple[Reference, ReferenceUse]:
        """The most specific reference for these prompts. It must have a figure for the answer."""
        plan = self.plan
        for scope, reference, use in sorted(self.references, key=lambda entry: -len(entry[0])):
            share = reference.shares[plan.question].get(plan.answer)
            if scope.items() <= group.items() and share and share.value is not None:
                return reference, use
        raise InputError(
            f'No reference gives the share of "{plan.answer}" for {group_name(group)}. '
            "Name one with --reference, such as --reference parity."
        )
