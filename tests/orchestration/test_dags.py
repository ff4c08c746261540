"""Policy, checked on the DAG files as Airflow's processor reads them."""

import json
import os
import subprocess
import sys

import pytest

from mentionary.build import NEEDS
from support.airflow import need_airflow
from support.needs import ROOT

_READ = """
import json, runpy, sys
from pathlib import Path
from airflow.sdk import DAG

dags, used, enter = [], [], DAG.__enter__
DAG.__enter__ = lambda dag: dags.append(dag) or enter(dag)
watched = "socket.connect", "socket.getaddrinfo", "sqlite3.connect"
sys.addaudithook(lambda event, _: event in watched and used.append(event))
for path in sorted(Path(sys.argv[1]).glob("*.py")):
    runpy.run_path(str(path))
print(json.dumps({"used": used, "modules": list(sys.modules), "dags": {dag.dag_id: {
    "run book": dag.doc_md,
    "schedule": str(dag.schedule),
    "params": [[param.description, param.schema] for param in map(dag.params.get_param, dag.params)],
    "tasks": {task.task_id: {
        "after": sorted(task.upstream_task_ids),
        "guards": all((task.retries, task.execution_timeout, task.on_failure_callback)),
        "mode": getattr(task, "mode", None),
    } for task in dag.tasks},
} for dag in dags}}))
"""


@pytest.fixture(scope="module")
def parsed(tmp_path_factory):
    return parse(tmp_path_factory.mktemp("airflow"))


def parse(folder, **settings):
    need_airflow()
    variables = os.environ | {"AIRFLOW_HOME": str(folder), **settings}
    out = subprocess.check_output([sys.executable, "-c", _READ, ROOT / "dags"], env=variables, text=True)
    return json.loads(out.splitlines()[-1])


def test_parsing_loads_nothing_heavy_and_touches_nothing(parsed):
    assert not {"dask", "distributed", "pandas", "mentionary.registry"} & set(parsed["modules"])
    assert parsed["used"] == []


def test_every_dag_has_a_run_book_a_described_form_and_guarded_tasks(parsed):
    assert set(parsed["dags"]) == {
        "wikipedia_refresh",
        "wikipedia_catch_up",
        "mention_update",
        "catalogue_update",
        "global_model_training",
        "registry_cleanup",
        "release_watch",
        "archive_update",
    }
    for dag in parsed["dags"].values():
        assert "fails" in dag["run book"]
        assert all(description and schema["type"] and schema["title"] for description, schema in dag["params"])
        assert all(task["guards"] for task in dag["tasks"].values())


def test_the_refresh_waits_without_a_worker_and_follows_the_declared_order(parsed):
    tasks = parsed["dags"]["wikipedia_refresh"]["tasks"]
    assert tasks["wait_for_dump"]["mode"] == "reschedule"
    assert all(tasks[stage]["after"] == sorted([*needs, "plan"]) for stage, needs in NEEDS.items())
    assert tasks["publish"]["after"] == ["gate", "plan"]


def test_catching_up_and_catalogues_are_scheduled_only_where_that_is_set(parsed, tmp_path):
    settings = {"MENTIONARY_API_URL": "http://127.0.0.1:9/api.php", "MENTIONARY_CATALOGUE_SCHEDULE": "@daily"}
    settings["MENTIONARY_ARCHIVE_INBOX"] = "inbox"
    both = parsed, parse(tmp_path, **settings)
    assert [each["dags"]["catalogue_update"]["schedule"] for each in both] == ["None", "@daily"]
    assert [each["dags"]["wikipedia_catch_up"]["schedule"] for each in both] == ["None", "17 * * * *"]
    schedules = [each["dags"]["archive_update"]["schedule"] for each in both]
    assert [("mentionary_release" in each, "47 * * * *" in each) for each in schedules] == [(True, False), (True, True)]
