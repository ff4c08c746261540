"""The registry records dumps, and the runs of the stages over them."""

from datetime import UTC
from typing import Any

import sqlalchemy as sa

from mentionary.errors import MentionaryError
from mentionary.registry import schema as t
from mentionary.registry.database import insert_new, now
from mentionary.registry.queries import Registry
from mentionary.registry.rows import Dump, Run, RunStatus

_TASKS = "tasks"  # the part of a run's report with each task's status and error
_URGENCY: tuple[RunStatus, ...] = "failed", "running", "stopped", "refused", "published"


def start_run(registry: Registry, dump: Dump, plan: dict[str, Any], report: dict[str, Any]) -> Run:
    """Records a new run, and returns it."""
    record_dump(registry, dump)
    with registry.database.writing() as connection:
        row = {"dump": dump.id, "status": "running", "plan": plan, "report": report, "created": now(), "updated": now()}
        number = connection.execute(sa.insert(t.runs).returning(t.runs.c.id), row).scalar_one()
    return read_run(registry, number)


def read_run(registry: Registry, number: int) -> Run:
    """Returns a run by its number."""
    with registry.database.reading() as connection:
        row = connection.execute(sa.select(t.runs).where(t.runs.c.id == number)).first()
    if row is None:
        raise MentionaryError(f"There is no run {number} in this registry. Start one with `mentionary build`.")
    return _run(row)


def read_runs(registry: Registry) -> list[Run]:
    """Returns all runs, the oldest first."""
    with registry.database.reading() as connection:
        return list(map(_run, connection.execute(sa.select(t.runs).order_by(t.runs.c.id))))


def _run(row: Any) -> Run:
    return Run(row.id, row.status, row.plan, row.report, row.error, row.release, row.updated.replace(tzinfo=UTC))


def update_run(
    registry: Registry, run: Run, task: str, status: RunStatus, error: str | None = None, release: int | None = None
) -> None:
    """Records the status of one task of a run, such as a stage, and adds to its report.

    Tasks run side by side, so the run has failed while any of them has, and is running while any is.
    """
    with registry.database.writing() as connection:
        stored = connection.execute(sa.select(t.runs.c.report).where(t.runs.c.id == run.id)).scalar_one()
        tasks = stored.get(_TASKS, {}) | {task: [status, error]}
        if release is None:
            status, error = min(tasks.values(), key=lambda each: (_URGENCY.index(each[0]), not each[1]))
        report = stored | run.report | {_TASKS: tasks}
        values = {"status": status, "report": report, "error": error, "release": release, "updated": now()}
        connection.execute(sa.update(t.runs).where(t.runs.c.id == run.id), values)


def record_dump(registry: Registry, dump: Dump) -> None:
    """Records a dump, unless it is known."""
    with registry.database.writing() as connection:
        insert_new(connection, t.dumps, [{**vars(dump), "created": now()}])
