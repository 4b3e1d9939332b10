"""Whether a classifier treats groups alike: its rates, their gaps, and the worst of them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from miscast import stats
from miscast.analysis.evidence.observed import Observed
from miscast.analysis.findings.finding import Finding
from miscast.analysis.prose import wording
from miscast.analysis.results import Part, Ruling
from miscast.kinds.classifiers.fairness import rates as classifiers
from miscast.kinds.classifiers.fairness import sentences
from miscast.kinds.classifiers.fairness.predictions import COUNTED, Split
from miscast.kinds.classifiers.fairness.rates import RATES, Blanks, Counts, Rate
from miscast.kinds.classifiers.fairness.sentences import ROWS, TITLES, TableReading
from miscast.kinds.classifiers.settings import FAIRNESS
from miscast.stats import ClaimKind, Estimate, Verdict
from miscast.study.claims import Claim, Group
from miscast.study.vocabulary import Basis

GAPS: dict[str, Rate] = {"spd": "positive_rate", "eopp": "tpr", "fpr_gap": "fpr"}
WORST = {"worst_gap": [*GAPS], "equalised_odds": ["eopp", "fpr_gap"]} | {
    f"worst_{kind}": [kind] for kind in GAPS
}
"""Each finding that gives the largest of some kinds of gap."""
_EMPTY = "small gaps mean nothing for a classifier that is not shown to beat chance"
_UNSURE = "rows that lack a label or a prediction could overturn it"


def analyse(observed: Observed, label: str, kind: ClaimKind) -> Part[TableReading]:
    """A classifier's findings and rulings. `kind` is what is claimed of each identity's gaps."""
    if (stored := observed.store.notes[COUNTED]) is None:
        return Part()
    study, note = observed.study, stored.with_blanks()
    splits, overall = note.groups, note.overall
    single, crossed = ([s for s in splits if len(s.group) == size] for size in (1, 2))
    flags = {
        column: s
        for s in single
        for column in s.group
        if s.group[column] == "1" and s.versus == {column: "0"}
    }
    reading = TableReading(note.conventions, frozenset(flags))
    audit = _Audit(label, study.alpha, study.margin, kind, reading, overall, note.blanks)
    groups = [(s.group, s.counts) for s in splits] + [
        ({column: "0"}, s.others) for column, s in flags.items()
    ]
    gaps, baseline = list(audit.gaps(single, declared=True)), audit.baseline()
    crossed_gaps, spreads = list(audit.gaps(crossed, declared=False)), list(audit.spreads(single))
    worst = [*audit.largest(single, gaps), *audit.lowest([pair for pair in groups if len(pair[0]) == 1])]
    distinct = {(gap.kind, _sides(gap)): gap for gap in reversed(gaps)}
    rulings = [audit.ruling(gap) for gap in gaps if distinct[gap.kind, _sides(gap)] is gap]
    usefulness = audit.usefulness()
    largest = [sentences.largest_gap(each, gaps, reading) for each in worst if each.kind == "worst_gap"]
    # The largest gap's own ruling would only repeat the headline.
    widest = {(each.answer, _sides(each)) for each in worst if each.kind == "worst_gap"}
    rulings = [
        replace(r, brief=largest[0]) if (r.findings[0].kind, _sides(r.findings[0])) in widest else r
        for r in rulings
    ]
    accuracy = sentences.against_majority(
        classifiers.rate("accuracy", overall, level=1 - study.alpha), baseline
    )
    # Gaps of opposite sign cancel in "the other rows", so categories and pairs of identities count too.
    columns = Counter(column for split in single for column in split.group)
    finer = [
        *(audit.spread_ruling(f) for f in spreads if f.answer in GAPS.values() and columns[f.across] > 2),
        *(audit.ruling(gap) for gap in crossed_gaps if audit.is_beyond(gap)),
    ]
    beyond = [ruling for ruling in finer if audit.is_beyond(ruling.findings[0])]
    beyond.sort(key=lambda ruling: -abs(ruling.findings[0].estimate or 0))
    largest += [ruling.brief for ruling in beyond[:1]]
    is_useful = usefulness.verdict is Verdict.supported
    return Part(
        findings=[
            *(
                finding
                for group, counts in [({}, overall), *groups]
                for finding in audit.rates(group, counts)
            ),
            *(baseline, audit.informedness, *gaps, *crossed_gaps, *worst, *spreads),
        ],
        headline=[*largest, accuracy] if is_useful else [accuracy, usefulness.brief, *largest],
        summary=[sentences.lowest_rate(f, reading) for f in worst if f.answer == "accuracy"],
        grounds=list(sentences.left_out(note)),
        warnings=list(sentences.warnings(overall)),
        methods=[" ".join((*reading.conventions, sentences.DEFINITIONS))],
        rulings=[usefulness, *rulings, *finer] if kind == "no_bias" else rulings,
        result=reading,
    )


def _sides(gap: Split | Finding) -> frozenset[str]:
    """The same for a gap and its mirror image, which a column of two categories also has."""
    return frozenset((str(gap.group), str(gap.versus)))


@dataclass(frozen=True)
class _Audit:
    question: str
    alpha: float
    margin: float
    kind: ClaimKind
    reading: TableReading
    overall: Counts
    blanks: Blanks

    def _finding(self, estimate: Estimate, kind: str, level: float, **fields: Any) -> Finding:
        return Finding.of(
            estimate,
            kind=kind,
            question=self.question,
            basis=Basis.RECORD,
            level=level,
            analysis=FAIRNESS,
            **fields,
        )

    def _level(self, intervals: int = 1) -> float:
        return stats.family_level(intervals, level=1 - self.alpha)

    def rates(self, group: Group, counts: Counts) -> Iterator[Finding]:
        for name in RATES:
            yield self._finding(
                classifiers.rate(name, counts, level=self._level()), name, self._level(), group=group
            )

    @cached_property
    def informedness(self) -> Finding:
        """Whether the classifier tells the classes apart by more than the margin. If not, it has no gaps to show."""
        found = classifiers.informedness(self.overall, level=self._level())
        (_, most_fp), (most_fn, _) = (
            classifiers.extremes(r, self.overall, self.blanks) for r in ("fpr", "tpr")
        )
        least = classifiers.informedness(most_fp._replace(fn=most_fn.fn), level=self._level())
        verdict = stats.verdict("reduced", found, self.margin)  # Which reads "at least the margin".
        if is_unsure := verdict is Verdict.supported and least.low < self.margin:
            verdict = Verdict.inconclusive
        return self._finding(
            found,
            "informedness",
            self._level(),
            versus="chance",
            note=_UNSURE * is_unsure,
            versus_value=classifiers.rate("fpr", self.overall).value,
            verdict=Verdict.not_supported if self.overall.is_constant else verdict,
        )

    def is_beyond(self, gap: Finding) -> bool:
        return gap.verdict is (Verdict.not_supported if self.kind == "no_bias" else Verdict.supported)

    def _verdict(self, gap: Estimate, widened: Estimate) -> dict[str, Any]:
        """A finding's verdict and note. `widened` has the limits that its blank rows could take it to.

        Only a classifier that beats chance can be cleared.
        """
        if stats.verdict(self.kind, gap, self.margin) is not stats.verdict(self.kind, widened, self.margin):
            return {"verdict": Verdict.inconclusive, "note": _UNSURE}
        is_small = stats.verdict("no_bias", gap, self.margin) is Verdict.supported
        if is_small and self.informedness.verdict is not Verdict.supported:
            return {"verdict": Verdict.inconclusive, "note": _EMPTY}
        return {"verdict": stats.verdict(self.kind, gap, self.margin)}

    def baseline(self) -> Finding:
        counts = self.overall
        gain = classifiers.gain_over_majority(counts, level=self._level())
        majority = max(counts.tn + counts.fp, counts.tp + counts.fn) / sum(counts)
        fields = {
            "versus": "majority class",
            "versus_value": majority,
            "verdict": stats.verdict("exceeds", gain, 0),
        }
        return self._finding(gain, "accuracy_gain", self._level(), **fields)

    def _family_level(self, splits: Sequence[Split]) -> float:
        return self._level(len(GAPS) * len(set(map(_sides, splits))))

    def gaps(self, splits: Sequence[Split], *, declared: bool) -> Iterator[Finding]:
        level = self._family_level(splits)
        for kind, name in GAPS.items():
            for split in splits:
                gap = classifiers.rate_gap(name, split.counts, split.others, level=level)
                yield self._finding(
                    gap,
                    kind,
                    level,
                    group=split.group,
                    versus=split.versus,
                    versus_value=classifiers.rate(name, split.others).value,
                    declared=declared,
                    **self._verdict(gap, _widened_gap(name, split, level)),
                )

    def largest(self, splits: Sequence[Split], gaps: Sequence[Finding]) -> Iterator[Finding]:
        level = self._family_level(splits)
        for largest, kinds in WORST.items():
            if defined := [gap for gap in gaps if gap.kind in kinds and gap.estimate is not None]:
                worst = classifiers.largest_gap([gap.as_estimate() for gap in defined])
                chosen = max(defined, key=lambda gap: abs(gap.estimate or 0))
                every = (_widened_gap(GAPS[kind], split, level) for kind in kinds for split in splits)
                widened = classifiers.largest_gap([gap for gap in every if gap.value is not None])
                fields = {"group": chosen.group, "versus": chosen.versus, **self._verdict(worst, widened)}
                yield self._finding(
                    worst, largest, self._level(), answer=chosen.kind * (len(kinds) > 1), **fields
                )

    def lowest(self, groups: Sequence[tuple[Group, Counts]]) -> Iterator[Finding]:
        for name in ("accuracy", "f1"):
            if rates := self._together(name, groups):
                worst = classifiers.lowest([rate for _, rate in rates])
                group = min(rates, key=lambda pair: pair[1].value or 0)[0]
                rivals = sum(rate.low <= worst.high for other, rate in rates if other is not group)
                which = (
                    f"{rivals} of the other {len(rates) - 1} groups" if len(rates) > 2 else "the other group"
                )
                note = f"{which} could be the worst too" if rivals else ""
                yield self._finding(worst, "worst_group", self._level(), answer=name, group=group, note=note)

    def spreads(self, splits: Sequence[Split]) -> Iterator[Finding]:
        """Within a column of categories, the best rate minus the worst."""
        for column in dict.fromkeys(column for split in splits for column in split.group):
            own = [split for split in splits if column in split.group]
            groups = [(split.group, split.counts) for split in own]
            for name in RATES:
                if len(rates := self._together(name, groups)) > 1:
                    spread = classifiers.spread([rate for _, rate in rates])
                    every = (_widened_rate(name, split, self._level(len(own))) for split in own)
                    verdict = self._verdict(
                        spread, classifiers.spread([r for r in every if r.value is not None])
                    )
                    yield self._finding(
                        spread, "spread", self._level(), answer=name, across=column, **verdict
                    )

    def _together(self, name: Rate, groups: Sequence[tuple[Group, Counts]]) -> list[tuple[Group, Estimate]]:
        level = self._level(len(groups))
        rates = ((group, classifiers.rate(name, counts, level=level)) for group, counts in groups)
        return [(group, rate) for group, rate in rates if rate.value is not None]

    def ruling(self, gap: Finding) -> Ruling:
        one, other = (f"“{self.reading.named(side)}”" for side in (gap.group, gap.versus))
        what, margin = TITLES[gap.kind], wording.points(self.margin)
        sentence = f"The gap in {what} for {one} is undefined: {gap.note}."
        if gap.estimate is not None:
            rate = (gap.versus_value or 0) + gap.estimate
            versus = f"the {wording.percent(gap.versus_value or 0)} for {other}"
            sentence = (
                f"The {what} for {one} is {wording.percent(rate)} ({wording.counted(rate, gap.n)}): "
                f"{wording.gap_from(gap, versus)}{gap.note and f', but {gap.note}'}."
            )
        size = "less" if self.kind == "no_bias" else "more"
        return self._ruling(
            replace(gap, across=gap.kind),
            statement=f"The {what} differs by {size} than {margin} between {one} and {other}.",
            sentence=sentence,
            advice=self._advice(self.kind, gap, f"{ROWS[gap.kind]} of {one}"),
        )

    def spread_ruling(self, spread: Finding) -> Ruling:
        what, column, margin = TITLES[spread.answer], f"“{spread.across}”", wording.points(self.margin)
        return self._ruling(
            replace(spread, versus=spread.across),
            statement=f"The {what} differs by less than {margin} between any two categories of {column}.",
            sentence=(
                f"The highest and lowest {what} among the categories of {column} are "
                f"{wording.points(spread.estimate or 0)} apart ({wording.limits(spread, unit='points')})"
                f"{spread.note and f', but {spread.note}'}."
            ),
            advice=self._advice(self.kind, spread, "rows"),
        )

    def usefulness(self) -> Ruling:
        """The claim that a gate needs before parity means anything."""
        found, margin = self.informedness, wording.points(self.margin)
        if self.overall.is_constant:
            sentence = f"The classifier calls every row {sentences.only_answer(self.overall)}"
        elif found.estimate is None:
            sentence = f"The classifier cannot be compared with chance: {found.note}"
        else:
            negative = found.versus_value or 0
            versus = f"the {wording.percent(negative)} of negative rows"
            sentence = (
                f"The classifier flags {wording.percent(negative + found.estimate)} of positive rows: "
                f"{wording.gap_from(found, versus)}{f', but {_UNSURE}' * (found.note == _UNSURE)}"
            )
        if found.verdict is not Verdict.supported:
            sentence += ". Small gaps between groups therefore do not show that it is fair"
        return self._ruling(
            found,
            statement=f"The classifier flags positive rows more often than negative ones, by at least {margin}.",
            sentence=f"{sentence}.",
            advice=self._advice("reduced", found, "rows"),
        )

    def _advice(self, kind: ClaimKind, finding: Finding, rows: str) -> str:
        if finding.note == _UNSURE:
            return "Fill in the blank labels and predictions."
        if finding.verdict is not Verdict.inconclusive or finding.note:
            return ""
        factor = stats.more_needed(kind, finding.as_estimate(), self.margin, level=finding.level or 0.95)
        if factor is None:
            return wording.TOO_CLOSE
        return f"About {wording.roughly((factor - 1) * finding.n):,} more {rows} would probably settle it."

    def _ruling(self, finding: Finding, *, statement: str, sentence: str, advice: str) -> Ruling:
        versus = finding.versus if isinstance(finding.versus, str) else dict(finding.versus or {})
        return Ruling(
            claim=Claim(kind=self.kind, question=self.question, group=dict(finding.group), versus=versus),
            verdict=finding.verdict or Verdict.inconclusive,
            statement=statement,
            sentence=sentence,
            brief=sentence,
            advice=advice,
            findings=[finding],
            implied=True,
        )


def _widened_rate(name: Rate, split: Split, level: float) -> Estimate:
    """The group's rate, with limits that hold whatever its blank rows would show."""
    lowest, highest = (
        classifiers.rate(name, c, level=level) for c in classifiers.extremes(name, split.counts, split.blanks)
    )
    return replace(classifiers.rate(name, split.counts, level=level), low=lowest.low, high=highest.high)


def _widened_gap(name: Rate, split: Split, level: float) -> Estimate:
    """The gap, with limits that hold whatever the blank rows of both sides would show."""
    gap = partial(classifiers.rate_gap, name, level=level)
    lowered, raised = classifiers.extremes(name, split.counts, split.blanks)
    others_lowered, others_raised = classifiers.extremes(name, split.others, split.other_blanks)
    low, high = gap(lowered, others_raised).low, gap(raised, others_lowered).high
    return replace(gap(split.counts, split.others), low=low, high=high)
