"""What every screen's frame asks for: the open study and the job in progress."""

from fastapi import APIRouter

from miscast.app.jobs import JobStatus
from miscast.app.workspace import CurrentWorkspace

router = APIRouter()


@router.get("/state")
def state(workspace: CurrentWorkspace) -> dict[str, object]:
    workspace.open_expected()
    study = workspace.study
    return {"study": study and {"name": study.name, "folder": study, "key": workspace.key}}


@router.get("/job")
def job(workspace: CurrentWorkspace) -> JobStatus | None:
    return workspace.jobs.status()


@router.post("/job/stop")
def stop_job(workspace: CurrentWorkspace) -> None:
    workspace.jobs.stop()


@router.post("/job/dismiss")
def dismiss_job(workspace: CurrentWorkspace) -> None:
    workspace.jobs.clear()
