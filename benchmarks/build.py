"""A build of the sample from nothing, on two workers: time, the largest worker's memory, and disk."""

import json
import shutil

from benchmarks.sample import CORPUS, SAMPLE, WORK, Rows, run, warm_up, watch
from mentionary.stages import STAGES


def measure() -> Rows:
    home = WORK / "default"
    shutil.rmtree(home, ignore_errors=True)
    warm_up()
    number = str(json.loads(run(home, "plan", SAMPLE, *CORPUS))["run"])
    rows = []
    for step in [*(("stage", name) for name in STAGES), ("publish",)]:
        before = _megabytes_in_home()
        rows.append({"stage": step[-1], **watch(home, *step, number), "disk MB": _megabytes_in_home() - before})
    return rows


def _megabytes_in_home() -> int:
    return sum(file.stat().st_size for file in (WORK / "default").rglob("*") if file.is_file()) // 10**6
