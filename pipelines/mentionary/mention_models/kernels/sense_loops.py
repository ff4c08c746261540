"""The steps of training a mention's default model, whose method `default_model` describes."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, fabs, log, sqrt
from cython.cimports.mentionary.kernels.views import (
    Doubles,
    DoubleVectors,
    Floats,
    Index,
    Int32s,
    Int64s,
    OutBytes,
    OutDoubleRows,
    OutDoubles,
    OutFloats,
    OutInt32s,
    OutInt64s,
)
from cython.cimports.mentionary.learning.kernels.softmax import softmax_in_place
from cython.cimports.mentionary.mention_models.sense_features import (
    COSINE,
    FEATURES,
    GROWN_COSINE,
    PRIOR,
    RARITY,
    SHARE,
)
from cython.cimports.mentionary.text.codes import FIRST_WORD, LEFT, RIGHT

if TYPE_CHECKING:
    from mentionary.arrays import Array
    from mentionary.learning.conditional_logit import Choices
    from mentionary.mention_models.training_data import TrainingData
    from mentionary.text.context_features import ContextFeatures

_FORM_SMOOTHING = 0.5
_SHARE_SMOOTHING = 0.2
_TERM_RATE, _HEAVIEST_EXAMPLE = 0.15, 4.0
_TERMS_PER_SENSE = 600
_LOWEST_FLOOR, _FLOOR_STEP = 0.02, 1.2
_SPELLING_BONUS = 100  # so that a spelling's weight is kept before any word's
# Of the articles that have a term, about so much of one says nothing of the next: a term seen once seldom comes back.
_BY_CHANCE = 0.85


@cython.final
@cython.cclass
class SenseSums:
    """Each sense of a mention as the sum of its uses' context features, whose terms have been numbered."""

    _offsets: Int64s
    _numbers: Int32s
    _values: Floats
    _articles: Int64s
    _labels: Int64s
    _shares: OutDoubles  # by use: one over its article's uses of its sense
    _by_term: OutDoubleRows  # by term and sense
    _totals: OutDoubles  # by term
    _squares: OutDoubles  # by sense, of its words
    _masses: OutDoubles  # by sense: the chosen articles
    _article_counts: OutDoubles
    # By sense, these compare the use in hand with it.
    _dots: OutDoubles
    _parts: OutDoubles

    def __init__(self, uses: TrainingData, features: ContextFeatures, numbers: Int32s, terms: Index) -> None:
        self._offsets, self._numbers, self._values = features.offsets, numbers, features.values
        self._articles, self._labels, senses = uses.articles, uses.labels, len(uses.article_counts)
        self._by_term, self._totals = np.zeros((terms, senses)), np.zeros(terms)
        self._squares, self._masses, self._article_counts, self._dots, self._parts = np.zeros((5, senses))
        self._shares, size, first = np.empty(len(self._labels)), len(self._labels), 0
        with cython.nogil:
            for end in range(1, size + 1):
                if (
                    end == size
                    or self._articles[end] != self._articles[first]
                    or self._labels[end] != self._labels[first]
                ):
                    for use in range(first, end):
                        self._shares[use] = 1.0 / (end - first)
                    first = end
            self._add(0, size, 1)
        self._article_counts = uses.article_counts.astype(np.float64)

    def compare(self) -> tuple[tuple[Array, ...], Array, Array]:
        """Compares each use with the senses as they would be without its article.

        Returns the fields of `Choices`, the use behind each choice, and the sense behind each row of features.
        """
        size, senses = len(self._labels), len(self._masses)
        x: OutDoubleRows = np.empty((size * senses, FEATURES))
        row_senses: OutInt64s = np.empty(size * senses, np.int64)
        offsets: OutInt64s = np.zeros(size + 1, np.int64)
        chosen: OutInt64s = np.empty(size, np.int64)
        kept: OutInt64s = np.empty(size, np.int64)
        weights: OutDoubles = np.empty(size)
        count = rows = first = end = 0
        with cython.nogil:
            while first < size:
                while end < size and self._articles[end] == self._articles[first]:
                    end += 1
                self._add(first, end, -1)
                for use in range(first, end):
                    own = self._labels[use]
                    if self._masses[own] < 0.5:  # no other article has this sense, so nothing could foresee it
                        continue
                    self._sum_words(use)
                    for sense in range(senses):
                        if sense == own:
                            chosen[count] = rows
                        if self._masses[sense] >= 0.5:
                            self._describe(x, rows, use, sense)
                            row_senses[rows], rows = sense, rows + 1
                    # A capped sense's examples stand for those that were left.
                    weights[count] = self._shares[use] * (self._article_counts[own] + 1) / (self._masses[own] + 1)
                    kept[count], offsets[count + 1], count = use, rows, count + 1
                self._add(first, end, 1)
                first = end
        choices = x.base[:rows], offsets.base[: count + 1], chosen.base[:count], weights.base[:count]
        return choices, kept.base[:count], row_senses.base[:rows]

    def correct(self, choices: Choices, uses: Int64s, row_senses: Int64s, logits: Doubles, epochs: Index) -> Array:
        """Returns weights by term and sense that take up the logits' errors, by a few passes of gradient descent."""
        offsets: Int64s = choices.offsets
        chosen: Int64s = choices.chosen
        example_weights: Doubles = choices.weights
        corrections: OutDoubleRows = np.zeros((len(self._totals), len(self._masses)))
        errors: OutDoubles = np.empty(len(self._masses))
        with cython.nogil:
            for epoch in range(epochs):
                for i in range(len(chosen)):
                    first, end = self._offsets[uses[i]] + LEFT, self._offsets[uses[i] + 1]
                    errors[:] = -INFINITY
                    for row in range(offsets[i], offsets[i + 1]):
                        errors[row_senses[row]] = logits[row]
                    for feature in range(first, end):
                        term, value = self._numbers[feature], self._values[feature]
                        for sense in range(len(errors)):
                            errors[sense] += value * corrections[term, sense]
                    softmax_in_place(errors)
                    errors[row_senses[chosen[i]]] -= 1
                    rate = _TERM_RATE * min(example_weights[i], _HEAVIEST_EXAMPLE) / (1 + epoch)
                    for feature in range(first, end):
                        term, step = self._numbers[feature], rate * self._values[feature]
                        for sense in range(len(errors)):
                            corrections[term, sense] -= step * errors[sense]
        return corrections.base

    def fold(self, weights: Doubles, folded: OutDoubleRows, least_worth: float) -> tuple[Array, Array, Array, Array]:
        """Adds the features' weights to the terms' own. Returns biases, and the term, sense and value of those kept.

        A weight's worth is its square, times what `_needs` gives its term.
        """
        terms, senses, count = len(self._totals), len(self._masses), 0
        kinds: OutBytes = np.full(terms, FIRST_WORD, np.uint8)
        biases: OutDoubles = np.empty(senses)
        sizes: OutDoubles = np.empty(terms)
        needs: OutDoubles = self._needs()
        kept_terms: OutInt32s = np.empty(senses * min(terms, _TERMS_PER_SENSE), np.int32)
        kept_senses: OutInt32s = np.empty(len(kept_terms), np.int32)
        values: OutFloats = np.empty(len(kept_terms), np.float32)
        with cython.nogil:
            for use in range(len(self._labels)):
                for kind in range(FIRST_WORD):
                    kinds[self._numbers[self._offsets[use] + kind]] = kind
            for sense in range(senses):
                articles = self._article_counts[sense]
                biases[sense] = weights[PRIOR] * log(articles) + weights[RARITY] / articles
                cosine = weights[COSINE] + weights[GROWN_COSINE] * log(self._masses[sense])
                cosine /= sqrt(max(self._squares[sense], 1e-6))
                for term in range(terms):
                    if kinds[term] != FIRST_WORD:
                        folded[term, sense] += weights[kinds[term]] * self._typicality(kinds[term], term, sense)
                    else:
                        part = weights[SHARE] / (self._totals[term] + _SHARE_SMOOTHING)
                        folded[term, sense] += self._by_term[term, sense] * (cosine + part)
            _centre(folded)
            for sense in range(senses):
                for term in range(terms):
                    size = fabs(folded[term, sense]) * (1 if kinds[term] >= LEFT else _SPELLING_BONUS)
                    sizes[term] = size if size * size * needs[term] >= least_worth else 0
                floor = _floor(sizes)
                for term in range(terms):
                    if sizes[term] > floor:
                        kept_terms[count], kept_senses[count], values[count] = term, sense, folded[term, sense]
                        count += 1
        return biases.base, kept_terms.base[:count], kept_senses.base[:count], values.base[:count]

    @cython.cfunc
    def _needs(self) -> OutDoubles:
        """Returns each term's expected square in a new use, times the articles of all senses but the first."""
        terms = len(self._totals)
        articles: Index = 0
        needs: OutDoubles = np.zeros(terms)
        uses: OutInt32s = np.zeros(terms, np.int32)
        having: OutInt32s = np.zeros(terms, np.int32)
        last: OutInt32s = np.zeros(terms, np.int32)
        total = most = 0.0
        with cython.nogil:
            for use in range(len(self._labels)):
                articles += use == 0 or self._articles[use] != self._articles[use - 1]
                for feature in range(self._offsets[use], self._offsets[use + 1]):
                    term = self._numbers[feature]
                    needs[term] += self._values[feature] * self._values[feature]
                    having[term] += last[term] != articles
                    uses[term], last[term] = uses[term] + 1, articles
            for sense in range(len(self._article_counts)):
                total, most = total + self._article_counts[sense], max(most, self._article_counts[sense])
            for term in range(terms):
                needs[term] *= (having[term] - _BY_CHANCE) / articles / uses[term] * (total - most)
        return needs

    @cython.cfunc
    @cython.nogil
    def _add(self, first: Index, end: Index, sign: float) -> cython.void:
        """Adds some uses to their senses, or takes them away."""
        for use in range(first, end):
            sense, share, words = self._labels[use], sign * self._shares[use], self._offsets[use] + FIRST_WORD
            self._masses[sense] += share
            self._article_counts[sense] += share
            squares: float = self._squares[sense]
            for feature in range(self._offsets[use], self._offsets[use + 1]):
                term, amount = self._numbers[feature], share
                if feature >= words:
                    amount *= self._values[feature]
                    squares += amount * (2 * self._by_term[term, sense] + amount)
                self._by_term[term, sense] += amount
                self._totals[term] += amount
            self._squares[sense] = squares

    @cython.cfunc
    @cython.nogil
    def _sum_words(self, use: Index) -> cython.void:
        self._dots[:], self._parts[:] = 0, 0
        for feature in range(self._offsets[use] + FIRST_WORD, self._offsets[use + 1]):
            term, value = self._numbers[feature], self._values[feature]
            part = value / (self._totals[term] + _SHARE_SMOOTHING)
            for sense in range(len(self._dots)):
                self._dots[sense] += value * self._by_term[term, sense]
                self._parts[sense] += part * self._by_term[term, sense]

    @cython.cfunc
    @cython.nogil
    def _describe(self, x: OutDoubleRows, row: Index, use: Index, sense: Index) -> cython.void:
        for kind in range(FIRST_WORD):
            feature = self._offsets[use] + kind
            x[row, kind] = self._values[feature] * self._typicality(kind, self._numbers[feature], sense)
        x[row, COSINE] = self._dots[sense] / sqrt(max(self._squares[sense], 1e-6))
        x[row, GROWN_COSINE], x[row, SHARE] = x[row, COSINE] * log(self._masses[sense]), self._parts[sense]
        x[row, PRIOR], x[row, RARITY] = log(self._article_counts[sense]), 1 / self._article_counts[sense]

    @cython.cfunc
    @cython.nogil
    def _typicality(self, kind: Index, term: Index, sense: Index) -> float:
        """Returns how typical of a sense a spelling or a neighbour is."""
        seen, mass = self._by_term[term, sense], self._masses[sense]
        if kind in (LEFT, RIGHT):
            return sqrt(seen / (mass + 1)) if seen > 1e-6 else 0.0
        if self._totals[term] < 1e-6:
            return 0.0
        whole = 0.0
        for other in range(len(self._masses)):
            whole += self._masses[other]
        return log((seen * whole / self._totals[term] + _FORM_SMOOTHING) / (mass + _FORM_SMOOTHING))


