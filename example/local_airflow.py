"""`make airflow`: Airflow and a Dask cluster on loopback, with their data in a folder, until Ctrl-C.

`make airflow WIKI=large` does the same in a folder within that, for a generated wiki.
"""

import json
import os
import secrets
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import suppress
from pathlib import Path

import psutil
from large_wiki import write_dumps

ROOT = Path(__file__).resolve().parents[1]
PROGRAMS = Path(sys.executable).parent
LOOPBACK = "127.0.0.1"
GUARD = "--preload mentionary.build.executor.dashboard_guard"
SECONDS_TO_START, SECONDS_TO_STOP = 240, 10


def main(folder: Path, wiki: str = "small") -> None:
    if wiki not in ("small", "large"):
        sys.exit(f"There is no example wiki {wiki!r}. Give WIKI=small or WIKI=large.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    dump, advice = ROOT / "example" / "wiki.xml", "`make airflow WIKI=large` has one that trains a document model."
    if wiki == "large":
        folder /= wiki  # one home holds one wiki
        dump, later = write_dumps(folder / "dumps")
        advice = f"Then, to plot what a refresh does to accuracy, trigger it with the Dump\n{later}"
    passwords, log_path = folder / "passwords.json", folder / "services.log"
    if not passwords.exists():
        passwords.write_text(json.dumps({"admin": secrets.token_urlsafe(12)}))
    port, dask = free_port(8080), f"tcp://{LOOPBACK}:{free_port(8786)}"
    url, dashboard = f"http://{LOOPBACK}:{port}", f"{LOOPBACK}:{free_port(8787)}"
    services = [
        "airflow api-server",
        "airflow scheduler --skip-serve-logs",
        "airflow dag-processor",
        f"dask scheduler --host {dask} --dashboard-address {dashboard} {GUARD}",
        f"dask worker {dask} --host {LOOPBACK} --nworkers 2 --nthreads 1 --memory-limit 0 --no-dashboard "
        f"--dashboard-address {LOOPBACK}:0 {GUARD}",
    ]
    for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
        signal.signal(number, lambda *_: sys.exit())
    started: set[psutil.Process] = set()
    with log_path.open("w") as log:
        # In sessions of their own, Ctrl-C does not reach them, so none is orphaned before it has been noted.
        options = {"env": environment(folder, port, dask, dump), "cwd": folder, "start_new_session": True}
        options |= {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
        try:
            print(f"Starting Airflow and Dask. Their log is {log_path}", flush=True)
            if subprocess.Popen(["airflow", "db", "migrate"], **options).wait():
                sys.exit(f"Airflow's database could not be prepared. See {log_path}")
            running = [subprocess.Popen(service.split(), **options) for service in services]
            parent, deadline, is_up = os.getppid(), time.monotonic() + SECONDS_TO_START, False
            while os.getppid() == parent:
                started.update(psutil.Process().children(recursive=True))
                if any(each.poll() is not None for each in running) or (not is_up and time.monotonic() > deadline):
                    sys.exit(f"A service has stopped, or did not start. See {log_path}")
                if not is_up and (is_up := is_healthy(url)):
                    print(f"\nAirflow   {url}\nLogin     admin / {json.loads(passwords.read_text())['admin']}")
                    print(f"Dask      http://{dashboard}/status\nHome      {folder / 'home'}\n")
                    print("Trigger wikipedia_refresh with an empty form to build the example wiki.")
                    print(advice)
                    print("Ctrl-C stops everything.", flush=True)
                time.sleep(1)
        finally:
            stop(started | set(psutil.Process().children(recursive=True)))


def environment(folder: Path, port: int, dask: str, dump: Path) -> dict[str, str]:
    """Apart from the user's own home, registry and Airflow."""
    url = f"http://{LOOPBACK}:{port}"
    airflow = {
        "CORE__DAGS_FOLDER": ROOT / "dags",
        "CORE__PLUGINS_FOLDER": ROOT / "plugins",
        "CORE__LOAD_EXAMPLES": False,
        "CORE__DAGS_ARE_PAUSED_AT_CREATION": False,
        "CORE__PARALLELISM": 2,
        "CORE__EXECUTION_API_SERVER_URL": f"{url}/execution/",
        "CORE__SIMPLE_AUTH_MANAGER_USERS": "admin:admin",
        "CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE": folder / "passwords.json",
        "API__DEFAULT_WRAP": True,
        "API__HOST": LOOPBACK,
        "API__PORT": port,
        "API__BASE_URL": url,
        "WORKERS__MIN_HEARTBEAT_INTERVAL": 1,
    }
    own = {f"AIRFLOW__{name}": value for name, value in airflow.items()} | {
        "AIRFLOW_HOME": folder,
        "MENTIONARY_HOME": folder / "home",
        "MENTIONARY_DATABASE_URL": "",
        "MENTIONARY_DASK_ADDRESS": dask,
        "MENTIONARY_INPUT_FOLDER": ROOT,
        "MENTIONARY_DUMP": dump,
        "PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}",
        "no_proxy": f"{LOOPBACK},{os.environ.get('no_proxy', '')}",
    }
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("AIRFLOW")}
    return inherited | {name: str(value) for name, value in own.items()}


def free_port(usual: int) -> int:
    with socket.socket() as probe:
        # As the servers do, or the last run's closed connections would hold the port for a minute.
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((LOOPBACK, usual))
        except OSError:
            probe.bind((LOOPBACK, 0))
        return probe.getsockname()[1]


def is_healthy(url: str) -> bool:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with suppress(OSError), direct.open(f"{url}/api/v2/monitor/health", timeout=5) as reply:
        health = json.load(reply)
        return all(health[part]["status"] == "healthy" for part in ("scheduler", "dag_processor"))
    return False


def stop(processes: set[psutil.Process]) -> None:
    for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
        signal.signal(number, signal.SIG_IGN)
    for number in signal.SIGTERM, signal.SIGKILL:
        for process in list(processes):
            with suppress(psutil.NoSuchProcess):
                processes.update(process.children(recursive=True))
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(number)
        processes = set(psutil.wait_procs(processes, SECONDS_TO_STOP)[1])


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), *sys.argv[2:])
