"""What the whole corpus says about each word. These weights are part of the basis."""

from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, compiled, inlined

# Words in more than half of all articles say nothing about a sense.
MIN_IDF = 0.7


class WordWeights(NamedTuple):
    """Tables indexed by a term's low bits. They are several times the vocabulary, so few words share a slot."""

    idf: Array
    frequency: Array  # share of all tokens
    given_names: Array  # sorted terms that start the names of people


@inlined
def weight_of(table: Array, term: int) -> float:
    return table[term & (len(table) - 1)]


@compiled
def count_articles(terms: Array, starts: Array, ends: Array, distinct: int) -> tuple[Array, Array]:
    """For terms numbered below `distinct`: in how many of the token ranges each occurs, and how often."""
    articles, tokens = np.zeros(distinct, np.int32), np.zeros(distinct, np.int32)
    last_seen = np.full(distinct, -1, np.int32)
    for article in range(len(starts)):
        for term in terms[starts[article] : ends[article]]:
            tokens[term] += 1
            articles[term] += last_seen[term] != article
            last_seen[term] = article
    return articles, tokens


def weigh_words(article_counts: Array, token_counts: Array, articles: int, given_names: Array) -> WordWeights:
    idf = np.log((articles + 1) / (np.minimum(article_counts, articles) + 0.5))
    frequency = (token_counts + 0.5) / (token_counts.sum() + 0.5 * np.count_nonzero(token_counts) + 1)
    return WordWeights(idf.astype(np.float32), frequency.astype(np.float32), given_names)


@compiled
def new_slots(capacity: int) -> Array:
    """An empty hash table for `slot_of`."""
    size = 16
    while size < 2 * capacity:
        size *= 2
    return np.full(size, -1, np.int32)


@inlined
def slot_of(slots: Array, terms: Array, term: int) -> int:
    """The slot that holds the term's index in `terms`, or else the empty slot (-1) where that index belongs."""
    slot = int(term) & (len(slots) - 1)
    while slots[slot] >= 0 and terms[slots[slot]] != term:
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@compiled
def number_terms(terms: Array) -> tuple[Array, Array]:
    """Each term's number among the distinct terms, and those in order of first appearance."""
    slots = new_slots(len(terms))
    numbers, distinct = np.empty(len(terms), np.int32), np.empty(len(terms), np.uint32)
    count = 0
    for i in range(len(terms)):
        slot = slot_of(slots, distinct, terms[i])
        if slots[slot] < 0:
            slots[slot], distinct[count] = count, terms[i]
            count += 1
        numbers[i] = slots[slot]
    return numbers, distinct[:count]
