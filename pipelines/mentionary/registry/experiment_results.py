"""The registry records the results of experiments."""

from datetime import UTC
from typing import Any

import sqlalchemy as sa

from mentionary.registry import schema as t
from mentionary.registry.database import now
from mentionary.registry.queries import Registry


def record_experiment(registry: Registry, **row: Any) -> dict[str, Any]:
    """Stores one experiment's rows, and returns its record."""
    with registry.database.writing() as connection:
        return _document(
            connection.execute(sa.insert(t.experiments).returning(t.experiments), row | {"created": now()}).one()
        )


def read_experiments(registry: Registry) -> list[dict[str, Any]]:
    """Returns every recorded experiment, the oldest first."""
    with registry.database.reading() as connection:
        return list(map(_document, connection.execute(sa.select(t.experiments).order_by(t.experiments.c.id))))


def _document(row: Any) -> dict[str, Any]:
    return row._asdict() | {"created": row.created.replace(tzinfo=UTC).isoformat(timespec="seconds")}
