"""The learned spotter's proposals, and their features."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.libc.math import log, sqrt
from cython.cimports.mentionary.kernels.ordering import sum_between
from cython.cimports.mentionary.kernels.views import (
    ByteRows,
    Bytes,
    Doubles,
    FloatRows,
    Index,
    Int32s,
    Int64Rows,
    Int64s,
    Marks,
    OutDoubles,
    OutFloatRows,
    OutInt64Rows,
    OutInt64s,
    OutMarks,
)
from cython.cimports.mentionary.spotting.proposal_features import (
    ARTICLES,
    BIAS,
    BORDERS,
    CAPITAL_PROBABILITY,
    CAPITAL_SHARE,
    CONFIDENCE,
    CROSSING_PROBABILITY,
    FIRST_OF_WORDS,
    HAS_CAPITAL,
    HAS_NO_CASE,
    HOW_SEEN,
    INNER_PROBABILITY,
    IS_ADJACENT,
    IS_GIVEN_NAME,
    IS_KNOWN,
    IS_NAMED,
    IS_ONE_WORD,
    IS_OPENING,
    IS_PROPER,
    IS_PUNCTUATED,
    IS_SHOUTED,
    IS_TWO_WORDS,
    LEAST_CAPITAL,
    LEFT_JOIN,
    LENGTH,
    LINK_PROBABILITY,
    LOG_PROBABILITY,
    LOWER_PROBABILITY,
    LOWER_WORDS,
    OUTER_PROBABILITY,
    RIGHT_JOIN,
    WEAKEST_JOIN,
    WORD_FEATURES,
    WORDS_DESCRIBED,
)
from cython.cimports.mentionary.spotting.word_columns import (
    AFTER_LINK,
    BEFORE_LINK,
    CAPITAL,
    JOINS_LEFT,
    JOINS_RIGHT,
    OPTIONAL,
    SEEN,
)
from cython.cimports.mentionary.spotting.word_statistics import SUFFIX_SHARE
from cython.cimports.mentionary.text.codes import (
    ALL_CAPITALS,
    LOWER,
    LOWER_CASE,
    NO_CASE,
    OPEN,
    OPENING,
    PUNCTUATED,
    SENTENCE,
)
from cython.cimports.mentionary.text.codes import CAPITAL as CAPITAL_SHAPE
from cython.cimports.mentionary.text.kernels.terms import shape_of

if TYPE_CHECKING:
    from mentionary.arrays import Array
    from mentionary.kb.aliases import AliasTable
    from mentionary.kb.lexicon import Lexicon
    from mentionary.spotting.proposal_features import Proposals
    from mentionary.text.analyzer import Tokens

_MAX_NAME_WORDS = 8
_MIN_PROBABILITY_BYTE = 30  # 1.4%
_MIN_JOIN = 0.02
# The least probability of a link. Acronyms, and long or unknown runs of capitals, are names even if few editors would
# link them. A known word with a capital may be `Tuesday`.
_NAME_FLOOR, _WORD_FLOOR, _CONCEPT_FLOOR = 0.03, 0.25, 0.1
_COMMON_WORD = 0.35  # about 600 uses


def propose(
    tokens: Tokens, cases: Int64s, statistics: FloatRows, probabilities: ByteRows, offsets: Int64s, rows: Int64s
) -> Array:
    """Returns the fields of `Proposals` as the rows of one array, given the lexicon's matches."""
    codes: Int32s = tokens.codes
    gaps: Bytes = tokens.gaps
    vocabulary: Int64Rows = tokens.vocabulary
    size, count = len(codes), 0
    found: OutInt64Rows = np.empty((4, len(rows) + _MAX_NAME_WORDS * size), np.int64)
    with cython.nogil:
        for start in range(size):
            known, named = offsets[start + 1] - offsets[start], 1 if _has_capital(cases[start]) else 0
            while 0 < named < min(_MAX_NAME_WORDS, size - start) and _goes_on(gaps, cases, statistics, start + named):
                named += 1
            for length in range(1, 1 + max(known, named)):
                end, row = start + length, rows[offsets[start] + length - 1] if length <= known else -1
                is_name: cython.bint = length <= named and cases[end - 1] != LOWER_CASE
                if is_name or row >= 0:
                    shape = shape_of(codes, gaps, vocabulary, start, end)
                    if is_name or probabilities[row, shape] >= _MIN_PROBABILITY_BYTE:
                        found[0, count], found[1, count], found[2, count], found[3, count] = start, end, row, shape
                        count += 1
    return found.base[:, :count].copy()


