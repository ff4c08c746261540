"""Word weights hold what the whole corpus says about each word. They are part of the basis."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from mentionary.arrays import NO_ROWS, Array
from mentionary.text.analyzer import Analyzer
from mentionary.text.codes import WORD
from mentionary.text.kernels import token_loops
from mentionary.text.term_tables import slots_of, term_weights, weights_of

_MAX_WORDS = (1 << 24) - 1  # a larger wiki's rarest words count as unseen


class WordWeights(NamedTuple):
    """How telling, and how common, each word is."""

    idf: Array  # a table of `term_weights`
    log_frequency: Array  # by its slot: the logarithm of the word's share of all tokens
    given_names: Array  # sorted terms that start the names of people

    def idf_of(self, terms: Array) -> Array:
        """Returns the inverse document frequency of each term."""
        return weights_of(self.idf, terms)

    def frequency_of(self, terms: Array) -> Array:
        """Returns each term's share of all tokens."""
        return np.exp(self.log_frequency[slots_of(self.idf[:, 0], terms)], dtype=np.float32)


def count_articles(terms: Array, starts: Array, ends: Array, distinct: int) -> tuple[Array, Array]:
    """Returns, for terms numbered below `distinct`, in how many of the token ranges each is, and how often."""
    return token_loops.count_articles(terms.astype(np.int32, copy=False), starts, ends, distinct)


def weigh_words(
    terms: Array, article_counts: Array, token_counts: Array, articles: int, given_names: Array
) -> WordWeights:
    """Returns the weights of some distinct terms, from the number of articles that have each, and of its uses."""
    tokens = int(token_counts.sum()) + 0.5 * len(terms) + 1
    kept = np.argsort(-token_counts, kind="stable")[:_MAX_WORDS]
    idf = np.log((articles + 1) / (np.minimum(article_counts[kept], articles) + 0.5))
    frequencies = term_weights(terms[kept], (token_counts[kept] + 0.5) / tokens, 0.5 / tokens)
    return WordWeights(term_weights(terms[kept], idf, np.log((articles + 1) / 0.5)), _logs(frequencies), given_names)


def weigh_by_language(analyzer: Analyzer, function_words: Iterable[str]) -> WordWeights:
    """With no corpus, a word is a function word or else as rare as any other."""
    terms = np.unique(analyzer.vocabulary_of(list(function_words))[:, WORD].astype(np.uint32))
    return WordWeights(term_weights(terms, 0, 4.0), _logs(term_weights(terms, 1e-2, 1e-4)), NO_ROWS)


def _logs(table: Array) -> Array:
    return np.log(table[:, 1].view(np.float32)).astype(np.float16)
