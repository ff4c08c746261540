"""The link graph is made from each article's links."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.mentionary.kernels.ordering import keep_highest, lower_bound
from cython.cimports.mentionary.kernels.views import (
    Index,
    Int32s,
    Int64s,
    OutDoubles,
    OutInt32s,
    OutInt64s,
    OutUInt16s,
)

if TYPE_CHECKING:
    from mentionary.arrays import Array

_MAX_COUNT = 0xFFFF


@cython.final
@cython.cclass
class Connector:
    """Finds the neighbours of entities. Each run of `linked` is an article's entity, then its links."""

    _bounds: Int64s
    _linked: Int32s
    _popularity: Int32s
    _window: Index
    # These hold the neighbours of the entity in hand.
    _met: OutInt64s
    _found: Index
    _tally: OutInt32s  # by entity
    _strengths: OutDoubles  # by entity

    def __init__(self, bounds: Int64s, linked: Int32s, popularity: Int32s, window: Index) -> None:
        self._bounds, self._linked, self._popularity, size = bounds, linked, popularity, len(popularity)
        self._window = window
        self._met, self._tally, self._strengths = np.empty(size, np.int64), np.zeros(size, np.int32), np.zeros(size)

    def lists(self, first: Index, caps: Int32s, places: Int64s) -> tuple[Array, Array, Array]:
        """Returns the fields of `Graph` for the entities from `first` on, given their places in that order."""
        end: Index = first + len(caps)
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
                kept = self._keep_strongest(caps[entity - first])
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
    def _keep_strongest(self, cap: Index) -> Index:
        """Leaves the kept neighbours first, sorted, and only those with a tally. Returns their number."""
        kept = self._found
        if kept > cap:
            for number in range(kept):
                other = self._met[number]
                # Among equally frequent neighbours, the rarer one says more.
                self._strengths[other] = self._tally[other] + 1 / (2.0 + self._popularity[other])
                self._tally[other] = 0
            kept = keep_highest(self._met, kept, self._strengths, cap)
            for number in range(kept):
                self._tally[self._met[number]] = cython.cast(Index, self._strengths[self._met[number]])
        for number in range(kept):
            self._strengths[self._met[number]] = 0  # of equal values, the lower entity comes first
        return keep_highest(self._met, kept, self._strengths, kept)
