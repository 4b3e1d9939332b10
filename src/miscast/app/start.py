"""The routes of Start while no study is open: choosing files, previewing them and making a study."""

from functools import partial
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Body, Response
from pydantic import BaseModel

from miscast.api.guided import catalogue
from miscast.api.guided.folders import FolderListing, FolderSurvey, list_folder
from miscast.api.guided.recent import recent_studies, remember, unfinished_work
from miscast.api.guided.studies import is_study, new_folder, start_suite
from miscast.app.commands import command_line
from miscast.app.drafts import AuditDraft, DraftReading
from miscast.app.jobs import JobSpec, JobStatus
from miscast.app.workspace import CurrentWorkspace, Workspace
from miscast.errors import InputError

router = APIRouter(prefix="/start")
Folder = Annotated[Path, Body(embed=True)]


class NewStudy(BaseModel):
    parent: Path
    name: str

    @property
    def folder(self) -> Path:
        return new_folder(self.parent, self.name)


class NewAudit(NewStudy):
    draft: AuditDraft


class NewSuite(NewStudy):
    suite: str
    models: list[tuple[str, str]]


@router.get("/options")
def options() -> dict[str, object]:
    return {
        "here": Path.cwd(),
        "questions": catalogue.question_options(),
        "edit_questions": catalogue.question_options("edit"),
        "references": catalogue.reference_options(),
        "suites": catalogue.suite_options(),
        "providers": catalogue.providers(),
    }


@router.get("/recent")
def recent() -> list[dict[str, object]]:
    return [
        {
            "folder": one.folder,
            "name": one.folder.name,
            "exists": is_study(one.folder),
            "unfinished": bool(one.unfinished),
        }
        for one in recent_studies()
    ]


@router.post("/open")
def open_study(workspace: CurrentWorkspace, folder: Folder) -> None:
    workspace.switch_to(folder)


@router.get("/listing")
def listing(path: Path = Path()) -> FolderListing:
    return list_folder(path)


@router.post("/images")
def choose_images(workspace: CurrentWorkspace, folder: Folder) -> FolderSurvey:
    return workspace.drafts.choose(folder)


@router.get("/sample")
def sample(workspace: CurrentWorkspace, folder: Path, name: str) -> Response:
    return Response(workspace.drafts.thumbnail(folder, name), media_type="image/jpeg")


@router.post("/reading")
def reading(workspace: CurrentWorkspace, draft: AuditDraft) -> DraftReading:
    return workspace.drafts.read_audit(draft)


@router.get("/reading/progress")
def reading_progress(workspace: CurrentWorkspace) -> dict[str, object] | None:
    return workspace.drafts.progress


@router.post("/reading/stop")
def stop_reading(workspace: CurrentWorkspace) -> None:
    workspace.drafts.stop()


@router.post("/audit/command")
def audit_command(new: NewAudit) -> str:
    return command_line(*new.draft.audit_words(new.folder))


@router.post("/audit")
def audit(workspace: CurrentWorkspace, new: NewAudit) -> JobStatus:
    folder = new.folder
    return _begin_audit(workspace, folder, list(map(str, new.draft.audit_words(folder))))


@router.post("/audit/again")
def audit_again(workspace: CurrentWorkspace, folder: Folder) -> JobStatus:
    """For an audit that ended before it had written its study file."""
    if is_study(folder) or not (words := unfinished_work(folder)):
        raise InputError(f"{folder} has no audit to continue. Open it.")
    return _begin_audit(workspace, folder, words)


@router.post("/suite")
def suite(workspace: CurrentWorkspace, new: NewSuite) -> None:
    folder = new.folder
    workspace.jobs.clear()
    start_suite(new.suite, folder, new.models)
    workspace.switch_to(folder)


def _begin_audit(workspace: Workspace, folder: Path, words: list[str]) -> JobStatus:
    workspace.expect(folder)
    workspace.drafts.close()  # Its copies of the images have served.
    remember(folder, words)
    task = JobSpec.of_command(f"Auditing {folder.name}", *words)
    return workspace.jobs.start(task, succeeded=partial(remember, folder, []))
