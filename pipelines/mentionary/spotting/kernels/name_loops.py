"""The rules by which a date, an office or a score is no name."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.mentionary.kernels.ordering import find
from cython.cimports.mentionary.kernels.views import (
    Bytes,
    Doubles,
    FloatRows,
    Int32s,
    Int64Rows,
    Int64s,
    Key,
    Marks,
    OutMarks,
)
from cython.cimports.mentionary.spotting.word_columns import CAPITAL as CAPITAL_SHARE
from cython.cimports.mentionary.text.codes import (
    CAPITAL,
    CAPITAL_THEN_LOWER,
    CAPITALISED,
    CASE,
    LOWER,
    LOWER_THEN_CAPITAL,
    NO_CASE,
    OPEN,
    OPENING,
    SHOUTED,
    WORD,
)
from cython.cimports.mentionary.text.kernels.terms import extended, looks_like_a_person

if TYPE_CHECKING:
    from mentionary.arrays import Array
    from mentionary.text.analyzer import Tokens

_USUALLY_A_NAME = 0.79  # the share of a word's uses that have a capital


def word_kinds(spellings: list[str], vocabulary: Int64Rows) -> tuple[Array, Array]:
    """Marks the rows of a vocabulary that are numbers, and those of one character. Some scripts have no case either."""
    is_number: OutMarks = np.empty(len(spellings), bool)
    is_letter: OutMarks = np.empty(len(spellings), bool)
    spelling: str
    for code, spelling in enumerate(spellings):
        is_number[code] = vocabulary[code, CASE] == NO_CASE and not spelling[0].isalpha()
        is_letter[code] = len(spelling) == 1
    return is_number.base, is_letter.base


def runs_of_numbers(codes: Int32s, is_number: Marks, starts: Int64s, ends: Int64s) -> list[int]:
    """Returns the ranges that are several numbers and nothing else."""
    rows = []
    for row in range(len(starts)):
        token = starts[row]
        while token < ends[row] and is_number[codes[token]]:
            token += 1
        if token == ends[row] > starts[row] + 1:
            rows.append(row)
    return rows


@cython.final
@cython.cclass
class NameJudge:
    """Judges the mentions that were found in one text."""

    _codes: Int32s
    _gaps: Bytes
    _vocabulary: Int64Rows
    _starts: Int64s
    _ends: Int64s
    _is_name: OutMarks

    def __init__(self, tokens: Tokens, starts: Int64s, ends: Int64s, shapes: Int64s, are_proper: Marks) -> None:
        """A mention is a name for its capitals. A sentence's first word is one if it is one elsewhere."""
        self._codes, self._gaps, self._vocabulary = tokens
        self._starts, self._ends, self._is_name = starts, ends, np.empty(len(starts), bool)
        is_named: OutMarks = np.zeros(len(self._vocabulary), bool)
        with cython.nogil:
            for row in range(len(shapes)):
                is_single: cython.bint = self._ends[row] - self._starts[row] == 1
                self._is_name[row] = shapes[row] in (CAPITAL, CAPITAL_THEN_LOWER, LOWER_THEN_CAPITAL, SHOUTED)
                self._is_name[row] |= are_proper[row] and not (is_single and shapes[row] == LOWER)
                is_named[self._codes[self._starts[row]]] |= self._is_name[row] and is_single
            for row in range(len(shapes)):
                if self._ends[row] - self._starts[row] == 1 and shapes[row] == OPENING:
                    self._is_name[row] |= is_named[self._codes[self._starts[row]]]

    def names(self) -> Array:
        """Marks the mentions that are still taken for names."""
        return self._is_name.base

    def drop_dates(self, is_number: Marks, is_letter: Marks, aliases: Int64s, days: Int64Rows) -> None:
        """Drops numbers, single letters and months. `days` has the keys of a month's last days, and of later ones."""
        with cython.nogil:
            for row in range(len(self._starts)):
                start, words = self._starts[row], self._ends[row] - self._starts[row]
                for token in range(start, self._ends[row]):
                    words -= is_number[self._codes[token]]
                if not (words and self._is_name[row]):
                    self._is_name[row] = False
                elif words == 1:
                    code = self._codes[start + is_number[self._codes[start]]]
                    self._is_name[row] = not _is_month(aliases, self._vocabulary[code, WORD], days)
                    if is_letter[code] and self._ends[row] == start + 1 and self._vocabulary[code, CASE] == CAPITALISED:
                        self._is_name[row] = False

    def drop_offices(self, link_probabilities: Doubles, given_names: Int64s, statistics: FloatRows) -> None:
        """Drops what ends in an ordinary word right before a person's name: `Finance Minister`."""
        with cython.nogil:
            for row in range(len(self._starts) - 1):
                start, end = self._starts[row + 1], self._ends[row + 1]
                if self._ends[row] != start or self._gaps[start] != OPEN or link_probabilities[row] >= 1:
                    continue
                if statistics[self._codes[start - 1], CAPITAL_SHARE] >= _USUALLY_A_NAME:
                    continue
                if looks_like_a_person(self._codes, self._gaps, self._vocabulary, start, end, given_names):
                    self._is_name[row] = False


@cython.cfunc
@cython.nogil
def _is_month(aliases: Int64s, word: Key, days: Int64Rows) -> cython.bint:
    """In any language, a month is a word that the wiki links with the last days, but with no number beyond them."""
    for is_beyond in range(2):
        for column in range(days.shape[1]):
            day: Key = days[is_beyond, column]
            if (find(aliases, extended(word, day)) >= 0 or find(aliases, extended(day, word)) >= 0) == is_beyond:
                return False
    return True
