"""Word weights hold what the whole corpus says about each word. They are part of the basis."""

from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array
from mentionary.text.kernels import token_loops

# Words in more than half of all articles say nothing about a sense.
MIN_IDF = 0.7
_SLOTS_A_CHUNK = 1 << 16  # all of a large wiki's at once would take a GiB in temporary arrays


class WordWeights(NamedTuple):
    """These tables are indexed by a term's low bits. They are several times the vocabulary, so few share a slot."""

    idf: Array
    frequency: Array  # share of all tokens
    given_names: Array  # sorted terms that start the names of people

    def idf_of(self, terms: Array) -> Array:
        """Returns the inverse document frequency of each term."""
        return self.idf[terms & (len(self.idf) - 1)]


def count_articles(terms: Array, starts: Array, ends: Array, distinct: int) -> tuple[Array, Array]:
    """Returns, for terms numbered below `distinct`, in how many of the token ranges each is, and how often."""
    return token_loops.count_articles(terms.astype(np.int32, copy=False), starts, ends, distinct)


def weigh_words(article_counts: Array, token_counts: Array, articles: int, given_names: Array) -> WordWeights:
    """Returns the weights that some counts by slot give."""
    idf, frequency = np.empty((2, len(token_counts)), np.float32)
    tokens = token_counts.sum() + 0.5 * np.count_nonzero(token_counts) + 1
    for first in range(0, len(idf), _SLOTS_A_CHUNK):
        chunk = slice(first, first + _SLOTS_A_CHUNK)
        idf[chunk] = np.log((articles + 1) / (np.minimum(article_counts[chunk], articles) + 0.5))
        frequency[chunk] = (token_counts[chunk] + 0.5) / tokens
    return WordWeights(idf, frequency, given_names)
