"""The newest examples and rules that users have given, active or not."""

from dataclasses import fields
from datetime import UTC, datetime

import sqlalchemy as sa

from mentionary.records import Rule
from mentionary.registry import schema as t
from mentionary.registry.queries import Registry
from mentionary.registry.rows import Example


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
