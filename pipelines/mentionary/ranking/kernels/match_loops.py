"""What a passage says of a catalogue's candidates. Use i has the pairs `offsets[i]:offsets[i + 1]`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.libc.math import log1p, sqrt
from cython.cimports.mentionary.kb.catalogue.name_features import (
    DESCRIBED_IN_TEXT,
    DESCRIBED_NEAR,
    KIN,
    NAMED_ELSEWHERE,
)
from cython.cimports.mentionary.kb.entities import WEIGHT_SCALE
from cython.cimports.mentionary.kernels.ordering import holds
from cython.cimports.mentionary.kernels.views import (
    Bytes,
    Doubles,
    Floats,
    Index,
    Int32s,
    Int64s,
    OutDoubles,
    OutFloatRows,
    OutFloats,
    OutInt32s,
    OutInt64s,
    OutUInt32s,
    Term,
    UInt32s,
)
from cython.cimports.mentionary.text.kernels.terms import slot_of, table_size

if TYPE_CHECKING:
    from mentionary.core.passages import Passages
    from mentionary.kb.catalogue.hierarchy import Hierarchy
    from mentionary.kb.entities import EntityTable

_NEAR_WORDS = 8


def add_descriptions(x: OutFloatRows, offsets: Int64s, rows: Int64s, entities: EntityTable, passages: Passages) -> None:
    """Adds the share of each candidate's description that is around its use, and that is anywhere in its passage."""
    terms: UInt32s = passages.contexts.terms
    starts: Int64s = passages.contexts.starts
    ends: Int64s = passages.contexts.ends
    bounds: Int64s = passages.bounds
    lefts: Int64s = passages.lefts
    rights: Int64s = passages.rights
    profile_offsets: Int32s = entities.profile_offsets
    profile_terms: UInt32s = entities.profile_terms
    profile_weights: Bytes = entities.profile_weights
    slots: OutInt32s = np.empty(table_size((passages.rights - passages.lefts).max()), np.int32)
    with cython.nogil:
        for passage in range(len(lefts)):
            size = table_size(rights[passage] - lefts[passage])
            slots[:size] = -1
            for token in range(lefts[passage], rights[passage]):
                slots[slot_of(slots, size, terms, terms[token])] = token
            for use in range(bounds[passage], bounds[passage + 1] if rights[passage] > lefts[passage] else 0):
                left, right = (
                    max(lefts[passage], starts[use] - _NEAR_WORDS),
                    min(rights[passage], ends[use] + _NEAR_WORDS),
                )
                for pair in range(offsets[use], offsets[use + 1]):
                    for word in range(profile_offsets[rows[pair]], profile_offsets[rows[pair] + 1]):
                        term, share = profile_terms[word], (1.0 * profile_weights[word] / WEIGHT_SCALE) ** 2
                        if slots[slot_of(slots, size, terms, term)] >= 0 and not holds(
                            terms, starts[use], ends[use], term
                        ):
                            x[pair, DESCRIBED_IN_TEXT] += share
                            x[pair, DESCRIBED_NEAR] += share if holds(terms, left, right, term) else 0


