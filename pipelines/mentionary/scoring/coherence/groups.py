"""The document model sees the mentions of a text in groups, each mention with a few candidates in slots."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, offsets_of, owners, pick, ranks_in_runs

GROUP_SIZE = 64
CONSIDERED, BY_PROBABILITY, BY_CONTEXT = 30, 4, 3
WIDTH = BY_PROBABILITY + BY_CONTEXT
PHRASE_WORDS = 3


class GroupedUses(NamedTuple):
    """These are a group's uses, in the order of the text. Slots go likeliest first; empty ones have probability 0."""

    mentions: Array
    positions: Array
    entities: Array  # by use and slot: a row of the base's entities, or -1
    probabilities: Array
    priors: Array  # the paper's p_wiki
    window: Array  # rows of the word vectors, or -1
    phrase: Array  # the same, for the words just before, in and just after the mention

    def select(self, rows: Array | slice) -> "GroupedUses":
        """Returns some of the uses."""
        return GroupedUses(*(column[rows] for column in self))


def in_groups(count: int) -> Iterator[slice]:
    """Yields slices of even size, so that no mention is left with hardly any others."""
    groups = -(-count // GROUP_SIZE)
    return (slice(*bounds) for bounds in pairwise(count * number // max(1, groups) for number in range(groups + 1)))


def read_words(word_rows: Array, starts: Array, ends: Array, side_words: int) -> tuple[Array, Array]:
    """Returns `window` and `phrase` of some token ranges, given each token's row of the word vectors."""
    known = np.flatnonzero(word_rows >= 0)
    places = np.searchsorted(known, starts)[:, None] + np.arange(-side_words, side_words)
    tokens = pick(known, np.where(places < len(known), places, -1).ravel(), -1).reshape(places.shape)
    tokens[np.abs(tokens - starts[:, None]) > 2 * side_words] = -1
    padded, steps = np.append(word_rows, -1).astype(np.int32), np.arange(PHRASE_WORDS)
    inside = np.where(starts[:, None] + steps < ends[:, None], starts[:, None] + steps, -1)
    near = np.hstack([starts[:, None] - 1 - steps, inside, ends[:, None] + steps])
    return padded[tokens], padded[np.clip(near, -1, len(word_rows))]


def cut_to_width(offsets: Array, probabilities: Array, fits: Array) -> Array:
    """Returns a candidate's row or -1, as (uses, WIDTH): the likeliest few, then those that fit the context best."""
    uses = owners(offsets)
    order, ranks = np.lexsort((-probabilities, uses)), ranks_in_runs(uses)
    rest = np.flatnonzero((ranks >= BY_PROBABILITY) & (ranks < CONSIDERED))
    rest = rest[np.lexsort((-fits[order[rest]], uses[rest]))]
    is_kept = ranks < BY_PROBABILITY
    is_kept[rest[ranks_in_runs(uses[rest]) < BY_CONTEXT]] = True
    slots = np.full((len(offsets) - 1, WIDTH), -1)
    slots[uses[is_kept], ranks_in_runs(uses[is_kept])] = order[is_kept]
    return slots


def ragged(is_filled: Array) -> Array:
    """Returns the offsets of `array[is_filled]`, for an array by use and slot."""
    return offsets_of(is_filled.sum(axis=1))
