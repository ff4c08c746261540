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


def mark_removed(registry: Registry, kept_bases: Collection[str]) -> None:
    """Marks the releases of all other bases as removed. Their rows stay, since examples are reached by them."""
    with registry.database.writing() as connection:
        connection.execute(sa.update(t.releases).where(t.releases.c.base.not_in(kept_bases)).values(status="removed"))


def override_fingerprints(registry: Registry, bases: Collection[str]) -> set[str]:
    """Returns the fingerprint of every override, rule set and catalogue that a kept release of some bases has."""
    is_kept = t.releases.c.base.in_(bases) & (t.releases.c.status != "removed")
    overrides = sa.select(t.overrides.c.fingerprint).join(t.releases, t.releases.c.id == t.overrides.c.release)
    others = (sa.select(column).where(is_kept) for column in (t.releases.c.rules, t.releases.c.catalogue))
    with registry.database.reading() as connection:
        return set(filter(None, connection.scalars(overrides.where(is_kept).union(*others))))
