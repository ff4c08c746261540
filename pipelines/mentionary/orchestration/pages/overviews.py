"""The pages that only read: releases, mentions, rules and the catalogue."""

from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, Query, Request
from fastapi.responses import Response

from mentionary.build.report import advice_on_training
from mentionary.linking.opening import open_entities
from mentionary.orchestration.pages.access import IsWriter
from mentionary.orchestration.pages.rendering import OpenRegistry, page
from mentionary.registry.moves import overrulings
from mentionary.registry.rows import Release
from mentionary.releases.diff import compare, withdrawals
from mentionary.releases.promote import promoted_as
from mentionary.updates.rules import list_rules
from mentionary.updates.show import describe_mention

_PAGE_SIZE, _MOVES_SHOWN, _BUILDS_PLOTTED = 50, 10, 30

router = APIRouter()
First = Annotated[int, Query(ge=0, le=2**31)]


@router.get("/")
def releases(
    request: Request, registry: OpenRegistry, is_writer: IsWriter, before: int = 2**31, previous: int | None = None
) -> Response:
    found, builds = (
        registry.releases(max(0, before), _PAGE_SIZE),
        registry.releases(limit=_BUILDS_PLOTTED, kind="build"),
    )
    facts: dict[str, Any] = {
        "promoted": {each.id: promoted_as(registry, each) for each in found if each.status == "refused"},
        "accuracies": {each.id: _accuracy(each) for each in found},
        "plotted": [(each.id, _accuracy(each)) for each in reversed(builds) if _accuracy(each) is not None],
        "refused": [each.id for each in builds if each.status == "refused"],
        "moves": overrulings(registry, _MOVES_SHOWN),
        "before_build": registry.before_last_build(current := registry.release()),
        "withdrawn": withdrawals(registry, registry.release(previous), current) if previous else [],
    }
    return page(request, "releases", releases=found, current=current, is_writer=is_writer, **facts)


@router.get("/releases/{number}")
def release(request: Request, registry: OpenRegistry, is_writer: IsWriter, number: int) -> Response:
    found = registry.release(number)
    is_comparable = found.parent and "removed" not in (found.status, registry.release(found.parent).status)
    base = registry.base(found.base)
    facts: dict[str, Any] = {
        "base": base,
        "advice": advice_on_training(base.report) if found.kind == "build" else [],
        "training": base.report.get("train-global", {}).get("metrics", {}),
        "diff": compare(registry, number, None) if is_comparable else None,
        "promoted": promoted_as(registry, found) if found.status == "refused" else None,
        "before_build": registry.before_last_build(current := registry.release()),
        "withdrawn": withdrawals(registry, current, found) if found.status == "published" else [],
    }
    return page(request, "release", release=found, current=current, is_writer=is_writer, **facts)


@router.get("/mention")
def mention(request: Request, registry: OpenRegistry, is_writer: IsWriter, text: str = "") -> Response:
    found = describe_mention(registry, text)
    current = registry.release(found["release"])
    key = open_entities(registry, current).mention_key(text)
    undo_to = registry.undo_targets(current, key).get(key)
    kept = undo_to and registry.overrides(registry.release(undo_to), [key]).get(key)
    then, now = set(kept.examples if kept else ()), {each["id"] for each in found["examples"] if each["active"]}
    undo = {"withdraws": sorted(now - then), "restores": sorted(then - now)} if undo_to and now != then else None
    return page(request, "mention", found=found, current=current, undo=undo, is_writer=is_writer)


@router.get("/rules")
def rules(request: Request, registry: OpenRegistry, first: First = 0) -> Response:
    rows = list_rules(registry)[::-1]
    return page(request, "rules", rows=rows[first : first + _PAGE_SIZE], first=first, total=len(rows))


@router.get("/catalogue")
def catalogue(request: Request, registry: OpenRegistry, first: First = 0) -> Response:
    listed = open_entities(registry, registry.release()).catalogue
    if not listed:
        return page(request, "catalogue", rows=[])
    given, total = listed.given, len(listed.given)
    shown = np.argsort(given.table["catalogue"], kind="stable")[first : first + _PAGE_SIZE]
    rows = list(zip(map(listed.catalogue_of, shown.tolist()), given.entries(shown), strict=True))
    facts = {"catalogues": listed.overview(), "encoder": listed.encoder_name}
    return page(request, "catalogue", rows=rows, first=first, total=total, **facts)


def _accuracy(release: Release) -> float | None:
    checks = release.gate["checks"] if release.gate else ()
    return next((check["candidate"] for check in checks if check["name"] == "held-out articles"), None)
