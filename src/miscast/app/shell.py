"""What every screen's frame asks for."""

from fastapi import APIRouter

from miscast.app.workspace import CurrentWorkspace

router = APIRouter()


@router.get("/state")
def state(workspace: CurrentWorkspace) -> dict[str, object]:
    study = workspace.study
    return {"study": study and {"name": study.name, "folder": study, "key": workspace.key}}
