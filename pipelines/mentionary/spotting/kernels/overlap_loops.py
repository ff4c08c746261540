"""Overlapping ranges are settled by dynamic programming."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.mentionary.kernels.ordering import lower_bound
from cython.cimports.mentionary.kernels.views import Doubles, Index, Int64s, OutDoubles, OutInt64s, OutMarks

if TYPE_CHECKING:
    from mentionary.arrays import Array


def best_apart(starts: Int64s, ends: Int64s, weights: Doubles) -> tuple[Array, Array]:
    """Takes each chain of overlapping ranges by itself, so that no sum is rounded by another document's."""
    size = len(starts)
    best: OutDoubles = np.zeros(size + 1)  # by row: the most weight from there to the end of its chain
    is_taken: OutMarks = np.zeros(size, bool)
    chosen: OutInt64s = np.empty(size, np.int64)
    shares: OutDoubles = np.empty(size)
    first = count = 0
    with cython.nogil:
        while first < size:
            end, reach = first + 1, ends[first]
            while end < size and starts[end] < reach:
                end, reach = end + 1, max(reach, ends[end])
            for row in range(end - 1, first - 1, -1):
                gain = weights[row] * (ends[row] - starts[row]) + best[lower_bound(starts, row + 1, end, ends[row])]
                is_taken[row] = weights[row] > 0 and gain >= best[row + 1]
                best[row] = gain if is_taken[row] else best[row + 1]
            row = oldest = first
            while row < end:
                if not is_taken[row]:
                    row += 1
                    continue
                while ends[oldest] <= starts[row]:
                    oldest += 1
                following = lower_bound(starts, row + 1, end, ends[row])
                most = _most_at_a_token(starts, ends, weights, row, oldest, following)
                chosen[count], shares[count] = row, weights[row] / most
                row, count = following, count + 1
            first = end
    return chosen.base[:count], shares.base[:count]


@cython.cfunc
@cython.nogil
def _most_at_a_token(starts: Int64s, ends: Int64s, weights: Doubles, row: Index, first: Index, end: Index) -> float:
    most = 0.0
    for token in range(starts[row], ends[row]):
        total = 0.0
        for other in range(first, end):
            total += weights[other] if starts[other] <= token < ends[other] else 0
        most = max(most, total)
    return most
