"""The registry records which releases are kept."""

from collections.abc import Collection

import sqlalchemy as sa

from mentionary.registry import schema as t
from mentionary.registry.queries import Registry
from mentionary.registry.rows import Release


def set_pinned(registry: Registry, release: Release, pinned: bool) -> None:
    """Pins a release, or takes its pin away."""
    with registry.database.writing() as connection:
        connection.execute(sa.update(t.releases).where(t.releases.c.id == release.id).values(pinned=pinned))


def mark_removed(registry: Registry, releases: Collection[Release]) -> None:
    """Marks some releases as removed. Their rows stay, since examples are reached by them."""
    query = sa.update(t.releases).where(t.releases.c.id == sa.bindparam("number")).values(status="removed")
    if releases:
        with registry.database.writing() as connection:
            connection.execute(query, [{"number": release.id} for release in releases])


def forget_packed_overrides(registry: Registry, but_for: Collection[Release]) -> None:
    """Leaves all releases but some without the packed copy of their overrides."""
    r = t.releases.c
    others = r.packed_overrides.is_not(None), r.id.not_in([each.id for each in but_for])
    with registry.database.writing() as connection:
        connection.execute(sa.update(t.releases).where(*others).values(packed_overrides=None))


def override_fingerprints(registry: Registry, releases: Collection[Release]) -> set[str]:
    """Returns the fingerprint of every override, rule set and catalogue that some releases have, or have had."""
    o, seen, numbers = t.overrides, t.lineage, {release.id for release in releases}
    with registry.database.reading() as connection:
        lines = connection.execute(sa.select(t.releases.c.line, t.releases.c.id).order_by(t.releases.c.id))
        last_of_line, reach = {line: number for line, number in lines if number in numbers}, dict[int, int]()
        for row in connection.execute(sa.select(seen)):
            last = min(row.last_release, last_of_line.get(row.line, 0))
            reach[row.ancestor] = max(last, reach.get(row.ancestor, 0))
        rows = connection.execute(sa.select(o.c.line, o.c.release, o.c.fingerprint))
        overrides = {fingerprint for line, release, fingerprint in rows if release <= reach.get(line, 0)}
    layers = (each for release in releases for each in (release.rules, release.catalogue))
    return set(filter(None, (*overrides, *layers)))
