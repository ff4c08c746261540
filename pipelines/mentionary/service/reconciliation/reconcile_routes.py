"""The routes under `/reconcile`. There is no JSONP, which would let every site read them."""

from html import escape
from importlib.metadata import version
from itertools import islice
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Depends, Form, HTTPException, Query, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from mentionary.errors import MentionaryError
from mentionary.records import Entity
from mentionary.service.following import Current, Following, Held
from mentionary.service.http import MAX_BATCH, OPENREFINE_ORIGINS, RECONCILE, Json, origins_in, taking
from mentionary.service.reconciliation.cell_queries import ID_PROPERTY, parse_queries
from mentionary.service.reconciliation.reconciler import Reconciler

_SUGGESTED, _LAST_CURSOR, _NAMES_SHOWN, _DEFAULT_TYPES = 20, 900, 8, 30
_PROPERTIES = [
    {"id": "context", "name": "context", "description": "Words or names that tell namesakes apart"},
    {"id": ID_PROPERTY, "name": "id", "description": "The entity's id in a catalogue"},
]
_NO_SCRIPTS = "default-src 'none'; style-src 'unsafe-inline'"
_FORMS = [Depends(taking("application/x-www-form-urlencoded", "multipart/form-data"))]

router = APIRouter(prefix=RECONCILE, tags=["OpenRefine"])
Text = Annotated[str, Query(max_length=1000)]
Cursor = Annotated[int, Query(ge=0, le=_LAST_CURSOR, description="How many to skip.")]


@router.get("")
async def manifest(request: Request, held: Current, follower: Following, queries: str | None = None) -> Response:
    """The service's manifest or, with `queries`, their results."""
    if queries is not None:
        return await follower.run(_results, held, queries)
    own, kb = str(request.url_for("manifest")), held.snapshot.kb
    sources = [*([kb.build.site.name] if kb.has_wiki else []), *(kb.catalogue.catalogues if kb.catalogue else [])]
    suggest = {
        kind: {"service_url": own, "service_path": f"/suggest/{kind}"} for kind in ("entity", "type", "property")
    }
    return Json(
        {
            "versions": ["0.2"],
            "name": f"Mentionary ({', '.join(sources)})",
            "serviceVersion": version("mentionary"),
            "identifierSpace": f"{own}/view?id=",
            "schemaSpace": f"{own}/suggest/type",
            "defaultTypes": _reconciler(held).types()[:_DEFAULT_TYPES],
            "view": {"url": own + "/view?id={{id}}"},
            "preview": {"url": own + "/preview?id={{id}}", "width": 430, "height": 150},
            "suggest": suggest,
        }
    )


@router.post("", dependencies=_FORMS)
async def reconcile(queries: Annotated[str, Form()], held: Current, follower: Following) -> Response:
    """The candidates of up to 1,000 queries, such as {"q0": {"query": "Paris"}}."""
    return await follower.run(_results, held, queries)


@router.get("/suggest/entity")
def suggest_entities(
    held: Current,
    prefix: Text = "",
    cursor: Cursor = 0,
    type: Annotated[list[str] | None, Query(max_length=100)] = None,
) -> dict[str, Any]:
    """Entities by the start of a name."""
    found = _reconciler(held).entities_like(prefix, list(filter(None, type or ())), cursor + _SUGGESTED)
    return {"result": list(islice(found, cursor, cursor + _SUGGESTED))}


@router.get("/suggest/type")
def suggest_types(held: Current, prefix: Text = "", cursor: Cursor = 0) -> dict[str, Any]:
    """Types, catalogues and parents by the start of a name."""
    return {"result": _reconciler(held).types_like(prefix)[cursor : cursor + _SUGGESTED]}


@router.get("/suggest/property")
def suggest_properties(prefix: Text = "", cursor: Cursor = 0) -> dict[str, Any]:
    """What another column may be. Under any name but `id`, it is context."""
    found = sorted(_PROPERTIES, key=lambda each: not each["id"].startswith(prefix.strip().lower()))
    return {"result": found[cursor:]}


@router.get("/preview", responses={200: {"content": {"text/html": {}}}})
def preview(id: Text, held: Current, follower: Following) -> Response:
    """A small page about an entity, for a client to show in a frame."""
    entity = _entity(held, id)
    parents = (held.linker.entity(f"{entity.catalogue}:{each}").title for each in (entity.parents or ())[:_NAMES_SHOWN])
    lines = {"": [entity.description], "Also: ": (entity.aliases or ())[:_NAMES_SHOWN], "Under: ": list(parents)}
    facts = ", ".join(filter(None, (entity.type, entity.catalogue_id, entity.qid)))
    body = "".join(f"<p>{label}{escape('; '.join(filter(None, own)))}" for label, own in lines.items() if any(own))
    framing = " ".join(("'self'", *OPENREFINE_ORIGINS, *origins_in(follower.settings)))
    return HTMLResponse(
        f"<!doctype html><meta charset=utf-8><title>{escape(entity.title)}</title>"
        "<style>body{font:13px sans-serif;margin:6px}p{margin:4px 0}</style>"
        f"<p><b>{escape(entity.title)}</b> {escape(facts)}{body}",
        headers={"Content-Security-Policy": f"{_NO_SCRIPTS}; frame-ancestors {framing}"},
    )


@router.get("/view", status_code=307, response_class=RedirectResponse)
def view(id: Text, held: Current) -> Response:
    """Leads to an entity's own address, or else to its view on the service's page."""
    url = _entity(held, id).url or ""
    return RedirectResponse(url if url.startswith(("http://", "https://")) else f"../#entity={quote(id, '')}")


def _reconciler(held: Held) -> Reconciler:
    return Reconciler(held.linker, held.snapshot.kb)


def _results(held: Held, given: str) -> Response:
    if len(queries := parse_queries(given)) > MAX_BATCH:
        raise HTTPException(413, f"The batch has {len(queries):,} queries, and the limit is {MAX_BATCH:,}.")
    return Json(_reconciler(held).results(queries))


def _entity(held: Held, id: str) -> Entity:
    try:
        return held.linker.entity(id)
    except MentionaryError as error:
        raise HTTPException(404, str(error)) from error
