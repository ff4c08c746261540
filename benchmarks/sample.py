"""The real data, and the homes that are built from it."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from mentionary.artefacts.artefact import Artefact
from mentionary.build import STAGES
from mentionary.linking.opening import open_snapshot
from mentionary.linking.snapshot import Snapshot
from mentionary.registry.queries import Registry
from mentionary.settings import Settings
from mentionary.storage.object_store import local_sizes_in

ROOT = Path(__file__).resolve().parents[1]
DATA = Path(os.environ.get("MENTIONARY_DATA") or ROOT.parent / "shared" / "data").expanduser().resolve()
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


def timed(task: Callable[[], object]) -> float:
    started = time.monotonic()
    task()
    return time.monotonic() - started


def watch(home: Path, *arguments: str | Path, workers: int = 2) -> dict[str, float]:
    return watch_program([*MENTIONARY, *arguments], **process_options(home, MENTIONARY_WORKERS=str(workers)))


def watch_program(command: list[str | Path], **options: Any) -> dict[str, float]:
    """Peaks are of a process's own memory. The resident size also counts mapped files, which the system can drop."""
    started, own, resident, cpu = time.monotonic(), Counter[int](), 0, dict[int, float]()
    with psutil.Popen(command, stdout=subprocess.DEVNULL, **options) as client:
        while client.poll() is None:
            with suppress(psutil.NoSuchProcess):
                for process in client, *client.children(recursive=True):
                    memory = process.memory_info()
                    own[process.pid] = max(own[process.pid], memory.rss - memory.shared >> 20)
                    resident, cpu[process.pid] = max(resident, memory.rss >> 20), sum(process.cpu_times()[:2])
            time.sleep(0.1)
    if client.returncode:
        raise subprocess.CalledProcessError(client.returncode, command)
    return {
        "seconds": round(time.monotonic() - started, 1),
        "CPU seconds": round(sum(cpu.values())),
        "client MiB": own.pop(client.pid),
        "worker MiB": max(own.values(), default=0),
        "resident MiB": resident,
    }


def watch_stages(home: Path, *inputs: str | Path) -> Rows:
    """A build from nothing, a process for each stage."""
    shutil.rmtree(home, ignore_errors=True)
    number, rows = str(json.loads(run(home, "plan", *inputs))["run"]), []
    for step in [*(("stage", name) for name in STAGES), ("publish",)]:
        before = _megabytes_in(home)
        rows.append({"stage": step[-1], **watch(home, *step, number), "disk MB": _megabytes_in(home) - before})
    return rows


def _megabytes_in(folder: Path) -> int:
    return sum(local_sizes_in(folder).values()) // 10**6


def last_build() -> Rows:
    """For ratios, run the `build` benchmark just before."""
    return list(map(json.loads, (RESULTS / "build.jsonl").read_text().splitlines()))


def snapshot_with(contents: dict[Artefact[Any], Any]) -> Snapshot:
    """The sample's release, with something else in place of some artefacts."""
    changed = snapshot()
    changed.kb.base._loaded |= contents
    return changed
