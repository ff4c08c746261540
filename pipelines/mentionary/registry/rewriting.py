"""Only an upgrade changes what a release is made of: it puts the same content under new names."""

from collections.abc import Mapping
from typing import Any

import sqlalchemy as sa

from mentionary.registry import schema as t
from mentionary.registry.queries import Registry


def base_descriptions(registry: Registry) -> dict[str, dict[str, Any]]:
    """Returns the stored build of every base, by its id."""
    with registry.database.reading() as connection:
        return {row.id: row.build for row in connection.execute(sa.select(t.bases.c.id, t.bases.c.build))}


def replace_base(registry: Registry, old: str, new: str, build: dict[str, Any]) -> None:
    """Gives a base another description and id, which its releases and model versions follow."""
    with registry.database.writing() as connection:
        connection.execute(sa.update(t.bases).where(t.bases.c.id == old).values(build=build))
        if new != old:
            row = connection.execute(sa.select(t.bases).where(t.bases.c.id == old)).one()
            connection.execute(sa.insert(t.bases), row._asdict() | {"id": new})
            for table in t.releases, t.model_versions:
                connection.execute(sa.update(table).where(table.c.base == old).values(base=new))
            connection.execute(sa.delete(t.bases).where(t.bases.c.id == old))


def replace_fingerprints(registry: Registry, renamed: Mapping[str, str]) -> None:
    """Gives retrained mentions, with their versions, and catalogues the new fingerprint of their files."""
    o, v, r = t.overrides.c, t.model_versions.c, t.releases.c
    with registry.database.writing() as connection:
        # Each row is found by the start of its key, since no fingerprint has an index.
        for row in connection.execute(sa.select(o.line, o.mention, o.fingerprint).distinct()).all():
            if new := renamed.get(row.fingerprint):
                for table, found in (t.overrides, o.line == row.line), (t.model_versions, v.release.is_not(None)):
                    own = table.c.mention == row.mention, table.c.fingerprint == row.fingerprint
                    connection.execute(sa.update(table).where(found, *own).values(fingerprint=new))
        connection.execute(sa.update(t.releases).values(packed_overrides=None))
        for old in renamed.keys() & set(connection.scalars(sa.select(r.catalogue).distinct())):
            connection.execute(sa.update(t.releases).where(r.catalogue == old).values(catalogue=renamed[old]))


def replace_plan(registry: Registry, run: int, plan: dict[str, Any]) -> None:
    """Gives a run another description of its plan."""
    with registry.database.writing() as connection:
        connection.execute(sa.update(t.runs).where(t.runs.c.id == run).values(plan=plan))
