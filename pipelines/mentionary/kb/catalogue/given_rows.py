"""The rows of a release's catalogues, as they were given, in one table."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from itertools import chain
from operator import itemgetter
from typing import NamedTuple, Self

import numpy as np

from mentionary.arrays import NO_ROWS, Array, find_all, offsets_of, pick, text_key, text_keys
from mentionary.io.lists.listings import Entry, Listing, Origin
from mentionary.records import qualified_id
from mentionary.tables import (
    Table,
    concatenate,
    narrowed,
    prefixed,
    string_at,
    string_column,
    strings_of,
    take,
    unprefixed,
)

LIST_SEPARATOR = "\n"
_LISTS = "aliases", "parents", "loose_aliases"
_SHOWN = 50
_LONGEST_VALUE_SHOWN = 40


def listed_key(catalogue_id: str) -> int:
    """Returns the key of a qualified id, and of an entity that only has that. No title has a brace, nor such a key."""
    return text_key(f"{{{catalogue_id}}}")


def _listed_keys(catalogue: str, ids: Sequence[str]) -> Array:
    prefix = qualified_id(catalogue, "")
    return text_keys([f"{{{prefix}{id}}}" for id in ids])


@dataclass(frozen=True)
class GivenRows:
    """Beside an entry's fields, a row has the number of its catalogue, and keys for its id, parents and text."""

    origins: Sequence[Origin]  # sorted by name
    table: Table
    replacements: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # by catalogue and obsolete id

    @classmethod
    def of(cls, listing: Listing) -> Self:
        """Returns the rows of one catalogue."""
        name, entries = listing.origin.name, listing.entries
        cells = {column: list(map(itemgetter(number), entries)) for number, column in enumerate(Entry._fields)}
        table = {
            "catalogue": np.zeros(len(entries), np.int32),
            "key": _listed_keys(name, cells["id"]),
            "parent_keys": _listed_keys(name, list(chain.from_iterable(cells["parents"]))),
            "parent_keys_offsets": offsets_of(list(map(len, cells["parents"]))),
            "popularity": np.array(cells.pop("popularity"), np.float64),
        }
        texts = {
            column: list(map(LIST_SEPARATOR.join, own)) if column in _LISTS else own for column, own in cells.items()
        }
        table["digest"] = text_keys(list(map("\0".join, zip(*texts.values(), strict=True))))
        for column, strings in texts.items():
            table |= string_column(column, strings)
        return cls([listing.origin], table, {name: listing.replacements})

    @classmethod
    def from_columns(cls, stored: Table) -> Self:
        """Returns the rows that a file holds."""
        origins, replacements = json.loads(string_at(stored, "origins", 0))
        return cls([Origin(**each) for each in origins], unprefixed("given", stored), replacements)

    def columns(self) -> Table:
        """Returns the arrays by their stored names, with an index of the ids."""
        described = json.dumps([list(map(asdict, self.origins)), self.replacements], sort_keys=True)
        order = np.argsort(self.table["key"])
        return {
            **prefixed("given", narrowed(self.table)),
            **string_column("origins", [described]),
            **string_column("catalogues", self.names),
            "id_keys": self.table["key"][order],
            "id_rows": order.astype(np.int32),
        }

    def __len__(self) -> int:
        return len(self.table["key"])

    @property
    def names(self) -> list[str]:
        """Those of its catalogues."""
        return [origin.name for origin in self.origins]

    def origin_of(self, name: str) -> Origin | None:
        """Returns how the catalogue of a name was read, if there is one."""
        return next((origin for origin in self.origins if origin.name == name), None)

    def rows_of(self, name: str) -> Array:
        """Returns the rows of one catalogue."""
        return np.flatnonzero(self.table["catalogue"] == self.names.index(name)) if name in self.names else NO_ROWS

    def take(self, rows: Array) -> Self:
        """Returns some rows, in the order given."""
        return type(self)(self.origins, take(self.table, rows), self.replacements)

    def without(self, name: str) -> Self | None:
        """Returns the rows of the other catalogues, if there are any."""
        if name not in self.names:
            return self
        if len(self.origins) == 1:
            return None
        number = self.names.index(name)
        table = take(self.table, np.flatnonzero(self.table["catalogue"] != number))
        table["catalogue"] -= table["catalogue"] > number
        replacements = {other: own for other, own in self.replacements.items() if other != name}
        return type(self)([origin for origin in self.origins if origin.name != name], table, replacements)

    def followed_by(self, others: Self) -> Self:
        """Returns its rows, and then those of other catalogues."""
        origins = sorted((*self.origins, *others.origins), key=lambda origin: origin.name)
        numbers = [np.array([origins.index(origin) for origin in each.origins], np.int32) for each in (self, others)]
        tables = [
            each.table | {"catalogue": own[each.table["catalogue"]]}
            for each, own in zip((self, others), numbers, strict=True)
        ]
        return type(self)(origins, concatenate(tables), {**self.replacements, **others.replacements})

    def strings(self, column: str, rows: Array) -> list[str]:
        """Returns a column of texts for some rows."""
        return strings_of(take({name: self.table[name] for name in (column, f"{column}_offsets")}, rows), column)

    def qualified_ids(self, rows: Array) -> list[str]:
        """Returns the ids of some rows, each with the name of its catalogue unless that is the default."""
        names = map(self.names.__getitem__, self.table["catalogue"][rows].tolist())
        return list(map(qualified_id, names, self.strings("id", rows)))

    def entries(self, rows: Array) -> Iterator[Entry]:
        """Yields some rows as they were given."""
        columns = (
            self.table[name][rows].tolist()
            if name == "popularity"
            else [tuple(cell.split(LIST_SEPARATOR)) if cell else () for cell in self.strings(name, rows)]
            if name in _LISTS
            else self.strings(name, rows)
            for name in Entry._fields
        )
        return map(Entry._make, zip(*columns, strict=True))

    def rows_with(self, keys: Array) -> Array:
        """Returns the row that has each `listed_key`, or -1."""
        order = np.argsort(self.table["key"])
        return pick(order, find_all(self.table["key"][order], keys), -1)


