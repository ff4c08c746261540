"""This module trains the default model of a mention.

Each sense is the sum of the context features of its uses, each article counting once. A few features compare a use with
each sense. Their weights start at the shared ones, and move as far as the mention's own examples justify; a sparse term
weight then takes up what they still get wrong. All of it folds into one linear model.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, compiled, inlined
from mentionary.artefacts.artefact import Artefact, Base
from mentionary.artefacts.basis import WORD_WEIGHTS
from mentionary.learning.conditional_logit import Choices, fit_weights
from mentionary.scoring.mention_models import linear_model
from mentionary.scoring.mention_models.training_data import Caps, Fitted, TrainingData
from mentionary.storage.packs import read_pack
from mentionary.text.context_features import FIRST_WORD, LEFT, RIGHT, ContextFeatures, read_context_features
from mentionary.text.term_tables import number_terms

# The first four features compare the first four context features.
COSINE, GROWN_COSINE, SHARE, PRIOR, RARITY = range(FIRST_WORD, FIRST_WORD + 5)
FEATURES = RARITY + 1
# Where the shared weights start from. A wiki too small to fit them stays here.
BUILT_IN_WEIGHTS = np.array([0.7, 0.3, 2.0, 2.0, 8.0, 1.0, 0.3, 0.8, 0.0])
# How much evidence it takes to move each weight away from the shared one.
STIFFNESS = np.array([10.0, 10.0, 1.0, 1.0, 0.1, 1.0, 3.0, 20.0, 10.0])

_FORM_SMOOTHING = 0.5
_SHARE_SMOOTHING = 0.2
_TERM_RATE, _TERM_EPOCHS = 0.15, 3
_TERMS_PER_SENSE = 600


SHARED_WEIGHTS = Artefact(
    "train-mentions",
    lambda build: build.basis / "shared-weights.pack",
    lambda path: read_pack(path, verify=True)["weights"],
)


class _Sums(NamedTuple):
    by_term: Array  # by term and sense
    totals: Array  # by term
    squares: Array  # by sense, of its words
    masses: Array  # by sense: the chosen articles
    article_counts: Array


class _Compared(NamedTuple):
    choices: Choices
    uses: Array  # the use behind each choice
    labels: Array  # the sense behind each row of features
    sums: _Sums


class DefaultTrainer:
    """Trains the default model, from the weights that all mentions share."""

    caps = Caps(articles_per_sense=256, uses_per_article=3, uses_per_sense=768)

    def __init__(self, base: Base) -> None:
        self._idf, self._shared = base[WORD_WEIGHTS].idf, base[SHARED_WEIGHTS]

    def prepare(self, data: TrainingData) -> tuple[list[Array], Callable[[], Fitted]]:
        return [], partial(train, data, self._idf, self._shared)

    def logits(self, model: Array, data: TrainingData) -> Array:
        features = read_context_features(data.contexts, data.forms, data.caseless, self._idf)
        return linear_model.score(model, features, np.arange(len(data.labels)))


def train(uses: TrainingData, idf: Array, shared: Array, adapt: bool = True) -> Fitted:
    """Returns a mention's model. Without `adapt`, it keeps the shared weights: that is the baseline to beat."""
    context_features = read_context_features(uses.contexts, uses.forms, uses.caseless, idf)
    numbers, terms = number_terms(context_features.terms)
    compared = _compare(context_features, numbers, len(terms), uses.articles, uses.labels, uses.article_counts)
    weights = fit_weights(compared.choices, shared, STIFFNESS) if adapt else shared
    corrections, right, right_by_prior, total = _correct(
        context_features, numbers, compared, weights, _TERM_EPOCHS * adapt
    )
    biases, rows, labels, values = _fold(context_features, numbers, compared.sums, weights, corrections)
    model = linear_model.encode(uses.senses, biases, terms[rows], labels, values)
    return Fitted(model, right / total, right_by_prior / total) if total else Fitted(model, None, None)


def left_out_choices(uses: TrainingData, idf: Array) -> Choices:
    """Returns a mention's uses as evidence for the shared weights."""
    context_features = read_context_features(uses.contexts, uses.forms, uses.caseless, idf)
    numbers, terms = number_terms(context_features.terms)
    return _compare(context_features, numbers, len(terms), uses.articles, uses.labels, uses.article_counts).choices


