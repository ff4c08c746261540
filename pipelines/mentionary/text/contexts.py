"""A context is the words around a mention: whole sentences, until each side has over 50 words."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, compiled, inlined, offsets_of
from mentionary.text.tokenizer import SECTION, SENTENCE

SIDE_WORDS = 50
# Text with no sentence ends, such as a long list, would otherwise make every context as long as itself.
MAX_SIDE_WORDS = 150


class Contexts(NamedTuple):
    """These are mentions in running text. Mention i is `terms[starts[i]:ends[i]]`; no context crosses a SECTION."""

    terms: Array
    gaps: Array
    starts: Array
    ends: Array

    def select(self, rows: Array | slice) -> "Contexts":
        """Returns some of the mentions, in the same text."""
        return Contexts(self.terms, self.gaps, self.starts[rows], self.ends[rows])

    def sentences_only(self) -> "Contexts":
        """Returns the same mentions, each with its own sentence as its whole context."""
        return self._replace(gaps=np.where(self.gaps >= SENTENCE, SECTION, self.gaps).astype(np.uint8))


@inlined
def window(gaps: Array, start: int, end: int, side_words: int) -> tuple[int, int]:
    """Returns the token bounds of a context. With `side_words` of -1, they are those of the mention's sentence."""
    left, right = start, end
    while 0 < left < len(gaps) and gaps[left] != SECTION and start - left < MAX_SIDE_WORDS:
        if gaps[left] >= SENTENCE and start - left > side_words:
            break
        left -= 1
    while right < len(gaps) and gaps[right] != SECTION and right - end < MAX_SIDE_WORDS:
        if gaps[right] >= SENTENCE and right - end > side_words:
            break
        right += 1
    return left, right


@compiled
def windows(gaps: Array, starts: Array, ends: Array, side_words: int) -> tuple[Array, Array]:
    """Returns the `window` of each token range, as two arrays."""
    lefts, rights = np.empty(len(starts), np.int64), np.empty(len(starts), np.int64)
    for i in range(len(starts)):
        lefts[i], rights[i] = window(gaps, starts[i], ends[i], side_words)
    return lefts, rights


@compiled
def cut_out(codes: Array, gaps: Array, words: Array, starts: Array, ends: Array, side_words: int) -> Contexts:
    """Returns copies of some contexts in a long run of tokens, each as a section. `words` has each code's key."""
    lefts, rights = windows(gaps, starts, ends, side_words)
    size = 0
    for i in range(len(starts)):
        size += rights[i] - lefts[i]
    copy = Contexts(np.empty(size, np.uint32), np.empty(size, np.uint8), np.empty_like(lefts), np.empty_like(lefts))
    position = 0
    for i in range(len(starts)):
        copy.starts[i], copy.ends[i] = position + starts[i] - lefts[i], position + ends[i] - lefts[i]
        for token in range(lefts[i], rights[i]):
            copy.terms[position] = words[codes[token]] & 0xFFFFFFFF
            copy.gaps[position] = gaps[token] if token > lefts[i] else SECTION
            position += 1
    return copy


def join(parts: Sequence[Contexts]) -> Contexts:
    """Returns several contexts as one text."""
    shifts = offsets_of([len(part.terms) for part in parts])[:-1]
    none = np.zeros(0, np.int64)
    return Contexts(
        np.concatenate([none.astype(np.uint32), *(part.terms for part in parts)]),
        np.concatenate([none.astype(np.uint8), *(part.gaps for part in parts)]),
        np.concatenate([none, *(part.starts + shift for part, shift in zip(parts, shifts, strict=True))]),
        np.concatenate([none, *(part.ends + shift for part, shift in zip(parts, shifts, strict=True))]),
    )
