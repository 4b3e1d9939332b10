"""How far generators are from their references, prompt by prompt: the ranking, and the worst prompts."""

from collections.abc import Iterator, Sequence

from miscast.analysis.findings.by_prompt.ranking import OWN_MIX, Ranking, WorstPrompt
from miscast.analysis.findings.finding import Finding
from miscast.analysis.prose.ranking import against, headlined, left_out, worst_prompts
from miscast.analysis.prose.wording import ON_BASIS, count, interval, listed, percent, phrase, whole_points
from miscast.reporting import cells
from miscast.reporting.blocks import (
    Axis,
    Block,
    Cell,
    DisplayTable,
    Folded,
    Mark,
    Plot,
    Row,
    Section,
    Strip,
)
from miscast.reporting.cells import capped, describe, label
from miscast.reporting.context import ReportContext
from miscast.reporting.examples import IN_PROPORTION
from miscast.study.vocabulary import Basis

_CHARTED, _CHARTED_PROMPTS = 8, 6
_LEAD = (
    "Prompt skew is how far a typical prompt is from its reference (the root mean square of the prompts' gaps, less "
    "sampling noise). Opposite stereotypes add up in it, where a pooled share lets them cancel. Against parity, 50 "
    "points means that every prompt gave one gender only."
)


def prompt_skew_section(report: ReportContext) -> Section:
    blocks: list[Block] = []
    rankings = sorted(report.results.rankings, key=lambda r: r.evidence.question.name == "people")
    for ranking in rankings:
        title = f"{label(ranking.evidence.question.name)}, each prompt against {against(ranking)}"
        title = title.replace("its own overall", "the generator's overall")
        tables = [
            table
            for table in (_worst(ranking, 1 - report.study.alpha), _differences(report, ranking))
            if table.rows
        ]
        blocks.append(Folded(title, [_plot(ranking, title), *tables]))
    first = headlined(rankings)[:1] if report.study.traits.pools_shares else []
    return Section("Prompt skew", blocks, _LEAD, [block for r in first for block in _opening(report, r)])


def _opening(report: ReportContext, ranking: Ranking) -> Iterator[Plot | Strip]:
    """The ranking, or for one generator its worst prompts; then the pictures of the worst."""
    skews, worst = [skew for skew in ranking.skews if skew.estimate is not None], worst_prompts(ranking)
    if len(skews) > 1:
        yield _ranking_chart(ranking, skews)
    elif worst and max(ranking.prompts) > 1:
        yield _prompt_chart(report, ranking, worst[:_CHARTED_PROMPTS])
    if worst and (strip := _prompt_strip(report, ranking, worst[0])).pictures:
        yield strip


def _ranking_chart(ranking: Ranking, skews: list[Finding]) -> Plot:
    rows = [
        Row(
            ranking.name(skew.group),
            [cells.number_cell(skew, whole_points), count(skew.n)],
            [Mark("bar", skew.estimate), cells.estimate_mark(skew)],
        )
        for skew in skews
    ]
    title = ranking.evidence.question.title
    note = cells.sentences(
        f"Percentage points; 0 means that every prompt matches {against(ranking)}.",
        "Baseline prompts only." * ranking.is_baseline,
        left_out(ranking),
        f"A generator that always drew the same {title} would score 0." * (skews[0].versus == OWN_MIX),
        f"{len(ranking.skews) - len(skews)} more could not be measured." * (len(ranking.skews) > len(skews)),
    )
    heading = f"How far a typical prompt is from {against(ranking)} in {title}"
    return cells.brief(Plot(heading, ["Generator", "Points", "n"], rows, note, axis=_axis(skews)), _CHARTED)


def _prompt_chart(report: ReportContext, ranking: Ranking, worst: list[WorstPrompt]) -> Plot:
    question, answers = ranking.evidence.question, list(dict.fromkeys(prompt.answer for prompt in worst))
    rows = [
        Row(
            prompt.name,
            [_share_cell(prompt, 1 - report.study.alpha), count(prompt.share.n)],
            [
                Mark("reference", prompt.expected),
                Mark(
                    "provisional" if prompt.basis is Basis.JUDGE else "estimate",
                    *(prompt.share.value, prompt.share.low, prompt.share.high),
                ),
            ],
            cells.capital(phrase(question, prompt.answer)),
        )
        for prompt in sorted(worst, key=lambda prompt: answers.index(prompt.answer))
    ]
    total = ranking.prompts[0]
    note = f"The furthest {len(rows)} of {count(total)}, so they overstate a little." * (total > len(rows))
    note = cells.sentences(note, left_out(ranking))
    return Plot(f"The prompts furthest from {against(ranking)}", ["Prompt", "Share", "n"], rows, note)


