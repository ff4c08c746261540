"""These loops pick out the few tokens and spans of a text that coreference has to look at."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.mentionary.kernels.views import (
    Bytes,
    Int32s,
    Int64Rows,
    Int64s,
    Marks,
    OutInt32s,
    OutInt64s,
    OutMarks,
    UInt32s,
    filled,
)
from cython.cimports.mentionary.text.analyzer import ALL_CAPITALS, CAPITALISED, CASE
from cython.cimports.mentionary.text.kernels.terms import looks_like_a_person, slot_of, table_size
from cython.cimports.mentionary.text.phrases import CAPITAL, LOWER, OPENING
from cython.cimports.mentionary.text.tokenizer import OPEN

if TYPE_CHECKING:
    from mentionary.arrays import Array
    from mentionary.text.analyzer import Tokens
    from mentionary.text.spans import Spans

_MAX_NAME_WORDS = 8


def repeated_name_words(tokens: Tokens, spans: Spans) -> Array:
    """Returns the capitalised tokens outside all spans that are spelt as the first or last word of a long name."""
    codes: Int32s = tokens.codes
    vocabulary: Int64Rows = tokens.vocabulary
    starts: Int64s = spans.starts
    ends: Int64s = spans.ends
    shapes: Bytes = spans.phrases.shapes
    is_in_a_name: OutMarks = np.zeros(len(vocabulary), bool)
    is_taken: OutMarks = np.zeros(len(codes), bool)
    found: OutInt64s = np.empty(len(codes), np.int64)
    count = 0
    with cython.nogil:
        for span in range(len(starts)):
            for token in range(starts[span], ends[span]):
                is_taken[token] = True
            if ends[span] - starts[span] > 1 and shapes[span] in (CAPITAL, OPENING):
                is_in_a_name[codes[starts[span]]] = is_in_a_name[codes[ends[span] - 1]] = True
        for token in range(len(codes)):
            if is_in_a_name[codes[token]] and not is_taken[token] and vocabulary[codes[token], CASE] == CAPITALISED:
                found[count], count = token, count + 1
    return found.base[:count]


def runs_like_people(tokens: Tokens, given_names: Int64s) -> list[tuple[int, int]]:
    """Returns the whole runs of capitalised words that look like a person's name."""
    codes: Int32s = tokens.codes
    gaps: Bytes = tokens.gaps
    vocabulary: Int64Rows = tokens.vocabulary
    runs, start = [], 0
    while start < len(codes):
        end = start + 1
        if vocabulary[codes[start], CASE] == CAPITALISED:
            while end < len(codes) and gaps[end] == OPEN and vocabulary[codes[end], CASE] == CAPITALISED:
                end += 1
            if looks_like_a_person(codes, gaps, vocabulary, start, end, given_names):
                runs.append((start, end))
        start = end
    return runs


def shouted_words(tokens: Tokens, starts: Int64s, ends: Int64s) -> list[int]:
    """Returns the tokens of the spans that are one word all in capitals."""
    codes: Int32s = tokens.codes
    vocabulary: Int64Rows = tokens.vocabulary
    return [
        starts[span]
        for span in range(len(starts))
        if ends[span] == starts[span] + 1 and vocabulary[codes[starts[span]], CASE] == ALL_CAPITALS
    ]


def may_corefer(tokens: Tokens, spans: Spans, is_spelt_out: Marks) -> Array:
    """Returns the names that are an acronym or spell one out, or have at an end a word that is at an end of another."""
    terms: UInt32s = tokens.terms
    cases: Int64s = tokens.cases
    starts: Int64s = spans.starts
    ends: Int64s = spans.ends
    shapes: Bytes = spans.phrases.shapes
    slots: OutInt32s = filled(np.empty(table_size(2 * len(starts)), np.int32), -1)
    uses: OutInt32s = np.zeros(len(slots), np.int32)
    found: OutInt64s = np.empty(len(starts), np.int64)
    names = count = 0
    with cython.nogil:
        for span in range(len(starts)):
            if 0 < ends[span] - starts[span] <= _MAX_NAME_WORDS and shapes[span] != LOWER:
                found[names], names = span, names + 1
                for side in range(min(2, ends[span] - starts[span])):
                    token = ends[span] - 1 if side else starts[span]
                    slot = slot_of(slots, len(slots), terms, terms[token])
                    slots[slot], uses[slot] = token, uses[slot] + 1
        for number in range(names):
            span, first, last = found[number], starts[found[number]], ends[found[number]] - 1
            most = max(
                uses[slot_of(slots, len(slots), terms, terms[first])],
                uses[slot_of(slots, len(slots), terms, terms[last])],
            )
            if most > 1 or is_spelt_out[span] or (first == last and cases[first] == ALL_CAPITALS):
                found[count], count = span, count + 1
    return found.base[:count]
