"""A text is linked as a reader sees it, but offsets always point into the text as given."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array


class Replacement(NamedTuple):
    """Characters to put in the place of `text[start:end]`. Either side may be empty."""

    start: int
    end: int
    text: str


class PlainText(NamedTuple):
    """A plain text remembers each round of replacements that made it."""

    text: str
    # An array of (replacements, 2, 2) for each round: its start and its end, before and after.
    rounds: tuple[Array, ...] = ()

    def replaced(self, replacements: Iterable[Replacement]) -> "PlainText":
        """Returns the text after some replacements, which are in order and do not overlap."""
        pieces, bounds, position, length = [], [-1] * 4, 0, 0
        for start, end, new in replacements:
            pieces += [self.text[position:start], new]
            length += start - position + len(new)
            bounds += [start, end, length - len(new), length]
            position = end
        if not pieces:
            return self
        return PlainText("".join([*pieces, self.text[position:]]), (*self.rounds, np.array(bounds).reshape(-1, 2, 2)))

    def to_given(self, starts: Array, ends: Array) -> tuple[Array, Array]:
        """Returns where some ranges of this text are in the given one."""
        for each in reversed(self.rounds):
            starts, ends = _moved(starts, ends, each[:, 1], each[:, 0])
        return starts, ends

    def from_given(self, starts: Array, ends: Array) -> tuple[Array, Array]:
        """Returns where some ranges of the given text are in this one. A range that was taken out is empty."""
        for each in self.rounds:
            starts, ends = _moved(starts, ends, each[:, 0], each[:, 1])
        return starts, ends


def _moved(starts: Array, ends: Array, old: Array, new: Array) -> tuple[Array, Array]:
    """A range that touches a replacement takes all of it."""
    first, last = np.searchsorted(old[:, 0], starts, "right") - 1, np.searchsorted(old[:, 0], ends) - 1
    starts = np.where(starts < old[first, 1], new[first, 0], new[first, 1] + starts - old[first, 1])
    return starts, np.maximum(starts, new[last, 1] + np.maximum(0, ends - old[last, 1]))
