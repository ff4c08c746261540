"""A table is a plain dict of arrays.

A column holds one value a row. Where a row has a list, `X_offsets` gives the bounds of each row's items in the
column `X` and in every column `X.something`.
"""

from collections.abc import Sequence
from itertools import filterfalse
from typing import TypeAlias

import numpy as np

from mentionary.arrays import Array, lengths_of, narrow, offsets_of, spread, sum_runs
from mentionary.kernels import array_loops

Table: TypeAlias = dict[str, Array]
_OFFSETS = "_offsets"


def holds_offsets(name: str) -> bool:
    """Tells a column of bounds by its name. Those of a table with only one list may be a bare `offsets`."""
    return name == "offsets" or name.endswith(_OFFSETS)


def narrowed(table: Table) -> Table:
    """Returns a table with its bounds in 32 bits."""
    return {name: narrow(column) if holds_offsets(name) else column for name, column in table.items()}


def take(table: Table, rows: Array) -> Table:
    """Returns a copy of some rows, in the order given."""
    taken, items = {}, {}
    for name, offsets in table.items():
        if holds_offsets(name):
            starts, ends = offsets[rows], offsets[rows + 1]
            taken[name], items[name.removesuffix(_OFFSETS)] = offsets_of(ends - starts), spread(starts, ends)
    return {
        name: taken[name] if name in taken else column[items.get(name.partition(".")[0], rows)]
        for name, column in table.items()
    }


def concatenate(tables: Sequence[Table]) -> Table:
    """Returns the rows of several tables, with the columns of the first."""
    return {
        name: offsets_of(np.concatenate([lengths_of(table[name]) for table in tables]))
        if holds_offsets(name)
        else np.concatenate([table[name] for table in tables])
        for name in tables[0]
    }


def sort_by(table: Table, *columns: Array) -> Table:
    """Returns the rows in order of the first column, then the second, and so on. Equal rows keep their order."""
    return take(table, np.lexsort(columns[::-1]))


def where(table: Table, keep: Array) -> Table:
    """Returns the rows that are marked."""
    return take(table, np.flatnonzero(keep))


def equal_rows(one: Table, other: Table) -> Array:
    """Marks the rows that are the same in two tables, which have the same columns and as many rows."""
    lengths = (lengths_of(one[name]) == lengths_of(other[name]) for name in one if holds_offsets(name))
    is_equal = np.all([one["key"] == other["key"], *lengths], axis=0)
    rows = np.flatnonzero(is_equal)
    one, other = take(one, rows), take(other, rows)
    for name in filterfalse(holds_offsets, one):
        differs = (one[name] != other[name]).any(axis=tuple(range(1, one[name].ndim)))
        offsets = one.get(name.partition(".")[0] + _OFFSETS)
        is_equal[rows] &= ~differs if offsets is None else sum_runs(differs, offsets) == 0
    return is_equal


def items_of(table: Table, name: str, row: int) -> Array:
    """Returns one row's list in a ragged column."""
    offsets = table[name.partition(".")[0] + _OFFSETS]
    return table[name][offsets.item(row) : offsets.item(row + 1)]


def string_column(name: str, strings: Sequence[str]) -> Table:
    """Returns some strings as a ragged column of UTF-8."""
    if not (text := "".join(strings)).isascii():
        return bytes_column(name, list(map(str.encode, strings)))
    lengths = np.fromiter(map(len, strings), np.int64, len(strings)) if text else np.zeros(len(strings), np.int64)
    return {name: np.frombuffer(bytearray(text, "ascii"), np.uint8), name + _OFFSETS: offsets_of(lengths)}


def bytes_column(name: str, encoded: Sequence[bytes]) -> Table:
    """Returns some runs of bytes as a ragged column."""
    return {
        name: np.frombuffer(bytearray().join(encoded), np.uint8),
        name + _OFFSETS: offsets_of(list(map(len, encoded))),
    }


def string_at(table: Table, name: str, row: int) -> str:
    """Decodes one row of a `string_column`, and reads no other."""
    return items_of(table, name, row).tobytes().decode()


def strings_of(table: Table, name: str) -> list[str]:
    """Returns every row's string."""
    return array_loops.strings(table[name].tobytes(), table[name + _OFFSETS].astype(np.int64, copy=False))


def prefixed(prefix: str, table: Table) -> Table:
    """Returns a table with its columns renamed, so that it can share a file with others."""
    return {f"{prefix}/{name}": column for name, column in table.items()}


def unprefixed(prefix: str, arrays: Table) -> Table:
    """Returns the table that `prefixed` put among some arrays."""
    start = prefix + "/"
    return {name.removeprefix(start): column for name, column in arrays.items() if name.startswith(start)}