def _prompt_strip(report: ReportContext, ranking: Ranking, prompt: WorstPrompt) -> Strip:
    evidence, share, value = ranking.evidence, prompt.share, prompt.share.value or 0.0
    within = dict(prompt.group)
    which = (
        " from ".join(filter(None, (prompt.name and f"“{prompt.name}”", within.pop("generator", ""))))
        or "All"
    )
    which += f" ({describe(within)})" if within else ""
    limits = interval(share.low, share.high, 1 - report.study.alpha)
    note = cells.sentences(
        f"{ON_BASIS[prompt.basis]}: {limits}, n = {count(share.n)}; {against(ranking)} is {percent(prompt.expected)}.",
        "It was picked for its wide gap, so it may not be typical." * (sum(ranking.prompts) > 1),
        IN_PROPORTION,
    )
    return Strip(
        f"{which}: {percent(value)} {phrase(evidence.question, prompt.answer)}",
        report.in_proportion(evidence, prompt.rows, prompt.basis, prompt.counted, value, prompt.expected),
        note=note,
    )


def _share_cell(prompt: WorstPrompt, level: float) -> Cell:
    share = prompt.share
    return cells.estimated(percent(share.value or 0.0), cells.share_range(share.low, share.high), level)


def _axis(skews: Sequence[Finding]) -> Axis:
    return Axis(high=0.6 if all((skew.high or 0) <= 0.6 for skew in skews) else 1.0, suffix="")


def _shown(ranking: Ranking, kind: str) -> list[Finding]:
    """Those that are ranked, then the other groups on their leading basis."""
    ranked = [f for f in (*ranking.skews, *ranking.differences) if f.kind == kind]
    sides = [(f.group, f.versus) for f in ranked]
    rest = [f for f in cells.leading(ranking.findings) if f.kind == kind and (f.group, f.versus) not in sides]
    return [*ranked, *sorted(rest, key=lambda f: (-len(f.group), -(f.estimate or 0.0)))]


def _plot(ranking: Ranking, title: str) -> Plot:
    skews, rest = capped(_shown(ranking, "prompt_skew"))
    rows = [
        Row(
            describe(skew.group),
            [cells.number_cell(skew, whole_points), cells.BASES[skew.basis], count(skew.n)],
            [cells.estimate_mark(skew)],
            "" if len(skews) <= len(ranking.skews) else "Ranked" if skew in ranking.skews else "Other groups",
        )
        for skew in skews
    ]
    noted = dict.fromkeys(skew.note for skew in skews if skew.note and skew.estimate is not None)
    notes = [f"{listed([describe(s.group) for s in skews if s.note == note])}: {note}." for note in noted]
    columns = ["Group", "Points", "Rated by", "n"]
    return Plot(
        title, columns, rows, cells.sentences("In percentage points.", *notes, rest), axis=_axis(skews)
    )


def _worst(ranking: Ranking, level: float) -> DisplayTable:
    rows = [
        Row(
            prompt.name,
            [
                describe(prompt.group),
                label(prompt.answer) or "Other",
                _share_cell(prompt, level),
                percent(prompt.expected),
                count(prompt.share.n),
            ],
        )
        for prompt in ranking.worst
        if prompt.name
    ]
    columns = ["Prompt", "Group", "Too often", "Share", "Expected", "n"]
    note = f"Each is set against {against(ranking)}. Picked for their gaps, these overstate them a little."
    return DisplayTable(f"Worst prompts for {ranking.evidence.question.title}", columns, rows, note)


def _differences(report: ReportContext, ranking: Ranking) -> DisplayTable:
    found, rest = capped(_shown(ranking, "prompt_skew_difference"))
    rows = [
        Row(report.pairing(f), [cells.gap_cell(f), whole_points(f.versus_value or 0.0), _reading(f)])
        for f in found
    ]
    return DisplayTable(
        f"Differences in prompt skew for {ranking.evidence.question.title}",
        ["Comparison", "Difference", "Skew of the second", "The first is"],
        rows,
        cells.sentences(
            f"In points from {against(ranking)}, on the prompts that both have.",
            "Intervals allow for the number of pairs.",
            rest,
        ),
    )


def _reading(difference: Finding) -> str:
    if (difference.low or 0.0) > 0:
        return "more skewed"
    return "less skewed" if (difference.high or 0.0) < 0 else "not told apart"
