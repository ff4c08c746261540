"""A lexicon's phrases in running text, and counts of how words and phrases are linked."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.mentionary.kernels.views import (
    ByteRows,
    Bytes,
    Index,
    Int32s,
    Int64Rows,
    Int64s,
    OutFloatRows,
    OutInt32Rows,
    OutInt32s,
    OutInt64Rows,
    OutInt64s,
    Term,
    filled,
)
from cython.cimports.mentionary.spotting.word_columns import (
    AFTER_LINK,
    BEFORE_LINK,
    CAPITAL,
    JOINS_LEFT,
    JOINS_RIGHT,
    SHARES,
)
from cython.cimports.mentionary.text.codes import CASE, LOWER_CASE, NO_CASE, OPEN, SENTENCE, SHAPES, WORD
from cython.cimports.mentionary.text.kernels.terms import extended, shape_of, table_size

if TYPE_CHECKING:
    from mentionary.arrays import Array
    from mentionary.text.analyzer import Tokens

_SLOT_MULTIPLIER = 0x9E3779B1


def phrase_keys(tokens: Tokens, first: Index, end: Index, reaches: list[Array], shortest: Index) -> tuple[Array, Array]:
    """Returns offsets and keys: for each token of `first:end`, its phrases that may be known, from 1 or 2 words up."""
    codes: Int32s = tokens.codes
    gaps: Bytes = tokens.gaps
    vocabulary: Int64Rows = tokens.vocabulary
    size, left_in_sentence = end - first, 0
    words: OutInt64s = np.empty(size, np.int64)
    offsets: OutInt64s = np.zeros(size + 1, np.int64)
    with cython.nogil:
        for start in range(size):
            words[start] = vocabulary[codes[first + start], WORD]
    reach: Bytes
    for reach in reaches:
        with cython.nogil:
            for start in range(size - 1):
                head: Term = extended(words[start], words[start + 1])
                offsets[start + 1] = max(offsets[start + 1], reach[head & (len(reach) - 1)])
    with cython.nogil:
        for start in range(size - 1, -1, -1):
            offsets[start + 1] = max(1, min(offsets[start + 1], left_in_sentence + 1))
            left_in_sentence = 0 if gaps[first + start] >= SENTENCE else left_in_sentence + 1
        for start in range(size):
            offsets[start + 1] += offsets[start] + 1 - shortest
    keys: OutInt64s = np.empty(offsets[size], np.int64)
    with cython.nogil:
        for start in range(size):
            key = words[start] if shortest > 1 else 0
            for step in range(offsets[start + 1] - offsets[start]):
                key = keys[offsets[start] + step] = extended(key, words[start + shortest - 1 + step])
    return offsets.base, keys.base


def likely_phrases(
    tokens: Tokens, probabilities: ByteRows, offsets: Int64s, rows: Int64s, floor: Index
) -> tuple[Array, Array, Array, Array]:
    """Returns what `link_probability.likely_phrases` does, from a lexicon's matches."""
    codes: Int32s = tokens.codes
    gaps: Bytes = tokens.gaps
    vocabulary: Int64Rows = tokens.vocabulary
    found: OutInt64Rows = np.empty((4, len(rows)), np.int64)
    count = 0
    with cython.nogil:
        for start in range(len(codes)):
            for place in range(offsets[start], offsets[start + 1]):
                row, end = rows[place], start + 1 + place - offsets[start]
                shape = shape_of(codes, gaps, vocabulary, start, end) if row >= 0 else 0
                if row >= 0 and probabilities[row, shape] >= floor:
                    found[0, count], found[1, count], found[2, count], found[3, count] = start, end, row, shape
                    count += 1
    return found.base[0, :count], found.base[1, :count], found.base[2, :count], found.base[3, :count]


def sightings(
    tokens: Tokens, first: Index, link_ends: Int32s, word_rows: Int64s, offsets: Int64s, rows: Int64s
) -> Array:
    """Returns the sightings of the page that starts at a token, from the rows of words and of longer phrases."""
    codes: Int32s = tokens.codes
    gaps: Bytes = tokens.gaps
    vocabulary: Int64Rows = tokens.vocabulary
    slots: OutInt32s = filled(np.empty(table_size(len(offsets) + len(rows)), np.int32), -1)
    found: OutInt64s = np.empty(len(offsets) + len(rows), np.int64)
    count = linked_until = 0
    with cython.nogil:
        for start in range(first, first + len(offsets) - 1):
            linked_until, own = max(linked_until, link_ends[start]), offsets[start - first]
            for end in range(start + 1, start + 2 + offsets[start - first + 1] - own):
                row = rows[own + end - start - 2] if end > start + 1 else word_rows[codes[start]]
                if row < 0 or (end <= linked_until and end != link_ends[start]):
                    continue
                code = row * SHAPES + shape_of(codes, gaps, vocabulary, start, end)
                slot = (code * _SLOT_MULTIPLIER >> 8) & (len(slots) - 1)
                while slots[slot] >= 0 and found[slots[slot]] >> 1 != code:
                    slot = (slot + 1) & (len(slots) - 1)
                if slots[slot] < 0:
                    slots[slot], found[count], count = count, code << 1, count + 1
                found[slots[slot]] |= end == link_ends[start]
    return found.base[:count].copy()


def count_words(tokens: Tokens, starts: Int64s, ends: Int64s, links: Int32s) -> Array:
    """Returns what `word_statistics.count` does."""
    codes: Int32s = tokens.codes
    gaps: Bytes = tokens.gaps
    cases: Bytes = tokens.vocabulary[:, CASE].astype(np.uint8)
    counts: OutInt32Rows = np.zeros((len(cases), 2 * SHARES), np.int32)
    with cython.nogil:
        for page in range(len(starts)):
            for token in range(starts[page], ends[page]):
                code = codes[token]
                has_capital = 1 if LOWER_CASE < cases[code] < NO_CASE else 0
                if gaps[token] < SENTENCE and cases[code] != NO_CASE:
                    counts[code, CAPITAL] += 1
                    counts[code, SHARES + CAPITAL] += has_capital
                for other in range(token - 1, token + 2, 2):
                    joins = (JOINS_LEFT if other < token else JOINS_RIGHT) + has_capital
                    borders = AFTER_LINK if other < token else BEFORE_LINK
                    counts[code, borders] += 1
                    if starts[page] <= other < ends[page] and links[other] and gaps[max(token, other)] == OPEN:
                        counts[code, SHARES + borders] += links[other] != links[token]
                        if LOWER_CASE < cases[codes[other]] < NO_CASE:
                            counts[code, joins] += 1
                            counts[code, SHARES + joins] += links[other] == links[token]
    return counts.base


def statistics_of(values: ByteRows, unseen: Bytes, rows: Int64s) -> Array:
    """Returns some rows of the word statistics as shares. Row -1 has those of an unseen word."""
    shares: OutFloatRows = np.empty((len(rows), len(unseen)), np.float32)
    highest: cython.float = 255
    with cython.nogil:
        for word in range(len(rows)):
            for column in range(len(unseen)):
                shares[word, column] = (values[rows[word], column] if rows[word] >= 0 else unseen[column]) / highest
    return shares.base
