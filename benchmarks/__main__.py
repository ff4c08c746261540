"""`python -m benchmarks [NAME...]` prints each benchmark's table, and keeps it in `results/`."""

import json
import sys
from importlib import import_module
from pathlib import Path

from benchmarks.sample import WORK
from mentionary.cli.output import print_table

NAMES = (
    "build",
    "refresh",
    "catch_up",
    "catch_up_sizes",
    "catch_up_year",
    "size",
    "ingest",
    "commands",
    "first_link",
    "accuracy",
    "domain",
    "network",
    "raw_text",
    "careless_text",
    "languages",
    "stemmers",
    "experiments",
    "paper",
    "cap",
    "vectors",
    "linking",
    "phases",
    "service",
    "batch",
    "archive",
    "unknown_names",
    "per_mention",
    "teaching",
    "suggestions",
    "rules",
    "cold_retrain",
    "catalogues",
    "catalogue_weights",
    "catalogue_speed",
    "catalogue_learning",
    "hierarchy",
    "list_speed",
    "reconciling",
    "entity_types",
    "local_release",
    "training",
    "libraries",
    "linking_peers",
    "scale",
    "hot_mention",
    "long_tails",
    "registry",
)

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(NAMES):
        sys.exit(f"There is no benchmark {min(unknown)}. Choose from {', '.join(NAMES)}.")
    WORK.mkdir(exist_ok=True)
    for name in sys.argv[1:] or NAMES:
        rows = import_module(f"benchmarks.{name}").measure()
        print(f"\n{name}")
        print_table(list(rows[0]), [list(row.values()) for row in rows])
        rounded = [
            {key: round(value, 3) if isinstance(value, float) else value for key, value in row.items()} for row in rows
        ]
        result = Path(__file__).parent / "results" / f"{name}.jsonl"
        result.write_text("".join(json.dumps(row) + "\n" for row in rounded))
