"""The real data, and the homes that are built from it."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from mentionary.linking.linker import open_snapshot
from mentionary.linking.snapshot import Snapshot
from mentionary.registry.store import Registry
from mentionary.settings import Settings

ROOT = Path(__file__).resolve().parents[1]
DATA = ROOT.parent / "shared" / "data"
SAMPLE = DATA / "enwiki-sample"
CORPUS = [f"--corpus={DATA / 'news' / name}.jsonl.gz" for name in ("reuters-21578", "bbc-2005")]
RESULTS = ROOT / "benchmarks" / "results"
WORK = ROOT / ".bench"
MENTIONARY = (sys.executable, "-m", "mentionary")
GOLD = {
    name: DATA / "gold" / file
    for name, file in {
        "wiki-dev": "wiki-dev.jsonl.gz",
        "msnbc": "msnbc",
        "cweb": "cweb.zelda.jsonl.gz",
        "tweeki": "tweeki.zelda.jsonl.gz",
        "reuters-128": "reuters-128.ttl",
        "kore50": "kore50.ttl",
        "spotlight": "spotlight.ttl",
    }.items()
}

Rows = list[dict[str, Any]]


def process_options(home: Path, **variables: str) -> dict[str, Any]:
    """Away from the user's own settings and .env."""
    WORK.mkdir(exist_ok=True)
    others = {name: value for name, value in os.environ.items() if not name.startswith("MENTIONARY_")}
    return {"cwd": WORK, "env": others | {"MENTIONARY_HOME": str(home), **variables}}


def run(home: Path, *arguments: str | Path) -> str:
    command = [*MENTIONARY, *map(str, arguments)]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, **process_options(home)).stdout


def built(preset: str = "default") -> Path:
    """A home whose release 1 is the sample's."""
    home = WORK / preset
    if not json.loads(run(home, "releases", "--format", "json")):
        run(home, "build", SAMPLE, "--preset", preset, *CORPUS)
    return home


def snapshot(preset: str = "default") -> Snapshot:
    registry = Registry.open(Settings(home=built(preset), database_url=None))
    return open_snapshot(registry, registry.release(1))


def warm_up() -> None:
    """Compiles the loops."""
    shutil.rmtree(WORK / "warm-up", ignore_errors=True)
    run(WORK / "warm-up", "build", ROOT / "example" / "wiki.xml")


def watch(home: Path, *arguments: str) -> dict[str, int]:
    """What a command costs on two workers."""
    started, peaks, cpu = time.monotonic(), dict[int, int](), dict[int, float]()
    options = process_options(home, MENTIONARY_WORKERS="2")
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


def last_build() -> Rows:
    """For ratios, run the `build` benchmark just before."""
    return list(map(json.loads, (RESULTS / "build.jsonl").read_text().splitlines()))
