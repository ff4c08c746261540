"""The sizes of the sample's home and exports, what each export gets right, and a linking process's resident memory."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks.sample import DATA, GOLD, WORK, Rows, built, run
from benchmarks.scoring import documents_of
from mentionary.core.options import METHODS, Options
from mentionary.evaluation.gold import Gold
from mentionary.evaluation.judge import Judge
from mentionary.linking.exports import open_export
from mentionary.storage.object_store import local_sizes_in

_SIZES = None, "200MB", "100MB"
_LINK_STORIES = """
import gzip, itertools, json, sys
import psutil
from mentionary import Linker
linker = Linker.open(sys.argv[1])
with gzip.open(sys.argv[2]) as lines:
    for line in itertools.islice(lines, 2000):
        linker.link(json.loads(line)["text"])
print(psutil.Process().memory_info().rss >> 20)
"""


def measure() -> Rows:
    rows, home = [], built()
    for size in _SIZES:
        shutil.rmtree(folder := WORK / "export", ignore_errors=True)
        run(home, "export", folder, "--release=1", *([f"--size={size}"] if size else []))
        row = {"size": size or "whole", "MB": _megabytes(folder), "the home's MB": _megabytes(home)}
        rows.append(row | figures(folder))
    return rows


def figures(export: Path) -> dict[str, float]:
    """Accuracy has spans given, and raw text is end-to-end F1. The pooled ones are over all seven gold sets."""
    snapshot = open_export(export, True)[1]
    judge, dev = Judge(snapshot.kb), Gold(documents_of("wiki-dev"))
    pooled = Gold([document for name in GOLD for document in documents_of(name)])

    def accuracy(gold: Gold, method: str) -> float:
        right = judge.outcomes(gold, judge.guesses(gold, snapshot, Options(method), False), 0).headline(str)["right"]
        return right / sum(sum(map(bool, each.titles.values())) for each in gold.documents)

    raw = judge.outcomes(pooled, judge.guesses(pooled, snapshot, Options("full", "names"), True), snapshot.threshold)
    command = [sys.executable, "-c", _LINK_STORIES, export, DATA / "news" / "bbc-2005.jsonl.gz"]
    return {
        "entities": snapshot.kb.counts()["entities"],
        "wiki-dev, full": accuracy(dev, "full"),
        **{f"pooled, {method}": accuracy(pooled, method) for method in METHODS},
        "pooled, raw text": raw.figures()["end_to_end"]["exact"]["f1"],
        "resident MiB": json.loads(subprocess.check_output(command)),
    }


def _megabytes(folder: Path) -> int:
    return round(sum(local_sizes_in(folder).values()) / 1e6)
