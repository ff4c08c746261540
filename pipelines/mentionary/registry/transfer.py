"""A registry is copied with all its history: from its SQLite file to a database server, or into such a file."""

from pathlib import Path

import sqlalchemy as sa

from mentionary.errors import MentionaryError
from mentionary.registry import schema as t
from mentionary.registry.database import VERSION_TABLE, Database, migrate
from mentionary.registry.ownership import MOVED, Holding
from mentionary.settings import Settings
from mentionary.storage.layout import REGISTRY
from mentionary.storage.locks import locked

_ROWS_AT_ONCE = 10_000


def move_registry(settings: Settings) -> int:
    """Copies the home's own registry into the empty one that the settings name, and returns its number of releases.

    The old one is retired first, so that after a kill the two cannot drift apart. The same call then goes on.
    """
    source, target = Database(settings.model_copy(update={"database_url": None})), Database(settings)
    if settings.database_url is None or not source.prepare(create=False):
        raise MentionaryError(
            f"This moves {settings.home / REGISTRY}, which must be there, into the empty database that "
            "MENTIONARY_DATABASE_URL must name."
        )
    target.prepare(create=True)
    with locked(home := settings.home):
        identity = _stored_identity(source).removeprefix(MOVED)
        if Holding(home).owner() not in (None, identity):
            raise Holding(home).refusal()
        if _stored_identity(target) != identity:
            with target.writing() as into:
                if any(into.scalar(sa.select(sa.func.count()).select_from(each)) for each in (t.releases, t.runs)):
                    raise MentionaryError("MENTIONARY_DATABASE_URL names a registry that is in use. Give an empty one.")
                with source.writing() as retiring:
                    retiring.execute(sa.update(t.pointer).values(registry=MOVED + identity))
                with source.reading() as old:
                    _copy(old, into, t.metadata.sorted_tables)
                into.execute(sa.update(t.pointer).values(registry=identity))
        Holding(home).mark(identity)
    with target.reading() as connection:
        return connection.scalars(sa.select(sa.func.count()).select_from(t.releases)).one()


def copy_as_it_is(source: Database, file: Path) -> None:
    """Writes a registry of any schema to an SQLite file of the same schema, which appears whole."""
    (draft := file.with_name(f".{file.name}")).unlink(missing_ok=True)
    target = sa.create_engine(sa.URL.create("sqlite", database=str(draft)), poolclass=sa.NullPool)
    with source.reading() as old, target.begin() as into:
        migrate(into, source.revision() or t.HEAD)
        (tables := sa.MetaData()).reflect(into, only=lambda name, _: name != VERSION_TABLE)
        _copy(old, into, tables.sorted_tables)
    draft.replace(file)


def state_of(database: Database) -> list[str]:
    """Returns facts of a registry of any released schema, of which some change whenever its releases do."""
    r = t.releases.c
    query = sa.select(r.id, r.created, r.status, r.pinned, t.pointer.c.release).outerjoin(t.pointer).order_by(r.id)
    with database.reading() as connection:
        return list(map(str, connection.execute(query)))


def _stored_identity(database: Database) -> str:
    with database.reading() as connection:
        return connection.scalars(sa.select(t.pointer.c.registry)).one()


def _copy(source: sa.Connection, target: sa.Connection, tables: list[sa.Table]) -> None:
    for table in reversed(tables):
        target.execute(sa.delete(table))
    for table in tables:
        rows = source.execute(sa.select(table).order_by(*table.primary_key))
        for batch in rows.mappings().partitions(_ROWS_AT_ONCE):
            target.execute(sa.insert(table), [dict(row) for row in batch])
        if target.dialect.name == "postgresql" and (counted := table.autoincrement_column) is not None:
            sequence = sa.func.pg_get_serial_sequence(table.name, counted.name)
            target.execute(sa.select(sa.func.setval(sequence, sa.func.max(counted))))
