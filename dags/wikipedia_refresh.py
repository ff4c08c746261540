"""
### Build or refresh the linker from a dump

Waits for a new complete dump, downloads it, runs each stage of `mentionary build` as a task, puts the result to the
gate, and publishes it. Updates that were made meanwhile are in the new release.

**Each day** it follows the wiki that `MENTIONARY_WIKI` names, and skips if that is unset or has no new dump. A dump
that has been through the gate is not built again, so a refusal or a rollback stands.

**By hand**, give a wiki, or the path of a dump. An empty form builds `MENTIONARY_WIKI`, or else `MENTIONARY_DUMP`.

**If a task fails**, the current release is untouched, and the log's last error gives the cause and the cure. Only an
outage of the registry, Dask or the dump site is retried. Mend the cause and clear the task: it goes on from its
finished partitions. If the dump itself was replaced, start a new run.

**If `gate` fails**, it has refused the build, which is recorded with the reason. Open it under *Mentionary* in the
menu, to see its changes or to promote it.

**To undo** a release, use *Mentionary* in the menu, or `mentionary rollback`.
"""

from datetime import UTC, datetime, timedelta
from typing import Any

from airflow.sdk import Param, PokeReturnValue, dag, task

from mentionary.build import STAGES
from mentionary.orchestration import tasks as t

SCHEDULED_WAIT_HOURS = 6


@dag(
    schedule="0 6 * * *",
    params={
        "wiki": t.optional("string", "Wiki", "Download this wiki's newest complete dump: enwiki, simplewiki..."),
        "date": t.optional("string", "Date", "Download the dump of this date, new or not.", format="date"),
        "path": t.optional("string", "Dump", "In place of a download: a dump file, or a folder of them."),
        "wait_hours": t.optional(
            "number", "Hours to wait", "For a new dump. Left empty, only a scheduled run waits.", minimum=0, maximum=720
        ),
        "corpus": t.corpus_field(),
        "types": t.optional("string", "Types", "The path of your own table of types. Left empty, as it is now."),
        "preset": t.optional(
            "string", "Preset", "Left empty, as in the current release.", enum=[None, "default", "paper"]
        ),
        "rebase": Param(
            False, type="boolean", title="Rebase", description="Make the word weights anew, and retrain every model."
        ),
    },
    # Two at a time, so that a run that waits does not hold up one started by hand.
    **t.dag_options(__doc__, timedelta(hours=24), max_active_runs=2),
)
def wikipedia_refresh() -> None:
    @task.sensor(
        mode="reschedule",
        poke_interval=10,
        exponential_backoff=True,
        max_wait=timedelta(minutes=30),
        timeout=timedelta(days=31),
        execution_timeout=timedelta(minutes=30),
    )
    def wait_for_dump(params: Any = None, dag_run: Any = None) -> PokeReturnValue:
        from mentionary.orchestration.refresh import ready, source_of

        is_scheduled = dag_run.run_type == "scheduled"
        with t.retrying_only_outages():
            source = source_of(params, is_scheduled)
            found = source and ready(source, params, t.log.info)
        if not source:
            raise t.skipped("MENTIONARY_WIKI is not set, so there is no wiki to follow.")
        hours = SCHEDULED_WAIT_HOURS * is_scheduled if params["wait_hours"] is None else params["wait_hours"]
        if not found and datetime.now(UTC) >= dag_run.start_date + timedelta(hours=hours):
            raise t.skipped("There is no new complete dump.")
        return PokeReturnValue(bool(found), found)

    @task(multiple_outputs=False)
    def download(source: dict[str, str]) -> dict[str, str]:
        return source if "path" in source else t.mentionary("download", *dated(source), "--", source["wiki"])

    @task(execution_timeout=timedelta(hours=2))
    def plan(dump: dict[str, str], params: Any = None) -> int:
        from mentionary.orchestration.form_values import located

        options = [f"--preset={params['preset']}"] * bool(params["preset"]) + ["--rebase"] * params["rebase"]
        options += [f"--corpus={located(path)}" for path in params["corpus"] or () if path]
        if params["types"]:
            options.append(f"--types={located(params['types'])}")
        return t.mentionary("plan", *dated(dump), *options, "--", dump["path"])["run"]

    t.build_and_publish(plan(download(wait_for_dump())), STAGES)


def dated(source: dict[str, str]) -> list[str]:
    return [f"--date={source['date']}"] if "date" in source else []


wikipedia_refresh()
