"""Adding, listing and withdrawing examples and rules, all of which need the token."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query

from mentionary.io.example_files import example_lines
from mentionary.io.rule_files import rule_from, rule_row
from mentionary.registry.rows import Release
from mentionary.service.bodies import CorrectionIn, ExampleIn, RuleIn
from mentionary.service.following import Follower, Following
from mentionary.service.http import taking
from mentionary.service.token_check import may_correct
from mentionary.updates.correcting.mark_correction import MarkCorrection, correct_mark
from mentionary.updates.correcting.undoing import list_corrections, undo_corrections
from mentionary.updates.retrain import Retrained, retrain
from mentionary.updates.rules import RulesChanged, change_rules, list_rules
from mentionary.updates.show import list_examples, list_history

_SOURCE = "the request"
_JSON = [Depends(taking("application/json"))]


router = APIRouter(dependencies=[Depends(may_correct)])


@router.post("/corrections", dependencies=_JSON)
def correct_words(body: CorrectionIn, follower: Following) -> dict[str, Any]:
    """Says what some words of a text mean, as one release, in place of the corrections that stand in the way."""
    listed = body.catalogue_id and f"{body.catalogue}:" * bool(body.catalogue) + body.catalogue_id
    given = MarkCorrection(**body.model_dump(exclude={"catalogue"}))._replace(catalogue_id=listed)
    done = correct_mark(follower.registry(), given)
    return _outcome(follower, done.release) | {"holds": done.holds, "link": done.link.to_json(), "notes": done.notes}


@router.get("/corrections")
def corrections(follower: Following, limit: Annotated[int, Query(ge=1, le=200)] = 50) -> list[dict[str, Any]]:
    """The newest releases that changed examples or rules, each with the first few that it added and withdrew."""
    return list_corrections(follower.registry(), limit)


@router.delete("/corrections/{release}")
def undo(release: int, follower: Following) -> dict[str, Any]:
    """Undoes one of those alone, as a new release: what it added is withdrawn, and what it withdrew comes back."""
    return _outcome(follower, undo_corrections(follower.registry(), release))


@router.post("/examples", dependencies=_JSON)
def correct(body: ExampleIn, follower: Following) -> dict[str, Any]:
    """Stores the examples and retrains their mentions, as a new release."""
    return _retrained(
        follower,
        retrain(follower.registry(), [], example_lines([(_SOURCE, body.model_dump(exclude_unset=True))], _SOURCE), []),
    )


@router.get("/examples")
def examples(follower: Following) -> list[dict[str, Any]]:
    """The active examples, the oldest first."""
    return list_examples(follower.registry())


@router.delete("/examples/{id}")
def forget(id: int, follower: Following) -> dict[str, Any]:
    """Withdraws an example, as a new release."""
    return _retrained(follower, retrain(follower.registry(), [], [], [id]))


@router.post("/rules", dependencies=_JSON)
def add_rule(body: RuleIn, follower: Following) -> dict[str, Any]:
    """Adds a rule, as a new release."""
    return _ruled(follower, change_rules(follower.registry(), [rule_from(_SOURCE, body.model_dump())]))


@router.get("/rules")
def rules(follower: Following) -> list[dict[str, Any]]:
    """The active rules, the oldest first."""
    return list_rules(follower.registry())


@router.delete("/rules/{id}")
def remove_rule(id: int, follower: Following) -> dict[str, Any]:
    """Withdraws a rule, as a new release."""
    return _ruled(follower, change_rules(follower.registry(), remove=[id]))


@router.get("/history")
def history(follower: Following, limit: Annotated[int, Query(ge=1, le=1000)] = 100) -> list[dict[str, Any]]:
    """The newest examples and rules, withdrawn ones too, the newest first."""
    return list_history(follower.registry(), limit)


def _retrained(follower: Follower, done: Retrained) -> dict[str, Any]:
    facts = {
        "added": done.added,
        "new_entities": done.new_entities,
        "answers": [each._asdict() for each in done.answers],
    }
    return _reply(follower, done, facts)


def _ruled(follower: Follower, done: RulesChanged) -> dict[str, Any]:
    return _reply(
        follower, done, {"added": list(map(rule_row, done.added)), "removed": list(map(rule_row, done.removed))}
    )


def _reply(follower: Follower, done: Retrained | RulesChanged, facts: dict[str, Any]) -> dict[str, Any]:
    return {"release": _answering(follower, done.release), **facts, "notes": done.notes}


def _outcome(follower: Follower, release: Release | None) -> dict[str, Any]:
    return {"release": _answering(follower, release), "is_change": release is not None}


def _answering(follower: Follower, published: Release | None) -> int:
    """Returns the release that has the change, once this worker answers from it."""
    follower.catch_up()
    return (published or follower.registry().release()).id
