"""Accuracy of the paper preset's per-mention models on every gold set, spans given."""

import json

from benchmarks.sample import GOLD, Rows, built, run


def measure() -> Rows:
    reports = json.loads(run(built("paper"), "evaluate", *GOLD.values(), "--format", "json", "--release", "1"))
    return [
        {"gold": name, "prior": report["prior"]["accuracy"], "local": report["accuracy"]}
        for name, report in zip(GOLD, reports, strict=True)
    ]
