"""Checking that a bundle says what its study says."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from numbers import Real
from typing import Any

from miscast.analysis import Results, findings_frame
from miscast.errors import InputError
from miscast.kinds.protocol import Kind
from miscast.reporting.blocks import Picture, Row, Strip
from miscast.reporting.context import ReportContext
from miscast.reporting.export.disclosure import Codes


def check_bundle(results: Results, rebuilt: Results, codes: Codes) -> None:
    """Raise if a finding differs, or anything that another package's kind says, but for coded names."""
    coded = " It may rest on the coded levels above." if codes.levels else ""
    twins = {kind.key: kind for kind in rebuilt.kinds}
    for kind in (kind for kind in results.kinds if not kind.is_built_in()):
        before, after = _said(results, kind, codes), _said(rebuilt, twins[kind.key], codes)
        if before != after:
            was, now = (next(iter(lines), "") for lines in (before - after, after - before))
            raise InputError(
                f'Nothing was exported: the kind of study "{kind.key}" says "{was}" in the study, but "{now}" '
                f"in the bundle. It must export every setting and note that it reports.{coded}"
            )
    if not _agree(results, rebuilt):
        raise InputError(
            "What may be exported does not give all of this study's findings, so nothing was written. "
            + ("They may rest on the coded levels above." if codes.levels else "Please report this.")
        )


def _said(results: Results, kind: Kind[Any, Any], codes: Codes) -> Counter[str]:
    """A kind's sentences, findings and sections, line by line. Codes may change the lines' order."""
    part = results.kinds[kind]
    said = [
        *(part.headline, part.summary, part.grounds, part.warnings, part.methods),
        [[ruling.statement, ruling.sentence, ruling.brief] for ruling in part.rulings],
        [" | ".join(_lines([f.question, f.answer, f.group, f.estimate])) for f in part.findings],
        [] if part.result is None else [*kind.sections(ReportContext(results), part.result)],
    ]
    return Counter(codes.prose(line).casefold() for line in _lines(said))


def _lines(value: object) -> Iterator[str]:
    """The texts and numbers within a value. A table's row is one line, and a picture's file is left out."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, Real):
        yield f"{float(value):.12g}"
    elif isinstance(value, Row):
        yield " | ".join(_lines([value.heading, value.label, value.cells, value.marks]))
    elif isinstance(value, Strip):
        yield from _lines([value.title, value.total, value.note])
        yield from _lines([each for each in value.pictures if each.caption or each.text])
    elif isinstance(value, Picture):
        yield from _lines([value.caption, value.text, value.outlines])
    elif is_dataclass(value):
        yield from _lines([getattr(value, field.name) for field in fields(value)])
    elif isinstance(value, Mapping | list | tuple):
        for each in value.items() if isinstance(value, Mapping) else value:
            yield from _lines(each)


def _agree(one: Results, other: Results) -> bool:
    """Whether they have the same numbers and verdicts. Codes change names, and may change their order."""
    columns = ["kind", "question", "basis", "n", "estimate", "low", "high", "p", "verdict"]
    first, second = (
        findings_frame(results.findings)[columns].round(9).sort_values(columns, ignore_index=True)
        for results in (one, other)
    )
    return first.equals(second) and [r.verdict for r in one.rulings] == [r.verdict for r in other.rulings]
