"""Where does case say nothing, as in a headline or a query?"""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.mentionary.kernels.views import Bytes, FloatRows, Index, Int64s, OutMarks
from cython.cimports.mentionary.spotting.word_columns import CAPITAL, SEEN
from cython.cimports.mentionary.text.codes import ALL_CAPITALS, CAPITALISED, LOWER_CASE, NO_CASE, SENTENCE

if TYPE_CHECKING:
    from mentionary.arrays import Array

_SHOUTED_WORDS, _HEADLINE_WORDS, _LONG_HEADLINE_WORDS = 2, 2, 5
# These are shares of a word's uses that have a capital.
_SMALL_WORD, _ORDINARY_WORD, _SURE_NAME = 0.05, 0.3, 0.97
_WELL_KNOWN = 0.2  # about 40 uses


@cython.final
@cython.cclass
class CaseJudge:
    """Marks the tokens of a text whose case says nothing. No run goes past its sentence."""

    _cases: Int64s
    _gaps: Bytes
    _statistics: FloatRows
    _marks: OutMarks

    def __init__(self, cases: Int64s, gaps: Bytes, statistics: FloatRows) -> None:
        self._cases, self._gaps, self._statistics, self._marks = cases, gaps, statistics, np.zeros(len(cases), bool)

    def marks(self) -> Array:
        """Marks careless sentences, runs all in capitals, and runs in which ordinary words have a capital."""
        first, size = 0, len(self._cases)
        with cython.nogil:
            for end in range(1, size + 1):
                if end == size or self._gaps[end] >= SENTENCE:
                    cased = self._mark_careless(first, end)
                    self._mark_shouts(first, end)
                    self._mark_headline(first, end, cased)
                    first = end
        return self._marks.base

    @cython.cfunc
    @cython.nogil
    def _mark_careless(self, first: Index, end: Index) -> Index:
        """Returns the number of the sentence's words that have a case."""
        lower = slips = capitals = inner_capitals = 0
        for token in range(first, end):
            if self._cases[token] == LOWER_CASE:
                lower += 1
                if self._statistics[token, CAPITAL] > _SURE_NAME and self._statistics[token, SEEN] > _WELL_KNOWN:
                    slips += 1
            elif self._cases[token] != NO_CASE:
                capitals += 1
                # A phone gives the first word a capital, so `Flights to london` is as careless as `flights`.
                inner_capitals += 1 if self._gaps[token] < SENTENCE else 0
        for token in range(first, end if not capitals or slips > inner_capitals else first):
            self._marks[token] = self._cases[token] == LOWER_CASE
        return lower + capitals

    @cython.cfunc
    @cython.nogil
    def _mark_shouts(self, first: Index, end: Index) -> cython.void:
        shouted = ordinary = 0
        for token in range(first, end + 1):
            if token == end or self._cases[token] in (LOWER_CASE, CAPITALISED):
                for inner in range(first, token if shouted >= _SHOUTED_WORDS and ordinary else first):
                    self._marks[inner] |= self._cases[inner] == ALL_CAPITALS
                first, shouted, ordinary = token, 0, 0
            elif self._cases[token] == ALL_CAPITALS:
                shouted += 1
                ordinary += 1 if self._statistics[token, CAPITAL] < _ORDINARY_WORD else 0

    @cython.cfunc
    @cython.nogil
    def _mark_headline(self, first: Index, end: Index, cased: Index) -> cython.void:
        """A headline opens its sentence, and may leave one small word at a time in lower case."""
        token, lower, capitals, telltales = first, 0, 0, 0
        while token < end:
            share = self._statistics[token, CAPITAL]
            if self._cases[token] == LOWER_CASE:
                if token > first and (share > _SMALL_WORD or self._cases[token - 1] == LOWER_CASE):
                    break
                lower += 1
            elif self._cases[token] != NO_CASE:
                capitals += 1
                telltales += 1 if share < _ORDINARY_WORD and self._gaps[token] < SENTENCE else 0
            token += 1
        if self._gaps[first] < SENTENCE or telltales < _HEADLINE_WORDS or telltales <= 2 * lower:
            return
        # In a longer sentence, a short run is a name: `Reporters Without Borders`.
        if lower + capitals == cased or telltales >= _LONG_HEADLINE_WORDS:
            for inner in range(first, token):
                self._marks[inner] |= LOWER_CASE < self._cases[inner] < NO_CASE
