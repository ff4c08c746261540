"""A release is written in one transaction, which compares the pointer, adds rows and moves the pointer."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from mentionary.errors import Damaged, MentionaryError
from mentionary.registry import schema as t
from mentionary.registry.database import insert_new, now
from mentionary.registry.moves import make_current
from mentionary.registry.packing.packed_overrides import PackedOverrides, pack_overrides
from mentionary.registry.queries import Registry
from mentionary.registry.rows import (
    Adaptation,
    BaseRecord,
    Change,
    Example,
    ModelVersion,
    MoveKind,
    Release,
    ReleaseKind,
    ReleaseStatus,
    RuleSet,
)
from mentionary.registry.rule_sets import store_rule_set

_OPEN_ENDED = 2**31 - 1


class Superseded(Exception):
    """Another release became current in the meantime, so the writer has to start again from that one."""


@dataclass(frozen=True)
class Draft:
    """A draft is a release that has not been published yet."""

    kind: ReleaseKind
    parent: Release | None
    base: str
    changes: Sequence[Change]
    models_trained: int
    models_reused: int
    note: str
    gate: dict[str, Any] | None = None
    status: ReleaseStatus = "published"
    adapted: Adaptation | None = None  # of a calibration, or an export's; any other release keeps its parent's
    rules: RuleSet | None = None  # of a new base, or of new rules or a catalogue; any other keeps its parent's
    first_new_rule: int | None = None  # with new rules: the id from which on they have not been stored yet
    catalogue: str | None = None  # of a new base, or a change of the catalogue; any other keeps its parent's
    # Of a new base, or a catch-up, which also states its rules and its catalogue. Any other keeps its parent's.
    caught_up: dict[str, Any] | None = None
    position: int | None = None
    versions: Sequence[ModelVersion] = ()  # of the models that changed pages brought


def register_base(registry: Registry, base: BaseRecord, versions: Iterable[Sequence[ModelVersion]]) -> None:
    """Records a base and its models' versions, a batch at a time, so that updates need not wait for them all."""
    with registry.database.writing() as connection:
        insert_new(connection, t.bases, [{**vars(base), "created": now()}])
    for batch in versions:
        with registry.database.writing() as connection:
            insert_new(connection, t.model_versions, [version._asdict() | {"base": base.id} for version in batch])


def publish(registry: Registry, draft: Draft, move: MoveKind = "publish") -> Release:
    """Records a draft and returns its release. Raises `Superseded` unless its parent is still current."""
    with registry.database.writing() as connection:
        _expect_current(connection, draft.parent)
        number = (connection.scalar(sa.select(sa.func.max(t.releases.c.id))) or 0) + 1
        line = _settle_line(connection, draft, number)
        row = {
            name: value for name, value in vars(draft).items() if name not in ("changes", "first_new_rule", "versions")
        }
        row |= {"id": number, "parent": draft.parent and draft.parent.id, "line": line, "created": now()}
        if draft.parent and not draft.adapted and draft.kind != "calibration":
            row["adapted"] = draft.parent.adapted
        if draft.rules and not store_rule_set(connection, draft.rules, draft.first_new_rule):
            raise Superseded
        row["rules"] = draft.rules and draft.rules.fingerprint
        if draft.parent and _goes_on_from_parent(draft) and draft.kind != "catch-up":
            row |= {"caught_up": draft.parent.caught_up, "position": draft.parent.position}
            if draft.kind != "catalogue":
                row["catalogue"] = draft.parent.catalogue
                row["rules"] = draft.parent.rules if draft.first_new_rule is None else row["rules"]
        if draft.parent and _goes_on_from_parent(draft) and not draft.changes:
            row["packed_overrides"] = connection.scalar(
                sa.select(t.releases.c.packed_overrides).where(t.releases.c.id == draft.parent.id)
            )
        connection.execute(sa.insert(t.releases), row)
        texts: dict[str, str] = {}
        for change in draft.changes:
            ids = [example.id or _store_example(connection, example, texts) for example in change.examples]
            row = {name: getattr(change, name) for name in ("mention", "fingerprint", "spotting", "undo_to", "choice")}
            connection.execute(sa.insert(t.overrides), row | {"line": line, "release": number, "examples": ids})
        taught = (change.version for change in draft.changes if change.version)
        versions = [version._asdict() for version in (*draft.versions, *taught)]
        insert_new(connection, t.model_versions, [row | {"base": draft.base, "release": number} for row in versions])
        if draft.status == "published":
            make_current(connection, move, draft.parent.id if draft.parent else None, number)
    if draft.changes:
        with suppress(MentionaryError, OSError):  # it has been published, and opens without them
            _pack(registry, registry.release(number), draft)
    return registry.release(number)


