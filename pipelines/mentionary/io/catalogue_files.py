"""A catalogue's table has a row for each of a user's own entities. Its cells are read a column at a time."""

import ast
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any

from mentionary.errors import MentionaryError
from mentionary.io.documents import naming
from mentionary.io.example_files import expect_storable
from mentionary.io.json_rows import Rows
from mentionary.io.lists.column_mapping import MappedColumns
from mentionary.io.lists.listings import MAX_NAME_CHARACTERS, Entry
from mentionary.io.lists.parentage import expect_a_hierarchy
from mentionary.io.table_files import cell_texts, is_clean, table_rows
from mentionary.io.tabular.columns import Log
from mentionary.io.tabular.written_numbers import amounts
from mentionary.io.text_files import name_of

_LISTS = "aliases", "loose_aliases", "parents"
_NOTHING = frozenset(("", "-", "n/a", "N/A", "N/a", "n/A"))
_SEMICOLON_OR_LINE_END = re.compile(r"(?<!&amp);|[\r\n]")
_MORE_THAN_BARS = re.compile(r";|\|(?:\[|-\||[nN]/[aA]\|)").search
_ROWS_AT_ONCE = 4096

Cells = dict[str, list[Any]]  # by field


def read_catalogue_file(path: Path, encoding: str | None = None, log: Log = print) -> list[Entry]:
    """Returns the entries of a table whose columns have the fields' names."""
    columns = MappedColumns({}, log)
    return entries_in(table_rows(path, columns, encoding), columns, name_of(path))


def entries_in(rows: Rows, columns: MappedColumns, source: str) -> list[Entry]:
    """Returns the entries of some rows that were read for those columns. One bad row refuses them all."""
    places, cells, keys = list[str](), Cells((field, []) for field in Entry._fields), dict[str, None]()
    has_lists = False
    while piece := list(islice(rows, _ROWS_AT_ONCE)):
        own_places, own_rows = zip(*piece, strict=True)
        keys |= dict.fromkeys(chain.from_iterable(own_rows))
        if not places:  # JSON has no header
            columns.expect(source, [key for key in keys if "=" not in key], set(columns.needed) - keys.keys())
        given = {
            field: [list(map(dict.get, own_rows, repeat(key))) for key in wanted if key in keys]
            for field, wanted in columns.by_field.items()
        }
        own = {field: _cells(field, found, len(piece)) for field, found in given.items()}
        _expect_sound(own, own_places)
        has_lists = has_lists or any(map(_is_a_list, chain.from_iterable(given["aliases"])))
        places += own_places
        for field, column in own.items():
            cells[field] += column
    if not places:
        raise MentionaryError(f"{source} holds no entities. Give a table with the columns id and name.")
    columns.expect(source, [key for key in keys if "=" not in key], set(columns.mapped) - keys.keys())
    _expect_distinct(cells["id"], places)
    for place, alias in () if has_lists else islice(_with_commas(cells["aliases"], places), 1):
        columns.log(
            f"Warning: {place}: {alias!r:.80} is one alias, since a name may have commas. Separate aliases by |."
        )
    cells["popularity"] = amounts(places, cells["popularity"], "popularity")
    entries = list(map(tuple.__new__, repeat(Entry), zip(*cells.values(), strict=True)))  # no Python runs for a row
    expect_a_hierarchy(entries, lambda id: places[cells["id"].index(id)])
    return entries


def _cells(field: str, columns: list[list[Any]], count: int) -> list[Any]:
    if not columns:
        return [() if field in _LISTS else ""] * count
    if field == "popularity":
        return columns[0]
    if field in ("id", "name"):
        return cell_texts(columns[0])
    own: list[list[Any]] = list(map(_lists if field in _LISTS else _details, columns))
    if len(own) == 1:
        return own[0]
    by_row = zip(*own, strict=True)
    return [sum(parts, ()) if field in _LISTS else "; ".join(filter(None, parts)) for parts in by_row]


def _details(cells: Sequence[Any]) -> list[str]:
    return ["" if text in _NOTHING else text for text in cell_texts(cells)]


def _lists(cells: Sequence[Any]) -> list[tuple[str, ...]]:
    with suppress(TypeError):  # most columns are clean text, with no separator but |
        if is_clean(text := "|".join(cells)) and not _MORE_THAN_BARS(f"|{text}|"):
            return [tuple(filter(None, cell.split("|"))) if cell else () for cell in cells]
    listed = [() if cell == "" else _listed(cell) for cell in cells]
    texts = iter(_details(list(chain.from_iterable(listed))))
    return [tuple(filter(None, islice(texts, len(own)))) if own else () for own in listed]


def _listed(cell: Any) -> list[Any]:
    """A | outranks the other separators, so that a name can hold those."""
    if not isinstance(cell, str):
        return cell if isinstance(cell, list) else [cell]
    if cell.lstrip().startswith(("['", '["', "[]")):  # a list, as pandas or JSON writes one
        for parse in json.loads, ast.literal_eval:
            with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
                return list(parse(cell.strip()))
    return cell.split("|") if "|" in cell else _SEMICOLON_OR_LINE_END.split(cell)


def _is_a_list(cell: Any) -> bool:
    return isinstance(cell, list) or (bool(cell) and len(_listed(cell)) > 1)


def _with_commas(aliases: Sequence[tuple[str, ...]], places: Sequence[str]) -> Iterator[tuple[str, str]]:
    return ((place, alias) for place, own in zip(places, aliases, strict=True) for alias in own if "," in alias)


def _expect_sound(cells: Cells, places: Sequence[str]) -> None:
    """Looks at single rows only to name the bad one."""
    try:
        _check(cells)
    except MentionaryError:
        for row, place in enumerate(places):
            with naming(place):
                _check({field: column[row : row + 1] for field, column in cells.items()})


def _check(cells: Mapping[str, list[Any]]) -> None:
    for field in "id", "name":
        if not all(cells[field]):
            raise MentionaryError(f"the {field} is missing. Each row needs an id and a name.")
    if max(map(len, chain(cells["name"], *cells["aliases"], *cells["loose_aliases"]))) > MAX_NAME_CHARACTERS:
        raise MentionaryError(f"a name is past the limit of {MAX_NAME_CHARACTERS} characters. Separate aliases by |.")
    for field in cells.keys() - {"popularity"}:
        expect_storable("".join(chain.from_iterable(cells[field]) if field in _LISTS else cells[field]))


def _expect_distinct(ids: Sequence[str], places: Sequence[str]) -> None:
    firsts = dict[str, str]()
    for id, place in zip(ids, places, strict=True) if len(set(ids)) < len(ids) else ():
        if id in firsts:
            raise MentionaryError(f"{place}: the id {id!r:.80} is also in {firsts[id]}. Give each row its own.")
        firsts[id] = place
