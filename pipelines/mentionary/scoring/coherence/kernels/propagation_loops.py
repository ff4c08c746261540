"""These loops pass the messages of belief propagation. `propagation` is their face."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY
from cython.cimports.mentionary.kernels.views import (
    Index,
    Int64Rows,
    Int64s,
    OutFloatBlocks,
    OutFloatRows,
    OutFloats,
    OutInt32Rows,
    UInt16Rows,
)

if TYPE_CHECKING:
    from mentionary.arrays import Array

_ROUNDS = 10
_NEW_SHARE = 0.7


def max_marginals(places: Int64Rows, sizes: Int64s, mentions: Int64s, counts: UInt16Rows) -> Array:
    """Returns the max-marginals, by use and slot."""
    uses, width = places.shape[0], places.shape[1]
    messages: OutFloatBlocks = np.zeros((uses, uses, width), np.float32)
    beliefs: OutFloatRows = np.zeros((uses, width), np.float32)
    pairs: OutInt32Rows = np.empty((uses * uses, 2), np.int32)
    joined: OutInt32Rows = np.empty((uses * uses, width), np.int32)
    fresh: OutFloats = np.empty(width, np.float32)
    incoming: OutFloats = np.empty(width, np.float32)
    new_share: cython.float = _NEW_SHARE
    best: cython.float
    top: cython.float
    highest: cython.float
    with cython.nogil:
        count = _telling_pairs(places, sizes, mentions, counts, pairs, joined)
        for _ in range(_ROUNDS):
            for pair in range(count):
                i, j, top, highest = pairs[pair, 0], pairs[pair, 1], -INFINITY, -INFINITY
                for b in range(sizes[j]):
                    incoming[b] = beliefs[j, b] - messages[j, i, b]
                    highest = max(highest, incoming[b])
                for a in range(sizes[i]):
                    best = highest - 1  # an unjoined pair costs 1, and most candidates are joined to none
                    for b in range(sizes[j] if joined[pair, a] else 0):
                        if joined[pair, a] >> b & 1:
                            best = max(best, incoming[b])
                    fresh[a], top = best, max(top, best)
                for a in range(sizes[i]):
                    change: cython.float = new_share * (fresh[a] - top - messages[i, j, a])
                    messages[i, j, a] += change
                    beliefs[i, a] += change
        for use in range(uses):
            top = -INFINITY
            for a in range(sizes[use]):
                top = max(top, beliefs[use, a])
            for a in range(width):
                beliefs[use, a] = beliefs[use, a] - top if a < sizes[use] else -INFINITY
    return beliefs.base


@cython.cfunc
@cython.nogil
def _telling_pairs(
    places: Int64Rows, sizes: Int64s, mentions: Int64s, counts: UInt16Rows, pairs: OutInt32Rows, joined: OutInt32Rows
) -> Index:
    """Lists the uses (i, j) where j tells i's candidates apart, and returns how many. Other messages stay zero.

    It leaves in `joined`, for each pair and candidate of i, a bit for each candidate of j that it is joined to.
    """
    count: Index = 0
    for i in range(len(places)):
        for j in range(len(places) if sizes[i] > 1 else 0):
            is_telling: cython.bint = False
            for a in range(sizes[i] if mentions[i] != mentions[j] else 0):
                bits: Index = 0
                for b in range(sizes[j]):
                    bits |= ((places[i, a] == places[j, b]) | (counts[places[i, a], places[j, b]] != 0)) << b
                joined[count, a] = bits
                is_telling |= bits != joined[count, 0]
            pairs[count, 0], pairs[count, 1] = i, j
            count += is_telling
    return count
