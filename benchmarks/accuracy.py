"""Accuracy on every gold set, spans given, at the release's own threshold."""

import json
from typing import Any

from benchmarks.sample import GOLD, Rows, built, run


def measure() -> Rows:
    return [
        {
            "gold": name,
            "mentions": default["mentions"],
            "prior": default["prior"]["accuracy"],
            "local": default["accuracy"],
            "ceiling": default["ceiling"],
            "local micro F1": default["micro_f1"],
            "paper prior": paper["prior"]["accuracy"],
            "paper local": paper["accuracy"],
        }
        for name, default, paper in zip(GOLD, _reports("default"), _reports("paper"), strict=True)
    ]


def _reports(preset: str) -> list[dict[str, Any]]:
    return json.loads(run(built(preset), "evaluate", *GOLD.values(), "--format", "json", "--release", "1"))
