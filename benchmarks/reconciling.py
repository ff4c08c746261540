"""How often a reconciliation's `match` is given, and right. Each distinct gold mention is a cell."""

from collections.abc import Sequence
from pathlib import Path

from benchmarks.catalogue_speed import written
from benchmarks.catalogues import CATALOGUES, gold_documents, loaded
from benchmarks.hierarchy import places_with, places_with_parents
from benchmarks.sample import GOLD, Rows, built
from mentionary import Linker
from mentionary.evaluation.judge import Judge
from mentionary.io.catalogue_files import read_catalogue_file
from mentionary.service.reconciliation.cell_queries import CellQuery
from mentionary.service.reconciliation.reconciler import Reconciler

_WIKI_CELLS = 2000

Cell = tuple[str, str, str]  # its text, another column's, and what an evaluation calls its entity


def measure() -> Rows:
    return [_figures(*each) for each in settings()]


def settings() -> list[tuple[str, Path, Sequence[Cell]]]:
    places, diseases, jobs = (_cells(f"{name}-dev") for name in ("places", "diseases", "occupations-fr"))
    names = {f"{{{each.id}}}": each for each in places_with_parents()}
    with_parents = [(text, "".join(names[f"{{{id}}}"].name for id in names[id].parents), id) for text, _, id in places]
    absent = set(sorted({id for *_, id in diseases})[::2])
    rest = [each for each in read_catalogue_file(CATALOGUES / "diseases.csv.gz") if f"{{{each.id}}}" not in absent]
    gold = Judge(None).read(GOLD["wiki-dev"]).documents
    of_wiki = {(each.text[start:end], "", own[0]) for each in gold for (start, end), own in each.titles.items() if own}
    return [
        ("places-dev", towns := places_with("parents"), places),
        ("places-dev, with a column of the state or country", towns, with_parents),
        ("diseases-dev", loaded("diseases", CATALOGUES / "diseases.csv.gz"), diseases),
        ("diseases-dev, with half of its ids taken out", loaded("diseases-rest", written("rest.csv", rest)), diseases),
        ("occupations-fr-dev", loaded("occupations", CATALOGUES / "occupations-fr.csv.gz", "--language=fr"), jobs),
        ("wiki-dev, on the sample", built(), sorted(of_wiki)[:: len(of_wiki) // _WIKI_CELLS]),
    ]


def _cells(gold: str) -> list[Cell]:
    uses = ((each["text"], link) for each in gold_documents(gold) for link in each["links"])
    return sorted({(text[link["start"] : link["end"]], "", f"{{{link['catalogue_id']}}}") for text, link in uses})


def answers(home: Path, cells: Sequence[Cell]) -> list[tuple[dict, bool]]:
    """Returns the first candidate of each cell that has one, and whether that is right."""
    linker = Linker.open(home)
    kb = linker._snapshot.kb
    queries = {
        str(number): CellQuery(query=text, limit=1, properties=[{"pid": "context", "v": other}])
        for number, (text, other, _) in enumerate(cells)
    }
    results, key_of = Reconciler(linker, kb).results(queries).values(), Judge(kb).entity_of
    return [
        (first, key_of(first["id"] if kb.has_wiki else f"{{{first['id']}}}") == key_of(right))
        for each, (*_, right) in zip(results, cells, strict=True)
        for first in each["result"]
    ]


def _figures(name: str, home: Path, cells: Sequence[Cell]) -> dict:
    found = answers(home, cells)
    matches = [is_right for first, is_right in found if first["match"]]
    return {
        "cells": name,
        "count": len(cells),
        "first is right": sum(is_right for _, is_right in found) / len(cells),
        "matched": len(matches) / len(cells),
        "right of those": sum(matches) / len(matches),
    }
