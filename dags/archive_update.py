"""
### Keep the archive current

Adds the new files of a folder to the archive, and then links again whatever the newest release can have changed.
`mentionary archive add FOLDER --new-files` and `mentionary archive relink` do the same.

**After each release** it runs by itself. With `MENTIONARY_ARCHIVE_INBOX` set to a folder, it also runs each hour, or as
`MENTIONARY_ARCHIVE_SCHEDULE` says. A run that changes nothing is skipped.

**By hand**, give any folder, and the columns of its tables. They are remembered for that folder. Documents are linked
with the options of the archive's last add.

**To follow it**, schedule a DAG on the Asset `mentionary_archive`. An event has the counts, and the first thousand ids
whose links `changed`. The archive's column `version` finds all of them.

**If it fails**, the archive is as it was, and the log's last error names the file and the row at fault. Mend or remove
that file, and the next run adds all that waited. A bad file holds up no relink. Only an outage is retried.
"""

from datetime import timedelta
from typing import Any

from airflow.sdk import AssetOrTimeSchedule, CronTriggerTimetable, dag, task

from mentionary.orchestration import tasks as t


def schedule() -> Any:
    if not t.given("archive_inbox"):
        return t.RELEASE
    times = CronTriggerTimetable(t.given("archive_schedule") or "47 * * * *", timezone="UTC")
    return AssetOrTimeSchedule(timetable=times, assets=t.RELEASE)


@dag(
    schedule=schedule(),
    params={
        "folder": t.optional("string", "Folder", "Of tables or texts. Left empty, it is MENTIONARY_ARCHIVE_INBOX."),
        "text_column": t.optional("string", "Text column", "Left empty, text."),
        "id_column": t.optional("string", "Id column", "Left empty, id."),
        "date_column": t.optional("string", "Date column", "Left empty, date."),
        "markup": t.optional("string", "Markup", "html or markdown, if the texts have any."),
    },
    **t.dag_options(__doc__, timedelta(hours=12), max_active_runs=1),
)
def archive_update() -> None:
    @task(multiple_outputs=False, outlets=[t.ARCHIVE])
    def add(params: Any = None, outlet_events: Any = None) -> dict[str, Any]:
        from mentionary.orchestration.archive_runs import add_new_files

        with t.retrying_only_outages():
            done = add_new_files(params)
        if not done:
            raise t.skipped("There is no new document.")
        outlet_events[t.ARCHIVE].extra = done
        return done

    @task(multiple_outputs=False, outlets=[t.ARCHIVE])
    def relink(outlet_events: Any = None) -> dict[str, Any]:
        from mentionary.orchestration.archive_runs import relink_archive

        with t.retrying_only_outages():
            done = relink_archive()
        if not done:
            raise t.skipped("No document's links have changed.")
        outlet_events[t.ARCHIVE].extra = done
        return done

    # Side by side, so that a bad file fails the run and yet holds up no relink. The archive makes them take turns.
    add()
    relink()


archive_update()
