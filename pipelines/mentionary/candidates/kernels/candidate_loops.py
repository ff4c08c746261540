"""A mention's senses are cut to a shortlist."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.mentionary.kb.aliases import EXACT, MAX_MODELLED_SENSES
from cython.cimports.mentionary.kernels.views import (
    Bytes,
    Index,
    Int32s,
    Int64Rows,
    Int64s,
    Key,
    OutInt64s,
    TermWeights,
)
from cython.cimports.mentionary.text.codes import CASE, LOWER_CASE, MIN_IDF, SENTENCE, WORD
from cython.cimports.mentionary.text.kernels.terms import weight_of

if TYPE_CHECKING:
    from mentionary.arrays import Array
    from mentionary.kb.aliases import AliasTable
    from mentionary.text.analyzer import Tokens

_MAX_UNLINKED_SENSES = 16


def shortlist(aliases: AliasTable, alias_rows: Int64s, similar: Int64Rows, most: Index) -> tuple[Array, Array, Array]:
    """Takes the most used senses and any that has the mention as its title or redirect, up to `most`."""
    sense_offsets: Int32s = aliases.sense_offsets
    entities: Int64s = aliases.senses
    articles: Int32s = aliases.article_counts
    name_kinds: Bytes = aliases.name_kinds
    capacity = (min(most, 2 * MAX_MODELLED_SENSES) + similar.shape[1]) * len(alias_rows)
    offsets: OutInt64s = np.zeros(len(alias_rows) + 1, np.int64)
    senses: OutInt64s = np.empty(capacity, np.int64)
    keys: OutInt64s = np.empty(capacity, np.int64)
    count = 0
    with cython.nogil:
        for use in range(len(alias_rows)):
            row, unlinked = alias_rows[use], 0
            for sense in range(sense_offsets[row] if row >= 0 else 0, sense_offsets[row + 1] if row >= 0 else 0):
                unlinked += 0 if articles[sense] else 1
                if unlinked > _MAX_UNLINKED_SENSES or count - offsets[use] == most:
                    break
                if count - offsets[use] < MAX_MODELLED_SENSES * (2 if name_kinds[sense] & EXACT else 1):
                    senses[count], keys[count] = sense, entities[sense]
                    count += 1
            for rank in range(similar.shape[1]):
                if similar[use, rank] and not _is_listed(keys, offsets[use], count, similar[use, rank]):
                    senses[count], keys[count] = -1, similar[use, rank]
                    count += 1
            offsets[use + 1] = count
    return offsets.base, senses.base[:count], keys.base[:count]


@cython.cfunc
@cython.nogil
def _is_listed(keys: OutInt64s, first: Index, end: Index, key: Key) -> cython.bint:
    while first < end and keys[first] != key:
        first += 1
    return first < end


def led_by_small_words(tokens: Tokens, starts: Int64s, ends: Int64s, idf: TermWeights) -> Array:
    """Returns the ranges whose first word says nothing and need have no capital, before a word that has one."""
    codes: Int32s = tokens.codes
    gaps: Bytes = tokens.gaps
    vocabulary: Int64Rows = tokens.vocabulary
    found: OutInt64s = np.empty(len(starts), np.int64)
    count = 0
    with cython.nogil:
        for row in range(len(starts)):
            first = starts[row]
            if ends[row] - first < 2 or weight_of(idf, vocabulary[codes[first], WORD]) >= MIN_IDF:
                continue
            is_small: cython.bint = vocabulary[codes[first], CASE] == LOWER_CASE or gaps[first] >= SENTENCE
            if is_small and vocabulary[codes[first + 1], CASE] != LOWER_CASE:
                found[count], count = row, count + 1
    return found.base[:count]
