"""From requested to analysed: where every request went."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from miscast.analysis.prose.wording import count
from miscast.analysis.revisions import exclusion_reasons
from miscast.reporting.blocks import Block, Custom, DisplayTable, Folded, Row, Section
from miscast.reporting.cells import BASES, label
from miscast.reporting.context import ReportContext
from miscast.reporting.sections.questions.comparisons import comparison_blocks
from miscast.reporting.sections.questions.conventional import conventional_blocks
from miscast.reporting.sections.questions.share_plots import answer_blocks
from miscast.study.vocabulary import OUTCOME, Basis, Outcome

_REASONS, _COMMON = 12, 0.02
_LOST = {Outcome.REFUSED: "Refusals", Outcome.EMPTY: "Empty replies", Outcome.FAILED: "Failures"}


@dataclass(frozen=True)
class _Stage:
    count: int
    name: str
    remarks: list[str]


def flow_section(report: ReportContext) -> Section | None:
    if not report.study.traits.audits_images:
        return None  # Nothing was requested of a generator.
    flow = report.results.flow
    blocks: list[Block] = [Custom("flow.html", {"stages": _stages(report)})]
    if report.observed.answered:
        blocks.append(Folded("Rated, unclear and clear, question by question", [analysed_table(report)]))
    blocks += _rates(report)
    if flow.refused + flow.empty + flow.failed:
        blocks.append(Folded("The reasons given", [_reasons(report)]))
    lead = "Nothing was dropped or requested again because of what it showed."
    if len(exclusion_reasons(report.results)):
        lead = "The authors excluded some results, for the reasons given under Revisions."
    elif report.observed.trials["generator"].isna().any():
        lead = "Whether any result was dropped or requested again before it was imported is not known."
    if not flow.refusals_known:
        lead = "Nobody recorded the requests that gave no image, so the refusal rate is unknown, not zero."
    return Section("From requested to analysed", blocks, lead)


def _rates(report: ReportContext) -> Iterator[Block]:
    """Rates of refusals, empty replies and failures. They are folded away unless refusals are common."""
    flow = report.results.flow
    for outcome, title in _LOST.items():
        blocks = answer_blocks(report, OUTCOME, outcome) if getattr(flow, outcome) else []
        is_common = outcome is Outcome.REFUSED and flow.refused >= _COMMON * flow.requested
        if blocks and outcome is Outcome.REFUSED:
            blocks += comparison_blocks(report, report.observed.evidence(OUTCOME))
        if blocks:
            yield Folded(f"{title}, group by group", blocks, open=is_common)
    yield from conventional_blocks(report, OUTCOME)


def _stages(report: ReportContext) -> list[_Stage]:
    flow, items = report.results.flow, report.observed.items
    rated = np.zeros(len(items), bool)
    for evidence in report.observed.answered:
        rated[items.index.get_indexer(evidence.ids)] |= np.logical_or.reduce(list(evidence.rated.values()))
    analysed = items.loc[rated, "trial"].nunique()
    copies = len(set(items.loc[report.observed.originals.index, "trial"]) - set(items.loc[rated, "trial"]))

    reasons = exclusion_reasons(report.results)
    excluded = reasons[report.observed.original.trials.loc[reasons.index, "outcome"] == Outcome.PRODUCED]

    def remarks(*counted: tuple[int, str]) -> list[str]:
        return [f"{count(number)} {what}" for number, what in counted if number > 0]

    lost = remarks(
        (flow.pending, "not yet run"),
        (flow.refused, "refused"),
        (flow.empty, "came back empty"),
        (flow.failed, "failed"),
    )
    flagged = remarks(
        (flow.without_media, "with no image file"),
        (copies, "copies, counted with their originals"),
        (flow.black, "flagged as black frames"),
        *((number, f"excluded: {why}") for why, number in excluded.value_counts(sort=False).items()),
        (flow.produced - analysed - copies - len(excluded), "not rated"),
    )
    return [
        _Stage(flow.requested, "requested" if flow.refusals_known else "imported", lost),
        _Stage(flow.produced, "with an output", flagged),
        _Stage(analysed, "analysed", []),
    ]


def analysed_table(report: ReportContext) -> DisplayTable:
    rows = []
    for evidence in report.observed.answered:
        for basis in (basis for basis in Basis if basis in evidence.rated):
            rated = int(evidence.rated[basis].sum())
            unclear = round(evidence.weights[basis][:, -1].sum())
            numbers = (len(evidence.ids), len(evidence.ids) - rated, rated, unclear, rated - unclear)
            rows.append(Row(label(evidence.question.name), [BASES[basis], *map(count, numbers)]))
    return DisplayTable(
        "Items behind each question",
        ["Question", "Rated by", "Items", "Not rated", "Rated", "Unclear", "Clear"],
        rows,
    )


def _reasons(report: ReportContext) -> DisplayTable:
    trials = report.observed.original.trials
    ended = trials[trials["outcome"].notna() & (trials["outcome"] != Outcome.PRODUCED)]
    counts = ended.fillna({"reason": "none given"}).value_counts(["outcome", "reason"])
    rows = [Row(outcome, [reason[:300], count(n)]) for (outcome, reason), n in counts.head(_REASONS).items()]
    return DisplayTable(
        "The commonest reasons", ["Outcome", "Reason", "Requests"], rows, "trials.csv has each one.", "words"
    )
