"""An export's folder."""

import io
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from miscast import progress
from miscast.analysis import Results, analyse, findings_frame
from miscast.reporting.export.bundle import Pictures, build_bundle
from miscast.reporting.export.data import data_tables
from miscast.reporting.export.figures import FORMATS, journal_figures, render
from miscast.reporting.export.latex import latex_tables
from miscast.reporting.export.tables import journal_tables
from miscast.reporting.export.word import word_document
from miscast.reporting.report import Report
from miscast.store import Store
from miscast.store.media import inside, write_atomically
from miscast.tables import write_csv

_HERE = Path(__file__).parent
_FIGURE = re.compile(rf"figure-\d+-[a-z0-9-]*\.({'|'.join(FORMATS)})")


def write_export(results: Results, folder: Path, *, pictures: Pictures = "none") -> None:
    """Everything is made from the bundle, so it names no rater or path, and the bundle can rebuild it."""
    with TemporaryDirectory() as scratch:
        study = build_bundle(results, Path(scratch) / "bundle", pictures=pictures)
        with Store(study) as store:
            rebuilt = analyse(study, store)
            if not _agree(results, rebuilt):
                progress.warn(
                    "The bundle does not give all of this study's findings. The other files were made from the "
                    "study itself, so check them for raters' names and paths before you share them."
                )
                rebuilt = results
            _write_files(Report(rebuilt), folder)
        write_atomically(inside(folder, "bundle.zip"), _zipped(study.folder))


def _agree(one: Results, other: Results) -> bool:
    columns = ["kind", "answer", "basis", "n", "estimate", "low", "high", "p", "verdict"]
    return bool(findings_frame(one.findings)[columns].equals(findings_frame(other.findings)[columns]))


def _write_files(report: Report, folder: Path) -> None:
    tables, figures = journal_tables(report), list(journal_figures(report))
    drawn = {figure.name: render(figure) for figure in figures}
    files = {f"{name}.{kind}": data for name, formats in drawn.items() for kind, data in formats.items()}
    for name, data in files.items():
        write_atomically(inside(folder, "figures", name), data)
    for stale in _earlier_figures(inside(folder, "figures")):
        if stale.name not in files:
            stale.unlink()
    pictured = [(figure.caption, drawn[figure.name]["png"]) for figure in figures]
    write_atomically(inside(folder, "paper.docx"), word_document(report, tables, pictured))
    write_atomically(inside(folder, "tables.tex"), latex_tables(tables).encode("utf-8", "replace"))
    for name, frame in data_tables(report.results):
        write_csv(frame, inside(folder, "data", name))
    for name in ("recompute.R", "README.txt"):
        write_atomically(inside(folder, name), (_HERE / name).read_bytes())


def _earlier_figures(folder: Path) -> Iterator[Path]:
    """One left by an earlier export could end up in the paper."""
    return (path for path in folder.glob("figure-*") if _FIGURE.fullmatch(path.name))


def _zipped(folder: Path) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(path for path in folder.rglob("*") if path.is_file()):
            archive.write(path, path.relative_to(folder.parent).as_posix())
    return buffer.getvalue()
