"""Small networks are applied a row at a time, so that a row's result is the same in any batch."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.mentionary.kernels.dense import dot, product
from cython.cimports.mentionary.kernels.views import FloatVector, FloatVectors, OutFloatRows, OutFloats

if TYPE_CHECKING:
    from mentionary.arrays import Array


def logits(features: FloatVectors, direct: FloatVector, hidden: FloatVector, output: FloatVector) -> Array:
    """Returns the logit of each row. The hidden layer's matrix comes flattened, since it may have no column."""
    found: OutFloats = np.empty(len(features), np.float32)
    active: OutFloats = np.empty(len(output), np.float32)
    size, units = features.shape[1], len(output)
    zero: cython.float = 0
    with cython.nogil:
        for row in range(len(features)):
            x = cython.address(features[row, 0])
            found[row] = dot(x, cython.address(direct[0]), size)
            if units:
                product(cython.address(active[0]), x, cython.address(hidden[0]), size, units, units)
                for unit in range(units):
                    active[unit] = max(zero, active[unit])
                found[row] += dot(cython.address(active[0]), cython.address(output[0]), units)
    return found.base


def products(vectors: FloatVectors, matrix: FloatVectors) -> Array:
    """Returns `vectors @ matrix`."""
    size, columns = matrix.shape[0], matrix.shape[1]
    found: OutFloatRows = np.empty((len(vectors), columns), np.float32)
    with cython.nogil:
        for row in range(len(vectors)):
            own, first = cython.address(vectors[row, 0]), cython.address(matrix[0, 0])
            product(cython.address(found[row, 0]), own, first, size, columns, columns)
    return found.base
