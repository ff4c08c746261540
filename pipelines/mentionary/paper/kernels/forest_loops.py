"""The pruners' random forests, grown on counts by cell and not on single uses."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY
from cython.cimports.mentionary.kernels.ordering import keep_highest
from cython.cimports.mentionary.kernels.views import DoubleRows, Index, Int64s, OutDoubles, OutInt64Rows, OutInt64s
from cython.cimports.mentionary.paper.kernels.draws import BitGenerator, bits_of, draw_below
from cython.cimports.mentionary.paper.sizes import TREES

if TYPE_CHECKING:
    from mentionary.arrays import Array


@cython.final
@cython.cclass
class Forest:
    """Trees that are grown in full, on bootstrap samples of the wrong and right answers in some cells."""

    _cells: DoubleRows  # by cell and feature
    _generator: object
    _bits: cython.pointer[BitGenerator]
    _drawn: OutInt64Rows  # by cell: the sample's wrong and right answers
    _members: OutInt64s  # the cells, with those of each node together
    _seen: OutInt64s  # the cells of the node in hand that the sample has
    _values: OutDoubles
    _features: OutInt64s
    _votes: OutDoubles

    def __init__(self, cells: DoubleRows, generator: np.random.BitGenerator) -> None:
        self._cells, self._generator, self._bits, size = cells, generator, bits_of(generator), len(cells)
        self._drawn, self._features = np.empty((size, 2), np.int64), np.empty(cells.shape[1], np.int64)
        self._members, self._seen = np.arange(size), np.empty(size, np.int64)
        self._values, self._votes = np.empty(size), np.zeros(size)

    def votes(self, uses: Int64s) -> Array:
        """Returns each cell's mean share of right answers in its leaves. A use is twice its cell, plus 1 if right."""
        with cython.nogil:
            for _ in range(TREES):
                self._drawn[:, :] = 0
                for _ in range(len(uses)):
                    use = uses[draw_below(self._bits, len(uses))]
                    self._drawn[use // 2, use % 2] += 1
                self._grow(0, len(self._cells))
        return self._votes.base

    @cython.cfunc
    @cython.nogil
    def _grow(self, first: Index, end: Index) -> cython.void:
        total: Index = 0
        right: Index = 0
        seen = 0
        for place in range(first, end):
            cell = self._members[place]
            if self._drawn[cell, 0] + self._drawn[cell, 1]:
                self._seen[seen], seen = cell, seen + 1
                total, right = total + self._drawn[cell, 0] + self._drawn[cell, 1], right + self._drawn[cell, 1]
        if 0 < right < total:
            self._shuffle_features()
            for number in range(len(self._features)):
                cut = self._best_cut(self._features[number], seen, total, right)
                if cut < INFINITY:
                    middle = self._partition(first, end, self._features[number], cut)
                    self._grow(middle, end)
                    self._grow(first, middle)
                    return
        for place in range(first, end):
            self._votes[self._members[place]] += cython.cast(float, right) / total / TREES

    @cython.cfunc
    @cython.nogil
    def _shuffle_features(self) -> cython.void:
        for place in range(len(self._features)):
            self._features[place] = place
        for place in range(len(self._features) - 1, 0, -1):
            other = draw_below(self._bits, place + 1)
            self._features[place], self._features[other] = self._features[other], self._features[place]

    @cython.cfunc
    @cython.nogil
    def _best_cut(self, feature: Index, seen: Index, total: float, right: float) -> float:
        """Returns the cut with the least Gini impurity, or infinity if the feature does not vary."""
        for place in range(seen):
            self._values[self._seen[place]] = -self._cells[self._seen[place], feature]
        keep_highest(self._seen, seen, self._values, seen)
        left: float = 0
        left_right: float = 0
        best = cut = INFINITY
        for place in range(seen - 1):
            cell = self._seen[place]
            left, left_right = left + self._drawn[cell, 0] + self._drawn[cell, 1], left_right + self._drawn[cell, 1]
            value, following = self._cells[cell, feature], self._cells[self._seen[place + 1], feature]
            impurity = -(left_right**2) / left - (right - left_right) ** 2 / (total - left)
            if value < following and impurity < best:
                best, cut = impurity, (value + following) / 2
        return cut

    @cython.cfunc
    @cython.nogil
    def _partition(self, first: Index, end: Index, feature: Index, cut: float) -> Index:
        """Puts a node's cells that are at most the cut first, and returns where the others start."""
        middle = first
        for place in range(first, end):
            if self._cells[self._members[place], feature] <= cut:
                self._members[middle], self._members[place] = self._members[place], self._members[middle]
                middle += 1
        return middle
