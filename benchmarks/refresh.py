"""A refresh with 1% of the pages edited, added or removed, beside the `build` benchmark, up to train-mentions."""

import bz2
import json
import random
import re
import shutil
from pathlib import Path

from benchmarks.sample import SAMPLE, WORK, Rows, built, last_build, run, watch
from mentionary.build import LOCAL_STAGES

_SHARE_OF_EACH_CHANGE = 0.01 / 3
_PAGE = re.compile(r"<page>.*?</page>", re.DOTALL)


def measure() -> Rows:
    home = WORK / "refresh"
    shutil.rmtree(home, ignore_errors=True)
    shutil.copytree(built(), home)
    number = str(json.loads(run(home, "plan", changed_sample(), "--until", LOCAL_STAGES[-1]))["run"])
    costs = {
        "clean build": [row for row in last_build() if row["stage"] in LOCAL_STAGES],
        "refresh": [watch(home, "stage", stage, number) for stage in LOCAL_STAGES],
    }
    counts = json.loads(run(home, "stage", LOCAL_STAGES[-1], number))["counts"]
    shutil.rmtree(home)
    cpu = {name: [row["CPU seconds"] for row in rows] for name, rows in costs.items()}
    reused = counts["models reused"] / (counts["models reused"] + counts["models trained"])
    return [
        {"what": name, **dict(zip(LOCAL_STAGES, cpu[name], strict=True))}
        | {"of a clean build": sum(cpu[name]) / sum(cpu["clean build"])}
        | {"worker MiB": max(row["worker MiB"] for row in rows), "models reused": reused * (name == "refresh")}
        for name, rows in costs.items()
    ]


def changed_sample() -> Path:
    folder, chance = WORK / "changed-sample", random.Random(0)
    if not folder.exists():
        (partial := folder.with_suffix(".part")).mkdir(exist_ok=True)
        for file in sorted(SAMPLE.glob("*.xml.bz2")):
            text = _PAGE.sub(lambda page: _changed(page[0], chance), bz2.decompress(file.read_bytes()).decode())
            (partial / file.name).write_bytes(bz2.compress(text.encode()))
        partial.rename(folder)
    return folder


def _changed(page: str, chance: random.Random) -> str:
    """An edit takes out a paragraph. A new page is another's paragraphs in reverse, under a new title."""
    kind = int(chance.random() / _SHARE_OF_EACH_CHANGE)
    if kind > 2 or not (text := re.search(r"<text[^>]*>(.+)</text>", page, re.DOTALL)):
        return page
    before, paragraphs, after = page[: text.start(1)], text[1].split("\n\n"), page[text.end(1) :]
    if kind == 0:
        paragraphs.pop(chance.randrange(len(paragraphs)))
        return before + "\n\n".join(paragraphs) + after
    if kind == 1:
        before = before.replace("</title>", " (new)</title>").replace("<id>", "<id>90000", 1)
        return page + before + "\n\n".join(reversed(paragraphs)) + after
    return ""
