"""The service's own API, as against the protocols that it speaks for other linkers' clients."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from math import nan
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, PlainTextResponse
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.requests import ClientDisconnect
from starlette.routing import Route
from threadpoolctl import threadpool_limits

from mentionary.errors import MentionaryError
from mentionary.hosts import OwnHosts
from mentionary.records import Entity, Result
from mentionary.releases.lag import seconds_behind
from mentionary.service import correction_routes, workbench_routes
from mentionary.service.agents.mcp_endpoint import McpEndpoint
from mentionary.service.bodies import BatchIn, LinkIn, QueryOptions, Refusal, merged, unknown_fields
from mentionary.service.following import Current, Follower, Following
from mentionary.service.http import MAX_BATCH, CrossOrigin, Guard, HostCheck, Json, Metrics, origins_in, refuse, taking
from mentionary.service.monitoring import archive_routes
from mentionary.service.protocols import nif, spotlight
from mentionary.service.reconciliation import reconcile_routes
from mentionary.service.replies import reply_with_many, reply_with_one
from mentionary.service.samples import ApiWithSamples
from mentionary.updates.show import describe_senses

_PAGE = Path(__file__).parent / "page"
_ONLY_OURS = {"Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'"}
_JSON = [Depends(taking("application/json"))]

router = APIRouter()
InQuery = Annotated[QueryOptions, Query()]


def make_app() -> FastAPI:
    """Returns the application that each worker process serves."""

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        # The matrices are small, and idle BLAS threads spin.
        with threadpool_limits(1), app.state.follower.following():
            yield

    refusals: dict[int | str, Any] = {code: {"model": Refusal, "description": "Refused"} for code in ("4XX", 422, 503)}
    app = ApiWithSamples(
        title="Mentionary", version=version("mentionary"), lifespan=lifespan, default_response_class=Json,
        responses=refusals, redoc_url=None, docs_url=None,
    )  # fmt: skip
    app.state.metrics = Metrics()
    app.state.follower = Follower(app.state.metrics.links.count)
    app.add_middleware(Guard, app.state.metrics)
    app.add_middleware(CrossOrigin, origins_in(app.state.follower.settings))
    app.add_middleware(HostCheck, OwnHosts(app.state.follower.settings.allowed_hosts))
    for kind in MentionaryError, RequestValidationError, ClientDisconnect:
        app.add_exception_handler(kind, refuse)
    for routes in router, correction_routes.router, nif.router, spotlight.router, reconcile_routes.router:
        app.include_router(routes)
    for routes in archive_routes.router, workbench_routes.router:
        app.include_router(routes)
    app.routes.append(Route("/mcp", McpEndpoint(app.state.follower), methods=["POST"], include_in_schema=False))
    app.mount("/page", StaticFiles(directory=_PAGE))
    return app


@router.post("/link", response_model=Result, dependencies=_JSON)
async def link(body: LinkIn, query: InQuery, held: Current, follower: Following) -> Response:
    """One document's links."""

    def answer() -> Response:
        (result,) = held.linker.link_many([vars(body)], **merged(query, body))
        return reply_with_one(result, unknown_fields(body))

    return await follower.run(answer)


@router.post("/link/batch", response_model=list[Result], dependencies=_JSON)
async def link_batch(batch: BatchIn, query: InQuery, held: Current, follower: Following) -> Response:
    """The results of up to 1,000 documents, in order, all from one release. A bare list of documents will do."""
    if len(batch.documents) > MAX_BATCH:
        raise HTTPException(413, f"The batch has {len(batch.documents):,} documents, and the limit is {MAX_BATCH:,}.")
    results = held.linker.link_many(list(map(vars, batch.documents)), **merged(query, batch))
    shared = unknown_fields(batch)
    return await follower.run(reply_with_many, results, (shared + unknown_fields(each) for each in batch.documents))


@router.get("/mentions")
def look_up(text: Annotated[str, Query(max_length=1000)], held: Current) -> dict[str, Any]:
    """A mention's senses, with their links and examples."""
    mention = held.snapshot.kb.mention_key(text)
    if not (senses := describe_senses(held.snapshot.kb, mention)):
        raise HTTPException(404, f"Release {held.linker.release} knows no sense of that mention.")
    return {"mention": text, "release": held.linker.release, "senses": senses}


@router.get("/entity", response_model=Entity)
def entity(name: Annotated[str, Query(max_length=1000)], held: Current) -> Response:
    """The entity that has a title or a catalogue id, with its other names, related entities and family."""
    try:
        return Json(held.linker.entity(name).to_json())
    except MentionaryError as error:
        raise HTTPException(404, str(error)) from error


@router.get("/search", response_model=list[Entity])
def search(
    text: Annotated[str, Query(max_length=1000)],
    held: Current,
    type: Annotated[list[str] | None, Query(max_length=100)] = None,
    top_k: Annotated[int, Query(ge=1, le=100)] = 10,
) -> Response:
    """Entities by the start of a name, by its words or by a misspelling; the best first."""
    return Json([each.to_json() for each in held.linker.search(text, type=type, top_k=top_k)])


@router.get("/release")
async def release(held: Current, follower: Following) -> dict[str, Any]:
    """The release that answers now."""
    linker, build, kb = held.linker, held.snapshot.build, held.snapshot.kb
    return {
        "release": linker.release,
        "wiki": build.site.name,
        "language": build.site.language,
        "dump_date": build.dated,
        "methods": linker.methods,
        "threshold": linker.threshold,
        **kb.counts(),
        "catalogue": kb.catalogue and {"rows": len(kb.catalogue.is_new), "encoder": kb.catalogue.encoder_name},
        "catalogues": kb.catalogue.catalogues if kb.catalogue else [],
        "takes_corrections": follower.takes_corrections,
    }


@router.get("/health")
async def health() -> dict[str, str]:
    """The process answers."""
    return {"status": "ok"}


@router.get("/ready")
async def ready(held: Current, follower: Following) -> dict[str, Any]:
    """A release is loaded. It stays so while the registry is down."""
    return {"release": held.linker.release, "is_current": follower.fault is None}


@router.get("/metrics", response_class=PlainTextResponse)
async def metrics(request: Request, follower: Following) -> Response:
    """For Prometheus, over all workers."""
    request.app.state.metrics.release.set(follower.held.linker.release if follower.held else 0)
    as_of = follower.held and follower.held.snapshot.as_of
    request.app.state.metrics.lag.set(seconds_behind(as_of) if as_of else nan)
    return Response(request.app.state.metrics.text(), media_type=CONTENT_TYPE_LATEST)


@router.get("/", include_in_schema=False)
async def page() -> FileResponse:
    return FileResponse(_PAGE / "index.html", headers=_ONLY_OURS)


@router.get("/archive", include_in_schema=False)
async def archive_page() -> FileResponse:
    return FileResponse(_PAGE / "archive.html", headers=_ONLY_OURS)


@router.get("/docs", include_in_schema=False)
async def docs() -> FileResponse:
    return FileResponse(_PAGE / "docs.html", headers=_ONLY_OURS)
