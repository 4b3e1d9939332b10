"""The routes of Finish: the report, the export and the search for what nobody asked about."""

from collections.abc import Iterator
from typing import IO, Annotated
from urllib.parse import quote

from fastapi import APIRouter, Body
from fastapi.responses import FileResponse, StreamingResponse

from miscast.api.guided import outputs
from miscast.api.guided.catalogue import has_command
from miscast.api.guided.discoveries import discoveries
from miscast.api.guided.studies import overview
from miscast.app.commands import command_line
from miscast.app.jobs import JobSpec, JobStatus
from miscast.app.workspace import CurrentWorkspace, OpenStudy

router = APIRouter(prefix="/finish")
# A study may come from anyone, so its page gets no script and no share in the app's origin.
_REPORT_HEADERS = {
    "content-security-policy": "sandbox; default-src 'none'; img-src data:; style-src 'unsafe-inline'",
    "x-frame-options": "SAMEORIGIN",
    "referrer-policy": "no-referrer",
}
_CHUNK_BYTES = 2**20


@router.get("")
def describe(study: OpenStudy) -> dict[str, object]:
    return {
        "has_results": overview(study).has_results,
        "report_digest": outputs.report_digest(study),
        "can_discover": has_command("discover"),
        "discoveries": discoveries(study),
        "commands": {name: command_line(name, study) for name in ("report", "export", "discover")},
    }


@router.post("/report")
def write_report(workspace: CurrentWorkspace, study: OpenStudy) -> JobStatus:
    return workspace.jobs.start(JobSpec.of_command("Updating the report", "report", study, quiet=True))


@router.get("/report")
def report(study: OpenStudy) -> FileResponse:
    return FileResponse(outputs.report_page(study), headers=_REPORT_HEADERS)


@router.post("/export")
def export(
    workspace: CurrentWorkspace, study: OpenStudy, images: Annotated[bool, Body(embed=True)] = False
) -> JobStatus:
    return workspace.jobs.start(JobSpec.of_command("Exporting", "export", study, *["--images"] * images))


@router.get("/word")
def word(study: OpenStudy) -> FileResponse:
    return FileResponse(outputs.word_file(study), filename=f"{study.name}.docx")


@router.get("/archive")
def archive(study: OpenStudy) -> StreamingResponse:
    disposition = {"content-disposition": f"attachment; filename*=utf-8''{quote(study.name)}.zip"}
    return StreamingResponse(_chunks(outputs.zipped_export(study)), 200, disposition, "application/zip")


@router.post("/discover")
def discover(
    workspace: CurrentWorkspace, study: OpenStudy, adopt: Annotated[str | None, Body(embed=True)] = None
) -> JobStatus:
    title, flags = ("Adding the question", ["--adopt", adopt]) if adopt else ("Looking for differences", [])
    return workspace.jobs.start(JobSpec.of_command(title, "discover", study, *flags))


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        while chunk := file.read(_CHUNK_BYTES):
            yield chunk
