"""A context is the words around a mention: whole sentences, until each side has over 50 words."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, offsets_of
from mentionary.text.codes import SECTION, SENTENCE
from mentionary.text.kernels import context_loops


class Contexts(NamedTuple):
    """Mentions in running text. Mention i is `terms[starts[i]:ends[i]]`; no context crosses a SECTION."""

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


def windows(gaps: Array, starts: Array, ends: Array, side_words: int) -> tuple[Array, Array]:
    """Returns the token bounds of each range's context. With `side_words` of -1, they are those of its sentence."""
    return context_loops.windows(gaps, starts, ends, side_words)


def cut_out(contexts: Contexts, side_words: int) -> Contexts:
    """Returns copies of just the contexts of some mentions in a long text, each as a section."""
    terms, gaps, starts, ends = contexts
    lefts, rights = windows(gaps, starts, ends, side_words)
    (terms, gaps), firsts = copy_ranges(contexts, lefts, rights), offsets_of(rights - lefts)[:-1]
    gaps[firsts[rights > lefts]] = SECTION
    return Contexts(terms, gaps, starts + (shifts := firsts - lefts), ends + shifts)


def copy_ranges(contexts: Contexts, lefts: Array, rights: Array) -> tuple[Array, Array]:
    """Returns the terms and the gaps of some token ranges, one range after another."""
    return context_loops.copy_ranges(contexts.terms, contexts.gaps, lefts, rights)


def join(parts: Sequence[Contexts]) -> Contexts:
    """Returns several contexts as one text."""
    shifts = offsets_of([len(part.terms) for part in parts])[:-1].repeat([len(part.starts) for part in parts])
    none = np.zeros(0, np.int64)
    return Contexts(
        np.concatenate([none.astype(np.uint32), *(part.terms for part in parts)]),
        np.concatenate([none.astype(np.uint8), *(part.gaps for part in parts)]),
        np.concatenate([none, *(part.starts for part in parts)]) + shifts,
        np.concatenate([none, *(part.ends for part in parts)]) + shifts,
    )