@cython.cfunc
@cython.nogil
def _has_capital(case: Index) -> cython.bint:
    return LOWER_CASE < case < NO_CASE


@cython.cfunc
@cython.nogil
def _goes_on(gaps: Bytes, cases: Int64s, statistics: FloatRows, token: Index) -> cython.bint:
    """A name may hold the lower-case words that links do, such as `of` and `van`."""
    joins = max(statistics[token, JOINS_LEFT], statistics[token, JOINS_RIGHT])
    return gaps[token] == OPEN and (cases[token] != LOWER_CASE or joins > _MIN_JOIN)


def add_known(x: OutFloatRows, rows: Int64s, shapes: Int64s, lexicon: Lexicon, aliases: AliasTable) -> None:
    """Adds what the lexicon and the alias table say of each known proposal."""
    probabilities: ByteRows = lexicon.probabilities
    is_proper: Marks = lexicon.is_proper
    sense_offsets: Int32s = aliases.sense_offsets
    article_counts: Int32s = aliases.article_counts
    name_kinds: Bytes = aliases.name_kinds
    with cython.nogil:
        for i in range(len(rows)):
            row = rows[i]
            if row < 0:
                continue
            x[i, IS_KNOWN], x[i, IS_PROPER] = 1, is_proper[row]
            x[i, LINK_PROBABILITY] = probabilities[row, shapes[i]] / 255.0
            x[i, LOG_PROBABILITY] = log(x[i, LINK_PROBABILITY] + 0.05)
            x[i, LOWER_PROBABILITY] = probabilities[row, LOWER] / 255.0
            x[i, CAPITAL_PROBABILITY] = probabilities[row, CAPITAL_SHAPE] / 255.0
            usual = sense_offsets[row]
            articles = sum_between(article_counts, usual, sense_offsets[row + 1])
            x[i, ARTICLES], x[i, CONFIDENCE] = log(1 + articles), article_counts[usual] / (articles + 0.5)
            x[i, IS_NAMED] = name_kinds[usual] > 0


def add_words(
    x: OutFloatRows, found: Proposals, gaps: Bytes, cases: Int64s, statistics: FloatRows, is_given_name: Marks
) -> None:
    """Adds how each proposal is written, and the statistics of its first and last word and of two on each side."""
    starts: Int64s = found.starts
    ends: Int64s = found.ends
    shapes: Int64s = found.shapes
    with cython.nogil:
        for i in range(len(starts)):
            start, end = starts[i], ends[i]
            x[i, BIAS], x[i, IS_ONE_WORD], x[i, IS_TWO_WORDS] = 1, end - start == 1, end - start == 2
            x[i, LENGTH], x[i, IS_OPENING] = end - start, gaps[start] >= SENTENCE
            x[i, IS_SHOUTED], x[i, IS_PUNCTUATED] = cases[end - 1] == ALL_CAPITALS, shapes[i] == PUNCTUATED
            x[i, WEAKEST_JOIN] = x[i, LEAST_CAPITAL] = 1
            for token in range(start, end):
                x[i, LOWER_WORDS] += cases[token] == LOWER_CASE
                x[i, LEAST_CAPITAL] = min(x[i, LEAST_CAPITAL], statistics[token, CAPITAL])
                if token > start:
                    left = statistics[token - 1, JOINS_RIGHT + _has_capital(cases[token - 1])]
                    right = statistics[token, JOINS_LEFT + _has_capital(cases[token])]
                    x[i, WEAKEST_JOIN] = min(x[i, WEAKEST_JOIN], sqrt(left * right))
            for place in range(WORDS_DESCRIBED):
                is_left, distance, at = 1 - place % 2, place // 2, FIRST_OF_WORDS + place * WORD_FEATURES
                token = start - distance if is_left else end - 1 + distance
                if distance and not (0 <= token < len(cases) and gaps[token + is_left] == OPEN):
                    continue
                if distance > 1 and not x[i, at - 2 * WORD_FEATURES + IS_ADJACENT]:
                    continue
                has_capital = _has_capital(cases[token])
                x[i, at + HAS_CAPITAL], x[i, at + HAS_NO_CASE] = has_capital, cases[token] == NO_CASE
                x[i, at + IS_GIVEN_NAME], x[i, at + IS_ADJACENT] = has_capital and is_given_name[token], 1
                x[i, at + CAPITAL_SHARE], x[i, at + HOW_SEEN] = statistics[token, CAPITAL], statistics[token, SEEN]
                x[i, at + LEFT_JOIN] = statistics[token, JOINS_LEFT + has_capital]
                x[i, at + RIGHT_JOIN] = statistics[token, JOINS_RIGHT + has_capital]
                x[i, at + BORDERS] = sqrt(statistics[token, BEFORE_LINK if is_left else AFTER_LINK])


