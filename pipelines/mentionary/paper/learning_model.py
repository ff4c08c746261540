"""The paper's model: contrasting tf-idf parts of the candidates' pages, four similarities, multinomial regression.

Stored as one array of 32-bit words. Only the P parts that hold a word are kept: the others' features are all zero.

    kind, senses K, words N | K entity keys, two words each | N sorted terms | N parts | N tf-idf | K x (4P + 1) weights
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, compiled, run_offsets
from mentionary.learning.multinomial import fit_multinomial
from mentionary.scoring.mention_models.default_model import Fitted
from mentionary.scoring.mention_models.linear_model import HEADER, PAPER, senses_of
from mentionary.scoring.mention_models.training_data import Caps, Uses
from mentionary.text.contexts import SIDE_WORDS, Contexts, window
from mentionary.text.word_weights import new_slots, slot_of

CAPS = Caps(articles_per_sense=5000, uses_per_article=5000, uses_per_sense=5000)
SIMILARITIES = 4


class Parts(NamedTuple):
    terms: Array
    numbers: Array
    values: Array


def contrast(pages: Sequence[Array], words: int, parts: int) -> Parts:
    """The top words of each candidate's page by tf-idf over these pages alone, cut into parts by rank."""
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
    """Of the highest positive values of each sense; -1 for the rest. Of equal ones, the earlier comes first."""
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
    """For each use and part: words shared, the same with repeats, and those two weighted by tf-idf."""
    features, seen_in = np.zeros((len(contexts.starts), SIMILARITIES * count)), np.full(len(parts.terms), -1)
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


def train(uses: Uses, pages: Sequence[Array], words: int, parts: int) -> Fitted:
    """Its accuracy is on its own training data: the paper's features offer no cheap way to leave an article out."""
    top = contrast(pages, words, parts)
    features = similarities(uses.contexts, top, len(np.unique(top.numbers)))
    weights = fit_multinomial(features, uses.labels, len(uses.senses)).astype(np.float32)
    header = np.array([PAPER, len(uses.senses), len(top.terms)], np.uint32)
    model = np.concatenate([part.ravel().view(np.uint32) for part in (header, uses.senses, *top, weights)])
    answers = (features @ weights[:, :-1].T + weights[:, -1]).argmax(axis=1)
    return Fitted(model, float(np.mean(answers == uses.labels)), float(np.bincount(uses.labels).max() / len(answers)))


def decode(model: Array) -> tuple[Parts, Array]:
    senses, size = int(model[1]), int(model[2])
    terms, numbers, values, weights = np.split(model[HEADER + 2 * senses :], [size, 2 * size, 3 * size])
    return Parts(terms, numbers, values.view(np.float32)), weights.view(np.float32).reshape(senses, -1)


def score(model: Array, contexts: Contexts) -> Array:
    parts, weights = decode(model)
    return similarities(contexts, parts, weights.shape[1] // SIMILARITIES) @ weights[:, :-1].T + weights[:, -1]


def word_weights(model: Array, context: Contexts, sense: int) -> list[tuple[int, float]]:
    """For one use: each token that a part holds, and what it adds to a sense's lead over its closest rival."""
    (parts, weights), is_own = decode(model), senses_of(model) == sense
    lead = weights[is_own][0] - weights[np.where(is_own, -np.inf, score(model, context)[0]).argmax()]
    left, right = window(context.gaps, context.starts[0], context.ends[0], SIDE_WORDS)
    added, seen = [], set()
    for token, term in enumerate(context.terms[left:right].tolist(), left):
        for word in np.flatnonzero(parts.terms == term):
            is_first, value, column = term not in seen, parts.values[word], SIMILARITIES * int(parts.numbers[word])
            amounts = np.array([is_first, 1, is_first * value, value]) / np.log(right - left + 1)
            added.append((token, float(amounts @ lead[column : column + SIMILARITIES])))
        seen.add(term)
    return added
