"""
### Announce changes that no DAG made

Emits an event of the Asset `mentionary_release` within a minute of a release, a rollback or a promotion from the
command line, the service or the pages. Its extra names the release that is then current. Changes that come close
together share one event.

It is always running, but holds a worker only for a moment, twice a minute. While it is paused, changes wait for it.

**If it fails**, the next run announces what is still waiting.
"""

from datetime import UTC, datetime, timedelta
from typing import Any

from airflow.sdk import dag, task
from airflow.sdk.exceptions import AirflowSkipException

from mentionary.orchestration import tasks as t


@dag(
    schedule="@continuous",
    start_date=datetime(2026, 1, 1, tzinfo=UTC),
    **t.dag_options(__doc__, timedelta(minutes=10), max_active_runs=1),
)
def release_watch() -> None:
    @task.sensor(mode="reschedule", poke_interval=30, timeout=timedelta(hours=6), soft_fail=True)
    def wait_for_change() -> bool:
        from mentionary.orchestration.announcing import has_news

        return has_news()

    @task(outlets=[t.RELEASE])
    def announce(outlet_events: Any = None) -> None:
        from mentionary.orchestration.announcing import take_news

        if not (extra := take_news()):
            raise AirflowSkipException("It has been announced meanwhile.")
        outlet_events[t.RELEASE].extra = extra

    wait_for_change() >> announce()


release_watch()
