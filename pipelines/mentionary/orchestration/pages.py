"""These pages show the registry in Airflow. Whoever may see `mention_update` reads; whoever may run it writes."""

from typing import Annotated, Any
from urllib.parse import urlencode, urlsplit

import jinja2
from airflow.api_fastapi.auth.managers.models.resource_details import DagAccessEntity
from airflow.api_fastapi.core_api.security import GetUserDep, requires_access_dag
from fastapi import Depends, FastAPI, Form, HTTPException, Request
from fastapi.responses import HTMLResponse, RedirectResponse, Response

from mentionary.errors import MentionaryError, Unavailable
from mentionary.registry.queries import NoRelease, Registry
from mentionary.releases.diff import compare
from mentionary.releases.rollback import roll_back, roll_back_mention
from mentionary.settings import load_settings
from mentionary.updates.show import describe_mention

_PAGE_SIZE = 50
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'self'"
_HEADERS = {"Content-Security-Policy": _POLICY, "Cache-Control": "no-store"}
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("mentionary.orchestration"), autoescape=True, undefined=jinja2.StrictUndefined
)
_TEMPLATES.filters["number"] = lambda value: (
    "" if value is None else f"{value:{'.3f' if type(value) is float else ','}}"
)
_may_read = requires_access_dag("GET", param_dag_id="mention_update")
_may_write = requires_access_dag("POST", DagAccessEntity.RUN, "mention_update")

# Airflow gives a plugin's app no login of its own.
app = FastAPI(dependencies=[Depends(_may_read)], openapi_url=None)


def _is_writer(request: Request, user: GetUserDep) -> bool:
    try:
        _may_write(request, user)
    except HTTPException:
        return False
    return True


def _from_our_page(request: Request) -> None:
    """The login is a cookie, which a browser also sends with a form from another port of the same host."""
    site, origin = request.headers.get("Sec-Fetch-Site"), request.headers.get("Origin")
    if site != "same-origin" and (site or (origin and urlsplit(origin).netloc != request.headers.get("Host"))):
        raise HTTPException(403, "The form was sent from another site.")


IsWriter = Annotated[bool, Depends(_is_writer)]


@app.get("/")
def releases(request: Request, is_writer: IsWriter, before: int = 2**31) -> Response:
    registry = _registry()
    found, current = registry.releases(max(0, before), _PAGE_SIZE), registry.release()
    return _page(request, "releases", releases=found, current=current, is_writer=is_writer)


@app.get("/releases/{number}")
def release(request: Request, is_writer: IsWriter, number: int) -> Response:
    registry = _registry()
    found = registry.release(number)
    is_comparable = found.parent and "removed" not in (found.status, registry.release(found.parent).status)
    facts: dict[str, Any] = {
        "base": registry.base(found.base),
        "diff": compare(registry, number, None) if is_comparable else None,
    }
    return _page(request, "release", release=found, current=registry.release(), is_writer=is_writer, **facts)


@app.get("/mention")
def mention(request: Request, is_writer: IsWriter, text: str = "") -> Response:
    return _page(request, "mention", found=describe_mention(_registry(), text), is_writer=is_writer)


@app.post("/rollback", dependencies=[Depends(_may_write), Depends(_from_our_page)])
def rollback(
    request: Request, to: Annotated[int | None, Form()] = None, mention: Annotated[str | None, Form()] = None
) -> Response:
    if mention is None:
        roll_back(_registry(), to)
        return RedirectResponse(f"{request.scope['root_path']}/", 303)
    roll_back_mention(_registry(), mention, to)
    return RedirectResponse(f"{request.scope['root_path']}/mention?{urlencode({'text': mention})}", 303)


@app.exception_handler(MentionaryError)
def _explain(request: Request, error: MentionaryError) -> Response:
    status = 200 if isinstance(error, NoRelease) else 503 if isinstance(error, Unavailable) else 400
    return _page(request, "message", status, message=str(error))


def _registry() -> Registry:
    return Registry.open(load_settings())


def _page(request: Request, name: str, status: int = 200, /, **facts: Any) -> Response:
    shared = {"root": request.scope["root_path"], "asked": request.query_params.get("text", "")}
    return HTMLResponse(_TEMPLATES.get_template(f"{name}.html").render(shared | facts), status, _HEADERS)
