"""The registry records each change of the current release, and whether Airflow has announced it."""

from collections.abc import Collection
from datetime import UTC, timedelta

import sqlalchemy as sa

from mentionary.registry import schema as t
from mentionary.registry.database import now
from mentionary.registry.queries import Registry
from mentionary.registry.rows import Move, MoveKind


def make_current(connection: sa.Connection, kind: MoveKind, previous: int | None, release: int) -> None:
    """Moves the pointer, and records that."""
    connection.execute(sa.update(t.pointer).values(release=release))
    row = {"kind": kind, "previous": previous, "release": release, "created": now(), "is_announced": False}
    connection.execute(sa.insert(t.moves), row)


def last_move(registry: Registry) -> Move | None:
    """Returns the move that made the current release current, unless that was before moves were recorded."""
    return next(iter(_moves(registry, sa.select(t.moves).order_by(t.moves.c.id.desc()).limit(1))), None)


def overrulings(registry: Registry, limit: int) -> list[Move]:
    """Returns the last rollbacks and promotions, the newest first."""
    return _moves(
        registry, sa.select(t.moves).where(t.moves.c.kind != "publish").order_by(t.moves.c.id.desc()).limit(limit)
    )


def unannounced(registry: Registry, age: timedelta) -> list[Move]:
    """Returns the moves of some age that have not been announced, the oldest first."""
    query = sa.select(t.moves).where(~t.moves.c.is_announced, t.moves.c.created <= now() - age)
    return _moves(registry, query.order_by(t.moves.c.id))


def mark_announced(registry: Registry, moves: Collection[Move]) -> None:
    """Records that some moves have been announced."""
    with registry.database.writing() as connection:
        for move in moves:
            connection.execute(sa.update(t.moves).where(t.moves.c.id == move.id).values(is_announced=True))


def _moves(registry: Registry, query: sa.Executable) -> list[Move]:
    with registry.database.reading() as connection:
        rows = connection.execute(query)
        return [Move(row.id, row.kind, row.previous, row.release, row.created.replace(tzinfo=UTC)) for row in rows]
