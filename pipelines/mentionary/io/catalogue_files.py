"""A catalogue file is a table with a row for each of a user's own entities."""

import ast
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from mentionary.errors import MentionaryError
from mentionary.io.example_files import expect_storable
from mentionary.io.table_files import cell_text, table_rows
from mentionary.io.tabular.columns import Columns, Log
from mentionary.io.tabular.written_numbers import amounts
from mentionary.io.text_files import name_of

MAX_NAME_CHARACTERS = 500

_ALIAS_COLUMNS = "aliases", "alias", "synonyms", "synonym"
_DETAIL_COLUMNS = "description", "type", "url", "wikipedia"
_NOTHING = "", "-", "n/a"
_SEMICOLON_OR_LINE_END = re.compile(r"(?<!&amp);|[\r\n]")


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


def read_catalogue_file(path: Path, encoding: str | None = None, log: Log = print) -> list[Entry]:
    """Returns the entries of a table. One bad row refuses them all."""
    columns = Columns(("id", "name"), (*_ALIAS_COLUMNS, *_DETAIL_COLUMNS, "popularity"), log, numeric=["popularity"])
    entries, places, popularity = [], dict[str, str](), {}
    with_commas, has_lists = list[tuple[str, str]](), False
    for place, row in table_rows(path, columns, encoding):
        listed = [_listed(row[name]) for name in _ALIAS_COLUMNS if name in row]
        try:
            entries.append(entry := _entry(row, [alias for each in listed for alias in each]))
            if (first := places.setdefault(entry.id, place)) != place:
                raise MentionaryError(f"the id {entry.id!r:.80} is also in {first}. Give each row its own.")
        except MentionaryError as error:
            raise MentionaryError(f"{place}: {error}") from error
        popularity[place] = row.get("popularity")
        has_lists |= any(len(each) > 1 for each in listed) or isinstance(row.get("aliases"), list)
        with_commas += [(place, alias) for alias in entry.aliases if "," in alias and not with_commas]
    if not entries:
        raise MentionaryError(f"{name_of(path)} holds no entities. Give a table with the columns id and name.")
    if with_commas and not has_lists:
        place, alias = with_commas[0]
        log(f"Warning: {place}: {alias!r:.80} is one alias, since a name may have commas. Separate aliases by |.")
    numbers = amounts(popularity, "popularity")
    return [entry._replace(popularity=number) for entry, number in zip(entries, numbers, strict=True)]


def _entry(row: Mapping[str, Any], listed: list[Any]) -> Entry:
    id, name = cell_text(row.get("id")), cell_text(row.get("name"))
    aliases = tuple(filter(None, map(_detail, listed)))
    description, type, url, wikipedia = map(_detail, map(row.get, _DETAIL_COLUMNS))
    if not (id and name):
        raise MentionaryError(f"the {'name' if id else 'id'} is missing. Each row needs an id and a name.")
    if max(map(len, (name, *aliases))) > MAX_NAME_CHARACTERS:
        raise MentionaryError(f"a name is past the limit of {MAX_NAME_CHARACTERS} characters. Separate aliases by |.")
    expect_storable("".join((id, name, description, type, url, wikipedia, *aliases)))
    return Entry(id, name, aliases, description, type, 0, url, wikipedia)


def _detail(cell: Any) -> str:
    return "" if (text := cell_text(cell)).lower() in _NOTHING else text


def _listed(cell: Any) -> list[Any]:
    """A | outranks the other separators, so that a name can hold those."""
    if not isinstance(cell, str):
        return cell if isinstance(cell, list) else [cell]
    if cell.lstrip().startswith(("['", '["', "[]")):  # a list, as pandas or JSON writes one
        for parse in json.loads, ast.literal_eval:
            with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
                return list(parse(cell.strip()))
    return cell.split("|") if "|" in cell else _SEMICOLON_OR_LINE_END.split(cell)
