"""How likely a phrase is to be a link, by how it is written, and the search for known phrases in running text."""

from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, compiled, find, find_all, power_of_two
from mentionary.text import phrases as p
from mentionary.text.analyzer import WORD, Tokens
from mentionary.text.tokenizer import SENTENCE

_SMOOTHING = 2.0


class Lexicon(NamedTuple):
    keys: Array
    chances: Array  # by phrase and shape, as bytes
    is_proper: Array  # whether the wiki mostly writes it with capitals
    reach: Array  # by the low bits of the key of two words: the longest phrase that starts with them


def new_reach(phrases: int) -> Array:
    return np.zeros(power_of_two(4 * phrases + 16), np.uint8)


def extend_reach(reach: Array, heads: Array, lengths: Array) -> None:
    longer = lengths > 1
    np.maximum.at(reach, heads[longer] & (len(reach) - 1), lengths[longer])


def to_byte(chances: Array | float) -> Array:
    """Square roots keep small chances apart."""
    return np.rint(255 * np.sqrt(chances)).astype(np.uint8)


def estimate(seen: Array, linked: Array, is_name: Array, lengths: Array) -> Array:
    """Chances by phrase and shape, from the number of articles that hold the phrase so, and that link it so.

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
def matches_at(tokens: Tokens, start: int, end: int, keys: Array, reach: Array, singles: Array, rows: Array) -> int:
    """Set `rows[n - 1]` to the row of the phrase of n words at `start`, or -1. Gives the number set.

    `singles` has the row of each word of the vocabulary.
    """
    codes, gaps, vocabulary = tokens
    key, longest, length = 0, 2, 0
    while length < longest and start + length < end and (length == 0 or gaps[start + length] < SENTENCE):
        key = p.extended(key, vocabulary[codes[start + length], WORD])
        if length == 1:
            longest = reach[key & 0xFFFFFFFF & (len(reach) - 1)]
            if not longest:
                break
        rows[length] = find(keys, key) if length else singles[codes[start]]
        length += 1
    return length


@compiled
def spot(tokens: Tokens, base: Lexicon, overrides: Lexicon, floor: int) -> tuple[Array, Array, Array]:
    """Token ranges of the leftmost, longest phrases whose chance is at least `floor`, and which are proper names."""
    size = len(tokens.codes)
    starts, ends, are_proper = np.empty(size, np.int64), np.empty(size, np.int64), np.empty(size, np.bool_)
    base_rows, override_rows = np.empty(p.MAX_MENTION_WORDS, np.int64), np.empty(p.MAX_MENTION_WORDS, np.int64)
    base_singles = find_all(base.keys, tokens.vocabulary[:, WORD])
    override_singles = find_all(overrides.keys, tokens.vocabulary[:, WORD])
    start = count = 0
    while start < size:
        in_base = matches_at(tokens, start, size, base.keys, base.reach, base_singles, base_rows)
        in_overrides = matches_at(tokens, start, size, overrides.keys, overrides.reach, override_singles, override_rows)
        step = 1
        for length in range(max(in_base, in_overrides), 0, -1):
            if length <= in_overrides and override_rows[length - 1] >= 0:
                chances, is_proper, row = overrides.chances, overrides.is_proper, override_rows[length - 1]
            elif length <= in_base and base_rows[length - 1] >= 0:
                chances, is_proper, row = base.chances, base.is_proper, base_rows[length - 1]
            else:
                continue
            if chances[row, p.shape_of(tokens, start, start + length)] >= floor:
                starts[count], ends[count], are_proper[count] = start, start + length, is_proper[row]
                count, step = count + 1, length
                break
        start += step
    return starts[:count], ends[:count], are_proper[:count]


@compiled
def sightings(tokens: Tokens, starts: Array, ends: Array, link_ends: Array, keys: Array, reach: Array) -> Array:
    """Row, shape and whether it is linked, packed in one number, for each phrase and shape of each token range.

    `link_ends` holds, at a link's first token, the token after it. Phrases inside a longer link are not counted:
    they could not have been linked.
    """
    found, count = np.empty(1 << 16, np.int64), 0
    rows, singles = np.empty(p.MAX_MENTION_WORDS, np.int64), find_all(keys, tokens.vocabulary[:, WORD])
    for page in range(len(starts)):
        slots, linked_until = np.full(_table_size(ends[page] - starts[page]), -1, np.int64), 0
        first = count
        while count + len(slots) > len(found):
            found = np.concatenate((found, found))
        for start in range(starts[page], ends[page]):
            linked_until = max(linked_until, link_ends[start])
            for length in range(1, 1 + matches_at(tokens, start, ends[page], keys, reach, singles, rows)):
                is_link = start + length == link_ends[start]
                if rows[length - 1] < 0 or (start + length <= linked_until and not is_link):
                    continue
                code = rows[length - 1] * p.SHAPES + p.shape_of(tokens, start, start + length)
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
