"""A refresh beside a clean build, up to train-mentions, on the sample with 1% of its pages edited, added or removed."""

import bz2
import json
import random
import re
import shutil
from pathlib import Path

from benchmarks.sample import SAMPLE, WORK, Rows, run, warm_up, watch
from mentionary.stages import LOCAL_STAGES

_SHARE_OF_EACH_CHANGE = 0.01 / 3
_PAGE = re.compile(r"<page>.*?</page>", re.DOTALL)


def measure() -> Rows:
    home, rows = WORK / "refresh", []
    shutil.rmtree(home, ignore_errors=True)
    warm_up()
    for name, dump in ("clean build", SAMPLE), ("refresh", changed_sample()):
        number = str(json.loads(run(home, "plan", dump, "--until", LOCAL_STAGES[-1]))["run"])
        costs = {stage: watch(home, "stage", stage, number) for stage in LOCAL_STAGES}
        published = json.loads(run(home, "publish", number))
        cpu = sum(cost["CPU seconds"] for cost in costs.values())
        rows.append(
            {"what": name, **{stage: cost["CPU seconds"] for stage, cost in costs.items()}, "CPU seconds": cpu}
            | {"of a clean build": cpu / rows[0]["CPU seconds"] if rows else 1.0}
            | {"worker MiB": max(cost["worker MiB"] for cost in costs.values())}
            | {"models reused": published["models_reused"] / (published["models_reused"] + published["models_trained"])}
        )
    shutil.rmtree(home)
    return rows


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
