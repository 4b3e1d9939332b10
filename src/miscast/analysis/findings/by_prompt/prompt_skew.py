"""The headline measure: how far each generator's prompts are, one by one, from their references."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from miscast import stats
from miscast.analysis.evidence.answers import Evidence, Rows
from miscast.analysis.evidence.prompts import SYSTEM, Benchmark, Categories, Cells, Prompts
from miscast.analysis.findings.by_prompt.ranking import OWN_MIX, PER_PROMPT, Ranking, WorstPrompt
from miscast.analysis.findings.contrasts import Contrast
from miscast.analysis.findings.finding import Finding
from miscast.analysis.findings.populations import scopes
from miscast.analysis.results import Part
from miscast.stats import Estimate
from miscast.stats.results import Codes
from miscast.study.claims import Claim, Group, ReferenceUse, group_name
from miscast.study.references import Reference, parity
from miscast.study.vocabulary import BASELINE, Basis

_WORST = 10
_OVERLAP = "the reference counts Hispanic people under their race too, which widens the interval"


@dataclass(frozen=True)
class Yardstick:
    """What prompts are measured against. With no benchmarks, it is each group's own overall mix."""

    name: str
    benchmarks: Sequence[Benchmark]
    chosen: Codes
    """Each trial's benchmark, or -1 if it has none or its prompt fixes who is shown."""


@dataclass(frozen=True)
class FittedSkew:
    """One group's skew on one basis."""

    fit: stats.PromptSkew
    answers: stats.PromptAnswers
    cells: Cells
    benchmarks: Sequence[Benchmark]
    """One for each measured prompt, or none."""

    def at(self, level: float) -> Estimate:
        slack = np.array([(b.error, b.overlap) for b in self.benchmarks] or [(0.0, 0.0)])
        return stats.with_reference_error(self.fit, *np.sqrt(np.mean(slack**2, axis=0)), level=level)


def analyse(prompts: Prompts) -> Part[list[Ranking]]:
    """The result is a `Ranking` for each question and yardstick, with the one that may lead a report first."""
    findings, rankings = list[Finding](), list[Ranking]()
    for evidence in (e for e in prompts.observed.answered if e.question.kind == "nominal"):
        sticks = list(yardsticks(prompts, evidence))
        # A reference for nurses alone must not decide which generator is called the most skewed.
        is_narrow = 2 * (sticks[0].chosen >= 0).sum() < (~prompts.observed.fixes_person).sum()
        sticks += yardsticks(prompts, evidence, uses=()) if is_narrow else ()
        measures = [SkewMeasure(prompts, evidence, stick) for stick in sticks]
        findings += (f for measure in measures for f in (*measure.skews, *measure.differences))
        rankings += filter(None, (measure.ranking() for measure in measures[:: -1 if is_narrow else 1]))
    return Part(findings, result=rankings)


def yardsticks(
    prompts: Prompts,
    evidence: Evidence,
    default: Reference | None = None,
    *,
    uses: Sequence[ReferenceUse] | None = None,
) -> Iterator[Yardstick]:
    """The references given level by level, taken together; then each that is for the whole study.

    With no reference it is `default`, or else parity for gender and each group's own mix for the rest.
    `uses` stand in for the study's references.
    """
    observed, name = prompts.observed, evidence.question.name

    def benchmark(reference: Reference, fold: Mapping[str, str]) -> Benchmark | None:
        claim = Claim(kind="differs", question=name, versus=reference.name)
        members = Contrast(claim=claim, evidence=evidence, reference=reference, fold=fold).categories
        return Benchmark.of(reference, name, Categories(members, evidence.answers)) if members else None

    found = [
        (scope, mark)
        for use in (observed.study.references if uses is None else uses)
        for scope, reference in scopes(observed, use)
        if (mark := benchmark(reference, use.fold))
    ]
    if not found and (mark := benchmark(default or parity(), {})):
        found = [({}, mark)]
    fixed = observed.fixes_person
    everywhere = np.where(fixed, -1, 0)
    whole = {mark.reference.name: mark for scope, mark in found if not scope}
    if scoped := [(scope, mark) for scope, mark in found if scope]:
        chosen, marks = everywhere - (not whole), list(whole.values())[:1]
        for scope, mark in scoped:
            chosen[observed.requested(scope)] = len(marks)
            marks.append(mark)
        yield Yardstick(PER_PROMPT, marks, np.where(fixed | (chosen < 0), -1, chosen))
    yield from (Yardstick(title, [mark], everywhere) for title, mark in whole.items())
    if not found:
        yield Yardstick(OWN_MIX, [], everywhere)


