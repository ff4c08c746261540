"""A stack is several tables with the same columns, of which each replaces or removes rows of those behind it."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mentionary.arrays import NO_ROWS, Array, array_digest, pick
from mentionary.kernels import stack_loops
from mentionary.storage.layout import changes_path
from mentionary.storage.packs import read_pack, write_pack
from mentionary.tables import Table, holds_offsets, prefixed, unprefixed

_SIZE_RATIO = 4


class Layer(NamedTuple):
    """A table that is sorted by its column `key`, and the sorted keys of the rows that it removes."""

    table: Table
    removed: Array = NO_ROWS

    def arrays(self, name: str) -> Table:
        """Returns it under a name, so that it can share a file with others."""
        return prefixed(name, self.table) | {f"removed/{name}": self.removed}


def layers_in(files: Iterable[Table], name: str) -> list[Layer]:
    """Returns the layer of some name from each file that has one."""
    return [Layer(unprefixed(name, each), each[f"removed/{name}"]) for each in files if f"removed/{name}" in each]


class Stack:
    """Reads some layers, the front one first, as one table. A call costs what its keys do, whatever the tables hold."""

    def __init__(self, layers: Sequence[Layer]) -> None:
        self.layers = layers
        self._keys, self._removed = [each.table["key"] for each in layers], [each.removed for each in layers]
        self._finder = stack_loops.RowFinder(self._keys, self._removed)
        self._names = sorted(layers[-1].table, key=holds_offsets, reverse=True)

    def locate(self, keys: Array) -> tuple[Array, Array]:
        """Returns the layer and the row of each key, or -1 for both."""
        return self._finder.locate(keys.astype(np.int64))

    def has(self, keys: Array) -> Array:
        """Marks the keys that have a row."""
        return self.locate(keys)[1] >= 0

    def take(self, keys: Array) -> Table:
        """Returns a copy of the rows that have some keys, once each and sorted."""
        return dict(zip(self._names, self._copier.copy(*self._finder.locate_distinct(keys)), strict=True))

    def values(self, name: str, keys: Array, missing: Any = 0) -> Array:
        """Returns one plain column's value for each key, or a stand-in."""
        layers, rows = self.locate(keys)
        values = pick(self.layers[-1].table[name], np.where(layers == len(self.layers) - 1, rows, -1), missing)
        for number, layer in enumerate(self.layers[:-1]):
            values[layers == number] = layer.table[name][rows[layers == number]]
        return values

    def only(self, *names: str) -> "Stack":
        """Returns the same rows with just their keys and some columns, which are less to copy."""
        return Stack(
            [Layer({name: table[name] for name in ("key", *names)}, removed) for table, removed in self.layers]
        )

    def merged(self) -> Layer:
        """Returns the one layer that has the effect of all."""
        table = self.take(np.concatenate(self._keys))
        return Layer(table, np.setdiff1d(np.concatenate(self._removed), table["key"]))

    @cached_property
    def _copier(self) -> stack_loops.RowCopier:
        arrays = [[np.ascontiguousarray(layer.table[name]) for layer in self.layers] for name in self._names]
        for name, own in zip(self._names, arrays, strict=True):
            if len({(each.dtype, each.shape[1:]) for each in own}) > 1 and not holds_offsets(name):
                raise TypeError(f"The layers' columns {name!r} are of different types.")
        places = {name: place for place, name in enumerate(self._names)}
        bounds = [name if holds_offsets(name) else f"{name.partition('.')[0]}_offsets" for name in self._names]
        for table, _ in self.layers:  # the copier would read past the end of a short column
            sizes = {name: len(table["key"]) + holds_offsets(name) for name in self._names}
            sizes |= {
                name: table[own][-1] for name, own in zip(self._names, bounds, strict=True) if name != own in places
            }
            if any(len(table[name]) != size for name, size in sizes.items()):
                raise ValueError("A layer's columns are of different lengths.")
        return stack_loops.RowCopier(arrays, np.array([places.get(name, -1) for name in bounds], np.int64))


def files_to_merge(
    home: Path, new: Table, older: Sequence[str], small_bytes: int, max_bytes: int
) -> tuple[list[Table], Sequence[str]]:
    """Returns some new arrays with the newest files that are to be stored with them, and the fingerprints of the rest.

    A file is taken in unless it is several times the size of all newer ones. So there are about log(changes) files, and
    each row is stored anew about as often. A small one always is. `max_bytes` bounds the memory that a merge takes.
    """
    files, size = [new], _bytes(new)
    for fingerprint in older:
        own = _bytes(read_pack(changes_path(home, fingerprint)))
        if own > max(small_bytes, _SIZE_RATIO * size) or size + own > max_bytes:
            break
        files.append(read_pack(changes_path(home, fingerprint), verify=True))
        size += own
    return files, older[len(files) - 1 :]


def store_layers(home: Path, arrays: Table) -> str:
    """Stores a file of layers, and returns the fingerprint that names it."""
    fingerprint = f"{array_digest(*arrays.values()):016x}"
    write_pack(changes_path(home, fingerprint), arrays)
    return fingerprint


def _bytes(arrays: Table) -> int:
    return sum(each.nbytes for each in arrays.values())
