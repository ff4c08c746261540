"""The compose file's own commands and variables, run as plain processes on loopback."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from support.airflow import Airflow, need_airflow
from support.needs import ROOT, missing
from support.postgres import free_port

SECRETS = {"POSTGRES_PASSWORD": "pg-s3cret", "AIRFLOW_PASSWORD": "admin-s3cret", "AIRFLOW_SECRET": "jwt-s3cret" * 7}


def compose_config(folder, variables):
    for command in ["docker-compose"], ["docker", "compose"]:
        if shutil.which(command[0]) and not subprocess.run([*command, "version"], capture_output=True).returncode:
            (folder / "env").write_text("".join(f"{name}={value}\n" for name, value in variables.items()))
            options = ["--file", ROOT / "docker" / "compose.yaml", "--env-file", folder / "env"]
            return subprocess.run([*command, *options, "config", "--format", "json"], capture_output=True, text=True)
    missing("needs Docker Compose, but no engine")


class Deployment:
    def __init__(self, folder, postgres, variables):
        self.folder, self._processes = folder, {}
        self.services = json.loads(compose_config(folder, SECRETS | variables).stdout)["services"]
        ports = {usual: free_port() for usual in (8080, 8786, 8787)}
        login = f"tester:{SECRETS['POSTGRES_PASSWORD']}@"
        databases = [postgres.new_database().partition("@")[2] for _ in range(2)]
        self._changes = {
            "mentionary@postgres:5432/mentionary": login + databases[0],
            "mentionary@postgres:5432/airflow": login + databases[1],
            r"(?<=//)(api-server|dask-scheduler)|0\.0\.0\.0": "127.0.0.1",
            r"^/data(?=/)": str(folder),
            r"^/opt/mentionary": str(ROOT),
            r"^/input$": str(ROOT / "example"),
            r"(?:^|(?<=127\.0\.0\.1:))(8080|8786|8787)\b": lambda usual: str(ports[int(usual[0])]),
        }
        self.url = f"http://127.0.0.1:{ports[8080]}"

    def variables(self, service):
        given = {name: self._local(value) for name, value in self.services[service].get("environment", {}).items()}
        return given | {
            "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_USERS": "admin:admin,guest:viewer",
            "AIRFLOW__DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL": "3600",  # no test changes a DAG's file
        }

    def start(self, service, command=None):
        command = [self._local(word) for word in command or self.services[service]["command"]]
        command += ["--host", "127.0.0.1"] * (command[:2] == ["dask", "worker"])
        local = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "no_proxy": "127.0.0.1"}
        with (self.folder / "services.log").open("a") as log:
            options = {"stdout": log, "stderr": log, "cwd": self.folder, "start_new_session": True}
            process = psutil.Popen(command, env=os.environ | self.variables(service) | local, **options)
        self._processes.setdefault(service, []).append(process)
        return process

    def is_healthy(self, service):
        return self.start(service, self.services[service]["healthcheck"]["test"][1:]).wait() == 0

    def kill(self, *services):
        for process in (each for service in services or list(self._processes) for each in self._processes.pop(service)):
            with suppress(psutil.NoSuchProcess):
                for each in process, *process.children(recursive=True):
                    with suppress(psutil.NoSuchProcess):
                        each.kill()
            process.wait()

    def _local(self, text):
        for pattern, replacement in self._changes.items():
            text = re.sub(pattern, replacement, text)
        return text


@contextmanager
def deployed(folder, postgres, variables):
    need_airflow()
    deployment = Deployment(folder, postgres, variables)
    try:
        assert deployment.start("prepare").wait() == 0, (folder / "services.log").read_text()
        passwords = folder / "airflow" / "passwords.json"
        passwords.write_text(json.dumps(json.loads(passwords.read_text()) | {"guest": "guest"}))
        for service in deployment.services.keys() - {"postgres", "prepare"}:
            deployment.start(service)
        deployment.airflow = Airflow(folder / "airflow", deployment.url, SECRETS["AIRFLOW_PASSWORD"])
        yield deployment
    finally:
        deployment.kill()
