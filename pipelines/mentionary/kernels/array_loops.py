"""Searching sorted keys, and going through ragged arrays."""

from __future__ import annotations

from typing import Any

import cython
import numpy as np
from cython.cimports.mentionary.kernels.ordering import JUMPS, find, jump, search_around, slope_of
from cython.cimports.mentionary.kernels.views import Index, Int64s, Integers, Key, OutInt64s, UInt32s
from numpy.typing import NDArray

_KEYS_AT_ONCE = 128


def find_one(keys: Int64s, key: Key) -> int:
    """Returns the row of a key, or -1."""
    return find(keys, key)


def find_in_int64s(keys: Int64s, wanted: Int64s) -> NDArray[Any]:
    """Returns the row of each wanted key, or -1."""
    rows: OutInt64s = np.empty(len(wanted), np.int64)
    with cython.nogil:
        _find_all(keys, wanted, rows)
    return rows.base


def find_in_terms(keys: UInt32s, wanted: Int64s) -> NDArray[Any]:
    """Returns the row of each wanted term, or -1."""
    rows: OutInt64s = np.empty(len(wanted), np.int64)
    with cython.nogil:
        _find_all(keys, wanted, rows)
    return rows.base


@cython.cfunc
@cython.nogil
def _find_all(keys: Integers, wanted: Int64s, rows: OutInt64s) -> cython.void:
    """Many keys jump together, so that they wait for memory at once."""
    size: Index = len(keys)
    rows[:] = 0 if size else -1
    if not size:
        return
    slope, first = slope_of(keys, 0, size), 0
    while first < len(wanted):
        end = min(first + _KEYS_AT_ONCE, len(wanted))
        for _ in range(JUMPS):
            for i in range(first, end):
                rows[i] = jump(keys, 0, size, wanted[i], rows[i], slope)
        for i in range(first, end):
            rows[i] = search_around(keys, 0, size, wanted[i], rows[i])
        first = end


def owners(offsets: Int64s) -> NDArray[Any]:
    """Returns the row of each item of a ragged array."""
    size: Index = 0
    for row in range(len(offsets) - 1):
        size += _length(offsets[row], offsets[row + 1])
    rows: OutInt64s = np.empty(size, np.int64)
    with cython.nogil:
        for row in range(len(offsets) - 1):
            for item in range(offsets[row], offsets[row + 1]):
                rows[item - offsets[0]] = row
    return rows.base


def spread(starts: Int64s, ends: Int64s) -> NDArray[Any]:
    """Returns the numbers of all the ranges, one range after another."""
    size: Index = 0
    for row in range(len(starts)):
        size += _length(starts[row], ends[row])
    numbers: OutInt64s = np.empty(size, np.int64)
    with cython.nogil:
        count = 0
        for row in range(len(starts)):
            for number in range(starts[row], ends[row]):
                numbers[count] = number
                count += 1
    return numbers.base


@cython.cfunc
@cython.exceptval(-1)
def _length(start: Index, end: Index) -> Index:
    if end < start:
        raise ValueError("A range ends before it starts.")
    return end - start


def strings(data: bytes, offsets: Int64s) -> list[str]:
    """Returns each run of some UTF-8 as a string."""
    return [data[offsets[row] : offsets[row + 1]].decode() for row in range(len(offsets) - 1)]
