"""The paper's model: contrasting tf-idf parts of the candidates' pages, four similarities, multinomial regression.

Stored as one array of 32-bit words. Only the P parts that hold a word are kept: the others' features are all zero.

    kind, senses K, words N | K entity keys, two words each | N sorted terms | N parts | N tf-idf | K x (4P + 1) weights
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, compiled
from mentionary.local.default_model import Fitted
from mentionary.local.linear import HEADER, PAPER, senses_of
from mentionary.local.multinomial import fit_multinomial
from mentionary.local.uses import Caps, Uses
from mentionary.text.contexts import SIDE_WORDS, Contexts, window

CAPS = Caps(articles_per_sense=5000, uses_per_article=5000, uses_per_sense=5000)
SIMILARITIES = 4


class Parts(NamedTuple):
    terms: Array
    numbers: Array
    values: Array


def contrast(pages: Sequence[Array], words: int, parts: int) -> Parts:
    """The top words of each candidate's page by tf-idf over these pages alone, cut into parts by rank."""
    bags = [np.unique(page, return_counts=True) for page in pages]
    vocabulary, page_counts = np.unique(np.concatenate([terms for terms, _ in bags]), return_counts=True)
    terms, numbers, values = [], [], []
    for sense, (page_terms, counts) in enumerate(bags):
        tf_idf = counts * np.log(len(pages) / page_counts[np.searchsorted(vocabulary, page_terms)])
        top = np.argsort(-tf_idf, kind="stable")[: min(words, np.count_nonzero(tf_idf))]
        terms.append(page_terms[top])
        values.append(tf_idf[top])
        numbers.append(sense * parts + np.arange(len(top)) // -(-words // parts))
    order = np.argsort(np.concatenate(terms), kind="stable")
    dense = np.unique(np.concatenate(numbers), return_inverse=True)[1].astype(np.uint32)
    return Parts(np.concatenate(terms)[order], dense[order], np.concatenate(values).astype(np.float32)[order])


@compiled
def similarities(contexts: Contexts, parts: Parts, count: int) -> Array:
    """For each use and part: words shared, the same with repeats, and those two weighted by tf-idf."""
    features, seen_in = np.zeros((len(contexts.starts), SIMILARITIES * count)), np.full(len(parts.terms), -1)
    for use in range(len(contexts.starts)):
        left, right = window(contexts.gaps, contexts.starts[use], contexts.ends[use], SIDE_WORDS)
        for term in contexts.terms[left:right]:
            word = np.searchsorted(parts.terms, term)
            while word < len(parts.terms) and parts.terms[word] == term:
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
