"""A pack is a file of named arrays, which are read by mapping it into memory.

It holds a magic string, the length of its JSON header, the header, the arrays, each aligned to 64 bytes, and a checksum
of all that.
"""

import json
import math
import mmap
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from mentionary.arrays import Array, expect_narrow
from mentionary.storage.files import FORMAT_VERSION, check_format, damaged, writing
from mentionary.storage.object_store import fetched, read_ranges
from mentionary.tables import Table, concatenate, holds_offsets

_MAGIC = b"MENTPACK"
_ALIGNMENT = 64
# A private mapping gives arrays that can be changed without changing the file. Hardly any are, so Linux is told to
# reserve no memory for it (MAP_NORESERVE), or it would refuse a whole wiki's tables.
_MAPPING = mmap.MAP_PRIVATE | (0x4000 if sys.platform == "linux" else 0)


_UNREADABLE = OSError, ValueError, KeyError, TypeError, SyntaxError
_HEADERS_KEPT = 4096  # every bucket opens every partition
_MAX_HEADER_BYTES = 1024  # of the packs that are read in slices

Layout = dict[str, tuple[int, np.dtype[Any], list[int]]]  # each array's position, type and shape


def write_pack(path: Path, arrays: Mapping[str, Array]) -> None:
    """Stores some arrays by name."""
    layout = {name: (array.dtype.str, list(array.shape)) for name, array in arrays.items()}
    _write(path, layout, {name: [array] for name, array in arrays.items()})


def read_pack(path: Path, verify: bool = False) -> dict[str, Array]:
    """Returns a pack's arrays. Verifying reads it all, so is for small packs; one cut short is always noticed."""
    try:
        with fetched(path).open("rb", buffering=0) as file:
            data = mmap.mmap(file.fileno(), 0, _MAPPING)
    except _UNREADABLE as error:
        raise damaged(path, error) from error
    return arrays_in(path, data, verify)


def arrays_in(path: Path, data: bytes | mmap.mmap, verify: bool) -> dict[str, Array]:
    """Returns the arrays in the bytes of a pack."""
    try:
        layout, end = _layout(path, data)
        arrays = {name: np.ndarray(shape, dtype, data, position) for name, (position, dtype, shape) in layout.items()}
        if end + 8 != len(data) or (verify and xxhash.xxh3_64_digest(memoryview(data)[:-8]) != data[-8:]):
            raise ValueError("its checksum does not match")
    except _UNREADABLE as error:
        raise damaged(path, error) from error
    return arrays


def stored_layouts(paths: Sequence[Path]) -> list[Layout]:
    """Returns where the arrays of some packs in an object store are, having fetched only their headers."""
    layouts = []
    try:
        for path, start in zip(
            paths, read_ranges(paths, [0] * len(paths), [_MAX_HEADER_BYTES] * len(paths)), strict=True
        ):
            layouts.append(_layout(path, start)[0])
    except _UNREADABLE as error:
        raise damaged(paths[len(layouts)], error) from error
    return layouts


def _layout(path: Path, data: bytes | mmap.mmap) -> tuple[Layout, int]:
    """Returns what a header says, and where the last array ends."""
    if data[:8] != _MAGIC:
        raise ValueError("not a pack")
    version, layout, end = _parsed(data[16 : 16 + int.from_bytes(data[8:16], "little")])
    check_format(path, version)
    return layout, end


@lru_cache(_HEADERS_KEPT)
def _parsed(written: bytes) -> tuple[int, Layout, int]:
    position, header, layout = 16 + len(written), json.loads(written), Layout()
    for name, (dtype, shape) in header["arrays"].items() if header["format"] <= FORMAT_VERSION else ():
        position += -position % _ALIGNMENT
        layout[name] = position, np.dtype(dtype), shape
        if layout[name][1].hasobject:
            raise ValueError("it does not hold numbers")
        position += layout[name][1].itemsize * math.prod(shape)
    return header["format"], layout, position


def merge_packs(path: Path, parts: Sequence[Path]) -> None:
    """Joins packs end to end, holding one part at a time."""
    layout: dict[str, tuple[str, list[int]]] = {}
    for part in parts:
        for name, array in read_pack(part).items():
            if name in layout:
                layout[name][1][0] += len(array) - holds_offsets(name)
            else:
                layout[name] = (array.dtype.str, list(array.shape))
    _write(path, layout, {name: _pieces(parts, name) for name in layout})


def _pieces(parts: Sequence[Path], name: str) -> Iterator[Array]:
    total = 0
    for number, part in enumerate(parts):
        array = read_pack(part)[name]
        if holds_offsets(name):
            if array.itemsize == 4:
                expect_narrow(total + int(array[-1]))
            yield array[1 if number else 0 :] + total
            total += int(array[-1])
        else:
            yield array


def _write(path: Path, layout: Mapping[str, object], pieces: Mapping[str, Iterable[Array]]) -> None:
    header = json.dumps({"format": FORMAT_VERSION, "arrays": layout}).encode()
    state = xxhash.xxh3_64()
    with writing(path) as file:

        def put(data: bytes | memoryview) -> None:
            file.write(data)
            state.update(data)

        put(_MAGIC + len(header).to_bytes(8, "little") + header)
        for name in layout:
            put(bytes(-file.tell() % _ALIGNMENT))
            for piece in pieces[name]:
                put(np.ascontiguousarray(piece).reshape(-1).view(np.uint8).data)
        file.write(state.digest())


def copy_pack(path: Path, verify: bool = False) -> dict[str, Array]:
    """Returns copies of a pack's arrays. Unlike mapped ones, they do not keep the file open."""
    return {name: array.copy() for name, array in read_pack(path, verify).items()}


def gather_packs(paths: Iterable[Path]) -> Table:
    """Returns the rows of any number of packs as one table, with one file open at a time."""
    return concatenate(list(map(copy_pack, paths)))