def add_rivals(x: OutFloatRows, starts: Int64s, ends: Int64s) -> None:
    """Adds the highest link probability of the proposals around each one, inside it and across its bounds."""
    with cython.nogil:
        for i in range(len(starts)):
            for j in range(i + 1, len(starts)):
                if starts[j] >= ends[i]:
                    break
                own, other = CROSSING_PROBABILITY, CROSSING_PROBABILITY
                if ends[j] <= ends[i]:
                    own, other = INNER_PROBABILITY, OUTER_PROBABILITY
                elif starts[j] == starts[i]:
                    own, other = OUTER_PROBABILITY, INNER_PROBABILITY
                x[i, own] = max(x[i, own], x[j, LINK_PROBABILITY])
                x[j, other] = max(x[j, other], x[i, LINK_PROBABILITY])


def eligible(found: Proposals, cases: Int64s, statistics: FloatRows, linked: Doubles, bounded: Doubles) -> Array:
    """Returns the probability of each proposal's bounds, or 0 if it is too unlikely to be linked."""
    starts: Int64s = found.starts
    ends: Int64s = found.ends
    rows: Int64s = found.rows
    shapes: Int64s = found.shapes
    kept: OutDoubles = np.empty(len(starts))
    with cython.nogil:
        for i in range(len(starts)):
            first, last = cases[starts[i]], cases[ends[i] - 1]
            floor = _CONCEPT_FLOOR if first == LOWER_CASE else _WORD_FLOOR
            if _has_capital(first) and _has_capital(last):
                is_common: cython.bint = statistics[starts[i], SEEN] > _COMMON_WORD and shapes[i] != OPENING
                if ends[i] - starts[i] > 1 or last == ALL_CAPITALS or (rows[i] < 0 and not is_common):
                    floor = _NAME_FLOOR
            kept[i] = bounded[i] if linked[i] >= floor else 0
    return kept.base


def describe_chosen(
    found: Proposals, chosen: Int64s, cases: Int64s, statistics: FloatRows, is_proper: Marks
) -> tuple[Array, ...]:
    """Returns the starts, the ends and the shapes of the chosen proposals, and marks the proper nouns."""
    all_starts: Int64s = found.starts
    all_ends: Int64s = found.ends
    all_rows: Int64s = found.rows
    all_shapes: Int64s = found.shapes
    starts: OutInt64s = np.empty(len(chosen), np.int64)
    ends: OutInt64s = np.empty(len(chosen), np.int64)
    shapes: OutInt64s = np.empty(len(chosen), np.int64)
    are_proper: OutMarks = np.empty(len(chosen), bool)
    with cython.nogil:
        for i in range(len(chosen)):
            first, last, row = all_starts[chosen[i]], all_ends[chosen[i]] - 1, all_rows[chosen[i]]
            starts[i], ends[i], shapes[i] = first, last + 1, all_shapes[chosen[i]]
            is_usual: cython.bint = statistics[first, CAPITAL] > 0.5 or statistics[last, CAPITAL] > 0.5
            are_proper[i] = is_usual and shapes[i] != LOWER and (row < 0 or is_proper[row])
            are_proper[i] |= last > first and _has_capital(cases[first]) and _has_capital(cases[last])
    return starts.base, ends.base, shapes.base, are_proper.base


def suffix_marks(gaps: Bytes, cases: Int64s, statistics: FloatRows) -> Array | None:
    """Marks the tokens such as `Inc` that go on from the word before, with a last mark for the end. None means none."""
    marks: OutMarks = np.zeros(len(gaps) + 1, bool)
    count: Index = 0
    with cython.nogil:
        for token in range(len(gaps)):
            if gaps[token] == OPEN and _has_capital(cases[token]) and statistics[token, OPTIONAL] >= SUFFIX_SHARE:
                marks[token], count = True, count + 1
    return marks.base if count else None