@cython.final
@cython.cclass
class Agreement:
    """Tells how far a passage's other queries mean each candidate, entities that are described as it is, and its kin.

    A query has one vote, however many uses share it. A name counts with the description, since one is often in
    another's: a town's state, a drug's class. Kin are parents, children and siblings: the terms of a row are then its
    parents, and itself if it is one.
    """

    _offsets: Int64s
    _rows: Int64s
    _probabilities: Doubles
    _order: Int64s  # the uses, by passage and query
    _queries: Int64s  # in that order
    _profile_offsets: Int32s
    _profile_terms: UInt32s
    _profile_weights: Bytes
    _word_offsets: Int32s
    _words: UInt32s
    _parent_offsets: Int64s
    _parents: Int32s
    _closeness: Floats
    # The distinct terms of the passage in hand, with the votes of all its queries, and of one.
    _slots: OutInt32s
    _size: Index
    _terms: OutUInt32s
    _count: Index
    _totals: OutDoubles
    _own: OutDoubles
    # The terms of one candidate, as places in those.
    _places: OutInt64s
    _weights: OutFloats

    def __init__(
        self,
        offsets: Int64s,
        rows: Int64s,
        probabilities: Doubles,
        order: Int64s,
        queries: Int64s,
        entities: EntityTable,
        hierarchy: Hierarchy,
    ) -> None:
        self._parent_offsets, self._parents = hierarchy.parent_offsets, hierarchy.parents
        self._closeness = hierarchy.closeness
        self._offsets, self._rows, self._probabilities, self._order, self._queries = (
            offsets,
            rows,
            probabilities,
            order,
            queries,
        )
        self._profile_offsets, self._profile_terms = entities.profile_offsets, entities.profile_terms
        self._profile_weights, self._word_offsets, self._words = (
            entities.profile_weights,
            entities.word_offsets,
            entities.words,
        )

    def add_to(self, x: OutFloatRows, bounds: Int64s) -> None:
        """Sets the three features of every pair. Passage i has the uses `bounds[i]:bounds[i + 1]`."""
        sizes: OutInt64s = np.zeros(len(bounds), np.int64)
        longest: Index = 1
        with cython.nogil:
            for passage in range(len(bounds) - 1):
                first = bounds[passage]
                while first < bounds[passage + 1]:
                    for pair in range(self._offsets[self._order[first]], self._offsets[self._order[first] + 1]):
                        words = 1 + self._length(self._rows[pair])
                        sizes[passage], longest = sizes[passage] + words, max(longest, words)
                    first = self._next_query(first, bounds[passage + 1])
        most = sizes.base.max() + 1
        self._slots, self._terms = np.empty(table_size(most), np.int32), np.zeros(most, np.uint32)
        self._totals, self._own = np.empty(most), np.empty(most)
        self._places, self._weights = np.empty(longest, np.int64), np.empty(longest, np.float32)
        with cython.nogil:
            for passage in range(len(bounds) - 1):
                for column in range(NAMED_ELSEWHERE, KIN + 1 if len(self._parents) else KIN):
                    self._size, self._count = table_size(sizes[passage]), 0
                    self._slots[: self._size] = -1
                    self._add_column(x, column, bounds[passage], bounds[passage + 1])

    @cython.cfunc
    @cython.nogil
    def _add_column(self, x: OutFloatRows, column: Index, start: Index, end: Index) -> cython.void:
        first = start
        while first < end:
            last = self._next_query(first, end)
            self._vote(self._totals, column, first, last, 1)
            first = last
        first = start
        while first < end:
            last, use = self._next_query(first, end), self._order[first]
            self._vote(self._own, column, first, last, 1)
            for rank in range(self._offsets[use + 1] - self._offsets[use]):
                others = 0.0
                for word in range(self._read(self._rows[self._offsets[use] + rank], column)):
                    others += self._weights[word] * max(
                        0.0, self._totals[self._places[word]] - self._own[self._places[word]]
                    )
                for number in range(first, last):
                    x[self._offsets[self._order[number]] + rank, column] = (
                        min(others, 1.0) if column == NAMED_ELSEWHERE else log1p(others)
                    )
            self._vote(self._own, column, first, last, 0)
            first = last

    @cython.cfunc
    @cython.nogil
    def _vote(self, sums: OutDoubles, column: Index, first: Index, last: Index, kept: float) -> cython.void:
        """Adds one query's vote to some sums, and multiplies those that it touches by `kept`."""
        use = self._order[first]
        for rank in range(self._offsets[use + 1] - self._offsets[use]):
            vote = 0.0
            for number in range(first, last):
                vote += self._probabilities[self._offsets[self._order[number]] + rank] / (last - first)
            for word in range(self._read(self._rows[self._offsets[use] + rank], column)):
                sums[self._places[word]] = kept * (sums[self._places[word]] + vote * self._weights[word])

    @cython.cfunc
    @cython.nogil
    def _read(self, row: Index, column: Index) -> Index:
        """Takes a candidate's terms in hand: its words, its kin, or its row alone. Returns their number."""
        if column == NAMED_ELSEWHERE:
            self._places[0], self._weights[0] = self._place_of(row), 1
            return 1
        count: Index = 0
        if column == KIN:
            for place in range(self._parent_offsets[row], self._parent_offsets[row + 1]):
                parent = self._parents[place]
                self._places[count], self._weights[count] = self._place_of(parent), self._closeness[parent]
                count += 1
            self._places[count], self._weights[count] = self._place_of(row), self._closeness[row] > 0
            return count + 1
        for word in range(self._profile_offsets[row], self._profile_offsets[row + 1]):
            self._places[count], self._weights[count] = (
                self._place_of(self._profile_terms[word]),
                1.0 * self._profile_weights[word] / WEIGHT_SCALE,
            )
            count += 1
        for word in range(self._word_offsets[row], self._word_offsets[row + 1]):
            self._places[count], self._weights[count] = (
                self._place_of(self._words[word]),
                1 / sqrt(self._word_offsets[row + 1] - self._word_offsets[row]),
            )
            count += 1
        return count

    @cython.cfunc
    @cython.nogil
    def _place_of(self, term: Term) -> Index:
        slot = slot_of(self._slots, self._size, self._terms, term)
        if self._slots[slot] < 0:
            self._slots[slot], self._terms[self._count] = self._count, term
            self._totals[self._count] = self._own[self._count] = 0
            self._count += 1
        return self._slots[slot]

    @cython.cfunc
    @cython.nogil
    def _length(self, row: Index) -> Index:
        return (
            self._profile_offsets[row + 1]
            - self._profile_offsets[row]
            + self._word_offsets[row + 1]
            - self._word_offsets[row]
            + self._parent_offsets[row + 1]
            - self._parent_offsets[row]
        )

    @cython.cfunc
    @cython.nogil
    def _next_query(self, first: Index, end: Index) -> Index:
        last = first + 1
        while last < end and self._queries[last] == self._queries[first]:
            last += 1
        return last
