"""Whole processes, start to exit, beside one that only imports NumPy and PyArrow. The median of five rounds."""

import json
import subprocess
import sys
import time
from statistics import median

from benchmarks.sample import MENTIONARY, WORK, Rows, built, process_options, run

_BASELINE = 'python -c "import numpy, pyarrow"'
_EXAMPLES = (
    "The United States was the fastest liner to cross the Atlantic.",
    "Passengers boarded the United States at the pier, and the ship sailed at noon.",
    "The funnels and the hull of the United States are rusting at her berth.",
)


def measure() -> Rows:
    home, examples = built(), WORK / "examples.jsonl"
    with examples.open("w") as file:
        for text in _EXAMPLES:
            start = text.index("United States")
            link = {"start": start, "end": start + len("United States"), "title": "SS United States"}
            print(json.dumps({"text": text, "links": [link]}), file=file)
    commands = {
        _BASELINE: [sys.executable, "-c", "import numpy, pyarrow"],
        "link one sentence": [*MENTIONARY, "link", "Mercury is the closest planet to the Sun."],
        "retrain United States": [*MENTIONARY, "retrain", "United States", "--examples", str(examples)],
    }
    seconds: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(5):
        for name, command in commands.items():
            started = time.monotonic()
            subprocess.run(command, capture_output=True, check=True, **process_options(home))
            seconds[name].append(time.monotonic() - started)
        run(home, "rollback", "--to", "1")
    return [
        {"command": name, "seconds": median(values), "times the baseline": median(values) / median(seconds[_BASELINE])}
        for name, values in seconds.items()
    ]
