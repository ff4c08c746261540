"""The registry keeps every rule that a user has given, and which of them each release has."""

from collections.abc import Sequence
from dataclasses import fields

import sqlalchemy as sa

from mentionary.records import Rule
from mentionary.registry import schema as t
from mentionary.registry.database import insert_new, now
from mentionary.registry.queries import Registry
from mentionary.registry.rows import Release, RuleSet


def active_rules(registry: Registry, release: Release | None) -> list[Rule]:
    """Returns the rules of a release, the oldest first."""
    return stored_rules(registry, rule_ids(registry, release))


def rule_ids(registry: Registry, release: Release | None) -> list[int]:
    """Returns the ids of a release's rules, the oldest first."""
    if not (release and release.rules):
        return []
    with registry.database.reading() as connection:
        return connection.scalars(
            sa.select(t.rule_sets.c.rules).where(t.rule_sets.c.fingerprint == release.rules)
        ).one()


def stored_rules(registry: Registry, ids: Sequence[int]) -> list[Rule]:
    """Returns the rules with some ids, active or not."""
    if not ids:
        return []
    with registry.database.reading() as connection:
        columns = (t.rules.c[each.name] for each in fields(Rule))
        rows = connection.execute(sa.select(*columns).where(t.rules.c.id.between(min(ids), max(ids))))
        rules = {row.id: Rule(*row) for row in rows}
    return [rules[number] for number in ids]


def next_rule_id(registry: Registry) -> int:
    """Returns the id that the next new rule is to have."""
    with registry.database.reading() as connection:
        return _last_id(connection) + 1


def store_rule_set(connection: sa.Connection, rule_set: RuleSet, first_new: int | None) -> bool:
    """Records a set, and its rules from the id `first_new` on. Returns False if another writer has taken that id."""
    if first_new is not None:
        if _last_id(connection) >= first_new:
            return False
        created = now()
        rows = [
            {each.name: getattr(rule, each.name) for each in fields(Rule)} | {"created": created}
            for rule in rule_set.rules
            if rule.id >= first_new
        ]
        insert_new(connection, t.rules, rows)
    insert_new(
        connection, t.rule_sets, [{"fingerprint": rule_set.fingerprint, "rules": [rule.id for rule in rule_set.rules]}]
    )
    return True


def _last_id(connection: sa.Connection) -> int:
    return connection.scalar(sa.select(sa.func.max(t.rules.c.id))) or 0
