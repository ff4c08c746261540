"""Whatever a catalogue is read from, it comes as a listing: its rows, and what to remember for the next load."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from mentionary.errors import MentionaryError
from mentionary.records import DEFAULT_CATALOGUE

MAX_NAME_CHARACTERS = 500

_CATALOGUE_NAME = re.compile(r"\w[\w.-]{0,62}").fullmatch


class Entry(NamedTuple):
    """An entry is one row of a catalogue. An empty cell is an empty string."""

    id: str
    name: str
    aliases: tuple[str, ...] = ()
    description: str = ""
    type: str = ""
    popularity: float = 0
    url: str = ""
    wikipedia: str = ""  # a title, an address or a Wikidata id
    parents: tuple[str, ...] = ()  # ids of the same catalogue
    loose_aliases: tuple[str, ...] = ()  # only broad or related, so they count for less


@dataclass(frozen=True)
class Origin:
    """What a catalogue is called, and how it was last read."""

    name: str = DEFAULT_CATALOGUE
    source: str = ""  # a file's name, or a database's address without its login
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)  # by field, where they have other names
    sheet: str | None = None
    table: str | None = None
    connection: str | None = None  # Airflow's, from which it is loaded on a schedule


@dataclass(frozen=True)
class Listing:
    """One catalogue, read and checked."""

    origin: Origin
    entries: Sequence[Entry]
    replacements: Mapping[str, str] = field(default_factory=dict)  # the id that stands for each obsolete one


def catalogue_name(given: str) -> str:
    """Returns a name that a user gave a catalogue, in lower case."""
    if not _CATALOGUE_NAME(name := given.strip().lower()):
        raise MentionaryError(f"{given!r:.80} cannot name a catalogue. Use up to 63 letters, digits, _, . and -.")
    return name
