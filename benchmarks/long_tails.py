"""On made-up wikis: senses past a shortlist's 32, and titles past a word's 400, with and without what reaches them."""

import random
import shutil
from unittest import mock

import numpy as np

from benchmarks.hot_mention import words_about, write_hot_wiki
from benchmarks.sample import WORK, Rows, run
from benchmarks.synthetic import titles
from mentionary import Linker
from mentionary.arrays import narrow, offsets_of
from mentionary.candidates import title_search
from mentionary.kb.entities import EntityTable
from mentionary.kb.title_tokens import TitleTokens
from mentionary.linking import methods
from mentionary.tables import concatenate
from mentionary.text.analyzer import analyzer_for
from mentionary.text.term_tables import term_weights

_ARTICLES, _TRIALS = 4000, 1000
_SENSES = {"senses 1 to 32": range(1, 33), "senses 33 to 600": range(33, 601)}
_TITLES, _CHUNK = 7_000_000, 250_000


def measure() -> Rows:
    return [*_senses(), _titles()]


def _senses() -> Rows:
    """Each build fits its ranker with the step, so `without` shows what the shortlist alone can reach."""
    shutil.rmtree(folder := WORK / "tails", ignore_errors=True)
    folder.mkdir(parents=True)
    write_hot_wiki(folder / "wiki.xml", _ARTICLES, anchors=1)
    run(folder / "home", "build", folder / "wiki.xml", "--until", "train-mentions")
    with mock.patch.object(methods, "add_rare_senses", lambda passages: None):
        linkers = {"without": Linker.open(folder / "home")}
    linkers["with"] = Linker.open(folder / "home")

    def accuracy(linker: Linker, senses: range) -> float:
        chance = random.Random(1)
        asked = chance.choices(senses, [1 / sense for sense in senses], k=_TRIALS)
        links = (
            linker.link(f"The Java0 {words_about(chance, sense)}.", [(4, 9)], threshold=0).links[0] for sense in asked
        )
        return float(np.mean([link.title == f"Sense {sense}" for link, sense in zip(links, asked, strict=True)]))

    rows: Rows = [
        {"what": name} | {way: accuracy(linker, senses) for way, linker in linkers.items()}
        for name, senses in _SENSES.items()
    ]
    shutil.rmtree(folder)
    return rows


def _titles() -> dict[str, object]:
    """Names of several words are asked for backwards, so that only the search can find them."""
    parts = [
        TitleTokens(analyzer_for("xx"), titles(range(first, first + _CHUNK))).columns()
        for first in range(0, _TITLES, _CHUNK)
    ]
    columns = concatenate(parts)
    entities = EntityTable(*[columns["name_length"]] * len(EntityTable._fields))._replace(
        words=columns["words"],
        word_offsets=narrow(columns["words_offsets"]),
        popularity=_TITLES // np.arange(1, _TITLES + 1, dtype=np.int32),
    )
    terms, counts = np.unique(entities.words, return_counts=True)
    idf = term_weights(terms, np.log(_TITLES / (counts + 1)), np.log(_TITLES))
    asked = np.random.default_rng(0).choice(np.flatnonzero(entities.name_lengths > 1), _TRIALS)
    phrases = [entities.title_words(row)[::-1] for row in asked]
    offsets = offsets_of(list(map(len, phrases)))

    def found() -> float:
        index, bounds = title_search.index_titles(entities), (offsets[:-1], offsets[1:])
        rows = title_search.search(index, entities, idf, np.concatenate(phrases), *bounds, np.zeros(_TRIALS, bool))[0]
        return float(np.mean((rows == asked[:, None]).any(axis=1)))

    with mock.patch.object(title_search, "_MAX_PAIR_GAP", 0):
        without = found()
    return {"what": "a title among 7 million", "without": without, "with": found()}
