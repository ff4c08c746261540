"""
### Build or refresh the linker from a dump

Runs each stage of `mentionary build` as a task, independent ones side by side, then publishes the release.

**Start it** with `path`: a dump file, or a folder of them, that the workers can read. The `MENTIONARY_*` variables
of the workers say where the home, the registry and the Dask scheduler are.

**If a task fails**, the current release is untouched, and the task's error gives the cause and the cure. Mend that and
clear the task: it goes on from its finished partitions. If the dump itself was replaced, start a new run.

**To undo** a published release, run `mentionary rollback`.
"""

from datetime import timedelta
from typing import Any

from airflow.sdk import Param, dag, task

from mentionary.stages import NEEDS
from mentionary.stages.child import run_in_child


@dag(
    schedule=None,
    catchup=False,
    max_active_runs=1,
    doc_md=__doc__,
    tags=["mentionary"],
    default_args={"execution_timeout": timedelta(hours=24)},
    params={
        "path": Param(type="string", minLength=1, title="Dump", description="A dump file, or a folder of them."),
        "corpus": Param(
            None,
            type=["null", "array"],
            items={"type": "string"},
            description="Unlabelled text for the document model, a path a line. Left empty, as in the current release.",
        ),
        "preset": Param(
            None,
            type=["null", "string"],
            enum=[None, "default", "paper"],
            description="Left empty, as in the current release.",
        ),
        "rebase": Param(False, type="boolean", description="Make the word weights anew, and retrain every model."),
    },
)
def wikipedia_refresh() -> None:
    @task
    def plan(params: Any = None) -> int:
        options = [f"--preset={params['preset']}"] * bool(params["preset"]) + ["--rebase"] * params["rebase"]
        options += [f"--corpus={path}" for path in params["corpus"] or ()]
        return run_in_child("plan", *options, "--", params["path"])["run"]

    @task(multiple_outputs=False)
    def stage(name: str, run: int) -> dict[str, Any]:
        return run_in_child("stage", name, str(run))

    @task(multiple_outputs=False)
    def publish(run: int) -> dict[str, Any]:
        return run_in_child("publish", str(run))

    run = plan()
    tasks = {name: stage.override(task_id=name)(name, run) for name in NEEDS}
    for name, needs in NEEDS.items():
        for need in needs:
            tasks[need] >> tasks[name]
    tasks["train-global"] >> publish(run)


wikipedia_refresh()
