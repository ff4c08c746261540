"""What the default experiments cost, beside the `build` benchmark. Their tables go to `results/papers.jsonl`."""

import json

from benchmarks.sample import RESULTS, Rows, built, last_build, run, watch
from mentionary.experiments import FIRST_PAPER, SECOND_PAPER


def measure() -> Rows:
    cost = watch(built(), "experiment", "--release=1")
    recorded = json.loads(
        run(built(), "experiment", "--recorded", "--format=json"), parse_float=lambda x: round(float(x), 4)
    )
    newest = recorded[-len(FIRST_PAPER | SECOND_PAPER) :]
    lines = (json.dumps({"experiment": each["name"]} | row) for each in newest for row in each["rows"])
    (RESULTS / "papers.jsonl").write_text("".join(line + "\n" for line in lines))
    build = sum(row["seconds"] for row in last_build())
    return [cost | {"times a build": cost["seconds"] / build}]
