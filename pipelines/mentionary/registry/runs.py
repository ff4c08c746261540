"""Dumps, and the runs of the stages over them."""

from typing import Any

import sqlalchemy as sa

from mentionary.errors import MentionaryError
from mentionary.registry import schema as t
from mentionary.registry.database import insert_new, now
from mentionary.registry.records import Dump, Run, RunStatus
from mentionary.registry.store import Registry


def start_run(registry: Registry, dump: Dump, plan: dict[str, Any]) -> Run:
    with registry.database.writing() as connection:
        insert_new(connection, t.dumps, [{**vars(dump), "created": now()}])
        row = {"dump": dump.id, "status": "running", "plan": plan, "report": {}, "created": now(), "updated": now()}
        number = connection.execute(sa.insert(t.runs).returning(t.runs.c.id), row).scalar_one()
    return read_run(registry, number)


def read_run(registry: Registry, number: int) -> Run:
    with registry.database.reading() as connection:
        row = connection.execute(sa.select(t.runs).where(t.runs.c.id == number)).first()
    if row is None:
        raise MentionaryError(f"There is no run {number} in this registry. Start one with `mentionary build`.")
    return Run(row.id, row.status, row.plan, row.report, row.error, row.release)


def update_run(
    registry: Registry, run: Run, status: RunStatus, error: str | None = None, release: int | None = None
) -> None:
    """Stages that run side by side each add their own part of the report."""
    with registry.database.writing() as connection:
        report = connection.execute(sa.select(t.runs.c.report).where(t.runs.c.id == run.id)).scalar_one() | run.report
        values = {"status": status, "report": report, "error": error, "release": release, "updated": now()}
        connection.execute(sa.update(t.runs).where(t.runs.c.id == run.id), values)
