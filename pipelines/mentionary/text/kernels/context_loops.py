"""Finding the contexts of mentions, copying them and reading their features."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.libc.math import sqrt
from cython.cimports.mentionary.kernels.ordering import prefetch, prefetch_range
from cython.cimports.mentionary.kernels.views import (
    Bytes,
    Index,
    Int64s,
    Marks,
    OutBytes,
    OutFloats,
    OutInt32s,
    OutInt64s,
    OutUInt32s,
    Term,
    TermWeights,
    UInt32s,
)
from cython.cimports.mentionary.text.codes import CASELESS_FEATURE, FIRST_WORD, FORM_FEATURE, LEFT, RIGHT, SIDE_WORDS
from cython.cimports.mentionary.text.kernels.terms import slot_of, table_size, telling_tokens, weight_of, window

if TYPE_CHECKING:
    from collections.abc import Sequence

    from mentionary.arrays import Array

_LEFT_SALT, _RIGHT_SALT = 0x9E3779B1, 0x85EBCA77
_OTHER_SENTENCE = 0.6
_HALVING_DISTANCE = 4.0
_AHEAD = 4  # ranges, which are asked for before they are read


def windows(gaps: Bytes, starts: Int64s, ends: Int64s, side_words: Index) -> tuple[Array, Array]:
    """Returns the left and the right bound of each token range's context."""
    lefts: OutInt64s = np.empty(len(starts), np.int64)
    rights: OutInt64s = np.empty(len(starts), np.int64)
    with cython.nogil:
        for i in range(len(starts)):
            if i + _AHEAD < len(starts) and starts[i + _AHEAD] < len(gaps):
                prefetch(cython.address(gaps[starts[i + _AHEAD]]))
            lefts[i], rights[i] = window(gaps, starts[i], ends[i], side_words)
    return lefts.base, rights.base


def copy_ranges(terms: UInt32s, gaps: Bytes, lefts: Int64s, rights: Int64s) -> tuple[Array, Array]:
    """Returns the terms and the gaps of some token ranges, one range after another."""
    size = position = 0
    for i in range(len(lefts)):
        size += rights[i] - lefts[i]
    new_terms: OutUInt32s = np.empty(size, np.uint32)
    new_gaps: OutBytes = np.empty(size, np.uint8)
    with cython.nogil:
        for i in range(len(lefts)):
            if i + _AHEAD < len(lefts):
                prefetch_range(terms, lefts[i + _AHEAD], rights[i + _AHEAD])
            for token in range(lefts[i], rights[i]):
                new_terms[position], new_gaps[position] = terms[token], gaps[token]
                position += 1
    return new_terms.base, new_gaps.base


@cython.final
@cython.cclass
class FeatureReader:
    """Reads the context features of some uses, into arrays that have room for all."""

    _words: UInt32s
    _gaps: Bytes
    _starts: Int64s
    _ends: Int64s
    _idf: TermWeights
    _is_wanted: Marks
    _slots: OutInt32s
    _telling: OutInt64s  # the tokens of the use in hand that say something
    _terms: OutUInt32s
    _values: OutFloats
    _nearness: OutFloats
    _tokens: OutInt64s

    def __init__(self, contexts: Sequence[Array], idf: TermWeights, is_wanted: Marks) -> None:
        self._words, self._gaps, self._starts, self._ends = contexts
        self._idf, self._is_wanted = idf, is_wanted
        size = longest = 0
        with cython.nogil:
            for use in range(len(self._starts)):
                if is_wanted[use]:
                    left, right = window(self._gaps, self._starts[use], self._ends[use], SIDE_WORDS)
                    size, longest = size + FIRST_WORD + right - left, max(longest, right - left)
        self._slots, self._telling = np.empty(table_size(2 * longest), np.int32), np.empty(longest + 1, np.int64)
        self._terms, self._tokens = np.empty(size, np.uint32), np.empty(size, np.int64)
        self._values, self._nearness = np.empty(size, np.float32), np.empty(size, np.float32)

    def read(self, forms: UInt32s, caseless: UInt32s) -> tuple[Array, ...]:
        """Returns the fields of `ContextFeatures`."""
        offsets: OutInt64s = np.zeros(len(self._starts) + 1, np.int64)
        with cython.nogil:
            for use in range(len(self._starts)):
                first, start, end = offsets[use], self._starts[use], self._ends[use]
                if not self._is_wanted[use]:
                    offsets[use + 1] = first
                    continue
                opening, closing = window(self._gaps, start, end, -1)
                self._put(first + FORM_FEATURE, forms[use], 1, -1)
                self._put(first + CASELESS_FEATURE, caseless[use], 1, -1)
                self._put_neighbour(first + LEFT, start - 1 if opening < start else -1, _LEFT_SALT)
                self._put_neighbour(first + RIGHT, end if closing > end else -1, _RIGHT_SALT)
                offsets[use + 1] = self._put_words(first + FIRST_WORD, start, end, opening, closing)
                self._weigh(first + FIRST_WORD, offsets[use + 1])
        used = slice(offsets[len(offsets) - 1])
        by_feature = self._terms.base[used], self._values.base[used], self._nearness.base[used], self._tokens.base[used]
        return offsets.base, *by_feature

    @cython.cfunc
    @cython.nogil
    def _put(self, feature: Index, term: Term, value: float, token: Index) -> cython.void:
        self._terms[feature], self._values[feature] = term, value
        self._nearness[feature], self._tokens[feature] = 1, token

    @cython.cfunc
    @cython.nogil
    def _put_neighbour(self, feature: Index, token: Index, salt: Term) -> cython.void:
        """A neighbour is salted, to be a term apart from the same word further off. A sentence's edge is one too."""
        if token < 0:
            self._put(feature, salt, 0.3, token)
        else:
            value = 0.3 + 0.15 * min(weight_of(self._idf, self._words[token]), 5.0)
            self._put(feature, self._words[token] ^ salt, value, token)

    @cython.cfunc
    @cython.nogil
    def _put_words(self, count: Index, start: Index, end: Index, opening: Index, closing: Index) -> Index:
        """Adds each distinct telling word with the sum of its squared nearness, and returns the next feature."""
        left, right = window(self._gaps, start, end, SIDE_WORDS)
        self._slots[:], telling = -1, telling_tokens(self._words, self._idf, left, start, self._telling, 0)
        for number in range(telling_tokens(self._words, self._idf, end, right, self._telling, telling)):
            token = self._telling[number]
            term = self._words[token]
            slot = slot_of(self._slots, len(self._slots), self._terms, term)
            if self._slots[slot] < 0:
                self._slots[slot] = count
                self._terms[count], self._tokens[count], self._nearness[count] = term, token, 0
                count += 1
            near = 1 + _HALVING_DISTANCE / (_HALVING_DISTANCE + max(start - 1 - token, token - end))
            self._nearness[self._slots[slot]] += (near * (1.0 if opening <= token < closing else _OTHER_SENTENCE)) ** 2
        return count

    @cython.cfunc
    @cython.nogil
    def _weigh(self, first: Index, end: Index) -> cython.void:
        squares = 1e-9
        for feature in range(first, end):
            self._nearness[feature] = sqrt(self._nearness[feature])
            self._values[feature] = self._nearness[feature] * weight_of(self._idf, self._terms[feature])
            squares += self._values[feature] * self._values[feature]
        norm = sqrt(squares)
        for feature in range(first, end):
            self._values[feature] /= norm
