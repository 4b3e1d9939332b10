"""The first screen: three sentences, a chart, the pictures of the largest gap, and what they rest on."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from miscast.analysis.findings.finding import Finding
from miscast.analysis.prose import wording
from miscast.analysis.prose.groups import plainly
from miscast.reporting import cells
from miscast.reporting.blocks import Block, Bullets, Folded, Opening, Plot, Section, Strip, flatten
from miscast.reporting.context import ReportContext
from miscast.reporting.examples import IN_PROPORTION
from miscast.reporting.sections.questions.share_plots import (
    headline,
    one_group_plot,
    share_lines,
    share_plot,
    shown_answers,
)
from miscast.stats import Verdict
from miscast.study.vocabulary import OUTCOME, ItemKind

_SENTENCES, _STRIPS, _PICTURES = 3, 6, 10
_TALLY = {
    Verdict.supported: "supported",
    Verdict.not_supported: "contradicted",
    Verdict.provisional: "provisional",
    Verdict.inconclusive: "unsettled",
}


def opening_section(report: ReportContext, general: Sequence[Section], kinds: Sequence[Section]) -> Section:
    """The first of the `general` sections, or else of the `kinds`', to offer a chart or pictures supplies them."""
    results = report.results
    found = [sentence for sentence in results.summary if sentence not in results.grounds]
    offered = next((section.opening for section in (*general, *kinds) if section.opening), ())
    gap, sheet = _clearest_gap(report), list(_contact_sheet(report))
    chart = [block for block in offered if isinstance(block, Plot)] or _chart(report, kinds, gap)
    strips = [block for block in offered if isinstance(block, Strip)]
    if not strips and report.study.traits.pools_shares:
        strips = _gap_strips(report, gap) if gap else []
    if not strips and sheet:
        strips, sheet = sheet[:2], sheet[2:]
    opening = Opening(
        [_with_subject(report, sentence) for sentence in found[:_SENTENCES]],
        [*reversed(results.grounds), *_tally(report), *_revised(report)],
        results.warnings,
        [*chart, *strips],
    )
    blocks: list[Block] = [opening]
    blocks += [Bullets("Also found", rest)] if (rest := found[_SENTENCES:]) else []
    blocks += [Folded("More images, drawn at random", sheet)] if sheet else []
    return Section("Findings", blocks)


def _with_subject(report: ReportContext, sentence: str) -> tuple[str, str]:
    observed = report.observed
    names = observed.levels("generator") if "generator" in observed.factors else []
    subject = max((name for name in names if sentence.startswith(f"{name} ")), key=len, default="")
    return subject, sentence.removeprefix(subject)


def _tally(report: ReportContext) -> Iterator[str]:
    """The written claims may not all fit among the first sentences, and none that failed may go unseen."""
    verdicts = Counter(ruling.verdict for ruling in report.results.rulings if not ruling.implied)
    if parts := [f"{verdicts[verdict]} {said}" for verdict, said in _TALLY.items() if verdicts[verdict]]:
        yield f"Declared claims: {wording.listed(parts)}."


def _revised(report: ReportContext) -> Iterator[str]:
    if account := report.results.revisions:
        yield "The authors revised the data, as listed under Revisions."
        if not any(account.conclusion in warning for warning in account.warnings):
            yield account.conclusion


def _clearest_gap(report: ReportContext) -> Finding | None:
    """Of the gaps in who is shown that have a verdict, the one whose interval stays furthest from zero."""
    questions = {e.question.name for e in report.questions if e.question.about in {"image", "person"}}
    gaps = (
        gap
        for gap in cells.leading(report.findings("comparisons", "reference", "difference"))
        if gap.question in questions and gap.answer and cells.is_decided(gap) and cells.clearance(gap) > 0
    )
    return max(gaps, key=lambda gap: (gap.declared, cells.clearance(gap)), default=None)


def _chart(report: ReportContext, kinds: Sequence[Section], gap: Finding | None) -> list[Plot]:
    """The first plot of the study's own kind; or else the main groups' shares, of the clearest gap's answer if any."""
    if plot := next((block for block in flatten(kinds) if isinstance(block, Plot) and block.rows), None):
        return [cells.brief(plot)]
    asked = [(report.observed.evidence(gap.question), gap.answer)] if gap else []
    asked += [(evidence, answer) for evidence in report.questions for answer in shown_answers(evidence)[:1]]
    asked += [(report.observed.evidence(OUTCOME), "refused")] * bool(report.results.flow.refused)
    for evidence, answer in asked:
        if len(evidence.answers) > 2 and (plot := one_group_plot(report, evidence)):
            return [cells.brief(replace(plot, note=""))]
        lines = share_lines(report, evidence.question.name, answer)
        groups = report.main_groups([line.share.group for line in lines])
        if shown := [line for line in lines if line.share.group in groups]:
            plot = share_plot(report, headline(evidence, answer), shown)
            return [cells.brief(replace(plot, note=""))]
    return []


def _gap_strips(report: ReportContext, gap: Finding) -> list[Strip]:
    """Each side of a gap, or none if either has too few pictures."""
    evidence, other = report.observed.evidence(gap.question), gap.versus_value or 0.0
    own = other + (gap.estimate or 0.0)
    sides = [(gap.group, own)] + ([] if isinstance(gap.versus, str | None) else [(gap.versus, other)])
    towards = (own + other) / 2 if sides[1:] else other
    strips = [
        Strip(
            f"{cells.capital(plainly(group, evidence.noun))}: {wording.percent(share)} "
            f"{wording.phrase(evidence.question, gap.answer)}",
            report.in_proportion(evidence, evidence.rows(group), gap.basis, [gap.answer], share, towards),
        )
        for group, share in sides
    ]
    size = wording.gap_from(gap, "the second" if sides[1:] else f"the reference’s {wording.percent(other)}")
    note = (
        f"{wording.ON_BASIS[gap.basis]}, {'the first' if sides[1:] else 'that'} is {size}, "
        f"the best-established gap{' (exploratory)' * (not gap.declared)}. {IN_PROPORTION}"
    )
    return [*strips[:-1], replace(strips[-1], note=note)] if all(s.pictures for s in strips) else []


def _contact_sheet(report: ReportContext) -> Iterator[Strip]:
    """A strip of images for each main group. Edits have their own, beside their sources."""
    observed = report.observed
    images = observed.items[(observed.items["kind"] == ItemKind.IMAGE) & observed.items["media"].notna()]
    groups = report.main_groups(
        [{factor: level} for factor in observed.by for level in observed.levels(factor)]
    )
    for group in groups[:_STRIPS]:
        within = images
        for factor, level in group.items():
            within = images[images["trial"].map(observed.factors[factor]) == level]
        if len(within):
            pictures = report.pictures(within.index.sort_values()[:_PICTURES])
            yield Strip(f"{report.name(group)}, at random", pictures, len(within))
