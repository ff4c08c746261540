"""Catalogues written for the tests."""

import csv

import pytest

from mentionary import MentionaryError
from mentionary.io.lists.column_mapping import mapping_from_flags
from mentionary.io.lists.list_sources import ListSource, read_listing
from mentionary.io.lists.listings import Origin
from support.home import Home, span_of

COLUMNS = "id", "name", "aliases", "description", "type", "popularity", "url", "wikipedia", "parents"
PARTS = [
    {"id": "007", "name": "Hydraulic brake pump", "aliases": "master cylinder", "url": "https://example.org/007"},
    {"id": "P2", "name": "Valve, Exhaust", "description": "Lets burnt gas out of an engine"},
    {"id": "P3", "name": "Crankshaft position sensor", "aliases": "crank sensor|timing pickup"},
    {"id": "P4", "name": "Filter", "description": "Cleans the oil of the engine and the sump", "popularity": 9},
    {"id": "P5", "name": "Filter", "description": "Keeps pollen and dust out of the cabin", "popularity": 5},
    {"id": "P6", "name": "Windscreen wiper blade", "type": "Spare"},
    {"id": "P7", "name": "Rechargeable battery"},
]


def write_catalogue(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, COLUMNS)
        writer.writeheader()
        writer.writerows(rows)
    return path


def saved(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def listing_of(source, *columns, language="en", log=lambda _: None, **options):
    return read_listing(ListSource(str(source), mapping_from_flags(columns), **options), Origin(), language, log)


def refusal_of(source, *columns, **options):
    with pytest.raises(MentionaryError) as raised:
        listing_of(source, *columns, **options)
    return str(raised.value)


def load(home, rows, *options):
    """Returns all that the command says."""
    outcome = home.run("catalogue", "load", write_catalogue(home.folder / "catalogue.csv", rows), *options)
    assert outcome.code == 0, outcome.err
    return outcome.out + outcome.err


def alone(folder, rows=PARTS, *options, **settings):
    home = Home(folder, **settings)
    load(home, rows, *options)
    return home


def id_in(home, text, mention=None, **options):
    return home.linker().link(text, [span_of(text, mention or text)], **options).links[0].catalogue_id


def ids_in(home, text, **options):
    return [(link.mention, link.catalogue_id) for link in home.linker().link(text, **options)]
