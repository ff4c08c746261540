"""Word statistics say how the wiki writes each word: with a capital or not, and inside its neighbours' links or not."""

from typing import NamedTuple

import numpy as np

from mentionary.arrays import NO_ROWS, Array, find_all
from mentionary.artefacts.artefact import Artefact
from mentionary.spotting.kernels import lexicon_loops
from mentionary.spotting.word_columns import (
    BEFORE_LINK,
    OPTIONAL,
    SEEN,
    SHARES,
)
from mentionary.storage.packs import read_pack
from mentionary.text.analyzer import Tokens
from mentionary.text.codes import CASE, CASELESS, NO_CASE

_USUAL = np.array([0.8, 0.02, 0.8, 0.02, 0.7, 0.05, 0.05, 0])
_SMOOTHING = np.array([0.5, 2, 2, 2, 2, 10, 10, 10])
_MOST_SEEN = 1e8
SUFFIX_LETTERS, SUFFIX_SHARE = 4, 0.2
MAX_SUFFIXES = 2


class WordStatistics(NamedTuple):
    """The shares of each word, as an array of (words, SHARES + 1)."""

    keys: Array  # sorted, of lower-cased spellings
    values: Array  # as bytes

    def of(self, vocabulary: Array) -> Array:
        """Returns the statistics of each row of a vocabulary."""
        return lexicon_loops.statistics_of(self.values, _UNSEEN, find_all(self.keys, vocabulary[:, CASELESS]))

    def of_tokens(self, tokens: Tokens) -> Array:
        """Returns the statistics of each token."""
        rows = find_all(self.keys, tokens.vocabulary[:, CASELESS])
        return lexicon_loops.statistics_of(self.values, _UNSEEN, rows.take(tokens.codes))

    def are_unseen(self, vocabulary: Array) -> Array:
        """Marks the rows of a vocabulary whose words the wiki does not have, in any case."""
        return find_all(self.keys, vocabulary[:, CASELESS]) < 0

    def are_suffixes(self, tokens: Tokens, places: Array) -> Array:
        """Marks words such as `Inc` and `AG`, which go on a name without changing what it means."""
        words = tokens.vocabulary[tokens.codes[places]]
        return (self.of(words)[:, OPTIONAL] >= SUFFIX_SHARE) & (words[:, CASE] != NO_CASE)


def count(tokens: Tokens, starts: Array, ends: Array, links: Array) -> Array:
    """Returns each vocabulary row's trials, and then its hits, for each share. `links` numbers each token's link."""
    return lexicon_loops.count_words(tokens, starts, ends, links)


def count_optional(counts: Array, codes: Array, means_the_same: Array) -> None:
    """Adds some last words of links to the counts, each with whether its link means the same without it."""
    np.add.at(counts[:, OPTIONAL], codes, 1)
    np.add.at(counts[:, SHARES + OPTIONAL], codes, means_the_same)


def summarise(counts: Array) -> Array:
    """Returns the statistics that some counts give, as bytes."""
    shares = (counts[:, SHARES:] + _SMOOTHING * _USUAL) / (counts[:, :SHARES] + _SMOOTHING)
    seen = np.minimum(1, np.log1p(counts[:, BEFORE_LINK]) / np.log(_MOST_SEEN))
    return np.rint(255 * np.column_stack([shares, seen])).astype(np.uint8)


_UNSEEN = summarise(np.zeros((1, 2 * SHARES)))[0]


WORD_STATISTICS = Artefact(
    "train-mentions",
    lambda build: build.basis / "habits.pack",
    lambda path: WordStatistics(**read_pack(path)),
    lambda _: WordStatistics(NO_ROWS, np.zeros((0, SEEN + 1), np.uint8)),
)
