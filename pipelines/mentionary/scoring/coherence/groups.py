"""The document model sees the mentions of a text in groups, each mention with a few candidates in slots."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from mentionary.arrays import Array
from mentionary.scoring.coherence.kernels import group_loops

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
    return group_loops.read_words(word_rows, starts, ends, side_words)


def cut_to_width(offsets: Array, probabilities: Array, fits: Array) -> Array:
    """Returns a candidate's row or -1, as (uses, WIDTH): the likeliest few, then those that fit the context best."""
    return group_loops.cut_to_width(offsets, probabilities, fits)
