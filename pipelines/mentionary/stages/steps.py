"""Plan, run, commit: what lets any stage be killed and go on from its finished parts."""

import shutil
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mentionary.arrays import bucket_slice
from mentionary.artefacts.build import numbered
from mentionary.artefacts.locks import locked
from mentionary.errors import MentionaryError
from mentionary.stages.cluster import Cluster
from mentionary.storage import checksum, read_json, read_pack, write_json, write_pack
from mentionary.tables import Table, concatenate, sort_by, take

# Called with a step's name, its finished parts and all its parts.
Progress = Callable[[str, int, int], None]
# What a stage leaves in this file of its folder goes into its report, and so into the registry.
METRICS = "metrics.json"


class Outcome(NamedTuple):
    files: Sequence[Path]
    counts: Mapping[str, int] = {}


def scratch(folder: Path) -> Path:
    """For files that only later steps of the same stage read."""
    return folder / "scratch"


class Steps:
    def __init__(self, folder: Path, cluster: Cluster, progress: Progress) -> None:
        self.counts = Counter[str]()
        self._folder, self._cluster, self._progress = folder, cluster, progress
        self._files: dict[str, str] = {}

    def run(self, name: str, function: Callable[..., Outcome], *arguments: Any, parts: int | None = None) -> None:
        """Call `function(*arguments, part)` on the workers for each unfinished part; or just once, with no part."""
        jobs = [arguments] if parts is None else [(*arguments, part) for part in range(parts)]
        self.run_each(name, function, jobs)

    def run_in_turn(self, name: str, function: Callable[..., Outcome], *arguments: Any, parts: int) -> None:
        """As `run`, for parts that each need the one before."""
        self.run_each(name, function, [(*arguments, part) for part in range(parts)], in_turn=True)

    def run_each(
        self, name: str, function: Callable[..., Outcome], jobs: Sequence[tuple[Any, ...]], in_turn: bool = False
    ) -> None:
        markers = [numbered(scratch(self._folder), f"done-{name}", part, "json") for part in range(len(jobs))]
        waiting = [
            (self._folder, marker, function, job)
            for marker, job in zip(markers, jobs, strict=True)
            if not _is_whole(self._folder, marker)
        ]
        if jobs:
            self._progress(name, len(jobs) - len(waiting), len(jobs))
        batches = [[job] for job in waiting] if in_turn else [waiting]
        finished = (result for batch in batches for result in self._cluster.map(_run_part, batch))
        for done, _ in enumerate(finished, len(jobs) - len(waiting) + 1):
            self._progress(name, done, len(jobs))
        for marker in map(read_json, markers):
            self.counts.update(marker["counts"])
            self._files |= {file: value for file, value in marker["files"].items() if not file.startswith("scratch/")}

    def commit(self, seconds: float) -> None:
        counts = {name: count for name, count in sorted(self.counts.items()) if count or "dropped" not in name}
        write_json(
            self._folder / "manifest.json", {"counts": counts, "seconds": round(seconds, 1), "files": self._files}
        )


def run_stage(folder: Path, body: Callable[[Steps], None], cluster: Cluster, progress: Progress) -> dict[str, Any]:
    """Run a stage unless its outputs are there and whole. Gives its report."""
    with locked(folder):  # a second build of the same inputs waits, and finds the work done
        is_reused = _is_whole(folder, folder / "manifest.json")
        if not is_reused:
            started, steps = time.monotonic(), Steps(folder, cluster, progress)
            body(steps)
            steps.commit(time.monotonic() - started)
        shutil.rmtree(scratch(folder), ignore_errors=True)
        for unfinished in folder.glob(".*"):
            unfinished.unlink()
    manifest = read_json(folder / "manifest.json")
    metrics = {"metrics": read_json(folder / METRICS)} if METRICS in manifest["files"] else {}
    return {"reused": is_reused, "seconds": manifest["seconds"], "counts": manifest["counts"], **metrics}


def _run_part(folder: Path, marker: Path, function: Callable[..., Outcome], arguments: tuple[Any, ...]) -> None:
    files, counts = function(*arguments)
    checksums = {file.relative_to(folder).as_posix(): checksum(file) for file in files}
    write_json(marker, {"files": checksums, "counts": {name: int(count) for name, count in counts.items()}})


def _is_whole(folder: Path, listing: Path) -> bool:
    try:
        return all(checksum(folder / file) == value for file, value in read_json(listing)["files"].items())
    except (MentionaryError, FileNotFoundError):
        return False


def write_run(folder: Path, name: str, number: int, table: Table, key: str) -> Path:
    """One sender's share of a shuffle, sorted so that each bucket is a slice of it."""
    path = numbered(scratch(folder), name, number)
    write_pack(path, sort_by(table, table[key]))
    return path


def read_runs(folder: Path, name: str, senders: int, key: str, bucket: int, buckets: int) -> Table:
    parts = []
    for number in range(senders):
        run = read_pack(numbered(scratch(folder), name, number))
        rows = bucket_slice(run[key], bucket, buckets)
        parts.append(take(run, np.arange(rows.start, rows.stop)))
    return concatenate(parts)
