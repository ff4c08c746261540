"""Cutting text into tokens, and giving keys to tokens and phrases."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.mentionary.arrays import KEY_MASK
from cython.cimports.mentionary.kernels.ordering import prefetch
from cython.cimports.mentionary.kernels.views import (
    Bytes,
    Index,
    Int32s,
    Int64Rows,
    Int64s,
    Key,
    OutBytes,
    OutInt32s,
    OutInt64Rows,
    OutInt64s,
    OutMarks,
    OutUInt32s,
    UInt32s,
    filled,
)
from cython.cimports.mentionary.text.codes import (
    ABBREVIATION,
    ALL_CAPITALS,
    BROKEN,
    CAPITALISED,
    CASE,
    CASELESS,
    DIGIT,
    DOT,
    FORM,
    JOINER,
    KATAKANA,
    LOWER_CASE,
    LOWER_LETTER,
    MARK,
    NEWLINE,
    OPEN,
    OPENING,
    PARAGRAPH,
    PERIOD,
    SECTION,
    SENTENCE,
    SOLO,
    SPACE,
    STOP,
    SUFFIX,
    UPPER_LETTER,
    WORD,
)
from cython.cimports.mentionary.text.kernels.terms import extended, looks_like_a_person, shape_of, table_size

if TYPE_CHECKING:
    from mentionary.arrays import Array

_SPELLING_MULTIPLIER = 0x2545F4914F6CDD1D
_LAST_ASCII = 127
_FIRST_CAPACITY, _AHEAD = 1 << 12, 16


def look_up_classes(table: Bytes, points: UInt32s) -> tuple[Array, int]:
    """Returns the class of each code point, and how many have none yet."""
    classes: OutBytes = np.empty(len(points), np.uint8)
    unknown: Index = 0
    with cython.nogil:
        for place in range(len(points)):
            classes[place] = table[points[place]]
            unknown += classes[place] == 0
    return classes.base, unknown


def tokenize(points: UInt32s, classes: OutBytes) -> tuple[Array, Array, Array]:
    """Returns the start, the end and the preceding gap of each token."""
    size = len(points)
    starts: OutInt32s = np.empty(size, np.int32)
    ends: OutInt32s = np.empty(size, np.int32)
    gaps: OutBytes = np.empty(size, np.uint8)
    count = position = previous_end = 0
    with cython.nogil:
        while position < size:
            if classes[position] > KATAKANA or classes[position] == MARK:
                position += 1
                continue
            starts[count] = position
            gaps[count] = _gap(points, classes, previous_end, position) if count else SECTION
            position = previous_end = _token_end(classes, position)
            ends[count] = position
            count += 1
    return starts.base[:count].copy(), ends.base[:count].copy(), gaps.base[:count].copy()


@cython.cfunc
@cython.nogil
def _token_end(classes: OutBytes, start: Index) -> Index:
    size, first, end = len(classes), classes[start], start + 1
    if first >= SOLO:
        while end < size and (classes[end] == MARK or classes[end] == first == KATAKANA):
            end += 1
        return end
    while end < size and classes[end] <= MARK:
        end += 1
    if end == size:
        return end
    if classes[end] == DOT and end == start + 1 and first != DIGIT:  # U.S.
        while end + 1 < size and classes[end] == DOT and classes[end + 1] <= UPPER_LETTER:
            if end + 2 < size and classes[end + 2] <= MARK:
                break
            end += 2
        return end + 1 if end > start + 1 and end < size and classes[end] == DOT else end
    suffix = end
    while suffix < size and classes[suffix] == SUFFIX:  # C++ and C#, but not a+b
        suffix += 1
    return suffix if suffix == size or classes[suffix] > MARK or suffix == end + 2 else end


@cython.cfunc
@cython.nogil
def _gap(points: UInt32s, classes: OutBytes, start: Index, end: Index) -> Index:
    if end == start + 1 and classes[start] == SPACE:
        return OPEN
    newlines = spaces = dots = stops = joiners = others = 0
    for position in range(start, end):
        kind = classes[position]
        if kind == SPACE:
            spaces += 1
        elif kind == NEWLINE:
            spaces, newlines = spaces + 1, newlines + 1
        elif kind == DOT:
            dots += 1
        elif kind == STOP:
            if points[position] > _LAST_ASCII:  # these need neither a space nor a capital after them
                return SENTENCE
            stops += 1
        elif kind == JOINER:
            joiners += 1
        else:
            others += 1
    if newlines > 1:
        return PARAGRAPH
    if spaces and dots == 1 and classes[start] == DOT and not (stops or joiners or others):
        return PERIOD
    if spaces and (dots or stops) and classes[end] != LOWER_LETTER:
        return SENTENCE
    return BROKEN if others or stops or dots + joiners > 1 or (joiners and spaces > 1) else OPEN


def number_spellings(points: UInt32s, starts: Int32s, ends: Int32s, gaps: Bytes) -> tuple[Array, Array]:
    """Returns a code for each token, equal for equal spellings within a section, and each code's first token."""
    codes: OutInt32s = np.empty(len(starts), np.int32)
    firsts: OutInt32s = np.empty(len(starts), np.int32)
    hashes: OutInt64s = np.empty(len(starts), np.int64)
    # Each slot has a hash and its code. The table grows with the distinct words, so that it stays in the CPU's caches.
    slots: OutInt64Rows = np.zeros((table_size(min(len(starts), _FIRST_CAPACITY)), 2), np.int64)
    distinct = sections = 0
    with cython.nogil:
        for token in range(len(starts)):
            sections += 1 if gaps[token] == SECTION else 0
            spelling: Key = sections << 32
            for position in range(starts[token], ends[token]):
                spelling = (spelling ^ points[position]) * _SPELLING_MULTIPLIER
                spelling ^= (spelling & KEY_MASK) >> 29
            hashes[token] = spelling | 1  # an empty slot has 0
        for token in range(len(starts)):
            if token + _AHEAD < len(starts):
                prefetch(cython.address(slots[(hashes[token + _AHEAD] >> 20) & (len(slots) - 1), 0]))
            slot = _slot_of_hash(slots, hashes[token])
            if not slots[slot, 0]:
                slots[slot, 0], slots[slot, 1], firsts[distinct] = hashes[token], distinct, token
                distinct += 1
            codes[token] = slots[slot, 1]
            if 2 * distinct > len(slots):
                with cython.gil:
                    slots = np.zeros((4 * len(slots), 2), np.int64)
                for code in range(distinct):
                    slot = _slot_of_hash(slots, hashes[firsts[code]])
                    slots[slot, 0], slots[slot, 1] = hashes[firsts[code]], code
    return codes.base, firsts.base[:distinct].copy()


