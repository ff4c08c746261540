"""These loops make the link graph, and read a group's part of it."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.libc.math import fabs, log, sqrt
from cython.cimports.mentionary.kernels.ordering import keep_highest, lower_bound, prefetch_range
from cython.cimports.mentionary.kernels.views import (
    Doubles,
    FloatRows,
    Index,
    Int32s,
    Int64Rows,
    Int64s,
    OutDoubles,
    OutFloatBlocks,
    OutInt32s,
    OutInt64s,
    OutUInt16Rows,
    OutUInt16s,
    UInt16Rows,
    UInt16s,
    filled,
)
from cython.cimports.mentionary.scoring.coherence.evidence import (
    CLOSENESS,
    CLOSEST,
    IMPLIED,
    IMPLIES,
    JOINED,
    NEAR_CLOSENESS,
    NEAR_JOINED,
    SAME,
    SUPPORTS,
    SURPRISE,
)
from cython.cimports.mentionary.text.kernels.terms import table_size

if TYPE_CHECKING:
    from mentionary.arrays import Array
    from mentionary.scoring.coherence.evidence import Subgraph
    from mentionary.scoring.coherence.graph import Reach

_MAX_COUNT = 0xFFFF
_HALVING_TOKENS = 8.0


@cython.final
@cython.cclass
class Connector:
    """Finds the neighbours of entities. Each run of `linked` is an article's entity, then its links."""

    _bounds: Int64s
    _linked: Int32s
    _popularity: Int32s
    _window: Index
    _cap: Index
    # These hold the neighbours of the entity in hand.
    _met: OutInt64s
    _found: Index
    _tally: OutInt32s  # by entity
    _strengths: OutDoubles  # by entity

    def __init__(self, bounds: Int64s, linked: Int32s, popularity: Int32s, reach: Reach) -> None:
        self._bounds, self._linked, self._popularity, size = bounds, linked, popularity, len(popularity)
        self._window, self._cap = reach
        self._met, self._tally, self._strengths = np.empty(size, np.int64), np.zeros(size, np.int32), np.zeros(size)

    def lists(self, first: Index, end: Index, places: Int64s) -> tuple[Array, Array, Array]:
        """Returns the fields of `Graph` for the entities `first:end`, whose places in `linked` come in that order."""
        offsets: OutInt64s = np.zeros(end - first + 1, np.int64)
        neighbours: OutInt32s = np.empty(0, np.int32)
        counts: OutUInt16s = np.empty(0, np.uint16)
        done = size = 0
        with cython.nogil:
            for entity in range(first, end):
                self._found = 0
                while done < len(places) and self._linked[places[done]] == entity:
                    self._meet_around(places[done])
                    done += 1
                kept = self._keep_strongest()
                if size + kept > len(neighbours):
                    with cython.gil:
                        neighbours = np.concatenate((neighbours.base, np.empty(size + kept, np.int32)))
                        counts = np.concatenate((counts.base, np.empty(size + kept, np.uint16)))
                for number in range(kept):
                    other = neighbours[size + number] = self._met[number]
                    counts[size + number] = min(self._tally[other], _MAX_COUNT)
                    self._tally[other] = 0
                size = offsets[entity - first + 1] = size + kept
        return offsets.base, neighbours.base[:size], counts.base[:size]

    @cython.cfunc
    @cython.nogil
    def _meet_around(self, place: Index) -> cython.void:
        entity, article = self._linked[place], lower_bound(self._bounds, 0, len(self._bounds), place + 1) - 1
        own, left, right = self._bounds[article], self._bounds[article], self._bounds[article + 1]
        if place > own:
            left, right = max(own, place - self._window - 1), min(right, place + self._window + 1)
        for near in range(left, right):
            other = self._linked[own if near == left else near]
            lead = self._popularity[other] - self._popularity[entity]
            if lead > 0 or (lead == 0 and other > entity):
                if not self._tally[other]:
                    self._met[self._found] = other
                    self._found += 1
                self._tally[other] += 1

    @cython.cfunc
    @cython.nogil
    def _keep_strongest(self) -> Index:
        """Leaves the kept neighbours first, sorted, and only those with a tally. Returns their number."""
        kept = self._found
        if kept > self._cap:
            for number in range(kept):
                other = self._met[number]
                # Among equally frequent neighbours, the rarer one says more.
                self._strengths[other] = self._tally[other] + 1 / (2.0 + self._popularity[other])
                self._tally[other] = 0
            kept = keep_highest(self._met, kept, self._strengths, self._cap)
            for number in range(kept):
                self._tally[self._met[number]] = cython.cast(Index, self._strengths[self._met[number]])
        for number in range(kept):
            self._strengths[self._met[number]] = 0  # of equal values, the lower entity comes first
        return keep_highest(self._met, kept, self._strengths, kept)


def induce(offsets: Int64s, neighbours: Int32s, articles: UInt16s, entities: Int64s) -> Array:
    """Returns the symmetric matrix of edge counts among distinct entities."""
    counts: OutUInt16Rows = np.zeros((len(entities), len(entities)), np.uint16)
    slots: OutInt32s = filled(np.empty(table_size(32 * len(entities)), np.int32), -1)
    mask = len(slots) - 1
    with cython.nogil:
        for number in range(len(entities)):
            slot = entities[number] & mask
            while slots[slot] >= 0:
                slot = (slot + 1) & mask
            slots[slot] = number
            if entities[number] >= 0:
                prefetch_range(neighbours, offsets[entities[number]], offsets[entities[number] + 1])
        for number in range(len(entities)):
            if entities[number] < 0:
                continue
            for edge in range(offsets[entities[number]], offsets[entities[number] + 1]):
                slot = neighbours[edge] & mask
                while slots[slot] >= 0:
                    if entities[slots[slot]] == neighbours[edge]:
                        counts[number, slots[slot]] = counts[slots[slot], number] = articles[edge]
                    slot = (slot + 1) & mask
    return counts.base


def supports(subgraph: Subgraph, probabilities: FloatRows, say: FloatRows, positions: Int64s, articles: float) -> Array:
    """Returns an array of (uses, slots, SUPPORTS)."""
    places: Int64Rows = subgraph.places
    sizes: Int64s = subgraph.sizes
    counts: UInt16Rows = subgraph.counts
    popularity: Doubles = subgraph.popularity
    found: OutFloatBlocks = np.zeros((len(places), places.shape[1], SUPPORTS), np.float32)
    with cython.nogil:
        for i in range(len(places)):
            for j in range(len(places)):
                nearness = _HALVING_TOKENS / (_HALVING_TOKENS + fabs(positions[i] - positions[j]))
                for a in range(sizes[i] if say[i, j] else 0):
                    for b in range(sizes[j]):
                        own, other, probability = places[i, a], places[j, b], probabilities[j, b]
                        count = counts[own, other]
                        if own == other:
                            found[i, a, SAME] = max(found[i, a, SAME], probability)
                        elif count:
                            weight, both = say[i, j] * probability, popularity[own] * popularity[other]
                            closeness = count / sqrt(both)
                            found[i, a, JOINED] += weight
                            found[i, a, SURPRISE] += weight * max(0.0, log(count / both * articles))
                            found[i, a, IMPLIES] += weight * count / popularity[own]
                            found[i, a, IMPLIED] += weight * count / popularity[other]
                            found[i, a, CLOSENESS] += weight * closeness
                            found[i, a, CLOSEST] = max(found[i, a, CLOSEST], probability * closeness)
                            found[i, a, NEAR_JOINED] += nearness * probability
                            found[i, a, NEAR_CLOSENESS] += nearness * probability * closeness
    return found.base
