"""
### Free the disk

Each week, removes the files that nothing needs any more. It keeps the current release, pinned ones, the newest builds
with their updates, the newest catch-ups, a refused build that no later dump has replaced, unfinished builds of the last
7 days, the newest download, and every example. `mentionary cleanup` does the same.

**To see** what would go, start it with *Dry run*. **To keep** an older release, pin it under *Mentionary* in the menu.

**If it fails**, no kept release has lost anything, and the next run removes the rest. Only an outage is retried.
"""

from datetime import timedelta
from typing import Any

from airflow.sdk import Param, dag, task

from mentionary.orchestration import tasks as t


@dag(
    schedule="0 3 * * 0",
    params={
        "keep": Param(3, type="integer", minimum=1, title="Builds to keep", description="The newest published ones."),
        "dry_run": Param(False, type="boolean", title="Dry run", description="Only list what would be removed."),
    },
    **t.dag_options(__doc__, timedelta(hours=4), max_active_runs=1),
)
def registry_cleanup() -> None:
    @task(multiple_outputs=False)
    def clean_up(params: Any = None) -> dict[str, Any]:
        from mentionary.releases.cleanup import freed_lines

        if not t.mentionary("releases", "--format=json"):
            raise t.skipped("There is no release yet.")
        found = t.mentionary("cleanup", f"--keep={params['keep']}", "--format=json", *["--dry-run"] * params["dry_run"])
        for line in list(freed_lines(found)) or ["There is nothing to remove."]:
            t.log.info("%s", line)
        return {"dry_run": found["dry_run"], "releases": len(found["releases"]), "bytes": sum(found["bytes"].values())}

    clean_up()


registry_cleanup()
