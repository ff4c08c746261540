"""The case model's features, which `case_features` lists, are filled in."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.libc.math import log, log1p
from cython.cimports.mentionary.kb.aliases import SURNAME
from cython.cimports.mentionary.kernels.ordering import slot_of_key, sum_between
from cython.cimports.mentionary.kernels.views import (
    ByteRows,
    Bytes,
    FloatRows,
    Floats,
    FloatVectors,
    Int32s,
    Int64s,
    Marks,
    OutFloatRows,
    OutInt64s,
    OutMarks,
    filled,
)
from cython.cimports.mentionary.reading.case_features import (
    ARTICLES,
    AS_CAPITAL,
    AS_LOWER,
    AS_SHOUTED,
    CAPITAL_LOGIT,
    ENDS_NAME,
    EVER_AFTER_GIVEN_NAME,
    EVER_BEFORE_NAME,
    EVER_ENDS_NAME,
    EVER_STARTS_NAME,
    FIRST_STATISTIC,
    HAS_NO_CASE,
    IN_CONCEPT,
    IN_NAME,
    IS_GIVEN_NAME,
    IS_SURNAME,
    IS_THERE,
    NAME_ARTICLES,
    NAME_LENGTH,
    STARTS_NAME,
    USES,
)
from cython.cimports.mentionary.spotting.word_columns import CAPITAL as CAPITAL_SHARE
from cython.cimports.mentionary.spotting.word_columns import SEEN
from cython.cimports.mentionary.text.codes import CAPITAL, LOWER, NO_CASE, OPEN, SHOUTED
from cython.cimports.mentionary.text.kernels.terms import extended, table_size

if TYPE_CHECKING:
    from mentionary.arrays import Array
    from mentionary.kb.aliases import AliasTable
    from mentionary.kb.lexicon import Lexicon

_SUREST = 0.004
_SURE_NAME, _WELL_LINKED, _WELL_KNOWN = 3.0, 2.0, 0.2  # a logit, and logarithms of articles and of uses


def add_words(x: OutFloatRows, cases: Int64s, statistics: FloatRows, is_given_name: Marks) -> None:
    """Adds the statistics of each token's word."""
    with cython.nogil:
        for token in range(len(cases)):
            share = min(max(statistics[token, CAPITAL_SHARE], _SUREST), 1 - _SUREST)
            x[token, IS_THERE], x[token, CAPITAL_LOGIT] = 1, log(share / (1 - share))
            x[token, IS_GIVEN_NAME], x[token, HAS_NO_CASE] = is_given_name[token], cases[token] == NO_CASE
            for column in range(statistics.shape[1]):
                x[token, FIRST_STATISTIC + column] = statistics[token, column]


def add_phrases(
    x: OutFloatRows, gaps: Bytes, offsets: Int64s, rows: Int64s, lexicon: Lexicon, aliases: AliasTable
) -> tuple[Array, Array]:
    """Adds the lexicon's matches. Returns each token's own alias row, and that of the likeliest name that holds it."""
    by_shape: ByteRows = lexicon.probabilities
    is_proper: Marks = lexicon.is_proper
    sense_offsets: Int32s = aliases.sense_offsets
    article_counts: Int32s = aliases.article_counts
    name_kinds: Bytes = aliases.name_kinds
    word_rows: OutInt64s = filled(np.empty(len(gaps), np.int64), -1)
    name_rows: OutInt64s = filled(np.empty(len(gaps), np.int64), -1)
    with cython.nogil:
        for start in range(len(gaps)):
            for length in range(1, 1 + offsets[start + 1] - offsets[start]):
                row, last = rows[offsets[start] + length - 1], start + length - 1
                if length > 1 and gaps[last] != OPEN:
                    break
                if row < 0:
                    continue
                articles = log1p(sum_between(article_counts, sense_offsets[row], sense_offsets[row + 1]))
                as_capital, as_lower = by_shape[row, CAPITAL] / 255.0, by_shape[row, LOWER] / 255.0
                if length == 1:
                    word_rows[start], x[start, AS_CAPITAL], x[start, AS_LOWER] = row, as_capital, as_lower
                    x[start, AS_SHOUTED], x[start, ARTICLES] = by_shape[row, SHOUTED] / 255.0, articles
                    for sense in range(sense_offsets[row], sense_offsets[row + 1]):
                        if name_kinds[sense] & SURNAME:
                            x[start, IS_SURNAME] = 1
                elif is_proper[row]:
                    x[start, STARTS_NAME] = max(x[start, STARTS_NAME], as_capital)
                    x[last, ENDS_NAME] = max(x[last, ENDS_NAME], as_capital)
                    for token in range(start, last + 1):
                        if as_capital > x[token, IN_NAME]:
                            name_rows[token], x[token, IN_NAME] = row, as_capital
                        x[token, NAME_LENGTH] = max(x[token, NAME_LENGTH], min(length, 5))
                        x[token, NAME_ARTICLES] = max(x[token, NAME_ARTICLES], articles)
                else:
                    for token in range(start, last + 1):
                        x[token, IN_CONCEPT] = max(x[token, IN_CONCEPT], as_lower)
    return word_rows.base, name_rows.base


