"""This module reads a catalogue: a table of a user's own entities."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from mentionary.errors import MentionaryError
from mentionary.io.example_files import expect_storable
from mentionary.io.table_files import cell_text, table_rows
from mentionary.io.text_files import name_of

MAX_NAME_CHARACTERS = 500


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


def read_catalogue_file(path: Path, encoding: str | None = None) -> list[Entry]:
    """Returns the entries of a table. One bad row refuses them all."""
    entries, places = [], dict[str, str]()
    for place, row in table_rows(path, Entry._fields[:2], Entry._fields[2:], encoding):
        try:
            entries.append(entry := _entry(row))
            if (first := places.setdefault(entry.id, place)) != place:
                raise MentionaryError(f"the id {entry.id!r:.80} is also in {first}. Give each row its own.")
        except MentionaryError as error:
            raise MentionaryError(f"{place}: {error}") from error
    if not entries:
        raise MentionaryError(f"{name_of(path)} holds no entities. Give a table with the columns id and name.")
    return entries


def _entry(row: Mapping[str, Any]) -> Entry:
    given = row.get("aliases")
    listed = given if isinstance(given, list) else cell_text(given).split("|")
    aliases = tuple(filter(None, map(cell_text, listed)))
    id, name, description, type, url, wikipedia = map(cell_text, map(row.get, _TEXT_COLUMNS))
    if not (id and name):
        raise MentionaryError(f"the {'name' if id else 'id'} is missing. Each row needs an id and a name.")
    if max(map(len, (name, *aliases))) > MAX_NAME_CHARACTERS:
        raise MentionaryError(f"a name is past the limit of {MAX_NAME_CHARACTERS} characters. Separate aliases by |.")
    expect_storable("".join((id, name, description, type, url, wikipedia, *aliases)))
    return Entry(id, name, aliases, description, type, _popularity(row.get("popularity")), url, wikipedia)


def _popularity(cell: Any) -> float:
    try:
        if math.isfinite(popularity := float(cell_text(cell) or 0)) and popularity >= 0:
            return popularity
    except ValueError:
        pass
    raise MentionaryError(f"the popularity must be a plain number of 0 or more, such as 1200 or 0.5, not {cell!r:.40}.")


_TEXT_COLUMNS = "id", "name", "description", "type", "url", "wikipedia"