def _pack(registry: Registry, release: Release, draft: Draft) -> None:
    """The ids of new examples are known only now. The parent's files serve, unless they have gone or are damaged."""
    home, mentions, packed = registry.settings.home, {change.mention for change in draft.changes}, None
    if older := draft.parent and _goes_on_from_parent(draft) and registry.release(draft.parent.id).packed_overrides:
        changed = registry.overrides(release, mentions)
        with suppress(Damaged):
            PackedOverrides(home, older)
            packed = pack_overrides(home, changed, mentions - changed.keys(), older)
    packed = packed or pack_overrides(home, registry.overrides(release), (), ())
    with registry.database.writing() as connection:
        connection.execute(sa.update(t.releases).where(t.releases.c.id == release.id).values(packed_overrides=packed))


def advance_position(registry: Registry, current: Release, position: int) -> None:
    """Records that the wiki has had no news for a release up to some time. Raises `Superseded` unless it is current."""
    is_behind = sa.func.coalesce(t.releases.c.position, 0) < position
    with registry.database.writing() as connection:
        _expect_current(connection, current)
        connection.execute(
            sa.update(t.releases).where(t.releases.c.id == current.id, is_behind).values(position=position)
        )


def move_pointer(registry: Registry, current: Release, target: Release) -> None:
    """Makes an existing release current. Raises `Superseded` unless `current` still is."""
    with registry.database.writing() as connection:
        _expect_current(connection, current)
        if target.id != current.id:
            make_current(connection, "promotion" if target.status == "refused" else "rollback", current.id, target.id)
        connection.execute(sa.update(t.releases).where(t.releases.c.id == target.id).values(status="published"))


def _expect_current(connection: sa.Connection, release: Release | None) -> None:
    if connection.scalar(sa.select(t.pointer.c.release)) != (release and release.id):
        raise Superseded


def _goes_on_from_parent(draft: Draft) -> bool:
    return draft.kind != "build" and draft.parent is not None and draft.parent.base == draft.base


def _settle_line(connection: sa.Connection, draft: Draft, number: int) -> int:
    """A new base lists all its overrides anew. An update goes on with its parent's line, unless that has gone on."""
    ancestors = {number: _OPEN_ENDED}
    if draft.parent and _goes_on_from_parent(draft):
        line = connection.execute(sa.select(t.releases.c.line).where(t.releases.c.id == draft.parent.id)).scalar_one()
        if (
            connection.scalar(sa.select(sa.func.max(t.releases.c.id)).where(t.releases.c.line == line))
            == draft.parent.id
        ):
            return line
        for row in connection.execute(sa.select(t.lineage).where(t.lineage.c.line == line)):
            ancestors[row.ancestor] = min(row.last_release, draft.parent.id)
    rows = [{"line": number, "ancestor": ancestor, "last_release": last} for ancestor, last in ancestors.items()]
    connection.execute(sa.insert(t.lineage), rows)
    return number


def _store_example(connection: sa.Connection, example: Example, texts: dict[str, str]) -> int:
    """An example that was given before keeps its id."""
    if example.text not in texts:
        texts[example.text] = _digest(example.text)
        insert_new(connection, t.example_texts, [{"digest": texts[example.text], "text": example.text}])
    more = filter(None, (example.catalogue_id, example.is_unmarked))  # older digests are without
    digest = _digest([texts[example.text], example.start, example.end, example.title, example.page_id, *more])
    if known := connection.scalar(sa.select(t.examples.c.id).where(t.examples.c.digest == digest)):
        return known
    row = {name: value for name, value in vars(example).items() if name != "id"}
    row |= {"digest": digest, "text": texts[example.text], "created": now()}
    return connection.execute(sa.insert(t.examples).returning(t.examples.c.id), row).scalar_one()


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()
