"""The pages that only read: releases, mentions, rules and the catalogue."""

from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, Query, Request
from fastapi.responses import Response

from mentionary.build.report import advice_on_training
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.linking.opening import open_entities
from mentionary.orchestration.pages.access import IsWriter
from mentionary.orchestration.pages.accuracy import accuracy_of, comparisons
from mentionary.orchestration.pages.rendering import OpenRegistry, page
from mentionary.registry.moves import overrulings
from mentionary.releases.diff import compare, withdrawals
from mentionary.releases.promote import promoted_as
from mentionary.releases.rollback import build_to_undo, examples_after_undo
from mentionary.updates.catalogues.wiki_matching import unplaced_rows, why_unplaced
from mentionary.updates.rules import list_rules
from mentionary.updates.show import describe_mention

_PAGE_SIZE, _MOVES_SHOWN, _BUILDS_PLOTTED = 50, 10, 8

router = APIRouter()
First = Annotated[int, Query(ge=0, le=2**31)]


@router.get("/")
def releases(
    request: Request,
    registry: OpenRegistry,
    is_writer: IsWriter,
    before: int = 2**31,
    release: int | None = None,
    previous: int | None = None,
) -> Response:
    """After a rollback, `release` is the one that became current, in the place of `previous`."""
    current, found = registry.release(), registry.releases(max(0, before), _PAGE_SIZE)
    has_just_moved = previous and release == current.id
    facts: dict[str, Any] = {
        "promoted": {each.id: promoted_as(registry, each) for each in found if each.status == "refused"},
        "accuracies": {each.id: accuracy_of(each) for each in found},
        "compared": comparisons(registry.releases(limit=_PAGE_SIZE, kind="build"))[:_BUILDS_PLOTTED],
        "moves": overrulings(registry, _MOVES_SHOWN),
        "undoing": build_to_undo(registry, current),
        "withdrawn": withdrawals(registry, registry.release(previous), current) if has_just_moved else [],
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
        "undoing": build_to_undo(registry, current := registry.release()),
        "withdrawn": withdrawals(registry, current, found) if found.status == "published" else [],
    }
    return page(request, "release", release=found, current=current, is_writer=is_writer, **facts)


@router.get("/mention")
def mention(request: Request, registry: OpenRegistry, is_writer: IsWriter, text: str = "") -> Response:
    found = describe_mention(registry, text)
    current = registry.release(found["release"])
    then = examples_after_undo(registry, current, open_entities(registry, current).mention_key(text))
    now = {each["id"] for each in found["examples"] if each["active"]}
    undo = None if then is None or then == now else {"withdraws": sorted(now - then), "restores": sorted(then - now)}
    return page(request, "mention", found=found, current=current, undo=undo, is_writer=is_writer)


@router.get("/rules")
def rules(request: Request, registry: OpenRegistry, first: First = 0) -> Response:
    rows = list_rules(registry)[::-1]
    return page(request, "rules", rows=rows[first : first + _PAGE_SIZE], first=first, total=len(rows))


@router.get("/catalogue")
def catalogue(request: Request, registry: OpenRegistry, first: First = 0) -> Response:
    kb = open_entities(registry, registry.release())
    if not (listed := kb.catalogue):
        return page(request, "catalogue", rows=[])
    is_unplaced = unplaced_rows(listed) & kb.has_wiki
    shown = np.lexsort((listed.given.table["catalogue"], ~is_unplaced))[first : first + _PAGE_SIZE]
    unplaced, placed = shown[is_unplaced[shown]], shown[~listed.is_new[shown]]
    reasons = why_unplaced(KnowledgeBase(kb.build), listed, listed.given.strings("wikipedia", unplaced))
    facts: dict[str, Any] = {
        "rows": list(zip(shown.tolist(), listed.given.entries(shown), strict=True)),
        "entities": dict(zip(placed.tolist(), kb.entities(listed.entities.keys[placed].tolist()), strict=True)),
        "reasons": dict(zip(unplaced.tolist(), reasons, strict=True)),
        "unplaced": int(is_unplaced.sum()),
    }
    return page(request, "catalogue", listed=listed, first=first, total=len(listed.given), **facts)
