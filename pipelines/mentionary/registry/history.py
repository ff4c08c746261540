"""The examples and rules that users have given, active or not, and the releases that changed them."""

from collections.abc import Collection, Iterator
from dataclasses import fields
from datetime import UTC, datetime
from typing import NamedTuple

import sqlalchemy as sa

from mentionary.records import Rule
from mentionary.registry import schema as t
from mentionary.registry.queries import Registry
from mentionary.registry.rows import Example, Release
from mentionary.registry.rule_sets import rule_ids

_CORRECTING = "update", "rules", "rollback"


class CorrectionIds(NamedTuple):
    """The ids of some examples, and of some rules."""

    examples: set[int]
    rules: set[int]

    @property
    def size(self) -> int:
        """So many there are of both."""
        return len(self.examples) + len(self.rules)

    def among(self, others: "CorrectionIds") -> "CorrectionIds":
        """Returns those that are in both."""
        return CorrectionIds(self.examples & others.examples, self.rules & others.rules)

    def without(self, others: "CorrectionIds") -> "CorrectionIds":
        """Returns those that the others lack."""
        return CorrectionIds(self.examples - others.examples, self.rules - others.rules)


def active_corrections(registry: Registry, release: Release, mentions: Collection[int] | None = None) -> CorrectionIds:
    """Returns a release's rules, and its examples of all mentions or of some."""
    examples = {number for override in registry.overrides(release, mentions).values() for number in override.examples}
    return CorrectionIds(examples, set(rule_ids(registry, release)))


def correcting_releases(registry: Registry, release: Release) -> Iterator[int]:
    """Yields, the newest first, the releases that led to one and may have changed examples or rules."""
    r = t.releases.c
    with registry.database.reading() as connection:
        rows = connection.execute(sa.select(r.id, r.parent, r.kind, r.base).where(r.id <= release.id))
        by_id = {row.id: row for row in rows}
    row = by_id[release.id]
    while parent := by_id.get(row.parent):
        if row.kind in _CORRECTING and row.base == parent.base:
            yield row.id
        row = parent


def corrected_by(registry: Registry, release: Release) -> tuple[CorrectionIds, CorrectionIds]:
    """Returns what one of the `correcting_releases` added to its parent, and what it withdrew."""
    with registry.database.reading() as connection:
        line = sa.select(t.releases.c.line).where(t.releases.c.id == release.id).scalar_subquery()
        own = sa.select(t.overrides.c.mention).where(t.overrides.c.line == line, t.overrides.c.release == release.id)
        mentions = set(connection.scalars(own))
    before, after = (
        active_corrections(registry, each, mentions) for each in (registry.release(release.parent), release)
    )
    return after.without(before), before.without(after)


def newest_examples(registry: Registry, limit: int) -> list[tuple[datetime, Example]]:
    """Returns some examples, each with when it was first given."""
    query = sa.select(t.examples.c.id, t.examples.c.created).order_by(t.examples.c.id.desc()).limit(limit)
    with registry.database.reading() as connection:
        created = {row.id: row.created.replace(tzinfo=UTC) for row in connection.execute(query)}
    return [(created[example.id], example) for example in registry.examples(created)]


def newest_rules(registry: Registry, limit: int) -> list[tuple[datetime, Rule]]:
    """Returns some rules, each with when it was given."""
    query = sa.select(t.rules.c.created, *(t.rules.c[each.name] for each in fields(Rule)))
    with registry.database.reading() as connection:
        rows = list(connection.execute(query.order_by(t.rules.c.id.desc()).limit(limit)))
    return [(created.replace(tzinfo=UTC), Rule(*cells)) for created, *cells in reversed(rows)]