@cython.cfunc
@cython.inline
@cython.nogil
def _slot_of_hash(slots: OutInt64Rows, spelling: Key) -> Index:
    slot: Index = (spelling >> 20) & (len(slots) - 1)
    while slots[slot, 0] and slots[slot, 0] != spelling:
        slot = (slot + 1) & (len(slots) - 1)
    return slot


def spellings_at(text: str, starts: Int32s, ends: Int32s, tokens: Int32s) -> list[str]:
    """Returns the characters of some tokens."""
    return [text[starts[token] : ends[token]] for token in tokens]


def letters_of(spellings: list[str], vocabulary: Int64Rows) -> Array:
    """Returns, by word, the first letter of a capitalised one, and the key of an acronym's letters."""
    letters: OutInt64s = np.zeros(len(spellings), np.int64)
    spelling: str
    letter: cython.Py_UCS4
    for code, spelling in enumerate(spellings):
        if vocabulary[code, CASE] == CAPITALISED:
            letters[code] = ord(spelling[0])
        elif vocabulary[code, CASE] == ALL_CAPITALS:
            for letter in spelling:
                if letter != ".":
                    letters[code] = extended(letters[code], ord(letter))
    return letters.base


def settle_periods(codes: Int32s, gaps: OutBytes, vocabulary: Int64Rows) -> None:
    """Decides, for each gap that is a dot and a space, whether it ends a sentence."""
    with cython.nogil:
        for token in range(1, len(gaps)):
            if gaps[token] != PERIOD:
                continue
            if vocabulary[codes[token - 1], ABBREVIATION]:
                gaps[token] = OPEN
            else:
                gaps[token] = BROKEN if vocabulary[codes[token], CASE] == LOWER_CASE else SENTENCE


def describe(codes: Int32s, gaps: Bytes, vocabulary: Int64Rows, starts: Int64s, ends: Int64s) -> tuple[Array, ...]:
    """Returns the fields of `Phrases` for some token ranges."""
    size = len(starts)
    mentions: OutInt64s = np.zeros(size, np.int64)
    heads: OutUInt32s = np.zeros(size, np.uint32)
    forms: OutUInt32s = np.zeros(size, np.uint32)
    caseless: OutUInt32s = np.zeros(size, np.uint32)
    shapes: OutBytes = np.zeros(size, np.uint8)
    with cython.nogil:
        for i in range(size):
            if ends[i] <= starts[i]:
                continue
            shapes[i] = shape_of(codes, gaps, vocabulary, starts[i], ends[i])
            # "Turkey" at the start of a sentence is weaker evidence than "Turkey" inside one: count it apart.
            mention, form, lowered = 0, 2 if shapes[i] == OPENING and ends[i] == starts[i] + 1 else 1, 3
            for token in range(starts[i], ends[i]):
                mention = extended(mention, vocabulary[codes[token], WORD])
                form = extended(form, vocabulary[codes[token], FORM])
                lowered = extended(lowered, vocabulary[codes[token], CASELESS])
                if token == starts[i] + 1:
                    heads[i] = mention
            mentions[i], forms[i], caseless[i] = mention, form, lowered
    return mentions.base, heads.base, forms.base, caseless.base, shapes.base


def count_articles(terms: Int32s, starts: Int64s, ends: Int64s, distinct: Index) -> tuple[Array, Array]:
    """Returns in how many of the token ranges each term is, and how often."""
    articles: OutInt32s = np.zeros(distinct, np.int32)
    tokens: OutInt32s = np.zeros(distinct, np.int32)
    last_seen: OutInt32s = filled(np.empty(distinct, np.int32), -1)
    with cython.nogil:
        for article in range(len(starts)):
            for token in range(starts[article], ends[article]):
                term = terms[token]
                tokens[term] += 1
                articles[term] += last_seen[term] != article
                last_seen[term] = article
    return articles.base, tokens.base


def terms_of(codes: Int32s, vocabulary: Int64Rows) -> Array:
    """Returns each token's term."""
    terms: OutUInt32s = np.empty(len(codes), np.uint32)
    with cython.nogil:
        for token in range(len(codes)):
            terms[token] = vocabulary[codes[token], WORD]
    return terms.base


def look_like_people(
    codes: Int32s, gaps: Bytes, vocabulary: Int64Rows, starts: Int64s, ends: Int64s, given_names: Int64s
) -> Array:
    """Marks the token ranges that look like a person's name."""
    marks: OutMarks = np.empty(len(starts), bool)
    with cython.nogil:
        for row in range(len(starts)):
            marks[row] = looks_like_a_person(codes, gaps, vocabulary, starts[row], ends[row], given_names)
    return marks.base
