"""The routes of Rate. Raters are served by the rating app, on another port, and so never reach this one."""

import threading
from pathlib import Path

from fastapi import APIRouter
from fastapi.responses import FileResponse
from pydantic import BaseModel

from miscast.api.guided import outputs
from miscast.api.guided.raters import rating_status
from miscast.api.rating import Invitations, rate
from miscast.app.commands import command_line
from miscast.app.jobs import JobSpec, JobStatus
from miscast.app.workspace import CurrentWorkspace, OpenStudy
from miscast.errors import unknown
from miscast.serving import LOOPBACK

router = APIRouter(prefix="/rating")


class RatingRequest(BaseModel):
    raters: list[str]
    sample: int | None = None
    until_settled: bool = False
    practice: int = 0
    adjudicate: bool = False
    cover: list[str] = []
    network: bool = False
    """Let other machines reach the raters' links."""

    @property
    def host(self) -> str:
        return "0.0.0.0" if self.network else LOOPBACK

    def words(self, study: Path) -> list[object]:
        return [
            *("rate", study),
            *(word for name in self.raters for word in ("--rater", name)),
            *(() if self.sample is None else ("--sample", self.sample)),
            *(("--practice", self.practice) if self.practice else ()),
            *["--until-settled"] * self.until_settled,
            *["--adjudicate"] * self.adjudicate,
            *(word for region in self.cover for word in ("--cover", region)),
            *(("--host", self.host) if self.network else ()),
        ]


class ServedLinks:
    """The raters' links and the adjudicators' that work now."""

    def __init__(self, study: Path) -> None:
        self._study = study
        self._served: dict[bool, tuple[RatingRequest, Invitations]] = {}
        self._lock = threading.RLock()

    def serve(self, asked: RatingRequest) -> None:
        """Replace the earlier links of this sort. They close first, to free their port, and return after a mistake."""
        with self._lock:
            earlier = self._withdraw(asked.adjudicate)
            try:
                self._open(asked)
            except Exception:
                if earlier:
                    self._open(earlier)
                raise

    def describe(self, *, adjudicate: bool) -> dict[str, object] | None:
        with self._lock:
            if adjudicate not in self._served:
                return None
            asked, invitations = self._served[adjudicate]
        return {
            "links": invitations.links,
            "rounds": str(invitations.rounds or ""),
            "asked": asked,
            "command": command_line(*asked.words(self._study)),
        }

    def close(self) -> None:
        with self._lock:
            for adjudicate in (False, True):
                self._withdraw(adjudicate)

    def _open(self, asked: RatingRequest) -> None:
        options = asked.model_dump(exclude={"network"})
        self._served[asked.adjudicate] = asked, rate(self._study, host=asked.host, **options)

    def _withdraw(self, adjudicate: bool) -> RatingRequest | None:
        if adjudicate not in self._served:
            return None
        asked, invitations = self._served.pop(adjudicate)
        invitations.close()
        return asked


@router.get("")
def status(workspace: CurrentWorkspace, study: OpenStudy) -> dict[str, object]:
    served = workspace.held(ServedLinks)
    return vars(rating_status(study)) | {
        "rating": served.describe(adjudicate=False),
        "adjudication": served.describe(adjudicate=True),
        "packets": list(outputs.packets(study)),
    }


@router.post("/links")
def serve_links(workspace: CurrentWorkspace, study: OpenStudy, asked: RatingRequest) -> None:
    workspace.held(ServedLinks).serve(asked)


@router.post("/links/off")
def withdraw_links(workspace: CurrentWorkspace, study: OpenStudy) -> None:
    workspace.held(ServedLinks).close()


@router.post("/packets")
def write_packets(workspace: CurrentWorkspace, study: OpenStudy, asked: RatingRequest) -> JobStatus:
    words = [*asked.words(study), "--packet", study / outputs.PACKETS]
    return workspace.jobs.start(JobSpec.of_command("Making the raters' files", *words))


@router.get("/packet")
def packet(study: OpenStudy, name: str) -> FileResponse:
    if name not in (files := outputs.packets(study)):
        raise unknown("rater's file", name, files)
    return FileResponse(files[name], filename=name, media_type="application/octet-stream")


@router.get("/corners")
def corners(study: OpenStudy) -> FileResponse:
    return FileResponse(outputs.corner_sheet(study))
