"""The default per-mention model.

Each sense is the sum of the cues of its uses, one vote an article. A few features compare a use with each sense.
Their weights start at the shared ones, and move as far as the mention's own examples justify; a sparse term
weight then takes up what they still get wrong. All of it folds into one linear model.
"""

from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, compiled, inlined
from mentionary.learning.conditional_logit import Choices, fit_weights
from mentionary.scoring.mention_models import linear_model
from mentionary.scoring.mention_models.training_data import Caps, Uses
from mentionary.text.context_features import FIRST_WORD, LEFT, RIGHT, Cues, read_cues
from mentionary.text.word_weights import number_terms

CAPS = Caps(articles_per_sense=256, uses_per_article=3, uses_per_sense=768)

# The first four features compare the first four cues.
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


class Fitted(NamedTuple):
    model: Array
    accuracy: float | None  # on articles left out one at a time; None if no sense has a second article
    prior_accuracy: float | None


class _Sums(NamedTuple):
    cues: Array  # by term and sense
    totals: Array  # by term
    squares: Array  # by sense, of its words
    masses: Array  # by sense: the chosen articles
    votes: Array


class _Compared(NamedTuple):
    choices: Choices
    uses: Array  # the use behind each choice
    labels: Array  # the sense behind each row of features
    sums: _Sums


def train(uses: Uses, idf: Array, shared: Array, adapt: bool = True) -> Fitted:
    """Without `adapt`, the same features keep the shared weights: the baseline that per-mention learning must beat."""
    cues = read_cues(uses.contexts, uses.forms, uses.caseless, idf)
    numbers, terms = number_terms(cues.terms)
    compared = _compare(cues, numbers, len(terms), uses.articles, uses.labels, uses.votes)
    weights = fit_weights(compared.choices, shared, STIFFNESS) if adapt else shared
    corrections, right, right_by_prior, total = _correct(cues, numbers, compared, weights, _TERM_EPOCHS * adapt)
    biases, rows, labels, values = _fold(cues, numbers, compared.sums, weights, corrections)
    model = linear_model.encode(uses.senses, biases, terms[rows], labels, values)
    return Fitted(model, right / total, right_by_prior / total) if total else Fitted(model, None, None)


def left_out_choices(uses: Uses, idf: Array) -> Choices:
    """The mention's examples as evidence for the shared weights."""
    cues = read_cues(uses.contexts, uses.forms, uses.caseless, idf)
    numbers, terms = number_terms(cues.terms)
    return _compare(cues, numbers, len(terms), uses.articles, uses.labels, uses.votes).choices


@compiled
def _compare(cues: Cues, numbers: Array, terms: int, articles: Array, labels: Array, votes: Array) -> _Compared:
    """The features of each use, against the senses as they would be without its article."""
    size, senses = len(labels), len(votes)
    shares = _vote_shares(articles, labels)
    sums = _Sums(np.zeros((terms, senses)), np.zeros(terms), np.zeros(senses), np.zeros(senses), np.zeros(senses))
    for use in range(size):
        _add(sums, cues, numbers, use, labels[use], shares[use])
    for sense in range(senses):
        sums.votes[sense] = votes[sense]
    features, row_labels = np.empty((size * senses, FEATURES)), np.empty(size * senses, np.int64)
    offsets, chosen, kept = np.zeros(size + 1, np.int64), np.empty(size, np.int64), np.empty(size, np.int64)
    weights, dots, parts = np.empty(size), np.empty(senses), np.empty(senses)
    count = rows = first = 0
    while first < size:
        end = first
        while end < size and articles[end] == articles[first]:
            _add(sums, cues, numbers, end, labels[end], -shares[end])
            end += 1
        for use in range(first, end):
            if sums.masses[labels[use]] < 0.5:  # no other article has this sense, so nothing could foresee it
                continue
            _word_sums(sums, cues, numbers, use, dots, parts)
            for sense in range(senses):
                if sums.masses[sense] < 0.5:
                    continue
                if sense == labels[use]:
                    chosen[count] = rows
                for kind in range(FIRST_WORD):
                    cue = cues.offsets[use] + kind
                    features[rows, kind] = cues.values[cue] * _agreement(sums, kind, numbers[cue], sense)
                features[rows, COSINE] = dots[sense] / np.sqrt(max(sums.squares[sense], 1e-6))
                features[rows, GROWN_COSINE] = features[rows, COSINE] * np.log(sums.masses[sense])
                features[rows, SHARE] = parts[sense]
                features[rows, PRIOR], features[rows, RARITY] = np.log(sums.votes[sense]), 1 / sums.votes[sense]
                row_labels[rows] = sense
                rows += 1
            # A capped sense's examples stand for those that were left.
            weights[count] = shares[use] * (sums.votes[labels[use]] + 1) / (sums.masses[labels[use]] + 1)
            kept[count], offsets[count + 1] = use, rows
            count += 1
        for use in range(first, end):
            _add(sums, cues, numbers, use, labels[use], shares[use])
        first = end
    choices = Choices(features[:rows], offsets[: count + 1], chosen[:count], weights[:count])
    return _Compared(choices, kept[:count], row_labels[:rows], sums)


