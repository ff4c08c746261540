"""
### Announce changes that no DAG made

Emits an event of the Asset `mentionary_release` within a minute of a release, a rollback or a promotion from the
command line, the service or the pages. Its extra names the release that is then current. Changes that come close
together share one event. It does the same for a DAG's release whose task died before Airflow recorded its event.

It is always running, but holds a worker only for a moment, twice a minute. While it is paused, changes wait for it.

**If it fails**, the next run announces what is still waiting: a change waits until Airflow has recorded its event.

**To prune** its runs and logs, use `airflow db clean --dag-ids release_watch`, and delete its old log folders.
"""

from datetime import UTC, datetime, timedelta
from typing import Any

from airflow.sdk import dag, task

from mentionary.orchestration import tasks as t


@dag(
    schedule="@continuous",
    start_date=datetime(2026, 1, 1, tzinfo=UTC),
    **t.dag_options(__doc__, timedelta(minutes=10), max_active_runs=1),
)
def release_watch() -> None:
    @task.sensor(mode="reschedule", poke_interval=30, timeout=timedelta(hours=6), soft_fail=True, inlets=[t.RELEASE])
    def wait_for_change(inlet_events: Any = None) -> bool:
        from mentionary.orchestration.announcing import has_news

        return has_news(inlet_events[t.RELEASE])

    @task(inlets=[t.RELEASE], outlets=[t.RELEASE])
    def announce(inlet_events: Any = None, outlet_events: Any = None) -> None:
        from mentionary.orchestration.announcing import news

        if not (extra := news(inlet_events[t.RELEASE])):
            raise t.skipped("It has been announced meanwhile.")
        outlet_events[t.RELEASE].extra = extra

    wait_for_change() >> announce()


release_watch()