@compiled
def _compare(
    context_features: ContextFeatures, numbers: Array, terms: int, articles: Array, labels: Array, article_counts: Array
) -> _Compared:
    """Returns the features of each use, against the senses as they would be without its article."""
    size, senses = len(labels), len(article_counts)
    shares = _article_shares(articles, labels)
    sums = _Sums(np.zeros((terms, senses)), np.zeros(terms), np.zeros(senses), np.zeros(senses), np.zeros(senses))
    for use in range(size):
        _add(sums, context_features, numbers, use, labels[use], shares[use])
    for sense in range(senses):
        sums.article_counts[sense] = article_counts[sense]
    features, row_labels = np.empty((size * senses, FEATURES)), np.empty(size * senses, np.int64)
    offsets, chosen, kept = np.zeros(size + 1, np.int64), np.empty(size, np.int64), np.empty(size, np.int64)
    weights, dots, parts = np.empty(size), np.empty(senses), np.empty(senses)
    count = rows = first = 0
    while first < size:
        end = first
        while end < size and articles[end] == articles[first]:
            _add(sums, context_features, numbers, end, labels[end], -shares[end])
            end += 1
        for use in range(first, end):
            if sums.masses[labels[use]] < 0.5:  # no other article has this sense, so nothing could foresee it
                continue
            _word_sums(sums, context_features, numbers, use, dots, parts)
            for sense in range(senses):
                if sums.masses[sense] < 0.5:
                    continue
                if sense == labels[use]:
                    chosen[count] = rows
                for kind in range(FIRST_WORD):
                    feature = context_features.offsets[use] + kind
                    features[rows, kind] = context_features.values[feature] * _typicality(
                        sums, kind, numbers[feature], sense
                    )
                features[rows, COSINE] = dots[sense] / np.sqrt(max(sums.squares[sense], 1e-6))
                features[rows, GROWN_COSINE] = features[rows, COSINE] * np.log(sums.masses[sense])
                features[rows, SHARE] = parts[sense]
                features[rows, PRIOR], features[rows, RARITY] = (
                    np.log(sums.article_counts[sense]),
                    1 / sums.article_counts[sense],
                )
                row_labels[rows] = sense
                rows += 1
            # A capped sense's examples stand for those that were left.
            weights[count] = shares[use] * (sums.article_counts[labels[use]] + 1) / (sums.masses[labels[use]] + 1)
            kept[count], offsets[count + 1] = use, rows
            count += 1
        for use in range(first, end):
            _add(sums, context_features, numbers, use, labels[use], shares[use])
        first = end
    choices = Choices(features[:rows], offsets[: count + 1], chosen[:count], weights[:count])
    return _Compared(choices, kept[:count], row_labels[:rows], sums)


@compiled
def _article_shares(articles: Array, labels: Array) -> Array:
    shares, first = np.empty(len(labels)), 0
    for end in range(1, len(labels) + 1):
        if end == len(labels) or articles[end] != articles[first] or labels[end] != labels[first]:
            shares[first:end] = 1 / (end - first)
            first = end
    return shares


@inlined
def _add(sums: _Sums, context_features: ContextFeatures, numbers: Array, use: int, sense: int, share: float) -> None:
    sums.masses[sense] += share
    sums.article_counts[sense] += share
    for feature in range(context_features.offsets[use], context_features.offsets[use + 1]):
        amount = share
        if feature >= context_features.offsets[use] + FIRST_WORD:
            amount *= context_features.values[feature]
            sums.squares[sense] += amount * (2 * sums.by_term[numbers[feature], sense] + amount)
        sums.by_term[numbers[feature], sense] += amount
        sums.totals[numbers[feature]] += amount


@inlined
def _word_sums(
    sums: _Sums, context_features: ContextFeatures, numbers: Array, use: int, dots: Array, parts: Array
) -> None:
    for sense in range(len(dots)):
        dots[sense] = parts[sense] = 0
    for feature in range(context_features.offsets[use] + FIRST_WORD, context_features.offsets[use + 1]):
        term, value = numbers[feature], context_features.values[feature]
        part = value / (sums.totals[term] + _SHARE_SMOOTHING)
        for sense in range(len(dots)):
            dots[sense] += value * sums.by_term[term, sense]
            parts[sense] += part * sums.by_term[term, sense]


