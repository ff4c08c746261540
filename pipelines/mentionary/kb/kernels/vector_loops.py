"""Sums of vectors, and the vectors that bytes stand for."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.mentionary.kb.entities import BYTE_SCALE
from cython.cimports.mentionary.kernels.dense import add_bytes, make_unit, widen
from cython.cimports.mentionary.kernels.ordering import prefetch
from cython.cimports.mentionary.kernels.views import (
    ByteVectors,
    Floats,
    Index,
    Int64Rows,
    Int64s,
    OutFloatBlocks,
    OutFloatRows,
)

if TYPE_CHECKING:
    from mentionary.arrays import Array

_AHEAD = 6  # rows, which are asked for before they are read


def weighted_sums(offsets: Int64s, rows: Int64s, weights: Floats, vectors: ByteVectors) -> Array:
    """Returns the weighted sum of each run of rows of word vectors. Row -1 adds nothing."""
    sums: OutFloatRows = np.zeros((len(offsets) - 1, vectors.shape[1]), np.float32)
    with cython.nogil:
        for run in range(len(sums)):
            for item in range(offsets[run], offsets[run + 1]):
                weight: cython.float = weights[item] / BYTE_SCALE
                row, coming = rows[item], rows[min(item + _AHEAD, len(rows) - 1)]
                for dimension in range(0, vectors.shape[1] if coming >= 0 else 0, 64):
                    prefetch(cython.address(vectors[coming, dimension]))
                if row >= 0:
                    add_bytes(cython.address(sums[run, 0]), cython.address(vectors[row, 0]), weight, vectors.shape[1])
    return sums.base


def unit_vectors(stored: ByteVectors, rows: Int64Rows, size: Index) -> Array:
    """Returns the unit vector that each of some rows of bytes stands for. Row -1 stands for zeros."""
    width = stored.shape[1]
    vectors: OutFloatBlocks = np.zeros((len(rows), rows.shape[1], size), np.float32)
    with cython.nogil:
        for use in range(len(rows)):
            for slot in range(rows.shape[1]):
                if rows[use, slot] >= 0:
                    widen(
                        cython.address(vectors[use, slot, 0]), cython.address(stored[rows[use, slot], 0]), width, size
                    )
                    make_unit(cython.address(vectors[use, slot, 0]), size)
    return vectors.base
