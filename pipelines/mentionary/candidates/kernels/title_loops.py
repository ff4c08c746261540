"""The search for the titles that share a phrase's telling words."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY
from cython.cimports.mentionary.candidates.title_weights import (
    MIN_SHARE,
    PAIR_MULTIPLIER,
    POPULARITY_POWER,
    QUALIFIER_WEIGHT,
    SIMILAR,
    TITLE_POWER,
    WORD_WEIGHT,
)
from cython.cimports.mentionary.kernels.ordering import find_between, holds, keep_highest
from cython.cimports.mentionary.kernels.views import (
    Bytes,
    Index,
    Int32s,
    Int64s,
    Marks,
    OutDoubles,
    OutFloatBlocks,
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
    from collections.abc import Sequence

    from mentionary.arrays import Array
    from mentionary.kb.entities import EntityTable


@cython.final
@cython.cclass
class TitleSearcher:
    """Searches the title index for some phrases, and keeps the best few titles of each."""

    _index_terms: UInt32s
    _index_offsets: Int32s
    _index_rows: Int32s
    _list_length: Index
    _words: UInt32s
    _word_offsets: Int32s
    _name_lengths: Bytes
    _popularity: Int32s
    _idf: TermWeights
    _found: OutInt64Rows
    _shares: OutFloatBlocks
    # These describe the phrase in hand.
    _terms: UInt32s
    _phrase: Index
    _start: Index
    _length: Index
    _weights: OutDoubles
    _total: float
    _floor: float
    _merits: OutDoubles
    # These are by row of the list in hand.
    _firsts: OutInt64s
    _ends: OutInt64s
    _openers: OutUInt32s

    def __init__(self, index: Sequence[Array], list_length: Index, entities: EntityTable, idf: TermWeights) -> None:
        self._index_terms, self._index_offsets, self._index_rows = index
        self._words, self._word_offsets = entities.words, entities.word_offsets
        self._name_lengths, self._popularity = entities.name_lengths, entities.popularity
        self._list_length, self._idf, self._merits = list_length, idf, np.empty(SIMILAR)
        self._firsts, self._ends = np.empty(list_length, np.int64), np.empty(list_length, np.int64)
        self._openers = np.empty(list_length, np.uint32)

    def search(self, terms: UInt32s, starts: Int64s, ends: Int64s, are_people: Marks) -> tuple[Array, Array]:
        """Returns the rows and the shares that `title_search.search` does."""
        longest = 0
        for phrase in range(len(starts)):
            longest = max(longest, ends[phrase] - starts[phrase])
        self._terms, self._weights = terms, np.empty(longest)
        self._found = filled(np.empty((len(starts), SIMILAR), np.int64), -1)
        self._shares = np.zeros((len(starts), SIMILAR, 2), np.float32)
        order: OutInt64s = np.empty(longest, np.int64)
        with cython.nogil:
            for phrase in range(len(starts)):
                if ends[phrase] > starts[phrase]:
                    self._phrase, self._start, self._length = phrase, starts[phrase], ends[phrase] - starts[phrase]
                    self._search(order, are_people[phrase])
        return self._found.base, self._shares.base

    @cython.cfunc
    @cython.nogil
    def _search(self, order: OutInt64s, is_person: cython.bint) -> cython.void:
        self._total, self._merits[:] = 0, -INFINITY
        for place in range(self._length):
            order[place] = place
            self._weights[place] = weight_of(self._idf, self._terms[self._start + place]) + WORD_WEIGHT
            self._total += self._weights[place]
        ends = self._weights[0] + self._weights[self._length - 1]
        unread, self._floor = self._total, (ends if is_person else MIN_SHARE * self._total) - 1e-6
        for rank in range(keep_highest(order, self._length, self._weights, self._length)):
            if unread < self._floor:  # the commoner words alone cannot reach the floor
                break
            unread -= self._weights[order[rank]]
            word = self._terms[self._start + order[rank]]
            if self._read_list(word) == self._list_length:  # it was cut, so the word's pairs have lists too
                for place in range(self._start, self._start + self._length):
                    other = self._terms[place]
                    self._read_list(min(word, other) * PAIR_MULTIPLIER + max(word, other))

    @cython.cfunc
    @cython.nogil
    def _read_list(self, term: Term) -> Index:
        """Offers the titles that are listed under a term, and returns their number."""
        listed = find_between(self._index_terms, 0, len(self._index_terms), term)
        if listed < 0:
            return 0
        first = self._index_offsets[listed]
        size = min(self._index_offsets[listed + 1] - first, self._list_length)
        # Reading ahead overlaps the waits for memory.
        for number in range(size):
            row = self._index_rows[first + number]
            self._firsts[number], self._ends[number] = self._word_offsets[row], self._word_offsets[row + 1]
        for number in range(size):
            self._openers[number] = self._words[self._firsts[number]]
        for number in range(size):
            shared = 0.0
            for place in range(self._length):
                word = self._terms[self._start + place]
                if self._openers[number] == word or holds(self._words, self._firsts[number], self._ends[number], word):
                    shared += self._weights[place]
            if shared >= self._floor:
                self._offer(self._index_rows[first + number], shared)
        return size

    @cython.cfunc
    @cython.nogil
    def _offer(self, row: Index, shared: float) -> cython.void:
        worst = 0
        for rank in range(SIMILAR):
            if self._found[self._phrase, rank] == row:
                return
            if self._merits[rank] < self._merits[worst]:
                worst = rank
        of_title = min(1.0, shared / self._title_weight(row))
        merit = shared * of_title**TITLE_POWER * (1.0 + self._popularity[row]) ** POPULARITY_POWER
        if merit > self._merits[worst]:
            self._merits[worst], self._found[self._phrase, worst] = merit, row
            self._shares[self._phrase, worst, 0], self._shares[self._phrase, worst, 1] = shared / self._total, of_title

    @cython.cfunc
    @cython.nogil
    def _title_weight(self, row: Index) -> float:
        first, whole = self._word_offsets[row], 0.0
        for word in range(first, self._word_offsets[row + 1]):
            say = 1.0 if word - first < self._name_lengths[row] else QUALIFIER_WEIGHT
            whole += (weight_of(self._idf, self._words[word]) + WORD_WEIGHT) * say
        return whole
