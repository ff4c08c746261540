"""The forms that change the registry. Each says which release its page showed, and is refused if that is stale.

A form that comes twice, as after a double click, is answered as it was the first time.
"""

from collections.abc import Callable
from typing import Annotated, TypeVar
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Form, Request
from fastapi.responses import RedirectResponse, Response

from mentionary.linking.opening import open_entities
from mentionary.orchestration.pages.access import from_our_page, may_write
from mentionary.orchestration.pages.rendering import OpenRegistry
from mentionary.registry.moves import last_move
from mentionary.registry.queries import Registry, Stale
from mentionary.registry.rows import Release
from mentionary.releases import promote as promoting
from mentionary.releases.rollback import (
    build_to_undo,
    examples_after_undo,
    roll_back,
    roll_back_build,
    roll_back_mention,
    use_version,
)
from mentionary.updates.model_versions import describe_versions

router = APIRouter()
Number = Annotated[int, Form()]
OptionalNumber = Annotated[int | None, Form()]
Text = Annotated[str | None, Form()]
Made = TypeVar("Made")
_WRITING = [Depends(may_write), Depends(from_our_page)]


@router.post("/rollback", dependencies=_WRITING)
def rollback(
    request: Request,
    registry: OpenRegistry,
    to: OptionalNumber = None,
    mention: Text = None,
    version: Text = None,
    seen: OptionalNumber = None,
    build: Annotated[bool, Form()] = False,
) -> Response:
    shown = registry.release(seen)
    if mention is not None:
        made = _take_back(registry, shown, mention, version, to)
        done = "mention" if made else "nothing"
        return _then(request, "mention", text=mention, done=done, release=(made or shown).id)
    made = _undo_build(registry, shown) if build else _roll_to(registry, shown, to)
    return _then(request, "", done="build" if build else "rollback", release=made and made.id, previous=shown.id)


@router.post("/promote", dependencies=_WRITING)
def promote(request: Request, registry: OpenRegistry, release: Number, seen: Number) -> Response:
    def is_done(made: Release) -> bool:
        return made.id == release or made == promoting.promoted_as(registry, registry.release(release))

    made = _once(registry, seen, lambda: promoting.promote(registry, release, seen)[0], is_done)
    return _then(request, f"releases/{made.id}", done="promotion", release=made.id)


@router.post("/pin", dependencies=_WRITING)
def pin(
    request: Request, registry: OpenRegistry, release: Number, seen: Number, pinned: Annotated[bool, Form()]
) -> Response:
    registry.expecting(seen)
    promoting.pin(registry, release, pinned)
    return _then(request, f"releases/{release}", done="pin")


@router.get("/rollback")
@router.get("/promote")
@router.get("/pin")
def reloaded(request: Request) -> Response:
    """A refusal is shown at its form's address, which Airflow asks for when its own page is reloaded."""
    return _then(request, "")


def _roll_to(registry: Registry, shown: Release, number: int | None) -> Release | None:
    wanted = shown.parent if number is None else number
    return _once(
        registry, shown.id, lambda: roll_back(registry, number, shown.id).release, lambda made: made.id == wanted
    )


def _undo_build(registry: Registry, shown: Release) -> Release | None:
    def is_done(made: Release) -> bool:
        undoing = build_to_undo(registry, shown)
        return bool(undoing and (made.kind, made.parent, made.base) == ("rollback", shown.id, undoing.earlier.base))

    return _once(registry, shown.id, lambda: roll_back_build(registry, shown.id).release, is_done)


def _take_back(registry: Registry, shown: Release, phrase: str, version: str | None, to: int | None) -> Release | None:
    def act() -> Release | None:
        if version:
            return use_version(registry, phrase, version, shown.id).release
        return roll_back_mention(registry, phrase, to, shown.id).release

    def is_done(made: Release) -> bool:
        mention = open_entities(registry, made).mention_key(phrase)
        before, after = (registry.overrides(each, [mention]).get(mention) for each in (shown, made))
        if (made.kind, made.base) != ("rollback", shown.base) or before == after:
            return False
        if version:
            versions = describe_versions(registry, made, mention)
            return any(each["current"] and each["fingerprint"] == version for each in versions)
        return to is None and set(after.examples if after else ()) == examples_after_undo(registry, shown, mention)

    return _once(registry, shown.id, act, is_done)


def _once(registry: Registry, seen: int, act: Callable[[], Made], is_done: Callable[[Release], bool]) -> Made | Release:
    """Acts, unless the one change since the form's page was shown is the very one that the form asks for."""
    try:
        return act()
    except Stale:
        if (move := last_move(registry)) and move.previous == seen and is_done(made := registry.release(move.release)):
            return made
        raise


def _then(request: Request, path: str, **query: object) -> Response:
    return RedirectResponse(f"{request.scope['root_path']}/{path}?{urlencode(query)}".removesuffix("?"), 303)
