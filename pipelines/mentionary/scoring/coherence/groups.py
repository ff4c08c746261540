"""The mentions of a text as the document model sees them: in groups, each with a few candidates."""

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
    """In the order of the text. Candidates come likeliest first; a slot without one has a chance of 0."""

    mentions: Array
    positions: Array
    entities: Array  # by use and slot: a row of the base's entities, or -1
    probabilities: Array
    priors: Array  # the paper's p_wiki
    window: Array  # rows of the word vectors, or -1
    phrase: Array  # the same, for the words just before, in and just after the mention

    def select(self, rows: Array | slice) -> "GroupedUses":
        return GroupedUses(*(column[rows] for column in self))


def in_groups(count: int) -> Iterator[slice]:
    """Of even size, so that no mention is left with hardly any others."""
    groups = -(-count // GROUP_SIZE)
    return (slice(*bounds) for bounds in pairwise(count * number // max(1, groups) for number in range(groups + 1)))


def read_words(word_rows: Array, starts: Array, ends: Array, side_words: int) -> tuple[Array, Array]:
    """`window` and `phrase` of token ranges, given each token's row of the word vectors."""
    known = np.flatnonzero(word_rows >= 0)
    places = np.searchsorted(known, starts)[:, None] + np.arange(-side_words, side_words)
    tokens = pick(known, np.where(places < len(known), places, -1).ravel(), -1).reshape(places.shape)
    tokens[np.abs(tokens - starts[:, None]) > 2 * side_words] = -1
    padded, steps = np.append(word_rows, -1).astype(np.int32), np.arange(PHRASE_WORDS)
    inside = np.where(starts[:, None] + steps < ends[:, None], starts[:, None] + steps, -1)
    near = np.hstack([starts[:, None] - 1 - steps, inside, ends[:, None] + steps])
    return padded[tokens], padded[np.clip(near, -1, len(word_rows))]


def cut_to_width(offsets: Array, probabilities: Array, fits: Array) -> Array:
    """By use and slot, the row of a candidate or -1: the likeliest few, then those that fit the context best."""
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
    """The offsets of `array[is_filled]`, for an array by use and slot."""
    return offsets_of(is_filled.sum(axis=1))
