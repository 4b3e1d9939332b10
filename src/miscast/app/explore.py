"""The routes of the Explore and Revise screens."""

import os
from typing import Annotated

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import FileResponse

from miscast.api.explore import revising
from miscast.api.explore.details import Detail
from miscast.api.explore.facets import Facet
from miscast.api.explore.gallery import ImageBrowser, Page
from miscast.api.explore.query import ImageQuery
from miscast.api.explore.thumbnails import clip_file, enlargement, thumbnail
from miscast.app.commands import command_line
from miscast.app.jobs import JobSpec, JobStatus
from miscast.app.workspace import CurrentWorkspace, OpenStudy

router = APIRouter(prefix="/explore")

_FOR_GOOD = {"cache-control": "private, max-age=31536000, immutable"}  # Media are named by their content.
_DECODERS = min(os.cpu_count() or 1, 4)


def _gallery(_: OpenStudy, workspace: CurrentWorkspace) -> ImageBrowser:
    return workspace.held(ImageBrowser)


async def _query(request: Request) -> ImageQuery:
    """The page's own parameters. A route's begin with an underscore, as no filter does."""
    return ImageQuery.from_pairs(
        pair for pair in request.query_params.multi_items() if not pair[0].startswith("_")
    )


async def _decoders(request: Request) -> CapacityLimiter:
    """Pictures queue for these, so that a filter never waits behind them and few are held decoded."""
    state = request.app.state
    state.decoders = limiter = getattr(state, "decoders", None) or CapacityLimiter(_DECODERS)
    return limiter


OpenGallery = Annotated[ImageBrowser, Depends(_gallery)]
Asked = Annotated[ImageQuery, Depends(_query)]
Decoders = Annotated[CapacityLimiter, Depends(_decoders)]


@router.get("/glance")
def glance(gallery: OpenGallery) -> list[str]:
    return gallery.glance()


@router.get("/page")
def page(gallery: OpenGallery, query: Asked, _fresh: bool = False) -> Page:
    return gallery.page(query, fresh=_fresh)


@router.get("/values")
def values(gallery: OpenGallery, query: Asked, _key: str, _find: str = "") -> Facet:
    return gallery.values(query, _key, _find)


@router.get("/ids")
def ids(gallery: OpenGallery, query: Asked) -> list[str]:
    return gallery.ids(query)


@router.get("/detail")
def detail(gallery: OpenGallery, id: str) -> Detail:
    return gallery.detail(id)


@router.get("/outdated")
def outdated(gallery: OpenGallery) -> bool:
    return gallery.is_outdated()


@router.post("/embeddings")
def embeddings(study: OpenStudy, workspace: CurrentWorkspace) -> JobStatus:
    task = JobSpec("Making embeddings", "miscast.api.explore.search:make_embeddings", [str(study)])
    return workspace.jobs.start(task)


@router.get("/thumbnails/{media}")
async def small(study: OpenStudy, media: str, decoders: Decoders) -> Response:
    data = await to_thread.run_sync(thumbnail, study, media, limiter=decoders)
    return Response(data, media_type="image/jpeg", headers=_FOR_GOOD)


@router.get("/pictures/{media}")
async def large(study: OpenStudy, media: str, decoders: Decoders) -> Response:
    data = await to_thread.run_sync(enlargement, study, media, limiter=decoders)
    return Response(data, media_type="image/jpeg", headers=_FOR_GOOD)


@router.get("/clips/{media}")
def clip(study: OpenStudy, media: str) -> Response:
    return FileResponse(clip_file(study, media), headers=_FOR_GOOD)


@router.get("/revisions")
def revisions(gallery: OpenGallery) -> revising.Revisions:
    return revising.revisions(gallery)


@router.post("/revisions")
def revise(gallery: OpenGallery, change: revising.RevisionChange) -> dict[str, object]:
    receipt = revising.apply(gallery, change)
    command = command_line("revise", gallery.folder, *receipt.flags)
    return {"sentences": receipt.sentences, "command": command, "undo": receipt.undo}
