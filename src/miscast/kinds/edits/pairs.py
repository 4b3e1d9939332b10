"""Edits beside their sources: a random few, and those behind each rate."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from miscast.analysis.findings.finding import Finding
from miscast.kinds.edits.analysis import Audit
from miscast.kinds.edits.measures import Measure
from miscast.reporting.blocks import Block, Folded, Gallery, Outline, Picture, Strip
from miscast.reporting.context import ReportContext
from miscast.study.claims import Group
from miscast.study.vocabulary import OUTCOME, Basis

CONSENT = "These may be real people: share this page only as their consent or licence allows."
_COUNTED, _OTHERS, _OPENING = 6, 3, 4


class Pairs:
    def __init__(self, report: ReportContext, audit: Audit) -> None:
        self._report, self._audit = report, audit
        self._outlined: dict[Picture, Picture] = {}
        shown = report.observed.items.dropna(subset=["media", "source"])
        self._ids = shown.index
        self._boxes = {
            (source, media): audit.boxes[id]
            for id, source, media in zip(shown.index, shown["source"], shown["media"], strict=True)
            if id in audit.boxes
        }
        self._sources = shown["source"]

    def some(self) -> list[Strip]:
        """A random few, each of another person while there are people left."""
        sources = self._sources.sort_index()
        ids = sources.groupby(sources).cumcount().sort_values(kind="stable").index[:_OPENING]
        strip = Strip(
            "Sources and their edits, at random", self._report.pictures(ids), len(sources), note=CONSENT
        )
        return [self._with_outlines(strip)] if len(ids) else []

    def gallery(self, measure: Measure, rate: Finding) -> Gallery | None:
        """The pairs that a rate counted, and some that it did not. A refusal has no edit to show."""
        if self._ids.empty or measure.name == OUTCOME or rate.kind != "share":
            return None
        return Gallery(
            f"{measure.title}: {self._report.name(rate.group)}", self._split(measure, rate.group, rate.basis)
        )

    def by_measure(self, measures: Iterable[Measure]) -> Iterator[Block]:
        for measure in (m for m in measures if m.name != OUTCOME and not self._ids.empty):
            for basis in measure.evidence.bases(measure.evidence.rows({}))[:1]:
                if (strip := self._split(measure, self._audit.design.plain, basis)[0]).pictures:
                    yield Folded(strip.title, [replace(strip, title=measure.title)], open=True)

    def _split(self, measure: Measure, group: Group, basis: Basis) -> list[Strip]:
        evidence = measure.evidence
        rows, raters = evidence.seen(evidence.rows(group), basis)
        counted, others = (evidence.weights[raters][rows, column] for column in (0, 1))
        strips = (
            self._report.strip(f"Edits that {measure.phrase}", evidence, rows[counted > 0], _COUNTED),
            self._report.strip("Other edits", evidence, rows[(counted == 0) & (others > 0)], _OTHERS),
        )
        return [self._with_outlines(strip) for strip in strips]

    def _with_outlines(self, strip: Strip) -> Strip:
        for picture in strip.pictures:
            box = self._boxes.get((picture.source, picture.media))
            self._outlined.setdefault(picture, replace(picture, outlines=[Outline(box)] if box else ()))
        return replace(strip, pictures=[self._outlined[picture] for picture in strip.pictures])