@cython.cfunc
@cython.nogil
def _centre(folded: OutDoubleRows) -> cython.void:
    """Only the differences between a term's weights count, so the smallest is made zero and need not be stored."""
    least: float
    for term in range(len(folded)):
        least = folded[term, 0]
        for sense in range(1, folded.shape[1]):
            least = folded[term, sense] if fabs(folded[term, sense]) < fabs(least) else least
        for sense in range(folded.shape[1]):
            folded[term, sense] -= least


@cython.cfunc
@cython.nogil
def _floor(sizes: OutDoubles) -> float:
    """Returns a size that at most `_TERMS_PER_SENSE` weights exceed."""
    floor = _LOWEST_FLOOR
    while True:
        above: Index = 0
        for term in range(len(sizes)):
            above += sizes[term] > floor
        if above <= _TERMS_PER_SENSE:
            return floor
        floor *= _FLOOR_STEP


def judge(choices: Choices, weights: Doubles) -> tuple[Array, float, float, float]:
    """Returns each row's logit, and the weight of the examples that the features get right, the prior does, and all."""
    x: DoubleVectors = choices.features
    offsets: Int64s = choices.offsets
    chosen: Int64s = choices.chosen
    example_weights: Doubles = choices.weights
    logits: OutDoubles = np.zeros(len(x))
    right = right_by_prior = total = 0.0
    with cython.nogil:
        for i in range(len(chosen)):
            best = commonest = offsets[i]
            for row in range(offsets[i], offsets[i + 1]):
                for feature in range(FEATURES):
                    logits[row] += weights[feature] * x[row, feature]
                best = row if logits[row] > logits[best] else best
                commonest = row if x[row, PRIOR] > x[commonest, PRIOR] + 1e-9 else commonest
            right += example_weights[i] if best == chosen[i] else 0
            right_by_prior += example_weights[i] if commonest == chosen[i] else 0
            total += example_weights[i]
    return logits.base, right, right_by_prior, total