class NamedRow(NamedTuple):
    """A row by its qualified id and its name. One that has changed says in which fields."""

    id: str
    name: str
    differences: Sequence[str] = ()

    def __str__(self) -> str:
        return f"{self.id}: {self.name}" + (f" ({', '.join(self.differences)})" if self.differences else "")


class SomeRows(NamedTuple):
    """A number of rows, and the first of them."""

    total: int = 0
    first: Sequence[NamedRow] = ()


class RowChanges(NamedTuple):
    """The rows in which the catalogues of two releases differ."""

    added: SomeRows
    removed: SomeRows
    changed: SomeRows

    def __str__(self) -> str:
        return ", ".join(f"{rows.total:,} {name}" for name, rows in self._asdict().items())

    def __bool__(self) -> bool:
        return any(rows.total for rows in self)


def compare_rows(old: GivenRows | None, new: GivenRows | None) -> RowChanges:
    """Returns how some rows differ from earlier ones."""
    if not (old and new):
        return RowChanges(*(_some(each, np.ones(len(each), bool)) if each else SomeRows() for each in (new, old, None)))
    earlier, is_gone = old.rows_with(new.table["key"]), np.ones(len(old), bool)
    is_gone[earlier[earlier >= 0]] = False
    differs = np.any([old.table[column][earlier] != new.table[column] for column in ("digest", "popularity")], axis=0)
    return RowChanges(_some(new, earlier < 0), _some(old, is_gone), _changed(old, new, earlier, differs))


def _some(given: GivenRows, marks: Array) -> SomeRows:
    first = (rows := np.flatnonzero(marks))[:_SHOWN]
    return SomeRows(len(rows), list(map(NamedRow, given.qualified_ids(first), given.strings("name", first))))


def _changed(old: GivenRows, new: GivenRows, earlier: Array, differs: Array) -> SomeRows:
    total, named = _some(new, marks := differs & (earlier >= 0))
    first = np.flatnonzero(marks)[: len(named)]
    rows = zip(named, old.entries(earlier[first]), new.entries(first), strict=True)
    return SomeRows(total, [row._replace(differences=list(_differences(was, now))) for row, was, now in rows])


def _differences(old: Entry, new: Entry) -> Iterator[str]:
    """Yields each field that differs, with both values if they are short."""
    for name, was, now in zip(Entry._fields, old, new, strict=True):
        if was != now:
            shown = [repr("|".join(each) if isinstance(each, tuple) else each) for each in (was, now)]
            yield f"{name} {' -> '.join(shown)}" if max(map(len, shown)) <= _LONGEST_VALUE_SHOWN else name