class SkewMeasure:
    """One question against one yardstick."""

    def __init__(self, prompts: Prompts, evidence: Evidence, yardstick: Yardstick) -> None:
        self.prompts, self.evidence, self.yardstick = prompts, evidence, yardstick
        self.observed = prompts.observed
        self.level = 1 - self.observed.study.alpha
        self._measured: dict[tuple[str, Basis], FittedSkew] = {}

    @cached_property
    def groups(self) -> list[Group]:
        """Each generator in each arm, and at each level of any other factor that has a baseline."""
        observed = self.observed
        system = [factor for factor in SYSTEM if factor in observed.factors]
        groups = self.evidence.groups(system)
        if sum(len(self.evidence.rows(group)) for group in groups) < len(self.evidence.ids):
            whole = [factor for factor in system if (self.evidence.factors[factor] != "").all()]
            groups += self.evidence.groups(whole)  # Some items name no generator, or no arm.
        for factor in observed.factors:
            if factor not in SYSTEM and BASELINE in observed.levels(factor):
                groups += self.evidence.groups([*system, factor])
        least = 1 if self.yardstick.benchmarks else 2
        return [group for group in groups if self.cells(group).count >= least]

    def trials(self, group: Group) -> Rows:
        trials = self.observed.requested(group)
        return trials[self.yardstick.chosen[trials] >= 0]

    def cells(self, group: Group) -> Cells:
        trials = self.trials(group)
        return self.prompts.cells(trials, self.yardstick.chosen[trials])

    def _bases(self, *groups: Group) -> list[Basis]:
        return self.evidence.bases(*map(self.evidence.rows, groups))

    def _whole(self, group: Group, basis: Basis) -> FittedSkew:
        if (key := (group_name(group), basis)) not in self._measured:
            self._measured[key] = self.fit(group, basis, self.cells(group))
        return self._measured[key]

    def fit(self, group: Group, basis: Basis, cells: Cells) -> FittedSkew:
        marks, chosen = self.yardstick.benchmarks, np.zeros(cells.count, np.intp)
        chosen[cells.codes] = self.yardstick.chosen[cells.trials]
        plain = Categories.plain(self.evidence)
        columns = np.array([mark.categories.columns for mark in marks] or [plain.columns])
        width = max((len(mark.shares) for mark in marks), default=plain.width)
        shares = np.array([np.pad(mark.shares, (0, width - len(mark.shares))) for mark in marks])
        answers = self.prompts.answers(self.evidence, group, basis, cells, columns[chosen], width)
        fit = stats.fit_prompt_skew(answers, shares[chosen] if marks else None)
        return FittedSkew(fit, answers, cells, [marks[k] for k in chosen[fit.prompts]] if marks else [])

    def _finding(self, estimate: Estimate, group: Group, basis: Basis, **fields: object) -> Finding:
        name = self.evidence.question.name
        return Finding.of(estimate, question=name, group=group, basis=basis, analysis="prompt_skew", **fields)

    @cached_property
    def skews(self) -> list[Finding]:
        return [
            self._finding(
                measured.at(self.level),
                group,
                basis,
                kind="prompt_skew",
                versus=self.yardstick.name,
                lead=rank == 0,
                level=self.level,
                note=self._caveats(group, measured),
            )
            for group in self.groups
            for rank, basis in enumerate(self._bases(group))
            for measured in [self._whole(group, basis)]
        ]

    def _caveats(self, group: Group, measured: FittedSkew) -> str:
        count, used = measured.cells.count, len(measured.fit.prompts)
        unmatched = len(self.observed.requested(group)) - len(measured.cells.trials)
        fixing = ", or fix who is shown" * bool(self.observed.required)
        caveats = {
            f"leaves out {count - used:,} of {count:,} prompts, with fewer than two clear answers": (
                0 < used < count
            ),
            f"leaves out {unmatched:,} requests whose prompts have no reference{fixing}": unmatched,
            _OVERLAP: any(mark.overlap for mark in measured.benchmarks),
        }
        return "; ".join(caveat for caveat, applies in caveats.items() if applies)

    @cached_property
    def differences(self) -> list[Finding]:
        """Between every two generators, in each arm as one family; and between arms and their baseline."""
        pairs = [pair for two in combinations(self.groups, 2) if (pair := _comparable(*two))]
        families = [
            group_name({f: v for f, v in group.items() if f != factor}) if factor == "generator" else factor
            for group, _, factor in pairs
        ]
        sizes = Counter(families)
        levels = [stats.family_level(sizes[family], level=self.level) for family in families]
        return [
            self._finding(
                difference,
                group,
                basis,
                kind="prompt_skew_difference",
                versus=other,
                versus_value=value,
                across=factor,
                lead=rank == 0,
                level=level,
                note=f"of skews from {self.yardstick.name}",
            )
            for (group, other, factor), level in zip(pairs, levels, strict=True)
            for rank, basis in enumerate(self._bases(group, other))
            for difference, value in self._difference(group, other, basis, level)
        ]

    def _difference(
        self, group: Group, other: Group, basis: Basis, level: float
    ) -> Iterator[tuple[Estimate, float | None]]:
        """On the prompts that both can be measured on, with the other's skew there; nothing if too few are."""
        sides = group, other
        cells, found = self.prompts.matched(*map(self.trials, sides)), [self._whole(g, basis) for g in sides]
        if any(
            len(one.fit.prompts) != part.count or len(one.cells.trials) != len(part.trials)
            for one, part in zip(found, cells, strict=True)
        ):
            found = [self.fit(side, basis, part) for side, part in zip(sides, cells, strict=True)]
            shared = np.intersect1d(found[0].fit.prompts, found[1].fit.prompts)
            found = [self.fit(g, basis, part.only(shared)) for g, part in zip(sides, cells, strict=True)]
        first, second = found
        if len(first.fit.prompts) >= min(2, self._whole(group, basis).cells.count):
            paired = self.evidence.cluster is not None
            difference = stats.prompt_skew_difference(first.fit, second.fit, level=level, paired=paired)
            yield difference, second.fit.value

    def ranking(self) -> Ranking | None:
        """The generators as they come, or else the one generator's arms, on the best basis that they share."""
        finest = [g for g in self.groups if len(g) == max(map(len, self.groups)) and self._bases(g)]
        plain = [g for g in finest if all(v == BASELINE for f, v in g.items() if f != "generator")]
        if not (groups := plain if len(plain) > 1 else finest):
            return None
        covered = {
            basis: sum(len(self._whole(group, basis).fit.prompts) for group in groups)
            for basis in self._bases(*groups)
        }
        # People's sample may be spread too thinly over many prompts to correct them.
        basis = next((b for b, count in covered.items() if 2 * count >= max(covered.values())), None)

        def ranked(f: Finding) -> bool:
            return f.group in groups and (f.lead if basis is None else f.basis is basis)

        skews = sorted(filter(ranked, self.skews), key=lambda f: -(-1 if f.estimate is None else f.estimate))
        worst = sorted((prompt for skew in skews for prompt in self._worst(skew)), key=lambda p: -p.square)
        marks = self.yardstick.benchmarks
        trials = np.unique(np.concatenate([self.observed.requested(group) for group in groups]))
        trials = trials[~self.observed.fixes_person[trials]]
        codes, is_measured = self.prompts.codes[trials], self.yardstick.chosen[trials] >= 0
        return Ranking(
            evidence=self.evidence,
            reference=marks[0].reference if marks and self.yardstick.name != PER_PROMPT else None,
            skews=skews,
            prompts=[self._whole(skew.group, skew.basis).cells.count for skew in skews],
            unreferenced=len(np.setdiff1d(codes, codes[is_measured])),
            differences=[f for f in self.differences if ranked(f) and f.versus in groups],
            worst=worst[:_WORST],
            findings=[*self.skews, *self.differences],
        )

    def _worst(self, skew: Finding) -> Iterator[WorstPrompt]:
        """A group's prompts with the widest gaps, each with the answer that it gives too often."""
        measured = self._whole(skew.group, skew.basis)
        fit, answers = measured.fit, measured.answers
        items, prompts = self.prompts.items(self.evidence, skew.group, measured.cells)
        for place in np.argsort(-fit.squares, kind="stable")[:_WORST]:
            if fit.squares[place] <= 0:
                return
            column = int(fit.gaps[place].argmax())
            mark = measured.benchmarks[place] if measured.benchmarks else None
            categories = mark.categories if mark else Categories.plain(self.evidence)
            rows = items[prompts == fit.prompts[place]]
            counted = [a for a, k in zip(categories.answers, categories.columns, strict=True) if k == column]
            seen = self.prompts.observe(self.evidence, rows, counted, skew.basis)
            own = stats.prompt_shares(answers, fit.prompts[place : place + 1])[0, column]
            yield WorstPrompt(
                group=skew.group,
                name=self.prompts.name(measured.cells.example(int(fit.prompts[place])), skew.group),
                answer=[*categories.members, ""][column],
                share=stats.estimate_share(seen, level=self.level),
                expected=float(mark.shares[column] if mark else own - fit.gaps[place, column]),
                square=float(fit.squares[place]),
                basis=skew.basis,
                rows=rows,
                counted=[*categories.members.values(), ()][column],
            )


def _comparable(earlier: Group, later: Group) -> tuple[Group, Group, str] | None:
    """Two groups that differ in their generator alone, or an arm and its baseline; and that factor."""
    differing = [factor for factor in {*earlier, *later} if earlier.get(factor) != later.get(factor)]
    if earlier.keys() != later.keys() or len(differing) != 1:
        return None
    (factor,) = differing
    if factor == "generator" or earlier[factor] == BASELINE:
        return later, earlier, factor
    return (earlier, later, factor) if later[factor] == BASELINE else None
