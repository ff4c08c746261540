"""A build of the sample from nothing, on two workers: time, the largest worker's memory, and disk."""

import json
import shutil
import subprocess
import time
from contextlib import suppress

import psutil

from benchmarks.sample import CORPUS, MENTIONARY, ROOT, SAMPLE, WORK, Rows, process_options, run
from mentionary.stages import STAGES


def measure() -> Rows:
    home = WORK / "default"
    for folder in home, WORK / "warm-up":
        shutil.rmtree(folder, ignore_errors=True)
    run(WORK / "warm-up", "build", ROOT / "example" / "wiki.xml")  # compiles the loops
    number = str(json.loads(run(home, "plan", SAMPLE, *CORPUS))["run"])
    rows = []
    for step in [*(("stage", name) for name in STAGES), ("publish",)]:
        before = _megabytes_in_home()
        rows.append({"stage": step[-1], **_watch(*step, number), "disk MB": _megabytes_in_home() - before})
    return rows


def _watch(*arguments: str) -> dict[str, int]:
    started, peaks, cpu = time.monotonic(), dict[int, int](), dict[int, float]()
    options = process_options(WORK / "default", MENTIONARY_WORKERS="2")
    with psutil.Popen([*MENTIONARY, *arguments], stdout=subprocess.DEVNULL, **options) as client:
        while client.poll() is None:
            with suppress(psutil.NoSuchProcess):
                for process in client, *client.children(recursive=True):
                    peaks[process.pid] = max(peaks.get(process.pid, 0), process.memory_info().rss >> 20)
                    cpu[process.pid] = sum(process.cpu_times()[:2])
            time.sleep(0.05)
    if client.returncode:
        raise subprocess.CalledProcessError(client.returncode, arguments)
    return {
        "seconds": round(time.monotonic() - started),
        "CPU seconds": round(sum(cpu.values())),
        "client MiB": peaks.pop(client.pid),
        "worker MiB": max(peaks.values(), default=0),
    }


def _megabytes_in_home() -> int:
    return sum(file.stat().st_size for file in (WORK / "default").rglob("*") if file.is_file()) // 10**6
