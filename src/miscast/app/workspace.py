"""The study that the app has open, and what is kept for as long as it is."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Protocol, TypeVar, cast

from fastapi import Depends, Header, Request

from miscast.api.studies import study_folder
from miscast.digest import digest
from miscast.errors import InputError


class Closeable(Protocol):
    def close(self) -> None: ...


Held = TypeVar("Held", bound=Closeable)


class Workspace:
    def __init__(self, study: Path | None = None) -> None:
        self.study = study_folder(study) if study else None
        self._held: dict[object, Closeable] = {}
        self._lock = threading.RLock()

    @property
    def key(self) -> str:
        """Names the open study in a request's header."""
        return digest(str(self.study))

    def switch_to(self, study: Path) -> None:
        folder = study_folder(study)
        with self._lock:
            if folder != self.study:
                self._release()
                self.study = folder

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
