"""A phrase's link probability depends on how it is written. This module estimates it, and finds known phrases."""

import numpy as np

from mentionary.arrays import Array, compiled, find_all
from mentionary.spotting.lexicon import Lexicon
from mentionary.text import phrases as p
from mentionary.text.analyzer import WORD, Tokens
from mentionary.text.tokenizer import SENTENCE

_SMOOTHING = 2.0


def to_byte(probabilities: Array | float) -> Array:
    """Returns probabilities as bytes. Square roots keep small ones apart."""
    return np.rint(255 * np.sqrt(probabilities)).astype(np.uint8)


def estimate(seen: Array, linked: Array, is_name: Array, lengths: Array) -> Array:
    """Returns link probabilities as (phrases, shapes), from the articles that hold and link a phrase so.

    A shape with few sightings leans on the phrase's others, so `new york` is spotted. Punctuation changes what a
    phrase is, and a word that is seen in lower case is an ordinary word (`us`), so those lean on nothing.
    """
    unseen = np.where(is_name, np.where(lengths > 1, 0.5, 0.2), 0.0)
    overall = (linked.sum(axis=1) + _SMOOTHING * unseen) / (seen.sum(axis=1) + _SMOOTHING)
    expected = np.repeat(overall[:, None], p.SHAPES, axis=1)
    expected[:, p.PUNCTUATED] = 0
    expected[(lengths == 1) & (seen[:, p.LOWER] > 0), p.LOWER] = 0
    return np.minimum(1, (linked + _SMOOTHING * expected) / (seen + _SMOOTHING))


@compiled
def matches(tokens: Tokens, first: int, end: int, keys: Array, reach: Array) -> tuple[Array, Array]:
    """Returns offsets and rows: for each token of `first:end`, the row or -1 of its phrase of 1, 2, 3... words."""
    codes, gaps, vocabulary = tokens
    if not len(keys):
        return np.zeros(end - first + 1, np.int64), keys
    words, offsets = vocabulary[:, WORD][codes[first:end]], np.ones(end - first + 1, np.int64)
    for start in range(len(words) - 1):
        offsets[start + 1] = reach[p.extended(words[start], words[start + 1]) & 0xFFFFFFFF & (len(reach) - 1)]
    offsets[0] = left_in_sentence = 0
    for start in range(len(words) - 1, -1, -1):
        offsets[start + 1] = max(1, min(offsets[start + 1], left_in_sentence + 1))
        left_in_sentence = 0 if gaps[first + start] >= SENTENCE else left_in_sentence + 1
    offsets = np.cumsum(offsets)
    phrases = np.empty(offsets[-1], np.int64)
    for start in range(len(words)):
        key = 0
        for step in range(offsets[start + 1] - offsets[start]):
            key = phrases[offsets[start] + step] = p.extended(key, words[start + step])
    return offsets, find_all(keys, phrases)


@compiled
def spot(tokens: Tokens, base: Lexicon, overrides: Lexicon, floor: int) -> tuple[Array, Array, Array]:
    """Returns the ranges of the leftmost, longest phrases whose probability reaches `floor`, and which are names."""
    size = len(tokens.codes)
    starts, ends, are_proper = np.empty(size, np.int64), np.empty(size, np.int64), np.empty(size, np.bool_)
    base_offsets, base_rows = matches(tokens, 0, size, base.keys, base.reach)
    override_offsets, override_rows = matches(tokens, 0, size, overrides.keys, overrides.reach)
    start = count = 0
    while start < size:
        in_base = base_offsets[start + 1] - base_offsets[start]
        in_overrides, step = override_offsets[start + 1] - override_offsets[start], 1
        for length in range(max(in_base, in_overrides), 0, -1):
            taught = override_rows[override_offsets[start] + length - 1] if length <= in_overrides else -1
            known = base_rows[base_offsets[start] + length - 1] if length <= in_base else -1
            if taught < 0 and known < 0:
                continue
            shape = p.shape_of(tokens, start, start + length)
            probability = overrides.probabilities[taught, shape] if taught >= 0 else base.probabilities[known, shape]
            if probability >= floor:
                starts[count], ends[count] = start, start + length
                are_proper[count] = overrides.is_proper[taught] if taught >= 0 else base.is_proper[known]
                count, step = count + 1, length
                break
        start += step
    return starts[:count], ends[:count], are_proper[:count]


@compiled
def sightings(tokens: Tokens, starts: Array, ends: Array, link_ends: Array, keys: Array, reach: Array) -> Array:
    """Returns row, shape and whether it is linked, in one number, for each phrase and shape of each token range.

    `link_ends` holds, at a link's first token, the token after it. Phrases inside a longer link are not counted:
    they could not have been linked.
    """
    found, count = np.empty(1 << 16, np.int64), 0
    for page in range(len(starts)):
        slots, linked_until = np.full(_table_size(ends[page] - starts[page]), -1, np.int64), 0
        first, (offsets, rows) = count, matches(tokens, starts[page], ends[page], keys, reach)
        while count + len(slots) > len(found):
            found = np.concatenate((found, found))
        for start in range(starts[page], ends[page]):
            linked_until = max(linked_until, link_ends[start])
            own, following = offsets[start - starts[page]], offsets[start - starts[page] + 1]
            for length in range(1, 1 + following - own):
                row, is_link = rows[own + length - 1], start + length == link_ends[start]
                if row < 0 or (start + length <= linked_until and not is_link):
                    continue
                code = row * p.SHAPES + p.shape_of(tokens, start, start + length)
                slot = (code * 0x9E3779B1 >> 8) & (len(slots) - 1)
                while slots[slot] >= 0 and found[slots[slot]] >> 1 != code:
                    slot = (slot + 1) & (len(slots) - 1)
                if slots[slot] < 0:
                    if count - first + 2 > len(slots):
                        continue
                    slots[slot], found[count] = count, code << 1
                    count += 1
                found[slots[slot]] |= is_link
    return found[:count]


@compiled
def _table_size(tokens: int) -> int:
    size = 256
    while size < 4 * tokens:
        size *= 2
    return size
