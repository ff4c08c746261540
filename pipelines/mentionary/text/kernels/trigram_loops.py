"""Making and searching a trigram index."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.mentionary.kernels.ordering import lower_bound
from cython.cimports.mentionary.kernels.views import (
    Floats,
    Index,
    Int32s,
    Int64s,
    Key,
    OutFloats,
    OutInt32s,
    OutInt64Rows,
    OutInt64s,
    OutUInt32s,
    Term,
    TermWeights,
    UInt32s,
    filled,
)
from cython.cimports.mentionary.text.kernels.terms import weight_of

if TYPE_CHECKING:
    from mentionary.arrays import Array

_SPACE, _NEWLINE = 0x20, 0x0A
_MULTIPLIER = 0x2545F4914F6CDD1D


def trigrams(points: UInt32s, names: Index, is_unfinished: cython.bint) -> tuple[Array, Array]:
    """Returns the fields of `Trigrams` for so many names, each of which ends in a line break."""
    offsets: OutInt64s = np.zeros(names + 1, np.int64)
    hashes: OutUInt32s = np.empty(len(points), np.uint32)
    name = count = 0
    with cython.nogil:
        for place in range(len(points)):
            if points[place] == _NEWLINE:
                name += 1
                offsets[name] = count
            elif points[place] != _SPACE and not (is_unfinished and points[place + 1] == _NEWLINE):
                before = max(points[place - 1], _SPACE) if place else _SPACE
                hashes[count] = _hash(before, points[place], max(points[place + 1], _SPACE))
                earlier = offsets[name]
                while hashes[earlier] != hashes[count]:
                    earlier += 1
                if earlier == count:
                    count += 1
    return offsets.base, hashes.base[:count].copy()


@cython.cfunc
@cython.nogil
def _hash(first: Key, second: Key, third: Key) -> Term:
    return (first << 42 | second << 21 | third) * _MULTIPLIER >> 32


def postings(bounds: Int64s, slots: Int32s, size: Index) -> tuple[Array, Array]:
    """Returns the offsets of each slot's names, and those names."""
    offsets: OutInt64s = np.zeros(size + 2, np.int64)
    names: OutInt32s = np.empty(len(slots), np.int32)
    with cython.nogil:
        for place in range(len(slots)):
            offsets[slots[place] + 2] += 1
        for slot in range(1, size + 2):
            offsets[slot] += offsets[slot - 1]
        for name in range(len(bounds) - 1):
            for place in range(bounds[name], bounds[name + 1]):
                slot = slots[place] + 1
                names[offsets[slot]] = name
                offsets[slot] += 1
    return offsets.base[: size + 1].copy(), names.base


def norms(bounds: Int64s, hashes: UInt32s, idf: TermWeights) -> Array:
    """Returns the length of each name's vector."""
    squares: OutFloats = np.full(len(bounds) - 1, 1e-9, np.float32)
    with cython.nogil:
        for name in range(len(squares)):
            for place in range(bounds[name], bounds[name + 1]):
                squares[name] += weight_of(idf, hashes[place]) ** 2
    return np.sqrt(squares.base)


def nearest_names(
    offsets: Int64s,
    names: Int32s,
    idf: TermWeights,
    name_norms: Floats,
    bounds: Int64s,
    hashes: UInt32s,
    slots: Int32s,
    boosts: Floats,
    count: Index,
) -> Array:
    """Returns the names with the highest cosine times boost, or -1, as (queries, count)."""
    found: OutInt64Rows = filled(np.empty((len(bounds) - 1, count), np.int64), -1)
    sums: OutFloats = np.zeros(len(name_norms), np.float32)
    met: OutInt32s = np.empty(len(name_norms) + 1, np.int32)
    merits: OutFloats = np.empty(count, np.float32)
    with cython.nogil:
        for query in range(len(found)):
            seen: Index = 0
            for place in range(bounds[query], bounds[query + 1]):
                slot = slots[place]
                weight: cython.float = weight_of(idf, hashes[place]) ** 2
                for posting in range(offsets[slot], offsets[slot + 1]):
                    name = met[seen] = names[posting]
                    seen += sums[name] == 0
                    sums[name] += weight
            merits[:], worst = 0, 0
            for number in range(seen):
                name = met[number]
                merit, sums[name] = sums[name] * boosts[name] / name_norms[name], 0
                if merit > merits[worst]:
                    merits[worst], found[query, worst] = merit, name
                    worst = _lowest(merits)
    return found.base


@cython.cfunc
@cython.nogil
def _lowest(values: OutFloats) -> Index:
    lowest = 0
    for place in range(1, len(values)):
        if values[place] < values[lowest]:
            lowest = place
    return lowest


def products(
    offsets: Int64s,
    names: Int32s,
    idf: TermWeights,
    bounds: Int64s,
    hashes: UInt32s,
    slots: Int32s,
    queries: Int64s,
    wanted: Int64s,
) -> Array:
    """Returns the dot product of each pair of a query and a name."""
    sums: OutFloats = np.zeros(len(wanted), np.float32)
    with cython.nogil:
        for pair in range(len(queries)):
            for place in range(bounds[queries[pair]], bounds[queries[pair] + 1]):
                slot = slots[place]
                posting = lower_bound(names, offsets[slot], offsets[slot + 1], wanted[pair])
                if posting < offsets[slot + 1] and names[posting] == wanted[pair]:
                    sums[pair] += weight_of(idf, hashes[place]) ** 2
    return sums.base
