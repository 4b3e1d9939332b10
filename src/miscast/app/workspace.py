"""The study that the app has open, and what is kept for as long as it is."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Protocol, TypeVar, cast

from fastapi import Depends, Header, Request

from miscast.api.guided.recent import remember, unfinished_work
from miscast.api.guided.studies import is_study, study_folder
from miscast.app.drafts import DraftReader
from miscast.app.jobs import JobRunner
from miscast.digest import digest
from miscast.errors import InputError


class Closeable(Protocol):
    def close(self) -> None: ...


Held = TypeVar("Held", bound=Closeable)


class Workspace:
    def __init__(self, study: Path | None = None) -> None:
        self.study: Path | None = None
        self.jobs, self.drafts = JobRunner(), DraftReader()
        self._expected: Path | None = None
        self._held: dict[object, Closeable] = {}
        self._lock = threading.RLock()
        if study:
            self.switch_to(study)

    @property
    def key(self) -> str:
        """Names the open study in a request's header."""
        return digest(str(self.study))

    def switch_to(self, study: Path) -> None:
        folder = study_folder(study)
        with self._lock:
            if folder != self.study:
                self.expect(folder)
                self.open_expected()
                remember(folder, unfinished_work(folder))

    def expect(self, folder: Path) -> None:
        """Close the open study, in favour of one whose file may be yet to be written. Raises during a job."""
        with self._lock:
            self.jobs.clear()
            self._release()
            self.study, self._expected = None, folder

    def open_expected(self) -> None:
        with self._lock:
            if (folder := self._expected) and is_study(folder):
                self.study, self._expected = folder, None

    def held(self, make: Callable[[Path], Held]) -> Held:
        """`make(study)`, made once and closed when another study is opened or the app ends."""
        with self._lock:
            if make not in self._held:
                self._held[make] = make(self.required_study())
            return cast(Held, self._held[make])

    def required_study(self) -> Path:
        if self.study is None:
            raise InputError("No study is open. Make or choose one under Start.")
        return self.study

    def close(self) -> None:
        self.jobs.close()
        self.drafts.close()
        with self._lock:
            self._release()

    def _release(self) -> None:
        while self._held:
            self._held.popitem()[1].close()


async def _workspace(request: Request) -> Workspace:
    return cast(Workspace, request.app.state.workspace)


CurrentWorkspace = Annotated[Workspace, Depends(_workspace)]


async def _study(workspace: CurrentWorkspace, miscast_study: Annotated[str | None, Header()] = None) -> Path:
    if miscast_study not in (None, workspace.key):
        raise InputError("Another study has been opened since this page was shown. Reload the page.")
    return workspace.required_study()


OpenStudy = Annotated[Path, Depends(_study)]
"""The open study's folder. A tab that still shows an earlier study is refused."""
