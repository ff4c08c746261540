"""Keys for a phrase and for the words beside it, under which corpora and labelled texts are counted."""

import numpy as np

from mentionary.arrays import KEY_MASK, Array
from mentionary.text.analyzer import Analysis
from mentionary.text.codes import CASELESS, LOWER_CASE, MULTIPLIER, OPEN, SENTENCE

LEFTWARDS, RIGHTWARDS = -1, 1
_SMALL_WORD_LETTERS = 3
_NAME, _JOIN, _FIRST_NEIGHBOUR = range(3)


class Neighbours:
    """Reads the token ranges of one analysis. It needs no knowledge of the language."""

    def __init__(self, analysis: Analysis) -> None:
        codes, gaps, vocabulary = analysis.tokens
        self._cases, self._words = analysis.tokens.cases, vocabulary[codes, CASELESS]
        self._gaps = np.append(gaps, SENTENCE)
        self._is_small = (analysis.ends - analysis.starts <= _SMALL_WORD_LETTERS) & (self._cases == LOWER_CASE)

    def name_keys(self, mentions: Array, ends: Array) -> Array:
        """Returns a key for each mention in its case, since `Reading` is used unlike `reading`."""
        return _combined(mentions, self._cases[ends - 1], _NAME)

    def word_keys(self, starts: Array, ends: Array) -> Array:
        """Returns keys for two words on each side, with any punctuation before them, as an array of (ranges, 4)."""
        columns: list[Array] = []
        for step, edges in (LEFTWARDS, starts), (RIGHTWARDS, ends - 1):
            is_within = np.ones(len(starts), bool)
            for places in edges, edges + step:
                gaps = self._gaps_beside(places, step)
                is_within &= gaps < SENTENCE
                words = np.where(is_within, self._words.take(places + step, mode="clip"), 0)
                columns.append(_combined(words, gaps != OPEN, self._cases[ends - 1], _FIRST_NEIGHBOUR + len(columns)))
        return np.column_stack(columns)

    def next_words(self, edges: Array, step: int) -> tuple[Array, Array]:
        """Returns the key of what could join a mention beyond each token, and its last token. With nothing, it is 0.

        That is a word, or a small word and the one beyond it, since no mention starts with `and`.
        """
        nearest = (edges + step).clip(0, len(self._words) - 1)
        is_small = self._is_small[nearest]
        farthest = (nearest + step * is_small).clip(0, len(self._words) - 1)
        is_open = (self._gaps_beside(edges, step) == OPEN) & (
            ~is_small | (self._gaps_beside(nearest, step) == OPEN) & ~self._is_small[farthest]
        )
        keys = _combined(self._words[farthest], self._words[nearest] * is_small, step, _JOIN)
        return np.where(is_open, keys, 0), farthest

    def shown_by(self, mention: int, start: int, end: int, is_marked: bool) -> tuple[Array, Array]:
        """Returns the keys that a span of a labelled text bears on, and whether it speaks for each.

        A marked span also shows that its outermost words join a mention, and that the next ones do not.
        """
        keys, is_for = [self.name_keys(np.array([mention]), np.array([end]))], [np.array([is_marked])]
        for step in (LEFTWARDS, RIGHTWARDS) if is_marked else ():
            joins, farthest = self.next_words(np.arange(start, end), step)
            edge = start if step == LEFTWARDS else end - 1
            is_counted = (joins != 0) & ((farthest - edge) * step >= 0)
            keys.append(joins[is_counted])
            is_for.append(farthest[is_counted] == edge)
        return np.concatenate(keys), np.concatenate(is_for)

    def _gaps_beside(self, places: Array, step: int) -> Array:
        return self._gaps.take(places + (step > 0), mode="clip")


def _combined(keys: Array, *parts: Array | int) -> Array:
    for part in parts:
        keys = keys * MULTIPLIER + part
    return keys & KEY_MASK
