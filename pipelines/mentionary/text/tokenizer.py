"""The tokeniser cuts text into tokens, and records what lies between them. Punctuation is a gap, never a token."""

import numpy as np

from mentionary.arrays import KEY_MASK, Array, compiled, inlined
from mentionary.text import characters as c

# The gap before a token, from weakest to strongest. A PERIOD is settled later, as OPEN or SENTENCE.
OPEN, BROKEN, PERIOD, SENTENCE, PARAGRAPH, SECTION = range(6)


@compiled
def tokenize(points: Array, classes: Array) -> tuple[Array, Array, Array]:
    """Returns the start, the end and the preceding gap of each token."""
    size = len(points)
    starts, ends, gaps = np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size, np.uint8)
    count = position = previous_end = 0
    while position < size:
        if classes[position] > c.KATAKANA or classes[position] == c.MARK:
            position += 1
            continue
        starts[count] = position
        gaps[count] = _gap(points, classes, previous_end, position) if count else SECTION
        position = previous_end = _token_end(classes, position)
        ends[count] = position
        count += 1
    return starts[:count].copy(), ends[:count].copy(), gaps[:count].copy()


@inlined
def _token_end(classes: Array, start: int) -> int:
    size, first, end = len(classes), classes[start], start + 1
    if first >= c.SOLO:
        while end < size and (classes[end] == c.MARK or classes[end] == first == c.KATAKANA):
            end += 1
        return end
    while end < size and classes[end] <= c.MARK:
        end += 1
    if end == size:
        return end
    if classes[end] == c.DOT and end == start + 1 and first != c.DIGIT:  # U.S.
        while end + 1 < size and classes[end] == c.DOT and classes[end + 1] <= c.UPPER:
            if end + 2 < size and classes[end + 2] <= c.MARK:
                break
            end += 2
        return end + 1 if end > start + 1 and end < size and classes[end] == c.DOT else end
    suffix = end
    while suffix < size and classes[suffix] == c.SUFFIX:  # C++ and C#, but not a+b
        suffix += 1
    return suffix if suffix == size or classes[suffix] > c.MARK or suffix == end + 2 else end


@inlined
def _gap(points: Array, classes: Array, start: int, end: int) -> int:
    if end == start + 1 and classes[start] == c.SPACE:
        return OPEN
    newlines = spaces = dots = stops = joiners = others = 0
    for position in range(start, end):
        kind = classes[position]
        if kind in (c.SPACE, c.NEWLINE):
            spaces += 1
            newlines += kind == c.NEWLINE
        elif kind == c.DOT:
            dots += 1
        elif kind == c.STOP:
            if points[position] > 127:  # these need neither a space nor a capital after them
                return SENTENCE
            stops += 1
        elif kind == c.JOINER:
            joiners += 1
        else:
            others += 1
    if newlines > 1:
        return PARAGRAPH
    if spaces and dots == 1 and classes[start] == c.DOT and not (stops or joiners or others):
        return PERIOD
    if spaces and (dots or stops) and classes[end] != c.LOWER:
        return SENTENCE
    return BROKEN if others or stops or dots + joiners > 1 or (joiners and spaces > 1) else OPEN


@compiled
def number_spellings(points: Array, starts: Array, ends: Array) -> tuple[Array, Array]:
    """Returns a code for each token, equal for equal spellings, and the first token that has each code."""
    size = 16
    while size < 2 * len(starts):
        size *= 2
    slots = np.full(size, -1, np.int32)
    codes, firsts = np.empty(len(starts), np.int32), np.empty(len(starts), np.int32)
    hashes = np.empty(len(starts), np.int64)
    distinct = 0
    for token in range(len(starts)):
        spelling = 0
        for position in range(starts[token], ends[token]):
            spelling = (spelling ^ int(points[position])) * 0x2545F4914F6CDD1D & KEY_MASK
            spelling ^= spelling >> 29
        slot = (spelling >> 20) & (size - 1)
        while slots[slot] >= 0 and hashes[slots[slot]] != spelling:
            slot = (slot + 1) & (size - 1)
        if slots[slot] < 0:
            slots[slot], hashes[distinct], firsts[distinct] = distinct, spelling, token
            distinct += 1
        codes[token] = slots[slot]
    return codes, firsts[:distinct].copy()
