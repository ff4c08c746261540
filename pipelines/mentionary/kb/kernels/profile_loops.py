"""The words around an entity's links are summed into its profile."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.libc.math import lrint, sqrt
from cython.cimports.mentionary.kb.entities import PROFILE_WORDS, WEIGHT_SCALE
from cython.cimports.mentionary.kernels.ordering import keep_highest
from cython.cimports.mentionary.kernels.views import (
    Index,
    Int64s,
    Marks,
    OutBytes,
    OutDoubles,
    OutInt32s,
    OutInt64s,
    OutUInt32s,
    TermWeights,
    UInt32s,
)
from cython.cimports.mentionary.text.kernels.terms import slot_of, table_size, telling_tokens, weight_of

if TYPE_CHECKING:
    from mentionary.arrays import Array
    from mentionary.text.contexts import Contexts

_PAGE_WEIGHT = 3.0
# A word too rare to come back is not worth a place, however high its idf.
_HIGHEST_IDF = 7.0


@cython.final
@cython.cclass
class Summariser:
    """Makes the profile of each run of some contexts, whose bounds are `lefts` and `rights`."""

    _terms: UInt32s
    _starts: Int64s
    _ends: Int64s
    _lefts: Int64s
    _rights: Int64s
    _is_page: Marks
    _idf: TermWeights
    # These hold the distinct words of the entity in hand.
    _slots: OutInt32s
    _words: OutUInt32s
    _sums: OutDoubles
    _telling: OutInt64s  # the tokens of the context in hand that say something

    def __init__(self, contexts: Contexts, lefts: Int64s, rights: Int64s, is_page: Marks, idf: TermWeights) -> None:
        self._terms, self._starts, self._ends = contexts.terms, contexts.starts, contexts.ends
        self._lefts, self._rights, self._is_page, self._idf = lefts, rights, is_page, idf

    def profiles(self, offsets: Int64s, sizes: Int64s) -> tuple[Array, Array, Array]:
        """Returns the offsets, terms and weights of the profiles. `sizes` has each run's number of words."""
        capacity, longest = np.minimum(sizes.base, PROFILE_WORDS).sum(), sizes.base.max(initial=0)
        self._slots = np.empty(table_size(2 * longest), np.int32)
        self._telling = np.empty(longest + 1, np.int64)
        self._words, self._sums = np.empty(longest, np.uint32), np.empty(longest)
        order: OutInt64s = np.empty(longest, np.int64)
        bounds: OutInt64s = np.zeros(len(offsets), np.int64)
        terms: OutUInt32s = np.empty(capacity, np.uint32)
        weights: OutBytes = np.empty(capacity, np.uint8)
        used = 0
        with cython.nogil:
            for entity in range(len(sizes)):
                count = self._add_words(offsets[entity], offsets[entity + 1], table_size(2 * sizes[entity]))
                for word in range(count):
                    order[word], root = word, sqrt(self._sums[word])
                    self._sums[word] = root * sqrt(root) * min(weight_of(self._idf, self._words[word]), _HIGHEST_IDF)
                count = keep_highest(order, count, self._sums, PROFILE_WORDS)
                squares = 0.0
                for place in range(count):
                    squares += self._sums[order[place]] ** 2
                norm = sqrt(squares)
                for place in range(count):
                    terms[used + place] = self._words[order[place]]
                    weights[used + place] = lrint(WEIGHT_SCALE * self._sums[order[place]] / norm)
                used = bounds[entity + 1] = used + count
        return bounds.base, terms.base[:used], weights.base[:used]

    @cython.cfunc
    @cython.nogil
    def _add_words(self, first: Index, end: Index, slots: Index) -> Index:
        """Sums the telling words of some contexts, and returns how many distinct ones there are."""
        count = 0
        self._slots[:slots] = -1
        for i in range(first, end):
            weight = (_PAGE_WEIGHT if self._is_page[i] else 1.0) / sqrt(self._rights[i] - self._lefts[i] + 10)
            left, right = self._lefts[i], self._rights[i]
            start, after = right, right  # a link's own words are left out
            if not self._is_page[i]:
                start, after = self._starts[i], self._ends[i]
            telling = telling_tokens(self._terms, self._idf, left, start, self._telling, 0)
            for number in range(telling_tokens(self._terms, self._idf, after, right, self._telling, telling)):
                term = self._terms[self._telling[number]]
                slot = slot_of(self._slots, slots, self._words, term)
                if self._slots[slot] < 0:
                    self._slots[slot], self._words[count], self._sums[count] = count, term, 0
                    count += 1
                self._sums[self._slots[slot]] += weight
        return count
