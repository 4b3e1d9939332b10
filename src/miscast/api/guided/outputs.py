"""The files that miscast wrote in a study, as the app hands them out. None is reached through a link."""

import zipfile
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from miscast.analysis.evidence.observed import Observed
from miscast.api.preparation import opened
from miscast.digest import content_hash
from miscast.errors import InputError
from miscast.io.files import inside
from miscast.rating.covers import CORNER_SHEET, write_corner_sheet

PACKETS = "packets"


def report_page(study: Path) -> Path:
    return _written(study, "report/index.html")


def report_digest(study: Path) -> str | None:
    """Changes when the page does. None if there is no page."""
    page = inside(study, "report", "index.html")
    return content_hash(page.read_bytes()) if page.is_file() else None


def corner_sheet(study: Path) -> Path:
    """Drawn afresh, with the regions that are covered now."""
    with opened(study, imports=False) as (loaded, store):
        write_corner_sheet(Observed(loaded, store))
    return _written(study, CORNER_SHEET)


def word_file(study: Path) -> Path:
    return _written(study, "export/paper.docx")


def zipped_export(study: Path) -> IO[bytes]:
    """The export's folder as a temporary ZIP file, open at its start."""
    found = sorted(path.relative_to(study) for path in word_file(study).parent.rglob("*"))
    names = [n for n in found if inside(study, *n.parts).is_file() and "/." not in n.as_posix()]
    file = TemporaryFile()  # noqa: SIM115
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            archive.write(study / name, name.as_posix())
    file.seek(0)
    return file


def packets(study: Path) -> dict[str, Path]:
    """The raters' offline files, by name."""
    return {file.name: inside(study, PACKETS, file.name) for file in sorted((study / PACKETS).glob("*.html"))}


def _written(study: Path, name: str) -> Path:
    if not (path := inside(study, *name.split("/"))).is_file():
        raise InputError(f"The study has no {name} yet.")
    return path
