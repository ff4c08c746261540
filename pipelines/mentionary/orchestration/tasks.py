"""What the DAGs share. Importing it touches neither the registry nor the network, and loads nothing heavy."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from airflow.sdk import Asset, Param, task
from airflow.sdk.exceptions import AirflowFailException, AirflowSkipException

from mentionary.build import NEEDS
from mentionary.build.executor.child import run_in_child
from mentionary.errors import MentionaryError, Unavailable
from mentionary.orchestration.form_terms import in_form_terms
from mentionary.orchestration.task_logs import fold_the_rest, made_readable
from mentionary.settings import given_settings

# Its events have the extra {"release": N}.
RELEASE = Asset("mentionary_release")
# Users emit its events, with the extra {"paths": [...]}.
CORPUS = Asset("mentionary_corpus")
# Its events say what was added to the archive, or whose links have changed.
ARCHIVE = Asset("mentionary_archive")

log = logging.getLogger("airflow.task.mentionary")
log.addFilter(made_readable)


def dag_options(run_book: str | None, timeout: timedelta, max_active_runs: int) -> dict[str, Any]:
    """Returns the arguments that every DAG has."""
    defaults = {
        "execution_timeout": timeout,
        "retries": 4,
        "retry_delay": timedelta(seconds=20),
        "retry_exponential_backoff": 3.0,
        "on_failure_callback": report_failure,
    }
    return {
        "doc_md": run_book,
        "tags": ["mentionary"],
        "catchup": False,
        "max_active_runs": max_active_runs,
        "default_args": defaults,
    }


def given(name: str) -> str | None:
    """Returns a setting without checking any: a bad one should fail a task, and not a DAG's file."""
    return given_settings().get(name)


def optional(kind: str, title: str, description: str, **schema: Any) -> Param:
    """Returns a field of the trigger form that may be left empty."""
    return Param(None, type=["null", kind], title=title, description=description, **schema)


def corpus_field() -> Param:
    """Returns the form's field for unlabelled text."""
    description = "Your own unlabelled texts to learn from, a path a line. Left empty, as in the current release."
    return optional("array", "Corpus", description, items={"type": "string"})


def ids_field(title: str, description: str) -> Param:
    """Returns a field for some ids. The form sends a list of lines, and a script may send numbers."""
    return Param(
        None,
        type=["null", "array", "integer", "string"],
        title=title,
        description=f"{description} One a line, such as: 2",
    )


def announce(outlet_events: Any, release: int) -> None:
    """Makes the task's event name a release that it has published. If the task dies, `release_watch` announces it."""
    outlet_events[RELEASE].extra = {"release": release}
    log.info("Published as release %d.", release)


def skipped(reason: str) -> AirflowSkipException:
    """Logs why a task is skipped, which Airflow would fold away, and returns the exception to raise."""
    log.info("%s", reason)
    return AirflowSkipException(reason)


def report_failure(context: Any) -> None:
    """Logs a task's failure, once no retry is left."""
    failed = context["ti"]
    log.error(
        "Mentionary: %s failed for good in %s, run %s. Cause: %s The DAG's run book says how to go on.",
        failed.task_id, failed.dag_id, failed.run_id, context.get("exception"),
    )  # fmt: skip


@contextmanager
def retrying_only_outages() -> Iterator[None]:
    """Ends a failed task's log with the cause, and lets Airflow retry only an outage. The rest would fail again."""
    try:
        yield
    except Exception as error:
        cause = in_form_terms(str(error)) if isinstance(error, MentionaryError | OSError) else repr(error)
        log.error("%s", cause)
        fold_the_rest("Traceback")
        if isinstance(error, Unavailable):
            raise
        raise AirflowFailException(cause) from error


def mentionary(*arguments: object) -> dict[str, Any]:
    """Runs a command of the CLI in a process of its own, and returns its report."""
    with retrying_only_outages():
        return run_in_child(*map(str, arguments))


def build_and_publish(run: Any, stages: Sequence[str]) -> None:
    """Adds a task for each stage, independent ones side by side, and then the gate and the publishing."""

    @task(multiple_outputs=False)
    def stage(name: str, run: int) -> dict[str, Any]:
        return mentionary("stage", name, run)

    @task(multiple_outputs=False, execution_timeout=timedelta(hours=2))
    def gate(run: int) -> dict[str, Any]:
        return mentionary("gate", run)

    @task(multiple_outputs=False, execution_timeout=timedelta(hours=2), outlets=[RELEASE])
    def publish(run: int, outlet_events: Any = None) -> dict[str, Any]:
        published = mentionary("publish", run)
        announce(outlet_events, published["release"])
        return published

    tasks = {name: stage.override(task_id=name)(name, run) for name in stages}
    for name in stages:
        for need in tasks.keys() & NEEDS[name]:
            tasks[need] >> tasks[name]
    tasks[stages[-1]] >> gate(run) >> publish(run)
