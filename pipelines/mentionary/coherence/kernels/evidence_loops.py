"""The other mentions of a group give evidence on each candidate, through the link graph."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, fabs, log, sqrt
from cython.cimports.mentionary.coherence.groups import (
    CLOSENESS,
    CLOSEST,
    IMPLIED,
    IMPLIES,
    JOINED,
    NEAR_CLOSENESS,
    NEAR_JOINED,
    SAME,
    SUPPORTERS,
    SUPPORTS,
    SURPRISE,
    WIDTH,
)
from cython.cimports.mentionary.kernels.ordering import keep_highest, prefetch_range
from cython.cimports.mentionary.kernels.views import (
    DoubleRows,
    FloatRows,
    Index,
    Int32s,
    Int64Rows,
    Int64s,
    OutDoubleRows,
    OutDoubles,
    OutFloatBlocks,
    OutFloatRows,
    OutFloats,
    OutInt32Rows,
    OutInt32s,
    OutInt64Rows,
    OutInt64s,
    OutUInt16s,
    UInt16s,
    filled,
)
from cython.cimports.mentionary.text.kernels.terms import table_size

if TYPE_CHECKING:
    from mentionary.arrays import Array
    from mentionary.coherence.graph import Graph
    from mentionary.coherence.groups import GroupedUses

_ROUNDS, _NEW_SHARE = 10, 0.7  # of belief propagation
_HALVING_TOKENS = 8.0
_MIN_SUPPORT = 0.01


@cython.final
@cython.cclass
class GraphReader:
    """Takes the groups in hand one by one. Group i has the uses `bounds[i]:bounds[i + 1]`."""

    _offsets: Int32s
    _neighbours: Int32s
    _articles: UInt16s
    _popularity_of: Int32s
    _bounds: Int64s
    _mentions: Int64s
    _positions: Int64s
    _nodes: Int64Rows
    _rows: Int64Rows
    _probabilities: FloatRows
    _sizes: OutInt64s
    _votes: OutFloats
    # The group in hand has the uses `_first:_first + _uses`, and so many distinct entities.
    _first: Index
    _uses: Index
    _count: Index
    _slots: OutInt32s
    _filled: OutInt32s
    _entities: OutInt64s
    _lists: OutInt64s
    _popularity: OutDoubles
    _places: OutInt32Rows  # by use and slot: a place among those entities
    _counts: OutUInt16s  # the symmetric matrix of the articles behind their edges, a row after another
    # For belief propagation: the uses (i, j) where j tells i's candidates apart. Other messages stay zero.
    _pairs: OutInt32Rows
    _joined: OutInt32Rows  # by pair and candidate of i: a bit for each candidate of j that it is joined to
    _messages: OutFloatBlocks

    def __init__(
        self, graph: Graph, popularity: Int32s, uses: GroupedUses, bounds: Int64s, rows: Array | None = None
    ) -> None:
        """`rows` say, by use and slot, where each candidate's list and popularity are, if not at its own number."""
        self._offsets, self._neighbours, self._articles = graph
        self._popularity_of, self._bounds, self._mentions, self._positions = (
            popularity,
            bounds,
            uses.mentions,
            uses.positions,
        )
        self._nodes, self._probabilities, self._count = uses.entities, uses.probabilities, 0
        self._rows = uses.entities if rows is None else rows
        self._sizes, self._votes = np.zeros(len(self._rows), np.int64), np.empty(len(self._rows), np.float32)
        most: Index = 0
        candidates: Index = 0
        for group in range(len(bounds) - 1):
            own: Index = 0
            for use in range(bounds[group], bounds[group + 1]):
                while self._sizes[use] < WIDTH and self._probabilities[use, self._sizes[use]] > 0:
                    self._sizes[use] += 1
                own += self._sizes[use]
            most, candidates = max(most, bounds[group + 1] - bounds[group]), max(candidates, own)
        self._slots, self._filled = (
            filled(np.empty(table_size(32 * candidates), np.int32), -1),
            np.empty(candidates, np.int32),
        )
        self._lists = np.empty(candidates, np.int64)
        self._entities, self._popularity = np.empty(candidates, np.int64), np.empty(candidates)
        self._places, self._counts = np.empty((most, WIDTH), np.int32), np.empty(candidates * candidates, np.uint16)
        self._pairs, self._joined = np.empty((most * most, 2), np.int32), np.empty((most * most, WIDTH), np.int32)
        self._messages = np.empty((most, most, WIDTH), np.float32)

    def evidence(self, articles: float) -> tuple[Array, ...]:
        """Returns the fields of `GraphEvidence`, in a wiki of so many articles."""
        shape = len(self._rows), WIDTH
        popularity: OutDoubleRows = np.ones(shape)
        marginals: OutFloatRows = np.zeros(shape, np.float32)
        supports: OutFloatBlocks = np.zeros((len(self._rows), WIDTH, SUPPORTS), np.float32)
        with cython.nogil:
            for group in range(len(self._bounds) - 1):
                self._take(group)
                for use in range(self._uses):
                    for slot in range(self._sizes[self._first + use]):
                        popularity[self._first + use, slot] = self._popularity[self._places[use, slot]]
                self._propagate(marginals)
                self._add_supports(supports, articles)
        return self._sizes.base, self._votes.base, popularity.base, marginals.base, supports.base

    def name_supporters(
        self, found: OutInt64Rows, slots: Int64Rows, keys: Int64Rows, chosen: Int64s, probabilities: DoubleRows
    ) -> None:
        """Sets, for each row of a shortlist, the other mentions' `chosen` entities that are most closely tied to it."""
        strengths: OutDoubles = np.empty(len(self._places))
        order: OutInt64s = np.empty(len(self._places), np.int64)
        with cython.nogil:
            for group in range(len(self._bounds) - 1):
                self._take(group)
                first = self._first
                for i in range(self._uses):
                    for a in range(self._sizes[first + i] if slots[first + i, 0] >= 0 else 0):
                        count: Index = 0
                        named: Index = 0
                        for j in range(self._uses):
                            own, other = self._places[i, a], self._places[j, chosen[first + j]]
                            closeness = self._counts[own * self._count + other] / sqrt(
                                self._popularity[own] * self._popularity[other]
                            )
                            order[count], strengths[j] = j, probabilities[first + j, chosen[first + j]] * closeness
                            count += (
                                strengths[j] >= _MIN_SUPPORT and self._mentions[first + i] != self._mentions[first + j]
                            )
                        for rank in range(keep_highest(order, count, strengths, count)):
                            key, row, place = (
                                keys[first + order[rank], chosen[first + order[rank]]],
                                slots[first + i, a],
                                0,
                            )
                            while place < named and found[row, place] != key:
                                place += 1
                            if place == named < SUPPORTERS:
                                found[row, named], named = key, named + 1

    @cython.cfunc
    @cython.nogil
    def _take(self, group: Index) -> cython.void:
        """Numbers a group's entities and finds their edges. All that the graph lacks are -1, which has none."""
        for number in range(self._count):
            self._slots[self._filled[number]] = -1
        first = self._first = self._bounds[group]
        self._uses, count = self._bounds[group + 1] - first, 0
        for use in range(self._uses):
            same: Index = 0
            for other in range(first, first + self._uses):
                same += self._mentions[other] == self._mentions[first + use]
            self._votes[first + use] = 1.0 / same
            for column in range(self._sizes[first + use]):
                node, row = self._nodes[first + use, column], self._rows[first + use, column]
                slot = self._slot_of(node)
                if self._slots[slot] < 0:
                    self._slots[slot], self._filled[count], self._entities[count] = count, slot, node
                    self._lists[count] = row
                    self._popularity[count], count = 1.0 + (self._popularity_of[row] if row >= 0 else 0), count + 1
                    if row >= 0:
                        prefetch_range(self._neighbours, self._offsets[row], self._offsets[row + 1])
                self._places[use, column] = self._slots[slot]
        self._count = count
        self._counts[: count * count] = 0
        for number in range(count):
            row = self._lists[number]
            for edge in range(self._offsets[row] if row >= 0 else 0, self._offsets[row + 1] if row >= 0 else 0):
                other = self._slots[self._slot_of(self._neighbours[edge])]
                if other >= 0:
                    self._counts[number * count + other] = self._counts[other * count + number] = self._articles[edge]

    @cython.cfunc
    @cython.inline
    @cython.nogil
    def _slot_of(self, row: Index) -> Index:
        slot = row & (len(self._slots) - 1)
        while self._slots[slot] >= 0 and self._entities[self._slots[slot]] != row:
            slot = (slot + 1) & (len(self._slots) - 1)
        return slot

    @cython.cfunc
    @cython.nogil
    def _propagate(self, beliefs: OutFloatRows) -> cython.void:
        """Max-product belief propagation, in which each pair of chosen entities that is not joined costs the same."""
        fresh = cython.declare(cython.float[16])
        incoming = cython.declare(cython.float[16])
        new_share: cython.float = _NEW_SHARE
        best: cython.float
        top: cython.float
        highest: cython.float
        first, count = self._first, self._find_telling_pairs()
        for _ in range(_ROUNDS):
            for pair in range(count):
                i, j, top, highest = self._pairs[pair, 0], self._pairs[pair, 1], -INFINITY, -INFINITY
                own, others = self._sizes[first + i], self._sizes[first + j]
                for b in range(others):
                    incoming[b] = beliefs[first + j, b] - self._messages[j, i, b]
                    highest = max(highest, incoming[b])
                for a in range(own):
                    best, bits = highest - 1, self._joined[pair, a]  # most candidates are joined to none
                    for b in range(others if bits else 0):
                        if bits >> b & 1:
                            best = max(best, incoming[b])
                    fresh[a], top = best, max(top, best)
                for a in range(own):
                    change: cython.float = new_share * (fresh[a] - top - self._messages[i, j, a])
                    self._messages[i, j, a] += change
                    beliefs[first + i, a] += change
        for use in range(first, first + self._uses):
            top = -INFINITY
            for a in range(self._sizes[use]):
                top = max(top, beliefs[use, a])
            for a in range(WIDTH):
                beliefs[use, a] = beliefs[use, a] - top if a < self._sizes[use] else -INFINITY

    @cython.cfunc
    @cython.nogil
    def _find_telling_pairs(self) -> Index:
        """Returns their number. Uses of one mention do not constrain each other: any sense would agree with itself."""
        first = self._first
        count: Index = 0
        self._messages[: self._uses, : self._uses, :] = 0
        for i in range(self._uses):
            for j in range(self._uses if self._sizes[first + i] > 1 else 0):
                is_telling: cython.bint = False
                for a in range(self._sizes[first + i] if self._mentions[first + i] != self._mentions[first + j] else 0):
                    own = self._places[i, a]
                    bits: Index = 0
                    for b in range(self._sizes[first + j]):
                        other = self._places[j, b]
                        bits |= ((own == other) | (self._counts[own * self._count + other] != 0)) << b
                    self._joined[count, a] = bits
                    is_telling |= bits != self._joined[count, 0]
                self._pairs[count, 0], self._pairs[count, 1] = i, j
                count += is_telling
        return count

    @cython.cfunc
    @cython.nogil
    def _add_supports(self, found: OutFloatBlocks, articles: float) -> cython.void:
        first = self._first
        for i in range(first, first + self._uses):
            for j in range(first, first + self._uses):
                nearness = _HALVING_TOKENS / (_HALVING_TOKENS + fabs(self._positions[i] - self._positions[j]))
                for a in range(self._sizes[i] if self._mentions[i] != self._mentions[j] else 0):
                    own = self._places[i - first, a]
                    for b in range(self._sizes[j]):
                        other, probability = self._places[j - first, b], self._probabilities[j, b]
                        count = self._counts[own * self._count + other]
                        if own == other:
                            found[i, a, SAME] = max(found[i, a, SAME], probability)
                        elif count:
                            weight, both = self._votes[j] * probability, self._popularity[own] * self._popularity[other]
                            closeness = count / sqrt(both)
                            found[i, a, JOINED] += weight
                            found[i, a, SURPRISE] += weight * max(0.0, log(count / both * articles))
                            found[i, a, IMPLIES] += weight * count / self._popularity[own]
                            found[i, a, IMPLIED] += weight * count / self._popularity[other]
                            found[i, a, CLOSENESS] += weight * closeness
                            found[i, a, CLOSEST] = max(found[i, a, CLOSEST], probability * closeness)
                            found[i, a, NEAR_JOINED] += nearness * probability
                            found[i, a, NEAR_CLOSENESS] += nearness * probability * closeness
