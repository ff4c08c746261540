"""First paper, section 4.1: contrasting tf-idf parts of the candidates' pages, and four similarities to each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, compiled, run_offsets
from mentionary.text.contexts import SIDE_WORDS, Contexts, window
from mentionary.text.term_tables import new_slots, slot_of

SIMILARITIES = 4


class Parts(NamedTuple):
    """These are the telling words of a mention's candidates, sorted by term, each with its part and its tf-idf."""

    terms: Array
    numbers: Array
    values: Array


def contrast(pages: Sequence[Array], words: int, parts: int) -> Parts:
    """Returns the top words of each candidate's page by tf-idf over these pages alone, cut into parts by rank."""
    senses = np.repeat(np.arange(len(pages)), list(map(len, pages)))
    pairs, counts = np.unique(np.concatenate(pages).astype(np.int64) * len(pages) + senses, return_counts=True)
    terms, senses = np.divmod(pairs, len(pages))
    page_counts = np.diff(run_offsets(terms))
    tf_idf = counts * np.repeat(np.log(len(pages) / page_counts), page_counts)
    ranks = _ranks(tf_idf, senses, len(pages), words)
    top = np.flatnonzero(ranks >= 0)
    numbers = np.unique(senses[top] * parts + ranks[top] // -(-words // parts), return_inverse=True)[1]
    return Parts(terms[top].astype(np.uint32), numbers.astype(np.uint32), tf_idf[top].astype(np.float32))


@compiled
def _ranks(values: Array, senses: Array, count: int, limit: int) -> Array:
    """Ranks the highest positive values of each sense, and gives the rest -1. Of equal ones, the earlier wins."""
    ranks, best, sizes = np.full(len(values), -1), np.empty((count, limit + 1), np.int64), np.zeros(count, np.int64)
    for row in np.flatnonzero(values):
        sense, place = senses[row], sizes[senses[row]]
        while place and values[best[sense, place - 1]] < values[row]:
            best[sense, place] = best[sense, place - 1]
            place -= 1
        best[sense, place], sizes[sense] = row, min(limit, sizes[sense] + 1)
    for sense in range(count):
        for place in range(sizes[sense]):
            ranks[best[sense, place]] = place
    return ranks


@compiled
def similarities(contexts: Contexts, parts: Parts, count: int) -> Array:
    """Returns an array of (uses, 4 * parts): words shared, the same with repeats, and those weighted by tf-idf."""
    features, seen_in = np.zeros((len(contexts.starts), SIMILARITIES * count)), np.full(len(parts.terms), -1)
    if not len(parts.terms):
        return features
    firsts = new_slots(8 * len(parts.terms))
    for place in range(len(parts.terms) - 1, -1, -1):
        firsts[slot_of(firsts, parts.terms, parts.terms[place])] = place
    for use in range(len(contexts.starts)):
        left, right = window(contexts.gaps, contexts.starts[use], contexts.ends[use], SIDE_WORDS)
        for term in contexts.terms[left:right]:
            word = np.int64(firsts[slot_of(firsts, parts.terms, term)])
            while 0 <= word < len(parts.terms) and parts.terms[word] == term:
                column, is_first = SIMILARITIES * np.int64(parts.numbers[word]), seen_in[word] != use
                features[use, column] += is_first
                features[use, column + 1] += 1
                features[use, column + 2] += is_first * parts.values[word]
                features[use, column + 3] += parts.values[word]
                seen_in[word] = use
                word += 1
        features[use] /= np.log(max(right - left, 1) + 1)
    return features
