"""How well an entity's profile fits the words around a mention."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.libc.math import log
from cython.cimports.mentionary.kb.entities import WEIGHT_SCALE
from cython.cimports.mentionary.kernels.ordering import find, holds, keep_highest, prefetch_range
from cython.cimports.mentionary.kernels.views import (
    Bytes,
    FloatRows,
    Floats,
    Index,
    Int32s,
    Int64Rows,
    Int64s,
    OutDoubleRows,
    OutDoubles,
    OutInt32s,
    OutInt64s,
    UInt32s,
)
from cython.cimports.mentionary.learning.kernels.softmax import softmax_of_first
from cython.cimports.mentionary.text.codes import FIRST_WORD
from cython.cimports.mentionary.text.kernels.terms import index_of, slot_of, table_size

if TYPE_CHECKING:
    from mentionary.arrays import Array
    from mentionary.core.passages import Shortlist
    from mentionary.kb.aliases import AliasTable
    from mentionary.kb.entities import EntityTable
    from mentionary.text.context_features import ContextFeatures

_MAX_ADDED = 4
_MIN_PROBABILITY = 0.02
_FIT_WEIGHT, _PRIOR_WEIGHT = 40.0, 0.8
_TITLE_WORD_WEIGHT = 0.2  # as if it were a telling word of the profile
_UNLINKED_ARTICLES = 0.2


@cython.final
@cython.cclass
class ProfileFitter:
    """Compares entities' profiles and titles with the context features of some uses."""

    _keys: Int64s
    _profile_offsets: Int32s
    _profile_terms: UInt32s
    _profile_weights: Bytes
    _word_offsets: Int32s
    _words: UInt32s
    _offsets: Int64s
    _terms: UInt32s
    _values: Floats
    _slots: OutInt32s  # of the words of the use in hand

    def __init__(self, entities: EntityTable, features: ContextFeatures) -> None:
        self._keys, self._word_offsets, self._words = entities.keys, entities.word_offsets, entities.words
        self._profile_offsets, self._profile_terms = entities.profile_offsets, entities.profile_terms
        self._profile_weights = entities.profile_weights
        self._offsets, self._terms, self._values = features.offsets, features.terms, features.values
        longest = 0
        for use in range(len(self._offsets) - 1):
            longest = max(longest, self._offsets[use + 1] - self._offsets[use])
        self._slots = np.empty(table_size(32 * longest), np.int32)

    def fits(self, rows: Int64Rows) -> Array:
        """Returns about the cosine between each use and each of its entities, as `rows` has them."""
        found: OutDoubleRows = np.empty((len(rows), rows.shape[1]))
        with cython.nogil:
            for use in range(len(rows)):
                self._take(use)
                for column in range(rows.shape[1]):
                    found[use, column] = self._fit(rows[use, column])
        return found.base

    def likely_senses(
        self, aliases: AliasTable, alias_rows: Int64s, wanted: Int64s, shortlist: Shortlist
    ) -> tuple[Array, Array, Array]:
        """Returns the use, the position in the alias table and the probability of each sense to add to some uses."""
        sense_offsets: Int32s = aliases.sense_offsets
        entities: Int64s = aliases.senses
        articles: Int32s = aliases.article_counts
        offsets: Int64s = shortlist.offsets
        listed: Int64s = shortlist.keys
        most = count = 0
        for use in wanted:
            most = max(most, sense_offsets[alias_rows[use] + 1] - sense_offsets[alias_rows[use]])
        shares: OutDoubles = np.empty(most)
        order: OutInt64s = np.empty(most, np.int64)
        rows: OutInt64s = np.empty(most, np.int64)
        uses: OutInt64s = np.empty(_MAX_ADDED * len(wanted), np.int64)
        senses: OutInt64s = np.empty(len(uses), np.int64)
        probabilities: OutDoubles = np.empty(len(uses))
        with cython.nogil:
            last_row = -1
            for number in range(len(wanted)):
                use, row = wanted[number], alias_rows[wanted[number]]
                first, size, likely = sense_offsets[row], sense_offsets[row + 1] - sense_offsets[row], 0
                for sense in range(size if row != last_row else 0):
                    rows[sense] = find(self._keys, entities[first + sense])
                for sense in range(size if row != last_row else 0):
                    self._ask_for(rows[sense])
                self._take(use)
                for sense in range(size):
                    prior = log(articles[first + sense] + _UNLINKED_ARTICLES)
                    shares[sense] = _FIT_WEIGHT * self._fit(rows[sense]) + _PRIOR_WEIGHT * prior
                softmax_of_first(shares, size)
                for sense in range(size):
                    key = entities[first + sense]
                    if shares[sense] >= _MIN_PROBABILITY and not holds(listed, offsets[use], offsets[use + 1], key):
                        order[likely], likely = sense, likely + 1
                for rank in range(keep_highest(order, likely, shares, _MAX_ADDED)):
                    uses[count], senses[count], probabilities[count] = use, first + order[rank], shares[order[rank]]
                    count += 1
                last_row = row
        return uses.base[:count], senses.base[:count], probabilities.base[:count]

    @cython.cfunc
    @cython.nogil
    def _ask_for(self, row: Index) -> cython.void:
        if row >= 0:
            prefetch_range(self._profile_terms, self._profile_offsets[row], self._profile_offsets[row + 1])
            prefetch_range(self._words, self._word_offsets[row], self._word_offsets[row + 1])

    @cython.cfunc
    @cython.nogil
    def _take(self, use: Index) -> cython.void:
        self._slots[:] = -1
        for word in range(self._offsets[use] + FIRST_WORD, self._offsets[use + 1]):
            self._slots[slot_of(self._slots, len(self._slots), self._terms, self._terms[word])] = word

    @cython.cfunc
    @cython.nogil
    def _fit(self, row: Index) -> float:
        fit = 0.0
        if row < 0:
            return fit
        for place in range(self._profile_offsets[row], self._profile_offsets[row + 1]):
            word = index_of(self._slots, self._terms, self._profile_terms[place])
            if word >= 0:
                fit += self._values[word] * self._profile_weights[place] / WEIGHT_SCALE
        for place in range(self._word_offsets[row], self._word_offsets[row + 1]):
            word = index_of(self._slots, self._terms, self._words[place])
            if word >= 0:
                fit += self._values[word] * _TITLE_WORD_WEIGHT
        return fit


def uses_with_more_senses(sense_offsets: Int32s, alias_rows: Int64s, shortlist: Shortlist, cuts: FloatRows) -> Array:
    """Returns the uses whose shortlist lacks some of their senses, unless their phrase was cut."""
    offsets: Int64s = shortlist.offsets
    senses: Int64s = shortlist.senses
    uses: OutInt64s = np.empty(len(alias_rows), np.int64)
    count = 0
    with cython.nogil:
        for use in range(len(alias_rows)):
            row = alias_rows[use]
            if row < 0 or cuts[use, 0] or cuts[use, 1]:
                continue
            missing: Index = sense_offsets[row + 1] - sense_offsets[row]
            for listed in range(offsets[use], offsets[use + 1]):
                missing -= senses[listed] >= 0
            if missing:
                uses[count], count = use, count + 1
    return uses.base[:count]