@inlined
def _typicality(sums: _Sums, kind: int, term: int, sense: int) -> float:
    """Returns how typical of a sense a spelling or a neighbour is."""
    seen, mass = sums.by_term[term, sense], sums.masses[sense]
    if kind in (LEFT, RIGHT):
        return np.sqrt(seen / (mass + 1)) if seen > 1e-6 else 0.0
    if sums.totals[term] < 1e-6:
        return 0.0
    whole = 0.0
    for each in sums.masses:
        whole += each
    return np.log((seen * whole / sums.totals[term] + _FORM_SMOOTHING) / (mass + _FORM_SMOOTHING))


@compiled
def _correct(
    context_features: ContextFeatures, numbers: Array, compared: _Compared, weights: Array, epochs: int
) -> tuple[Array, float, float, float]:
    """Returns term weights, fitted by a few passes of gradient descent.

    It also returns the weight of the examples that the features get right, of those that the prior does, and of all.
    """
    features, offsets, chosen, example_weights = compared.choices
    corrections = np.zeros_like(compared.sums.by_term)
    logits, scores = np.zeros(len(features)), np.empty(corrections.shape[1])
    right = right_by_prior = total = 0.0
    for i in range(len(chosen)):
        best = commonest = offsets[i]
        for row in range(offsets[i], offsets[i + 1]):
            for feature in range(FEATURES):
                logits[row] += weights[feature] * features[row, feature]
            best = row if logits[row] > logits[best] else best
            commonest = row if features[row, PRIOR] > features[commonest, PRIOR] + 1e-9 else commonest
        right += example_weights[i] * (best == chosen[i])
        right_by_prior += example_weights[i] * (commonest == chosen[i])
        total += example_weights[i]
    for epoch in range(epochs):
        for i in range(len(chosen)):
            own_features = range(
                context_features.offsets[compared.uses[i]] + LEFT, context_features.offsets[compared.uses[i] + 1]
            )
            scores[:] = -np.inf
            for row in range(offsets[i], offsets[i + 1]):
                scores[compared.labels[row]] = logits[row]
            for feature in own_features:
                for sense in range(len(scores)):
                    scores[sense] += context_features.values[feature] * corrections[numbers[feature], sense]
            errors = np.exp(scores - scores.max())
            errors /= errors.sum()
            errors[compared.labels[chosen[i]]] -= 1
            rate = _TERM_RATE * min(example_weights[i], 4.0) / (1 + epoch)
            for feature in own_features:
                for sense in range(len(scores)):
                    corrections[numbers[feature], sense] -= rate * context_features.values[feature] * errors[sense]
    return corrections, right, right_by_prior, total


@compiled
def _fold(
    context_features: ContextFeatures, numbers: Array, sums: _Sums, weights: Array, folded: Array
) -> tuple[Array, Array, Array, Array]:
    """Adds the features' weights to the terms' own. Returns biases, and the term, sense and value of each one kept."""
    terms, senses = folded.shape
    kinds = np.full(terms, FIRST_WORD, np.int64)
    for first in context_features.offsets[:-1]:
        for kind in range(FIRST_WORD):
            kinds[numbers[first + kind]] = kind
    biases, sizes = np.empty(senses), np.empty(terms)
    rows, labels = np.empty(terms * senses, np.int32), np.empty(terms * senses, np.int32)
    values, count = np.empty(terms * senses, np.float32), 0
    for sense in range(senses):
        biases[sense] = (
            weights[PRIOR] * np.log(sums.article_counts[sense]) + weights[RARITY] / sums.article_counts[sense]
        )
        cosine = weights[COSINE] + weights[GROWN_COSINE] * np.log(sums.masses[sense])
        cosine /= np.sqrt(max(sums.squares[sense], 1e-6))
        for term in range(terms):
            if kinds[term] == FIRST_WORD:
                part = weights[SHARE] / (sums.totals[term] + _SHARE_SMOOTHING)
                folded[term, sense] += sums.by_term[term, sense] * (cosine + part)
            else:
                folded[term, sense] += weights[kinds[term]] * _typicality(sums, kinds[term], term, sense)
            sizes[term] = abs(folded[term, sense]) * (1 if kinds[term] >= LEFT else 100)
        floor = _floor(sizes)
        for term in range(terms):
            if sizes[term] > floor:
                rows[count], labels[count], values[count] = term, sense, folded[term, sense]
                count += 1
    return biases, rows[:count], labels[:count], values[:count]


@compiled
def _floor(sizes: Array) -> float:
    """Returns a size that at most `_TERMS_PER_SENSE` weights exceed."""
    floor = 0.02
    while (sizes > floor).sum() > _TERMS_PER_SENSE:
        floor *= 1.2
    return floor
