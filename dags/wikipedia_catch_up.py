"""
### Follow the wiki between dumps

Asks the wiki what has been written, edited, moved or deleted since the current release, and publishes that as a new
release. Examples, rules and the catalogue follow. `mentionary catch-up` does the same.

**Each hour** it asks the API that `MENTIONARY_API_URL` names. With that unset it has no schedule. An edit waits until
it has stood for `MENTIONARY_SETTLE_SECONDS`, and a run that finds no news is skipped.

**By hand**, give titles to fetch at once, or the paths of files from Special:Export or a daily dump. A home that
stands on an export moves to a newer one, with its corrections, when that is given as *Export*.

**If it fails**, the current release stays, and the log's last error gives the cause and the cure. Only an outage of the
wiki or the registry is retried. The next run goes on from the last release, so nothing is lost.

- *The gate refused the changes*: much of the wiki has been blanked or deleted. Once that is undone, runs pass again. If
  it was meant, promote the refused release under *Mentionary* in the menu.
- *The gap is longer than the wiki remembers*: run `wikipedia_refresh` on a newer dump. To do without the changes in
  between, tick *Skip the gap*.

**To undo** a catch-up, pause this DAG, and roll back under *Mentionary*. The next run takes the pages as they are then.
"""

from datetime import timedelta
from typing import Any

from airflow.sdk import Param, dag, task

from mentionary.orchestration import tasks as t


@dag(
    schedule="17 * * * *" if t.given("api_url") else None,
    params={
        "titles": t.optional("array", "Titles", "Fetch just these pages, one a line.", items={"type": "string"}),
        "files": t.optional(
            "array", "Files", "In place of the API: MediaWiki XML, a path a line.", items={"type": "string"}
        ),
        "skip_gap": Param(
            False,
            type="boolean",
            title="Skip the gap",
            description="Go on although the wiki has forgotten some changes.",
        ),
        "export": t.optional("string", "Export", "In place of changed pages: the folder or address of one to adopt."),
    },
    **t.dag_options(__doc__, timedelta(hours=12), max_active_runs=1),
)
def wikipedia_catch_up() -> None:
    @task(multiple_outputs=False, outlets=[t.RELEASE])
    def catch_up(params: Any = None, dag_run: Any = None, outlet_events: Any = None) -> dict[str, Any]:
        from mentionary.orchestration.catch_up_runs import command_for

        if dag_run.run_type == "scheduled" and not t.mentionary("releases", "--format=json"):
            raise t.skipped("There is no release yet.")
        with t.retrying_only_outages():
            command = command_for(params)
        done = t.mentionary(*command)
        for line in (
            *done["notes"],
            *(f"{kind}: {'; '.join(titles)}" for kind, titles in done.get("titles", {}).items()),
        ):
            t.log.info("%s", line)
        if not done["release"]:
            raise t.skipped("Nothing changed: the current release has all of this already.")
        t.announce(outlet_events, done["release"])
        return {name: done[name] for name in ("release", "pages", "models_trained", "position") if name in done}

    catch_up()


wikipedia_catch_up()
