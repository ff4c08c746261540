"""Spans are ranges of tokens, with the keys of the phrases that they spell."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, offsets_of
from mentionary.text.analyzer import Analysis, Analyzer, Tokens
from mentionary.text.codes import OPEN
from mentionary.text.kernels import token_loops
from mentionary.text.phrases import Phrases, analyze_each, describe

_IDEOGRAPHS = "CJK", "IDEOGRAPHIC"
_LONGEST_PIECE = 2


class Spans(NamedTuple):
    """Span i is the tokens `starts[i]:ends[i]`."""

    starts: Array
    ends: Array
    phrases: Phrases

    def select(self, rows: Array) -> "Spans":
        """Returns a copy of some spans."""
        return Spans(self.starts[rows], self.ends[rows], Phrases(*[column[rows] for column in self.phrases]))

    def followed_by(self, others: "Spans") -> "Spans":
        """Returns these spans, and then some others."""
        phrases = Phrases(*map(np.concatenate, zip(self.phrases, others.phrases, strict=True)))
        return Spans(np.concatenate((self.starts, others.starts)), np.concatenate((self.ends, others.ends)), phrases)


def token_spans(tokens: Tokens, starts: Array, ends: Array) -> Spans:
    """Returns the spans of some token ranges."""
    return Spans(starts, ends, describe(tokens, starts, ends))


def given_spans(analyzer: Analyzer, analysis: Analysis, offsets: Sequence[tuple[int, int]] | Array) -> Spans:
    """Returns the spans at some character offsets. One that cuts a token is the mention that it spells itself."""
    firsts, lasts = np.array(offsets, np.int64).reshape(-1, 2).T
    spans = token_spans(analysis.tokens, *analysis.covering(firsts, lasts))
    rows = np.flatnonzero(spans.ends > spans.starts)
    is_cut = (analysis.starts[spans.starts[rows]] < firsts[rows]) | (analysis.ends[spans.ends[rows] - 1] > lasts[rows])
    if len(rows := rows[is_cut]):
        pieces = [analysis.text[firsts[row] : lasts[row]] for row in rows]
        overwrite_phrases(spans.phrases, rows, describe(*analyze_each(analyzer, pieces, [0] * len(pieces))[:3]))
    return spans


def overwrite_phrases(phrases: Phrases, rows: Array, others: Phrases) -> None:
    """Puts other phrases in the place of some rows."""
    for column, values in zip(phrases, others, strict=True):
        column[rows] = values


def capitalised_runs(tokens: Tokens, is_capitalised: Array) -> tuple[Array, Array]:
    """Returns the starts and ends of the runs of marked tokens with no punctuation between them."""
    continues = np.zeros(len(is_capitalised) + 1, bool)
    continues[1:-1] = is_capitalised[1:] & is_capitalised[:-1] & (tokens.gaps[1:] == OPEN)
    return np.flatnonzero(is_capitalised & ~continues[:-1]), np.flatnonzero(is_capitalised & ~continues[1:]) + 1


def are_pieces_of_compounds(analysis: Analysis, starts: Array, ends: Array) -> Array:
    """Marks ranges of a character or two that cut a run of ideographs, as `京都` does in `東京都`."""
    names = (unicodedata.name(spelling[0], "") for spelling in analysis.spellings)
    is_ideograph = np.array([name.startswith(_IDEOGRAPHS) for name in names], bool)[analysis.tokens.codes]
    touch = analysis.ends[:-1] == analysis.starts[1:]
    is_inside = np.zeros(len(is_ideograph) + 1, bool)
    is_inside[1:-1] = is_ideograph[:-1] & is_ideograph[1:] & touch
    characters = offsets_of(np.array(list(map(len, analysis.spellings)), np.int64)[analysis.tokens.codes])
    return (is_inside[starts] | is_inside[ends]) & (characters[ends] - characters[starts] <= _LONGEST_PIECE)


def look_like_people(tokens: Tokens, starts: Array, ends: Array, given_names: Array) -> Array:
    """Marks ranges of two or three capitalised words that start with a given name. `Orlando, Florida` is nobody."""
    return token_loops.look_like_people(*tokens, starts, ends, given_names)


def overlap_any(starts: Array, ends: Array, other_starts: Array, other_ends: Array) -> Array:
    """Marks each token range that overlaps one of some others, which are in order and do not overlap each other."""
    return other_starts.searchsorted(ends) > other_ends.searchsorted(starts, side="right")