@compiled
def _vote_shares(articles: Array, labels: Array) -> Array:
    shares, first = np.empty(len(labels)), 0
    for end in range(1, len(labels) + 1):
        if end == len(labels) or articles[end] != articles[first] or labels[end] != labels[first]:
            shares[first:end] = 1 / (end - first)
            first = end
    return shares


@inlined
def _add(sums: _Sums, cues: Cues, numbers: Array, use: int, sense: int, share: float) -> None:
    sums.masses[sense] += share
    sums.votes[sense] += share
    for cue in range(cues.offsets[use], cues.offsets[use + 1]):
        amount = share
        if cue >= cues.offsets[use] + FIRST_WORD:
            amount *= cues.values[cue]
            sums.squares[sense] += amount * (2 * sums.cues[numbers[cue], sense] + amount)
        sums.cues[numbers[cue], sense] += amount
        sums.totals[numbers[cue]] += amount


@inlined
def _word_sums(sums: _Sums, cues: Cues, numbers: Array, use: int, dots: Array, parts: Array) -> None:
    for sense in range(len(dots)):
        dots[sense] = parts[sense] = 0
    for cue in range(cues.offsets[use] + FIRST_WORD, cues.offsets[use + 1]):
        term, value = numbers[cue], cues.values[cue]
        part = value / (sums.totals[term] + _SHARE_SMOOTHING)
        for sense in range(len(dots)):
            dots[sense] += value * sums.cues[term, sense]
            parts[sense] += part * sums.cues[term, sense]


@inlined
def _agreement(sums: _Sums, kind: int, term: int, sense: int) -> float:
    """How typical of a sense a spelling or a neighbour is."""
    seen, mass = sums.cues[term, sense], sums.masses[sense]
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
    cues: Cues, numbers: Array, compared: _Compared, weights: Array, epochs: int
) -> tuple[Array, float, float, float]:
    """Term weights, by a few passes of gradient descent. Also the weight of the examples that the features get
    right, of those that the prior gets right, and of all."""
    features, offsets, chosen, example_weights = compared.choices
    corrections = np.zeros_like(compared.sums.cues)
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
            use_cues = range(cues.offsets[compared.uses[i]] + LEFT, cues.offsets[compared.uses[i] + 1])
            scores[:] = -np.inf
            for row in range(offsets[i], offsets[i + 1]):
                scores[compared.labels[row]] = logits[row]
            for cue in use_cues:
                for sense in range(len(scores)):
                    scores[sense] += cues.values[cue] * corrections[numbers[cue], sense]
            errors = np.exp(scores - scores.max())
            errors /= errors.sum()
            errors[compared.labels[chosen[i]]] -= 1
            rate = _TERM_RATE * min(example_weights[i], 4.0) / (1 + epoch)
            for cue in use_cues:
                for sense in range(len(scores)):
                    corrections[numbers[cue], sense] -= rate * cues.values[cue] * errors[sense]
    return corrections, right, right_by_prior, total


@compiled
def _fold(cues: Cues, numbers: Array, sums: _Sums, weights: Array, folded: Array) -> tuple[Array, Array, Array, Array]:
    """Add the features' weights to the terms' own. Gives biases, and term, sense and value of the weights kept."""
    terms, senses = folded.shape
    kinds = np.full(terms, FIRST_WORD, np.int64)
    for first in cues.offsets[:-1]:
        for kind in range(FIRST_WORD):
            kinds[numbers[first + kind]] = kind
    biases, sizes = np.empty(senses), np.empty(terms)
    rows, labels = np.empty(terms * senses, np.int32), np.empty(terms * senses, np.int32)
    values, count = np.empty(terms * senses, np.float32), 0
    for sense in range(senses):
        biases[sense] = weights[PRIOR] * np.log(sums.votes[sense]) + weights[RARITY] / sums.votes[sense]
        cosine = weights[COSINE] + weights[GROWN_COSINE] * np.log(sums.masses[sense])
        cosine /= np.sqrt(max(sums.squares[sense], 1e-6))
        for term in range(terms):
            if kinds[term] == FIRST_WORD:
                part = weights[SHARE] / (sums.totals[term] + _SHARE_SMOOTHING)
                folded[term, sense] += sums.cues[term, sense] * (cosine + part)
            else:
                folded[term, sense] += weights[kinds[term]] * _agreement(sums, kinds[term], term, sense)
            sizes[term] = abs(folded[term, sense]) * (1 if kinds[term] >= LEFT else 100)
        floor = _floor(sizes)
        for term in range(terms):
            if sizes[term] > floor:
                rows[count], labels[count], values[count] = term, sense, folded[term, sense]
                count += 1
    return biases, rows[:count], labels[:count], values[:count]


@compiled
def _floor(sizes: Array) -> float:
    """A size that at most `_TERMS_PER_SENSE` weights exceed."""
    floor = 0.02
    while (sizes > floor).sum() > _TERMS_PER_SENSE:
        floor *= 1.2
    return floor
