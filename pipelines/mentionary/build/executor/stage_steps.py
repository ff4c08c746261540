"""A stage is planned, run in parts and committed, so it can be killed and go on from its finished parts."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

from mentionary.artefacts.parts import PartResult, combine_rows, combining_parts, merge_parts, scratch
from mentionary.build.executor.cluster import Cluster
from mentionary.storage.files import checksum
from mentionary.storage.integrity import MANIFEST, faults_listed
from mentionary.storage.json_files import read_json, write_json
from mentionary.storage.layout import numbered
from mentionary.storage.object_store import evict, exists, remove, sizes_in

# Called with a step's name, its finished tasks and all its tasks.
Progress = Callable[[str, int, int], None]
# What a stage leaves in this file of its folder goes into its report, and so into the registry.
METRICS = "metrics.json"
# Scheduling a task and marking it done take longer than many a part does, so the parts of a large step share tasks.
_ENOUGH_TASKS = 512


class StageStep(NamedTuple):
    """A step of a stage is one function, called once for each of its parts."""

    name: str
    function: Callable[..., PartResult]
    jobs: Sequence[tuple[Any, ...]]  # the arguments of each part


def step(name: str, function: Callable[..., PartResult], *arguments: Any, parts: int | None = None) -> StageStep:
    """Returns a step that calls `function(*arguments, part)` for each part, or just once with no part."""
    return StageStep(name, function, [arguments] if parts is None else [(*arguments, part) for part in range(parts)])


class StageSteps:
    """Runs the steps of one stage, skips their finished parts, and gathers their counts and files."""

    def __init__(self, folder: Path, cluster: Cluster, progress: Progress) -> None:
        self.counts = Counter[str]()
        self._folder, self._cluster, self._progress = folder, cluster, progress
        self._files: dict[str, str] = {}
        self._costs: dict[str, dict[str, float]] = {}
        self._left_over = sizes_in(scratch(folder))

    def run(self, name: str, function: Callable[..., PartResult], *arguments: Any, parts: int | None = None) -> None:
        """Runs one step, as `step` describes it, on the workers."""
        self.run_together(step(name, function, *arguments, parts=parts))

    def run_in_turn(self, name: str, function: Callable[..., PartResult], *arguments: Any, parts: int) -> None:
        """Works as `run`, for parts that each need the one before."""
        self.run_together(step(name, function, *arguments, parts=parts), in_turn=True)

    def run_each(self, name: str, function: Callable[..., PartResult], jobs: Sequence[tuple[Any, ...]]) -> None:
        """Runs one step whose parts each have their own arguments."""
        self.run_together(StageStep(name, function, jobs))

    def combine(self, name: str, senders: int, key: str, buckets: int) -> None:
        """Runs the step that a large shuffle needs between `send_rows` and `receive_rows`."""
        self.run(
            f"combine {name}", combine_rows, self._folder, name, senders, key, parts=combining_parts(senders, buckets)
        )

    def merge(self, name: str, parts: int, path: Path) -> None:
        """Runs the step that joins the parts' scratch packs of some name into one file."""
        self.run(f"merge {name}", merge_parts, self._folder, name, parts, path)

    def run_together(self, *steps: StageStep, in_turn: bool = False) -> None:
        """Runs steps that need nothing of each other, so that one with few parts leaves no worker idle."""
        tasks = [task for each in steps for task in _tasks_of(each, self._folder)]
        is_done = [task.marker in self._left_over and _is_whole(self._folder, task.marker) for task in tasks]
        for task in compress(tasks, is_done):
            self._record(task.step.name, read_json(task.marker))
        if not tasks:
            return
        waiting, label = [(task,) for task, done in zip(tasks, is_done, strict=True) if not done], steps[-1].name
        self._progress(label, sum(is_done), len(tasks))
        batches = [[job] for job in waiting] if in_turn else [waiting]
        finished = (result for batch in batches for result in self._cluster.map(_run_task, batch))
        for done, (name, marker) in enumerate(finished, sum(is_done) + 1):
            self._record(name, marker)
            self._progress(label, done, len(tasks))

    def commit(self, seconds: float) -> None:
        """Writes the manifest, which marks the stage as finished."""
        counts = {name: count for name, count in sorted(self.counts.items()) if count or "dropped" not in name}
        manifest = {"counts": counts, "seconds": round(seconds, 1), "steps": self._costs}
        write_json(self._folder / MANIFEST, manifest | {"files": dict(sorted(self._files.items()))})

    def _record(self, name: str, marker: dict[str, Any]) -> None:
        self.counts.update(marker["counts"])
        self._files |= {file: value for file, value in marker["files"].items() if not file.startswith("scratch/")}
        cost, seconds = self._costs.setdefault(name, {"seconds": 0, "slowest": 0}), marker.get("seconds", 0)
        cost.update(seconds=round(cost["seconds"] + seconds, 2), slowest=max(cost["slowest"], seconds))


def run_stage(
    folder: Path, of_basis: Iterable[Path], body: Callable[[StageSteps], None], cluster: Cluster, progress: Progress
) -> dict[str, Any]:
    """Runs a stage unless its outputs, and its files of the basis, are there and whole. Returns its report."""
    evict(folder / MANIFEST)
    is_reused = _is_whole(folder, folder / MANIFEST) and all(map(exists, of_basis))
    if not is_reused:
        evict(folder)
        started, steps = time.monotonic(), StageSteps(folder, cluster, progress)
        body(steps)
        steps.commit(time.monotonic() - started)
    remove(scratch(folder))
    for unfinished in folder.glob(".*"):
        unfinished.unlink(missing_ok=True)
    manifest = read_json(folder / MANIFEST)
    metrics = {"metrics": read_json(folder / METRICS)} if METRICS in manifest.pop("files") else {}
    return {"reused": is_reused, **manifest, **metrics}


class _Task(NamedTuple):
    step: StageStep  # with just the task's own parts
    folder: Path
    marker: Path


def _tasks_of(whole: StageStep, folder: Path) -> Iterator[_Task]:
    size = max(1, len(whole.jobs) // _ENOUGH_TASKS)
    for first in range(0, len(whole.jobs), size):
        own = whole._replace(jobs=whole.jobs[first : first + size])
        yield _Task(own, folder, numbered(scratch(folder), f"done-{whole.name}-{size}-from", first, "json"))


def _run_task(task: _Task) -> tuple[str, dict[str, Any]]:
    started, checksums, totals = time.monotonic(), dict[str, str](), Counter[str]()
    for arguments in task.step.jobs:
        files, counts = task.step.function(*arguments)
        checksums |= {file.relative_to(task.folder).as_posix(): checksum(file) for file in files}
        totals.update({name: int(count) for name, count in counts.items()})
    marker = {"files": checksums, "counts": dict(totals), "seconds": round(time.monotonic() - started, 2)}
    write_json(task.marker, marker)
    return task.step.name, marker


def _is_whole(folder: Path, listing: Path) -> bool:
    return not any(faults_listed(folder, listing))
