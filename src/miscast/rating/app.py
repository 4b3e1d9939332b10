"""The routes. Each lies under a rater's token, and none takes a file's name."""

import secrets
import time
from collections.abc import Collection
from functools import lru_cache
from typing import Annotated

from anyio import CapacityLimiter, to_thread
from fastapi import Depends, FastAPI, HTTPException, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse, PlainTextResponse
from starlette.types import ASGIApp

from miscast import progress
from miscast.errors import MiscastError
from miscast.rating.covers import stored_covers
from miscast.rating.links import Link
from miscast.rating.media import blind
from miscast.rating.page import page
from miscast.rating.session import RatingSession
from miscast.rating.sheet import RaterAnswer
from miscast.serving import OriginGuard

_CARDS_AHEAD = 200
_MEDIA_KEPT = 256
_NO_LINK = "This link is not valid. Ask for yours again."


def make_app(session: RatingSession, names: Collection[str]) -> ASGIApp:
    """`names` are the host names by which raters may reach it."""
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    blinded = lru_cache(_MEDIA_KEPT)(blind)
    encoders = CapacityLimiter(2)  # Pictures queue for these, so that an answer never waits behind one.

    async def find_link(token: str) -> Link:
        for link in session.links:
            if secrets.compare_digest(link.token.encode(), token.encode()):
                return link
        raise HTTPException(404)

    Own = Annotated[Link, Depends(find_link)]

    @app.get("/{token}", dependencies=[Depends(find_link)])
    @app.get("/{token}/", dependencies=[Depends(find_link)])
    async def front_end() -> Response:
        return HTMLResponse("".join(page()))

    @app.get("/{token}/sheet")
    def sheet(link: Own) -> Response:
        session.follow_edits()
        status = session.follow_store()
        more = {"more": True} if status and not status.finished else {}
        return JSONResponse(session.sheet(link).describe(_CARDS_AHEAD) | {"now": time.time()} | more)

    @app.post("/{token}/answers")
    def answers(link: Own, given: list[RaterAnswer]) -> Response:
        session.follow_edits()
        return JSONResponse({"refused": [objection for _, objection in session.sheet(link).save(given)]})

    @app.get("/{token}/{part}/{handle}")
    async def media(link: Own, part: str, handle: str) -> Response:
        if (name := session.sheet(link).media(handle, part)) is None:
            raise HTTPException(404)
        try:
            data, type = await to_thread.run_sync(
                lambda: blinded(session.store.media.path(name), stored_covers(session.store)),
                limiter=encoders,
            )
        except MiscastError:
            session.unshowable.add(name)
            await to_thread.run_sync(session.sheet(link).pass_over, name)
            raise
        return Response(data, media_type=type)

    @app.exception_handler(404)
    async def not_found(request: Request, error: Exception) -> Response:
        return PlainTextResponse(_NO_LINK, 404)

    @app.exception_handler(MiscastError)
    async def failed(request: Request, error: Exception) -> Response:
        progress.warn(f"A rater's request failed. {error}")  # It may name a file, so only the owner reads it.
        return PlainTextResponse("That did not work. The study's owner has been told why.", 503)

    return OriginGuard(app, names)
