"""Airflow's REST API, as an operator's script would use it."""

import json
import time
import urllib.request
from contextlib import suppress
from importlib.util import find_spec
from urllib.parse import quote

from support.needs import missing

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def need_airflow():
    if find_spec("airflow") is None:
        missing("needs Airflow: pip install '.[airflow]'")


def wait_for(condition, what, seconds=300):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(OSError):
            if result := condition():
                return result
        time.sleep(0.5)
    raise TimeoutError(what)


class Airflow:
    def __init__(self, folder, url, password, user="admin"):
        self.folder, self.url, self.password, self.token = folder, url, password, ""
        reply = wait_for(lambda: self.call("/auth/token", {"username": user, "password": password}), "no login")
        self.token = reply["access_token"]

    def call(self, path, body=None):
        headers = {"Content-Type": "application/json"} | (
            {"Authorization": f"Bearer {self.token}"} if self.token else {}
        )
        with DIRECT.open(urllib.request.Request(self.url + path, body and json.dumps(body).encode(), headers)) as reply:
            return json.load(reply)

    def start(self, dag, **conf):
        wait_for(lambda: self.call(f"/api/v2/dags/{dag}"), f"{dag} was not loaded")
        return Run(self, dag, self.call(f"/api/v2/dags/{dag}/dagRuns", {"logical_date": None, "conf": conf}))

    def run(self, dag, **conf):
        return self.start(dag, **conf).wait()

    def runs(self, dag, run_type):
        return [Run(self, dag, run) for run in self.call(f"/api/v2/dags/{dag}/dagRuns?run_type={run_type}")["dag_runs"]]

    def asset(self, name):
        return next(asset["id"] for asset in self.call("/api/v2/assets")["assets"] if asset["name"] == name)

    def published(self):
        events = self.call(f"/api/v2/assets/events?asset_id={self.asset('mentionary_release')}&limit=100")
        return sorted(event["extra"]["release"] for event in events["asset_events"])


class Run:
    def __init__(self, airflow, dag, reply):
        self._airflow, self._logs = airflow, airflow.folder / "logs" / f"dag_id={dag}" / f"run_id={reply['dag_run_id']}"
        self._path = f"/api/v2/dags/{dag}/dagRuns/{quote(reply['dag_run_id'])}"

    def wait(self):
        wait_for(lambda: self.state in ("success", "failed"), f"{self._path} did not end")
        return self

    @property
    def state(self):
        return self._airflow.call(self._path)["state"]

    @property
    def tasks(self):
        return {
            task["task_id"]: task["state"]
            for task in self._airflow.call(f"{self._path}/taskInstances")["task_instances"]
        }

    def tries(self, task):
        return self._airflow.call(f"{self._path}/taskInstances/{task}")["try_number"]

    def log(self, task):
        """As it is stored, but with each wrapped line whole again."""
        stored = "".join(path.read_text() for path in sorted(self._logs.glob(f"task_id={task}/*.log")))
        return stored.replace(r"\n  ", " ")

    def page_of(self, task):
        return f"{self._airflow.url}{self._path.removeprefix('/api/v2').replace('/dagRuns/', '/runs/')}/tasks/{task}"
