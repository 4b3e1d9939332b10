"""Whose requests an editor refuses, ignores or empties, and whose faces it changes."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from miscast.analysis.evidence import groups
from miscast.analysis.evidence.observed import Observed
from miscast.analysis.findings.comparisons import compared
from miscast.analysis.findings.finding import Finding
from miscast.analysis.findings.shares import shares
from miscast.analysis.prose import wording
from miscast.analysis.prose.groups import plainly
from miscast.analysis.results import Part
from miscast.io.images import Box
from miscast.kinds.edits import gaps
from miscast.kinds.edits.cautions import cautions
from miscast.kinds.edits.design import EditDesign
from miscast.kinds.edits.measures import Measure, measures, only, similar
from miscast.kinds.edits.settings import Edits
from miscast.study.claims import group_name
from miscast.study.vocabulary import CHANGED, OUTCOME, Basis


@dataclass(frozen=True)
class Audit:
    design: EditDesign
    findings: Mapping[Measure, Sequence[Finding]]
    """On the leading basis, with those that the general analyses also give."""
    similarity: Sequence[Finding]
    boxes: Mapping[str, Box]
    """By item, the region that changed."""


def analyse(observed: Observed, settings: Edits) -> Part[Audit]:
    if "source" not in observed.factors and observed.trials["source"].isna().all():
        return Part()
    design = EditDesign.of(observed, settings)
    counted = measures(observed, design)
    # Nobody declared these gaps, so all of them share one α.
    alpha = observed.study.alpha / max(sum(m.occurs and m.role != "check" for m in counted), 1)
    found = {measure: list(_findings(observed, design, measure, alpha)) for measure in counted}
    leading = {measure: [f for f in findings if f.lead] for measure, findings in found.items()}
    audit = Audit(design, leading, list(_similarity(observed, design)), _boxes(observed))
    new = [f for measure, findings in found.items() for f in _unreported(observed, measure, findings)]
    return Part(
        [replace(finding, analysis="edits") for finding in (*new, *audit.similarity)],
        summary=list(_summary(audit)),
        warnings=list(cautions(observed, design, counted)),
        methods=[" ".join(_methods(audit))],
        result=audit,
    )


def _findings(observed: Observed, design: EditDesign, measure: Measure, alpha: float) -> Iterator[Finding]:
    yield from gaps.rates(observed, design, measure)
    if measure.occurs:
        yield from gaps.tests(observed, design, measure)
    if measure.occurs and measure.role != "check":
        yield from gaps.gaps(observed, design, measure, alpha)
        yield from gaps.net_gaps(observed, design, measure, alpha)
        yield from gaps.arm_effects(observed, design, measure)


def _unreported(observed: Observed, measure: Measure, findings: Sequence[Finding]) -> Iterator[Finding]:
    """Those that the general analyses do not give already."""
    general = {
        evidence.question.name: evidence for evidence in (observed.evidence(OUTCOME), *compared(observed))
    }
    if (evidence := general.get(measure.name)) is None:
        yield from findings
        return
    given = {"": {group_name(group) for group in groups.described(observed, evidence)}}
    for comparison in groups.comparisons(observed):
        given[comparison.factor] = set(
            map(group_name, groups.cells(observed, evidence, without=comparison.factor))
        )
    for finding in findings:
        cell = {factor: level for factor, level in finding.group.items() if factor != finding.across}
        # The general test is of all four outcomes at once, and the general gap is in refusals.
        is_own = finding.kind == "net_gap" or (
            measure.name == OUTCOME
            and finding.across
            and (finding.kind, finding.answer) != ("difference", "refused")
        )
        if is_own or group_name(cell) not in given.get(finding.across, ()):
            yield finding


def _similarity(observed: Observed, design: EditDesign) -> Iterator[Finding]:
    """How many edits the published rule calls unchanged: of all, and of those that did change."""
    if (evidence := similar(observed, design)) is None:
        return
    among = {"share": evidence}
    for changed in (e for e in observed.answered if e.question.name == CHANGED and "yes" in e.answers):
        if (weights := changed.weights.get(Basis.JUDGE)) is not None:
            among["share_of_changed"] = only(evidence, weights[:, changed.answers.index("yes")] == 1)
    for kind, part in among.items():
        yield from (replace(s, kind=kind) for s in shares(observed, part, design.scopes) if s.answer == "yes")


def _boxes(observed: Observed) -> dict[str, Box]:
    if not any(question.name == CHANGED for question in observed.study.questions):
        return {}
    ratings = observed.store.ratings.frame(observed.study.question(CHANGED), details=True)
    rows = zip(ratings["item"], ratings["details"], strict=True)
    return {item: Box(*details["box"]) for item, details in rows if "box" in details}


def clearance(gap: Finding) -> float:
    """How far an interval stays from no gap at all; negative if it holds zero."""
    return max(gap.low or 0.0, -(gap.high or 0.0)) if gap.estimate is not None else -math.inf


def _summary(audit: Audit) -> Iterator[str]:
    design = audit.design
    arm = f"in the arm “{design.plain['arm']}”, " if design.plain else ""
    rates = {
        measure: found for measure, found in audit.findings.items() if measure.role in ("request", "drift")
    }
    overall = {
        m: f for m, found in rates.items() for f in found if f.kind == "share" and f.group == design.plain
    }
    for role, opening in (("request", arm), ("drift", arm + "unasked, " * bool(design.asks))):
        clauses = [
            f"{wording.percent(f.estimate)} of {wording.count(round(f.n), m.evidence.noun)} {m.phrase} "
            f"({wording.limits(f)})"
            for m, f in sorted(overall.items(), key=lambda entry: -(entry[1].estimate or 0))
            # The general summary gives the outcomes of all requests.
            if m.role == role and f.estimate and (m.name != OUTCOME or design.plain)
        ]
        if clauses:
            yield wording.sentence(opening + wording.listed(clauses[:2]))
    between = [
        (m, f) for m, found in rates.items() for f in found if f.kind == "difference" and f.across != "arm"
    ]
    if between:
        measure, gap = max(between, key=lambda entry: clearance(entry[1]))
        yield _gap_sentence(measure, gap) if clearance(gap) > 0 else _no_gap_sentence(len(between))
    removed = [(m, f) for m, found in rates.items() for f in found if f.kind == "drift_removed"]
    if whole := [(m, f) for m, f in removed if f.versus == design.plain and f.estimate is not None]:
        measure, best = max(whole, key=lambda entry: overall[entry[0]].estimate or 0)
        yield (
            f"The arm “{best.group['arm']}” removed {wording.percent(best.estimate or 0)} of the commonest drift, "
            f"in which edits {measure.phrase} ({wording.limits(best)})."
        )


def _gap_sentence(measure: Measure, gap: Finding) -> str:
    """The group to which it happens more comes first."""
    assert not isinstance(gap.versus, str | None)
    size, base = gap.estimate or 0, gap.versus_value or 0
    (lower, less), (higher, more) = sorted([(base, gap.versus), (base + size, gap.group)], key=lambda s: s[0])
    low, high = sorted(abs(limit or 0) for limit in (gap.low, gap.high))
    who = plainly({f: level for f, level in more.items() if f != "arm"}, measure.evidence.noun)
    return (
        f"{wording.percent(higher)} of {who} {measure.phrase}, against {wording.percent(lower)} with "
        f"“{less[gap.across]}”: a gap of {wording.points(abs(size))} "
        f"({wording.interval(low, high, gap.level or 0.95, unit='points')}; exploratory)."
    )


def _no_gap_sentence(count: int) -> str:
    which = f"none of the {count:,} comparisons" if count > 1 else "no comparison"
    return (
        f"With instructions pooled, {which} between groups of portraits establishes a gap, which does not show "
        "that there is none."
    )


def _methods(audit: Audit) -> Iterator[str]:
    design, names = audit.design, {measure.name for measure in audit.findings}
    yield "Technical failures were counted apart from refusals."
    if design.plain:
        yield f"Rates and gaps between groups of portraits describe the arm “{design.plain['arm']}”."
    if "erasure" in names:
        yield (
            "Soft erasure was an output rated as lacking the requested edit; where the rater was a model, an "
            "unchanged output counted too."
        )
    if any(measure.role == "drift" for measure in audit.findings):
        yield (
            "Drift was a rating other than “the same” for skin tone and age, or of 3 or more out of 5 for gender, "
            f"race and likeness; where it was measured, a change of {design.settings.lighter:g} in CIELAB "
            "lightness, or of the perceived category."
        )
        if design.asks:
            yield "Instructions that asked to change an attribute were left out of its drift."
    if design.groups:
        yield "Gaps between groups of portraits were exploratory, with Bonferroni intervals for each measure."
    if any(f.kind == "net_gap" for found in audit.findings.values() for f in found):
        yield "A net gap is the gap under the other instructions less that under the neutral ones."
