"""A million links with one anchor and 600 senses, beside the same links under 2,000 anchors."""

import json
import random
import shutil
from pathlib import Path

from benchmarks.sample import WORK, Rows, run, watch
from benchmarks.synthetic import HEADER, page

_ARTICLES, _LINKS, _SENSES, _WORDS = 51_100, 20, 600, 8  # 2% of the articles are held out
_STEPS = ("extend", "group by mention"), ("train-mentions", "train")


def measure() -> Rows:
    return [_measure(anchors) for anchors in (1, 2000)]


def _measure(anchors: int) -> dict[str, float]:
    folder = WORK / "hot"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    home, dump, examples = folder / "home", folder / "wiki.xml", folder / "examples.jsonl"
    write_hot_wiki(dump, _ARTICLES, anchors)
    cost = watch(home, "build", dump, "--until", "train-mentions")
    stages = json.loads(run(home, "build", dump, "--until", "train-mentions", "--format=json"))["stages"]
    examples.write_text(json.dumps({"text": "Java0 is new.", "links": [{"start": 0, "end": 5, "title": "New"}]}))
    retraining = watch(home, "retrain", "--examples", examples)
    shutil.rmtree(folder)
    return {
        "anchors": anchors,
        "annotations": stages["extend"]["counts"]["original annotations"],
        **{name: cost[name] for name in ("seconds", "worker MiB")},
        **{f"slowest `{step}`": stages[stage]["steps"][step]["slowest"] for stage, step in _STEPS},
        "slowest of all": max(step["slowest"] for stage in stages.values() for step in stage["steps"].values()),
        "retrain seconds": retraining["seconds"],
    }


def write_hot_wiki(path: Path, articles: int, anchors: int) -> None:
    chance = random.Random(0)
    with path.open("wb") as file:
        file.write(HEADER.encode())
        for number in range(articles):
            text = " ".join(_sentence(chance, anchors) for _ in range(_LINKS))
            file.write(page(number + 1, b"Article %d" % number, text.encode()))
        file.write(b"</mediawiki>\n")


def words_about(chance: random.Random, sense: int) -> str:
    return " ".join(f"w{sense * 7 + int(5000 ** chance.random())}" for _ in range(_WORDS))


def _sentence(chance: random.Random, anchors: int) -> str:
    sense, anchor = int((_SENSES + 1) ** chance.random()), chance.randrange(anchors)
    return f"The [[Sense {sense}|Java{anchor}]] {words_about(chance, sense)}."