def add_other_uses(x: OutFloatRows, gaps: Bytes, spellings: Int64s, documents: Int64s) -> None:
    """Adds the most that any use of each token's word has: `jobs` is a name in a text that has `steve jobs`."""
    table: OutInt64s = np.zeros(table_size(len(gaps)), np.int64)
    firsts: OutInt64s = np.empty(len(table), np.int64)
    words: OutInt64s = np.empty(len(gaps), np.int64)  # by token: its word's first use in the document
    most: OutFloatRows = np.zeros((len(gaps), USES + 1), np.float32)
    share = FIRST_STATISTIC + CAPITAL_SHARE
    with cython.nogil:
        for token in range(len(words)):
            key = extended(documents[token] + 1, spellings[token])
            slot = slot_of_key(table, key)
            if not table[slot]:
                table[slot], firsts[slot] = key, token
            word = words[token] = firsts[slot]
            most[word, EVER_STARTS_NAME] = max(most[word, EVER_STARTS_NAME], x[token, STARTS_NAME])
            most[word, EVER_ENDS_NAME] = max(most[word, EVER_ENDS_NAME], x[token, ENDS_NAME])
            if token and gaps[token] == OPEN:
                after_given_name = x[token - 1, IS_GIVEN_NAME] * x[token - 1, share]
                most[word, EVER_AFTER_GIVEN_NAME] = max(most[word, EVER_AFTER_GIVEN_NAME], after_given_name)
            if token + 1 < len(words) and gaps[token + 1] == OPEN:
                most[word, EVER_BEFORE_NAME] = max(most[word, EVER_BEFORE_NAME], x[token + 1, share])
            most[word, USES] += 1
        for token in range(len(words)):
            for column in range(EVER_STARTS_NAME, USES):
                x[token, column] = most[words[token], column]
            x[token, USES] = log(most[words[token], USES])


def with_neighbours(by_word: FloatVectors, gaps: Bytes, places: Int64s) -> Array:
    """Returns the features of each place's word, of the word before and of the one after, where those are adjacent."""
    width = by_word.shape[1]
    x: OutFloatRows = np.zeros((len(places), 3 * width), np.float32)
    with cython.nogil:
        for row in range(len(places)):
            place = places[row]
            has_left: cython.bint = place > 0 and gaps[place] == OPEN
            has_right: cython.bint = place + 1 < len(gaps) and gaps[place + 1] == OPEN
            for column in range(width):
                x[row, column] = by_word[place, column]
                x[row, width + column] = by_word[place - 1, column] if has_left else 0
                x[row, 2 * width + column] = by_word[place + 1, column] if has_right else 0
    return x.base


def have_capitals(x: FloatVectors, logits: Floats) -> Array:
    """Marks the words that get a capital. An ordinary word beside a name gets one only if that is sure."""
    width = x.shape[1] // 3
    marks: OutMarks = np.empty(len(x), bool)
    with cython.nogil:
        for row in range(len(x)):
            floor = 0.0
            is_known: cython.bint = x[row, CAPITAL_LOGIT] < _SURE_NAME and x[row, FIRST_STATISTIC + SEEN] > _WELL_KNOWN
            if is_known and not (x[row, IN_NAME] or x[row, EVER_STARTS_NAME] or x[row, EVER_ENDS_NAME]):
                for side in range(1, 3):
                    beside = side * width
                    if x[row, beside + CAPITAL_LOGIT] > _SURE_NAME and x[row, beside + ARTICLES] > _WELL_LINKED:
                        floor = _SURE_NAME
            marks[row] = logits[row] > floor
    return marks.base
