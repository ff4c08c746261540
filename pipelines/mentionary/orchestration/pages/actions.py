"""The forms that change the registry. Each says which release its page showed, and is refused if that is stale."""

from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Form, Request
from fastapi.responses import RedirectResponse, Response

from mentionary.orchestration.pages.access import from_our_page, may_write
from mentionary.orchestration.pages.rendering import OpenRegistry
from mentionary.releases import promote as promoting
from mentionary.releases.rollback import roll_back, roll_back_build, roll_back_mention, use_version

router = APIRouter(dependencies=[Depends(may_write), Depends(from_our_page)])
Number = Annotated[int, Form()]
OptionalNumber = Annotated[int | None, Form()]
Text = Annotated[str | None, Form()]


@router.post("/rollback")
def rollback(
    request: Request,
    registry: OpenRegistry,
    to: OptionalNumber = None,
    mention: Text = None,
    version: Text = None,
    seen: OptionalNumber = None,
    build: Annotated[bool, Form()] = False,
) -> Response:
    if mention is None:
        before = registry.expecting(seen).id
        done = roll_back_build(registry, before) if build else roll_back(registry, to, before)
        release = done.release and done.release.id
        return _then(request, "", done="build" if build else "rollback", release=release, previous=before)
    done = use_version(registry, mention, version, seen) if version else roll_back_mention(registry, mention, to, seen)
    if not done.release:
        return _then(request, "mention", text=mention, done="nothing")
    return _then(request, "mention", text=mention, done="mention", release=done.release.id)


@router.post("/promote")
def promote(request: Request, registry: OpenRegistry, release: Number, seen: Number) -> Response:
    made, _ = promoting.promote(registry, release, seen)
    return _then(request, f"releases/{made.id}", done="promotion", release=made.id)


@router.post("/pin")
def pin(
    request: Request, registry: OpenRegistry, release: Number, seen: Number, pinned: Annotated[bool, Form()]
) -> Response:
    registry.expecting(seen)
    promoting.pin(registry, release, pinned)
    return _then(request, f"releases/{release}", done="pin" if pinned else "unpin", release=release)


def _then(request: Request, path: str, **query: object) -> Response:
    return RedirectResponse(f"{request.scope['root_path']}/{path}?{urlencode(query)}", 303)
