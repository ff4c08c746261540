"""Ingest of the sample beside wikiextractor and bz2 alone, each as a whole process held to one core."""

import os
import shutil
import subprocess
import sys
import time
from statistics import fmean

from benchmarks.sample import MENTIONARY, SAMPLE, WORK, Rows, process_options

_DECOMPRESS = "import bz2, sys\nwith bz2.open(sys.argv[1]) as file:\n    while file.read(1 << 20): pass"


def measure() -> Rows:
    files, home = sorted(map(str, SAMPLE.glob("*.xml.bz2"))), WORK / "ingest"
    extractor = [sys.executable, "-m", "wikiextractor.WikiExtractor", "--links", "--json", "--no-templates", "-q"]
    seconds, ours = {"mentionary": 0.0, "wikiextractor": 0.0, "bz2 alone": 0.0}, []
    # A shared machine's speed drifts, so the programs take turns.
    for number, file in enumerate(files):
        seconds["wikiextractor"] += _on_one_core([*extractor, "--processes", "1", "-o", "-", file])
        seconds["bz2 alone"] += _on_one_core([sys.executable, "-c", _DECOMPRESS, file])
        if number % 2 == 0:
            shutil.rmtree(home, ignore_errors=True)
            ours.append(_on_one_core([*MENTIONARY, "build", str(SAMPLE), "--until", "ingest"]))
    seconds["mentionary"] = fmean(ours)
    shutil.rmtree(home)
    return [
        {"program": name, "seconds": round(value), "times as fast as wikiextractor": seconds["wikiextractor"] / value}
        for name, value in seconds.items()
    ]


def _on_one_core(command: list[str]) -> float:
    core, started = min(os.sched_getaffinity(0)), time.monotonic()
    options = process_options(WORK / "ingest", MENTIONARY_WORKERS="1")
    subprocess.run(
        command, stdout=subprocess.DEVNULL, check=True, preexec_fn=lambda: os.sched_setaffinity(0, {core}), **options
    )
    return time.monotonic() - started
