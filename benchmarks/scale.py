"""A made-up wiki at 1 and 10 times the sample's size: each stage, and the commands that must not slow down."""

import json
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from benchmarks.sample import RESULTS, WORK, Rows, process_options, run, watch_stages
from benchmarks.synthetic import commonest_name, write_corpus, write_wiki
from mentionary.linking.opening import open_release
from mentionary.registry.queries import Registry
from mentionary.registry.runs import read_runs
from mentionary.settings import Settings

_SIZES = 1, 10
_COUNTS = "articles", "words of prose", "original annotations", "entities", "models trained"
_OPEN_AND_LINK = """
import json, sys, time
from mentionary import Linker
first, *texts = json.load(sys.stdin)
times = [time.perf_counter()]
linker = Linker.open()
times.append(time.perf_counter())
linker.link(first)
times.append(time.perf_counter())
for text in texts:
    linker.link(text)
print(json.dumps([times[1] - times[0], (time.perf_counter() - times[2]) / len(texts)]))
"""


def measure() -> Rows:
    """The counts and the commands go to `results/scale_commands.jsonl`."""
    folder, rows, commands = WORK / "scale", [], []
    folder.mkdir(exist_ok=True)
    home, dump, corpus = folder / "home", folder / "wiki.xml", folder / "texts.jsonl"
    texts = write_corpus(corpus)
    for size in _SIZES:
        write_wiki(dump, size)
        rows += [{"size": size} | row for row in watch_stages(home, dump, f"--corpus={corpus}")]
        commands.append({"size": size} | _counts(home) | _commands(home, texts[:200]))
        print(*rows[-8:], commands[-1], sep="\n", file=sys.stderr)
    shutil.rmtree(folder)
    (RESULTS / "scale_commands.jsonl").write_text("".join(json.dumps(row) + "\n" for row in commands))
    return rows


def _counts(home: Path) -> dict[str, int]:
    (build,) = read_runs(Registry.open(settings := Settings(home=home, database_url=None)))
    counts = {name: count for stage in build.report.values() for name, count in stage.get("counts", {}).items()}
    exported = sum(path.stat().st_size for path in open_release(settings, None)[1].files())
    return {name: counts[name] for name in _COUNTS} | {"export MB": round(exported / 1e6)}


def _commands(home: Path, texts: list[str]) -> dict[str, float]:
    """Each in a new process; the median of five rounds. The mention that is retrained is the commonest."""
    mention, rounds = commonest_name(), []
    example = {"text": f"{mention} is new.", "links": [{"start": 0, "end": len(mention), "title": "New"}]}
    (examples := home.with_name("examples.jsonl")).write_text(json.dumps(example))
    for _ in range(5):
        command, given = [sys.executable, "-c", _OPEN_AND_LINK], json.dumps(texts).encode()
        opening, linking = json.loads(subprocess.check_output(command, input=given, **process_options(home)))
        rounds.append(
            (opening, linking, _seconds(home, "link", texts[0]), _seconds(home, "retrain", "--examples", examples))
        )
        run(home, "rollback")
    names = "Linker.open", "a text, warm", "link", "retrain"
    return {
        f"{name}, ms": round(1000 * median(each), 1)
        for name, each in zip(names, zip(*rounds, strict=True), strict=True)
    }


def _seconds(home: Path, *arguments: str | Path) -> float:
    started = time.monotonic()
    run(home, *arguments)
    return time.monotonic() - started
