"""First paper, section 4.1: contrasting tf-idf parts of the candidates' pages, and four similarities to each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, lengths_of, run_offsets
from mentionary.paper.kernels import similarity_loops
from mentionary.text.contexts import Contexts


class Parts(NamedTuple):
    """The telling words of a mention's candidates, sorted by term, each with its part and its tf-idf."""

    terms: Array
    numbers: Array
    values: Array


def contrast(pages: Sequence[Array], words: int, parts: int) -> Parts:
    """Returns the top words of each candidate's page by tf-idf over these pages alone, cut into parts by rank."""
    senses = np.repeat(np.arange(len(pages)), list(map(len, pages)))
    pairs, counts = np.unique(np.concatenate(pages).astype(np.int64) * len(pages) + senses, return_counts=True)
    terms, senses = np.divmod(pairs, len(pages))
    page_counts = lengths_of(run_offsets(terms))
    tf_idf = counts * np.repeat(np.log(len(pages) / page_counts), page_counts)
    ranks = similarity_loops.ranks(tf_idf, senses, len(pages), words)
    top = np.flatnonzero(ranks >= 0)
    numbers = np.unique(senses[top] * parts + ranks[top] // -(-words // parts), return_inverse=True)[1]
    return Parts(terms[top].astype(np.uint32), numbers.astype(np.uint32), tf_idf[top].astype(np.float32))


def similarities(contexts: Contexts, parts: Parts, count: int) -> Array:
    """Returns an array of (uses, 4 * parts): words shared, the same with repeats, and those weighted by tf-idf."""
    return similarity_loops.similarities(contexts, *parts, count)
