"""A real Airflow on loopback: API server, scheduler and DAG processor."""

import json
import os
import signal
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

from support.needs import ROOT, missing
from support.postgres import free_port

_PROGRAMS = Path(sys.executable).parent
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def wait_for(condition, what, seconds=240):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(OSError):
            if result := condition():
                return result
        time.sleep(0.5)
    raise TimeoutError(what)


class Airflow:
    def __init__(self, folder, url):
        self.folder, self._url, self._token = folder, url, ""

    def log_in(self):
        self._token = self.call("/auth/token", {"username": "tester", "password": "tester"})["access_token"]
        return True

    def call(self, path, body=None):
        headers = {"Content-Type": "application/json"} | (
            {"Authorization": f"Bearer {self._token}"} if self._token else {}
        )
        with _DIRECT.open(
            urllib.request.Request(self._url + path, body and json.dumps(body).encode(), headers)
        ) as reply:
            return json.load(reply)

    def run(self, dag, **conf):
        """The state of each task, once the run has ended."""
        runs = f"/api/v2/dags/{dag}/dagRuns"
        wait_for(lambda: self.call(f"/api/v2/dags/{dag}"), f"{dag} was not loaded")
        run = f"{runs}/{self.call(runs, {'logical_date': None, 'conf': conf})['dag_run_id']}"
        wait_for(lambda: self.call(run)["state"] in ("success", "failed"), f"{dag} did not end")
        return {task["task_id"]: task["state"] for task in self.call(f"{run}/taskInstances")["task_instances"]}

    def logs(self, task):
        return "".join(path.read_text() for path in self.folder.glob(f"logs/dag_id=*/*/task_id={task}/*.log"))


@contextmanager
def running_airflow(folder, variables):
    if find_spec("airflow") is None:
        missing("needs Airflow: pip install '.[airflow]'")
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    (folder / "passwords.json").write_text('{"tester": "tester"}')
    settings = {
        "CORE__DAGS_FOLDER": ROOT / "dags",
        "CORE__LOAD_EXAMPLES": False,
        "CORE__DAGS_ARE_PAUSED_AT_CREATION": False,
        "CORE__PARALLELISM": 2,
        "CORE__EXECUTION_API_SERVER_URL": f"{url}/execution/",
        "CORE__SIMPLE_AUTH_MANAGER_USERS": "tester:admin",
        "CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE": folder / "passwords.json",
        "API__HOST": "127.0.0.1",
        "API__PORT": port,
        "API__BASE_URL": url,
        "WORKERS__MIN_HEARTBEAT_INTERVAL": 1,
    }
    environment = os.environ | variables | {f"AIRFLOW__{name}": str(value) for name, value in settings.items()}
    environment |= {"AIRFLOW_HOME": str(folder), "PATH": f"{_PROGRAMS}:{os.environ['PATH']}", "NO_PROXY": "127.0.0.1"}
    processes = []
    with (folder / "services.log").open("w") as log:
        options = {"env": environment, "stdout": log, "stderr": log, "start_new_session": True}
        subprocess.run([_PROGRAMS / "airflow", "db", "migrate"], check=True, **options)
        try:
            for service in ["api-server"], ["scheduler", "--skip-serve-logs"], ["dag-processor"]:
                processes.append(subprocess.Popen([_PROGRAMS / "airflow", *service], **options))
            airflow = Airflow(folder, url)
            wait_for(airflow.log_in, "Airflow did not start")
            yield airflow
        finally:
            for process in processes:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
