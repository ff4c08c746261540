"""Coreference needs more mentions than were asked for: surnames alone, and the names that others may be short for."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.mentionary.core.batch import SUPPORTING, SURNAME
from cython.cimports.mentionary.kernels.ordering import slot_of_key
from cython.cimports.mentionary.kernels.views import (
    Bytes,
    Index,
    Int32s,
    Int64Rows,
    Int64s,
    Key,
    OutInt64Rows,
    OutInt64s,
    OutMarks,
)
from cython.cimports.mentionary.text.codes import CAPITAL, CAPITALISED, CASE, LOWER, LOWER_CASE, OPEN, OPENING
from cython.cimports.mentionary.text.kernels.terms import (
    extended,
    initials_of,
    looks_like_a_person,
    shape_of,
    table_size,
)

if TYPE_CHECKING:
    from mentionary.arrays import Array
    from mentionary.core.batch import TokenTable


@cython.final
@cython.cclass
class NameFinder:
    """Collects further mentions beside some token ranges."""

    _codes: Int32s
    _gaps: Bytes
    _vocabulary: Int64Rows
    _letters: Int64s
    _documents: Int64s
    _starts: Int64s
    _ends: Int64s
    _is_short_word: OutMarks  # by code: whether it ends a mention that may be a short form
    _table: OutInt64s  # of the mentions' ranges, and of each document's acronyms
    _found: OutInt64Rows
    _count: Index

    def __init__(self, table: TokenTable, starts: Int64s, ends: Int64s) -> None:
        self._codes, self._gaps, self._vocabulary = table.analysis.tokens
        self._letters, self._documents, self._starts, self._ends = table.letters, table.documents, starts, ends
        self._is_short_word = np.zeros(len(self._vocabulary), bool)
        self._table = np.zeros(table_size(2 * len(starts) + len(self._codes) // 2), np.int64)
        self._found, self._count = np.empty((3, 2 * len(self._codes)), np.int64), 0
        with cython.nogil:
            for row in range(len(starts)):
                start, end = starts[row], ends[row]
                if end > start:
                    self._enter(start << 32 | end)
                    if shape_of(self._codes, self._gaps, self._vocabulary, start, end) != LOWER:
                        self._is_short_word[self._codes[end - 1]] = True
                    if end == start + 1 and self._initials(start, end):
                        self._enter(self._initials(start, end))

    def found(self) -> Array:
        """Returns the starts, the ends and the roles of all that it has added."""
        return self._found.base[:, : self._count]

    def add_surnames(self) -> None:
        """Adds the capitalised words outside all mentions that are spelt as the first or last word of a long name."""
        is_in_a_name: OutMarks = np.zeros(len(self._vocabulary), bool)
        is_taken: OutMarks = np.zeros(len(self._codes), bool)
        with cython.nogil:
            for row in range(len(self._starts)):
                start, end = self._starts[row], self._ends[row]
                is_taken[start:end] = True
                shape = shape_of(self._codes, self._gaps, self._vocabulary, start, end) if end - start > 1 else LOWER
                if shape in (CAPITAL, OPENING):
                    is_in_a_name[self._codes[start]] = is_in_a_name[self._codes[end - 1]] = True
            for token in range(len(self._codes)):
                if is_in_a_name[self._codes[token]] and not is_taken[token] and self._is_capitalised(token):
                    self._is_short_word[self._codes[token]] = True
                    self._add(token, token + 1, SURNAME)

    def add_people(self, given_names: Int64s) -> None:
        """Adds the whole runs of capitals that look like a person's name, if a mention may be short for them."""
        start = 0
        with cython.nogil:
            while start < len(self._codes):
                end = start + 1
                if self._is_capitalised(start):
                    while end < len(self._codes) and self._gaps[end] == OPEN and self._is_capitalised(end):
                        end += 1
                    if looks_like_a_person(self._codes, self._gaps, self._vocabulary, start, end, given_names):
                        self._offer(start, end)
                start = end

    def add_long_names(self, starts: Int64s, ends: Int64s) -> None:
        """Adds those of some phrases, which do not overlap, that have a capital and that a mention may be short for."""
        with cython.nogil:
            for row in range(len(starts)):
                if ends[row] - starts[row] > 1 and self._vocabulary[self._codes[starts[row]], CASE] != LOWER_CASE:
                    self._offer(starts[row], ends[row])

    @cython.cfunc
    @cython.nogil
    def _offer(self, start: Index, end: Index) -> cython.void:
        is_wanted: cython.bint = self._is_short_word[self._codes[start]] or self._is_short_word[self._codes[end - 1]]
        if not is_wanted and self._initials(start, end):
            is_wanted = self._table[slot_of_key(self._table, self._initials(start, end))] != 0
        if is_wanted and self._enter(start << 32 | end):
            self._add(start, end, SUPPORTING)

    @cython.cfunc
    @cython.nogil
    def _enter(self, key: Key) -> cython.bint:
        """Returns whether the key is new."""
        slot = slot_of_key(self._table, key)
        is_new: cython.bint = not self._table[slot]
        self._table[slot] = key
        return is_new

    @cython.cfunc
    @cython.nogil
    def _add(self, start: Index, end: Index, role: Index) -> cython.void:
        self._found[0, self._count], self._found[1, self._count], self._found[2, self._count] = start, end, role
        self._count += 1

    @cython.cfunc
    @cython.nogil
    def _initials(self, start: Index, end: Index) -> Key:
        key = initials_of(self._codes, self._vocabulary, self._letters, start, end)
        return extended(key, self._documents[start]) if key else 0

    @cython.cfunc
    @cython.nogil
    def _is_capitalised(self, token: Index) -> cython.bint:
        return self._vocabulary[self._codes[token], CASE] == CAPITALISED
