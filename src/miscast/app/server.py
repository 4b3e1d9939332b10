"""The app's server: on loopback, behind a secret link."""

import mimetypes
import secrets
from pathlib import Path
from typing import Self

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, PlainTextResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from miscast.app.screens import ROUTERS
from miscast.app.workspace import Workspace
from miscast.errors import MiscastError
from miscast.keys import redact
from miscast.serving import LOOPBACK, BackgroundServer, OriginGuard, listen

_PORTS = (*range(8700, 8720), 0)
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' data:; "
    "media-src 'self'; frame-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_NO_LINK = "This link is not valid. Each `miscast open` prints a new one."


class AppServer:
    """Serves the app at `link` until `close`, or until the end of a `with` block."""

    def __init__(self, study: Path | None = None, *, port: int | None = None) -> None:
        self.workspace = Workspace(study)
        listener = listen(LOOPBACK, _PORTS if port is None else [port])
        # In the path, because a cookie would also go to every other port of this machine.
        secret = secrets.token_urlsafe(24)
        self.link = f"http://{LOOPBACK}:{listener.getsockname()[1]}/{secret}/"
        app = OriginGuard(_behind(secret, _app(self.workspace)), {"localhost"}, _POLICY)
        self._server = BackgroundServer(app, listener)

    def wait(self) -> None:
        self._server.wait()

    def close(self) -> None:
        self.workspace.drafts.stop()
        self._server.close()
        self.workspace.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _app(workspace: Workspace) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.state.workspace = workspace
    for router in ROUTERS:
        app.include_router(router, prefix="/api")
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say otherwise.
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))

    @app.exception_handler(MiscastError)
    async def refused(request: Request, error: MiscastError) -> Response:
        return JSONResponse({"detail": redact(str(error))}, 400)

    @app.exception_handler(RequestValidationError)
    async def malformed(request: Request, error: RequestValidationError) -> Response:
        faults = (f"{fault['loc'][-1]}: {fault['msg']}." for fault in error.errors())
        return JSONResponse({"detail": " ".join(faults)}, 422)

    return app


def _behind(secret: str, app: ASGIApp) -> ASGIApp:
    """The app, under a first path segment that must be the secret."""

    async def checked(scope: Scope, receive: Receive, send: Send) -> None:
        given = scope["path"].removeprefix("/").partition("/")[0]
        if secrets.compare_digest(given.encode(), secret.encode()):
            await app({**scope, "root_path": f"/{secret}"}, receive, send)
        else:
            await PlainTextResponse(_NO_LINK, 404)(scope, receive, send)

    return checked
