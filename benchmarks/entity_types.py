"""The share of names with the right type, spans given, and the share of a build and of linking that types take."""

import json
from itertools import islice
from unittest import mock

from benchmarks.sample import DATA, Rows, built, run, snapshot, timed
from mentionary import Linker
from mentionary.evaluation.gold_formats import read_gold
from mentionary.io.corpora import texts_in
from mentionary.storage.integrity import MANIFEST
from mentionary.storage.json_files import read_json

_REPORTED, _TUNING = ("msnbc", "reuters-128", "kore50"), "wiki-fair-dev"
_STEPS = (
    "read facts",
    "gather facts",
    "merge seeds",
    "read typed links",
    "fit type model",
    "type links",
    "type entities",
)


def measure() -> Rows:
    files = {name: DATA / "types" / f"{name}.jsonl.gz" for name in (*_REPORTED, _TUNING)}
    reports = json.loads(run(built(), "evaluate", *files.values(), "--format=json", "--release=1"))
    shares = {name: report["type_accuracy"] for name, report in zip(files, reports, strict=True)}
    sizes = {name: sum(len(each.types) for each in read_gold(files[name], "en").documents) for name in _REPORTED}
    shares["the first three, pooled"] = sum(shares[name] * size for name, size in sizes.items()) / sum(sizes.values())
    shares["added to a build"], shares["added to linking names"] = _added_to_build(), _added_to_linking()
    return [{"figure": name, "share": share} for name, share in shares.items()]


def _added_to_build() -> float:
    steps = [
        item
        for folder in snapshot().build.stage_folders.values()
        for item in read_json(folder / MANIFEST)["steps"].items()
    ]
    own = sum(cost["seconds"] for name, cost in steps if name in _STEPS)
    return own / (sum(cost["seconds"] for _, cost in steps) - own)


def _added_to_linking() -> float:
    linker, texts = Linker.open(built(), 1), list(islice(texts_in(DATA / "news" / "bbc-2005.jsonl.gz", 100_000), 200))
    typed, untyped = [], []
    for _ in range(7):
        typed.append(timed(lambda: list(linker.link_many(texts, spot="names"))))
        with mock.patch("mentionary.phases.unknown_names.type_model_of", lambda _: None):
            untyped.append(timed(lambda: list(linker.link_many(texts, spot="names"))))
    return min(typed) / min(untyped) - 1
