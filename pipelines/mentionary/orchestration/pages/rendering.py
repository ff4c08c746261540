"""Facts and refusals become pages, for readers who may have no shell."""

import base64
import hashlib
from typing import Annotated, Any

import jinja2
from fastapi import Depends, Request
from fastapi.responses import HTMLResponse, Response
from starlette.exceptions import HTTPException

from mentionary.errors import MentionaryError, Unavailable
from mentionary.orchestration.form_terms import in_form_terms
from mentionary.registry.queries import NoRelease, Registry, Stale
from mentionary.releases.diff import listing
from mentionary.releases.lag import described_lag
from mentionary.settings import load_settings
from mentionary.upgrade.old_homes import open_upgraded

_LOADER = jinja2.PackageLoader("mentionary.orchestration")
_TEMPLATES = jinja2.Environment(loader=_LOADER, autoescape=True, undefined=jinja2.StrictUndefined)
_SCRIPT = base64.b64encode(hashlib.sha256(_TEMPLATES.get_template("frame.js").render().encode()).digest()).decode()
_POLICY = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{_SCRIPT}'; form-action 'self'; "
_HEADERS = {"Content-Security-Policy": _POLICY + "frame-ancestors 'self'", "Cache-Control": "no-store"}
_REFUSALS = {
    401: "You are not logged in, or your login has expired.",
    403: "You may not do that here. Changes need the right to trigger mention_update, and a form of these pages.",
    404: "There is no such page.",
}


def _number(value: float | None) -> str:
    return "" if value is None else f"{value:{'.3f' if type(value) is float else ','}}"


_TEMPLATES.filters.update(number=_number, listing=listing, lag=described_lag, in_form_terms=in_form_terms)


def _registry() -> Registry:
    return open_upgraded(load_settings())


OpenRegistry = Annotated[Registry, Depends(_registry)]


def page(request: Request, name: str, status: int = 200, /, **facts: Any) -> Response:
    """Returns one of the templates, filled in."""
    root = request.scope["root_path"]
    shared = {"root": root, "airflow": root.rpartition("/")[0], "query": request.query_params}
    return HTMLResponse(_TEMPLATES.get_template(f"{name}.html").render(shared | facts), status, _HEADERS)


def explain(request: Request, error: Exception) -> Response:
    """Returns the page that says why a request was refused."""
    if isinstance(error, NoRelease):
        return page(request, "empty")
    if isinstance(error, HTTPException):
        status = 401 if "token" in str(error.detail).lower() else error.status_code  # Airflow has 403 for a bad one
        return page(request, "message", error.status_code, message=_REFUSALS.get(status, error.detail), cause=status)
    status = 409 if isinstance(error, Stale) else 503 if isinstance(error, Unavailable) else 400
    message = str(error) if isinstance(error, MentionaryError) else "The address or the form has a bad value."
    return page(request, "message", status, message=message, cause=status)
