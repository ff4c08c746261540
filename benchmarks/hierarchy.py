"""What parents add: the places, with each town under its state or country, and with or without their descriptions."""

from pathlib import Path

from benchmarks.catalogue_speed import written
from benchmarks.catalogues import CATALOGUES, figures, loaded
from benchmarks.sample import Rows
from mentionary.io.catalogue_files import read_catalogue_file
from mentionary.io.lists.listings import Entry

SETTINGS = {
    "neither": (False, False),
    "parents": (False, True),
    "descriptions": (True, False),
    "both": (True, True),
}


def measure() -> Rows:
    return [figures(places_with(setting), "places-dev", setting) for setting in SETTINGS]


def places_with(setting: str) -> Path:
    is_described, has_parents = SETTINGS[setting]
    rows = [
        each._replace(description=each.description * is_described, parents=each.parents * has_parents)
        for each in places_with_parents()
    ]
    return loaded(f"places-{setting}", written("places.csv", rows))


def places_with_parents() -> list[Entry]:
    """A description such as `town in Montana, United States` names the parent."""
    entries = read_catalogue_file(CATALOGUES / "places.csv.gz")
    ids = {each.name: each.id for each in entries if each.description == "country"}
    ids |= {f"{each.name}, United States": each.id for each in entries if each.description.startswith("state")}
    parents = (ids.get(each.description.partition(" in ")[2]) for each in entries)
    return [each._replace(parents=(id,) if id else ()) for each, id in zip(entries, parents, strict=True)]
