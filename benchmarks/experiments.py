"""What the default experiments cost, beside the `build` benchmark. Their tables go to `results/papers.jsonl`."""

import json
from pathlib import Path

from benchmarks.sample import Rows, built, run, watch
from mentionary.experiments import FIRST_PAPER, SECOND_PAPER

_RESULTS = Path(__file__).parent / "results"


def measure() -> Rows:
    cost = watch(built(), "experiment", "--release=1")
    recorded = json.loads(
        run(built(), "experiment", "--recorded", "--format=json"), parse_float=lambda x: round(float(x), 4)
    )
    newest = recorded[-len(FIRST_PAPER | SECOND_PAPER) :]
    lines = (json.dumps({"experiment": each["name"]} | row) for each in newest for row in each["rows"])
    (_RESULTS / "papers.jsonl").write_text("".join(line + "\n" for line in lines))
    build = sum(json.loads(line)["seconds"] for line in (_RESULTS / "build.jsonl").read_text().splitlines())
    return [cost | {"times a build": cost["seconds"] / build}]
