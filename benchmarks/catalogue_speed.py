"""What catalogues and search cost, beside their baselines. Commands are whole processes; the rest is warm."""

import csv
import shutil
from itertools import islice
from pathlib import Path
from statistics import median

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.catalogues import CATALOGUES, gold_documents
from benchmarks.sample import DATA, WORK, Rows, built, run, snapshot, timed, watch
from mentionary import Linker
from mentionary.io.catalogue_files import read_catalogue_file
from mentionary.io.corpora import texts_in
from mentionary.io.lists.listings import Entry
from mentionary.kb.entities import ENTITIES

_PLACES, _HOME = CATALOGUES / "places.csv.gz", WORK / "catalogue-timed"
_SHEET_ROWS = 300
_EXAMPLE = "The [[SS United States|United States]] was the fastest liner to cross the Atlantic.\n"


def measure() -> Rows:
    return [
        {
            "task": task,
            "seconds": seconds,
            "baseline": baseline,
            "its seconds": its,
            "ratio": seconds / its,
            "MiB": peak,
        }
        for task, seconds, baseline, its, peak in (*_places(), *_on_the_sample())
    ]


def _places() -> list[tuple]:
    entries, vectorizer = read_catalogue_file(_PLACES), TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3))
    names = [name for entry in entries for name in (entry.name, *entry.aliases)]
    tenth, fitting, loading, small = written("tenth.csv", entries[::10]), [], [], []
    for _ in range(3):
        fitting.append(timed(lambda: vectorizer.fit_transform(names)))
        small.append(_load_alone(tenth))
        loading.append(_load_alone(_PLACES))
    whole, peak = min(loading)
    matrix, linker = vectorizer.transform(names), Linker.open(_HOME)
    asked = [
        each["text"][link["start"] : link["end"]] for each in gold_documents("places-dev") for link in each["links"]
    ]
    asked = list(dict.fromkeys(asked))
    ours = min(timed(lambda: [linker.link(name, [(0, len(name))]) for name in asked]) for _ in range(3))
    index = linker._snapshot.kb.name_index
    look_ups = min(timed(lambda: [index.match([name], 1000) for name in asked]) for _ in range(3))
    theirs = timed(lambda: [(matrix @ vectorizer.transform([name]).T).argmax() for name in asked])
    return [
        ("load the places", whole, "fit scikit-learn's trigrams", min(fitting), peak),
        ("load the places", whole, "load a tenth of them", min(small)[0], peak),
        (f"look up {len(asked)} names, a call each", look_ups, "scikit-learn's exhaustive search", theirs, None),
        (f"link {len(asked)} names, a call each", ours, "scikit-learn's exhaustive search", theirs, None),
    ]


def _on_the_sample() -> list[tuple]:
    home, entities = built(), snapshot().kb.base[ENTITIES]
    titles = entities.titles(np.argsort(-entities.popularity)[1000 : 1000 + _SHEET_ROWS])
    rows = [
        Entry(str(n), title, wikipedia=title) if n % 2 else Entry(str(n), f"{title} Ltd")
        for n, title in enumerate(titles)
    ]
    sheet, examples = written("sheet.csv", rows), WORK / "examples.txt"
    examples.write_text(_EXAMPLE)

    def command(*arguments: str | Path) -> float:
        seconds = timed(lambda: run(home, *arguments))
        run(home, "rollback", "--to", "1")
        return seconds

    rounds = [(command("catalogue", "load", sheet), command("retrain", "--examples", examples)) for _ in range(3)]
    loading, retraining = map(median, zip(*rounds, strict=True))
    linker, stories = Linker.open(home, 1), list(islice(texts_in(DATA / "news" / "bbc-2005.jsonl.gz", 100_000), 200))
    queries = [query for title in titles for query in (title[:3], title[:8], title[:2] + title[3:])]
    searching = min(timed(lambda: [linker.search(query) for query in queries]) for _ in range(3)) / len(queries)
    linking = min(timed(lambda: list(linker.link_many(stories))) for _ in range(3)) / len(stories)
    return [
        (f"load {_SHEET_ROWS} rows on the sample", loading, "retrain one mention", retraining, None),
        ("1,000 searches of the sample", 1000 * searching, "link 1,000 news stories", 1000 * linking, None),
    ]


def _load_alone(table: Path) -> tuple[float, int]:
    shutil.rmtree(_HOME, ignore_errors=True)
    costs = {}
    return timed(lambda: costs.update(watch(_HOME, "catalogue", "load", table))), costs["resident MiB"]


def written(name: str, entries: list[Entry]) -> Path:
    with (WORK / name).open("w", newline="") as file:
        csv.writer(file).writerows(
            [
                Entry._fields,
                *(["|".join(cell) if isinstance(cell, tuple) else cell for cell in each] for each in entries),
            ]
        )
    return WORK / name
