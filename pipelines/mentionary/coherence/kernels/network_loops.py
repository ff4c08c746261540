"""The layers of the network's forward pass."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, expf, log, sqrt
from cython.cimports.mentionary.coherence.groups import MIN_PRIOR, PHRASE_WORDS
from cython.cimports.mentionary.kb.entities import BYTE_SCALE
from cython.cimports.mentionary.kernels.dense import add_bytes, dot, product, widen
from cython.cimports.mentionary.kernels.ordering import keep_highest
from cython.cimports.mentionary.kernels.views import (
    ByteVectors,
    FloatRows,
    FloatVector,
    FloatVectors,
    Index,
    Int32Rows,
    Int64Rows,
    Int64s,
    OutDoubles,
    OutFloatRows,
    OutFloats,
    OutInt64s,
    SlotVectors,
)

if TYPE_CHECKING:
    from mentionary.arrays import Array
    from mentionary.coherence.groups import GroupedUses
    from mentionary.coherence.network_weights import Weights

_LANES = 8  # a product is quickest for a multiple of so many columns


def attend_to_words(
    weights: Weights, uses: GroupedUses, entities: SlotVectors, words: ByteVectors, best_words: Index
) -> Array:
    """Returns the local scores: how well each candidate fits the words that fit any candidate best."""
    word_attention: FloatVector = weights.word_attention
    word_fit: FloatVector = weights.word_fit
    probabilities: FloatRows = uses.probabilities
    window: Int32Rows = uses.window
    count, width, size = entities.shape[0], entities.shape[1], entities.shape[2]
    local: OutFloatRows = np.zeros((count, width), np.float32)
    context: OutFloats = np.empty(size, np.float32)
    attention: OutFloatRows = np.empty((1, window.shape[1]), np.float32)
    scaled: OutFloatRows = np.empty((width, size), np.float32)
    relevance: OutDoubles = np.empty(window.shape[1])
    order: OutInt64s = np.empty(window.shape[1], np.int64)
    with cython.nogil:
        for use in range(count):
            filled = known = 0
            while filled < width and probabilities[use, filled] > 0:
                for dimension in range(size):
                    scaled[filled, dimension] = entities[use, filled, dimension] * word_attention[dimension]
                filled += 1
            for place in range(window.shape[1]):
                relevance[place] = -INFINITY
                if window[use, place] < 0:
                    continue
                order[known], known = place, known + 1
                widen(cython.address(context[0]), cython.address(words[window[use, place], 0]), size, size)
                for slot in range(filled):
                    fit = dot(cython.address(scaled[slot, 0]), cython.address(context[0]), size) / BYTE_SCALE
                    relevance[place] = max(relevance[place], fit)
            if not (known and filled):
                continue
            floor = relevance[order[keep_highest(order, known, relevance, best_words) - 1]]
            _attend(attention, 0, relevance, len(relevance), floor, relevance[order[0]])
            context[:] = 0
            for place in range(window.shape[1]):
                if attention[0, place]:
                    word = cython.address(words[window[use, place], 0])
                    add_bytes(cython.address(context[0]), word, attention[0, place] / BYTE_SCALE, size)
            for dimension in range(size):
                context[dimension] *= word_fit[dimension]
            for slot in range(filled):
                local[use, slot] = dot(cython.address(entities[use, slot, 0]), cython.address(context[0]), size)
    return local.base


@cython.cfunc
@cython.nogil
def _attend(
    attention: OutFloatRows, use: Index, relevance: OutDoubles, count: Index, floor: float, top: float
) -> cython.void:
    """Sets a softmax over those of the first so many places that reach a floor."""
    total: float = 0
    for place in range(count):
        attention[use, place] = expf(relevance[place] - top) if relevance[place] >= floor else 0
        total += attention[use, place]
    for place in range(count):
        attention[use, place] /= total


def phrase_means(phrase: Int32Rows, words: ByteVectors) -> Array:
    """Returns the mean vectors of the words before, in and after each mention, side by side."""
    size = words.shape[1]
    means: OutFloatRows = np.zeros((len(phrase), 3 * size), np.float32)
    with cython.nogil:
        for use in range(len(phrase)):
            for part in range(3):
                present: Index = 0
                for place in range(part * PHRASE_WORDS, (part + 1) * PHRASE_WORDS):
                    present += phrase[use, place] >= 0
                for place in range(part * PHRASE_WORDS, (part + 1) * PHRASE_WORDS):
                    if phrase[use, place] >= 0:
                        word = cython.address(words[phrase[use, place], 0])
                        add_bytes(cython.address(means[use, part * size]), word, 1 / (BYTE_SCALE * present), size)
    return means.base


@cython.final
@cython.cclass
class StarModel:
    """Adds to each candidate's score its best fit with each other use's E+, weighted by the attention to that use."""

    _mentions: Int64s
    _probabilities: FloatRows
    _entities: SlotVectors
    _positives: Int64Rows
    _h: FloatVectors
    _diagonal: FloatVector
    _dummy: FloatVector
    _relation: FloatVector
    _scaled: OutFloats
    _affinity: OutDoubles
    # These hold for the group in hand.
    _attention: OutFloatRows  # by use and other use, and last the dummy
    _others: OutFloatRows  # a column for each vector of a use's E+
    _offsets: OutInt64s  # of each use's columns
    _pairs: OutFloats  # of one candidate, by column

    def __init__(
        self,
        weights: Weights,
        uses: GroupedUses,
        entities: SlotVectors,
        positives: Int64Rows,
        h: FloatVectors,
        most: Index,
    ) -> None:
        self._mentions, self._probabilities, self._entities, self._positives, self._h = (
            uses.mentions,
            uses.probabilities,
            entities,
            positives,
            h,
        )
        self._diagonal, self._dummy, self._relation = weights.attention, weights.dummy, weights.relation
        columns = most * positives.shape[1] + _LANES
        self._scaled, self._affinity = np.empty(max(h.shape[1], entities.shape[2]), np.float32), np.empty(most + 1)
        self._attention, self._offsets = np.empty((most, most + 1), np.float32), np.zeros(most + 1, np.int64)
        self._others = np.zeros((entities.shape[2], columns), np.float32)
        self._pairs = np.empty(columns, np.float32)

    def add_to(self, scores: OutFloatRows, bounds: Int64s) -> None:
        """Takes the groups one by one."""
        with cython.nogil:
            for group in range(len(bounds) - 1):
                count = bounds[group + 1] - bounds[group]
                self._attend_to_mentions(bounds[group], count)
                self._gather_positives(bounds[group], count)
                self._add_agreement(scores, bounds[group], count)

    @cython.cfunc
    @cython.nogil
    def _attend_to_mentions(self, first: Index, count: Index) -> cython.void:
        size, asking = self._h.shape[1], cython.address(self._scaled[0])
        scale: cython.float = 1 / sqrt(size)
        for use in range(count):
            for unit in range(size):
                asking[unit] = self._h[first + use, unit] * self._diagonal[unit] * scale
            top = self._affinity[count] = dot(asking, cython.address(self._dummy[0]), size)
            for other in range(count):
                self._affinity[other] = -INFINITY
                if self._mentions[first + other] != self._mentions[first + use]:
                    self._affinity[other] = dot(asking, cython.address(self._h[first + other, 0]), size)
                    top = max(top, self._affinity[other])
            _attend(self._attention, use, self._affinity, count + 1, -INFINITY, top)

    @cython.cfunc
    @cython.nogil
    def _gather_positives(self, first: Index, count: Index) -> cython.void:
        columns: Index = 0
        for use in range(first, first + count):
            for number in range(self._positives.shape[1]):
                slot = self._positives[use, number]
                if self._probabilities[use, slot] > 0 or not number:
                    for dimension in range(len(self._others)):
                        self._others[dimension, columns] = self._entities[use, slot, dimension]
                    columns += 1
            self._offsets[use - first + 1] = columns

    @cython.cfunc
    @cython.nogil
    def _add_agreement(self, scores: OutFloatRows, first: Index, count: Index) -> cython.void:
        size, related, others = len(self._others), cython.address(self._scaled[0]), cython.address(self._others[0, 0])
        columns, pairs = (self._offsets[count] + _LANES - 1) // _LANES * _LANES, cython.address(self._pairs[0])
        for use in range(first, first + count):
            for slot in range(scores.shape[1]):
                if not self._probabilities[use, slot] > 0:
                    continue
                for dimension in range(size):
                    related[dimension] = self._entities[use, slot, dimension] * self._relation[dimension]
                product(pairs, related, others, size, columns, self._others.shape[1])
                total: float = 0
                for other in range(count):
                    best: cython.float = pairs[self._offsets[other]]
                    for column in range(self._offsets[other] + 1, self._offsets[other + 1]):
                        best = max(best, pairs[column])
                    total += best * self._attention[use - first, other]
                scores[use, slot] += total


def with_priors(scores: FloatRows, uses: GroupedUses, weights: Weights) -> Array:
    """Returns ŝ, which one hidden layer makes of each score and the logarithm of its prior."""
    probabilities: FloatRows = uses.probabilities
    priors: FloatRows = uses.priors
    hidden: FloatVectors = weights.hidden
    bias: FloatVector = weights.hidden_bias
    output: FloatVector = weights.output
    final: OutFloatRows = np.zeros((len(scores), scores.shape[1]), np.float32)
    active: OutFloats = np.empty(len(bias), np.float32)
    zero: cython.float = 0
    with cython.nogil:
        for use in range(len(scores)):
            for slot in range(scores.shape[1]):
                if probabilities[use, slot] > 0:
                    score: cython.float = scores[use, slot]
                    prior: cython.float = log(priors[use, slot] + MIN_PRIOR)
                    for unit in range(len(active)):
                        active[unit] = max(zero, score * hidden[0, unit] + prior * hidden[1, unit] + bias[unit])
                    final[use, slot] = dot(cython.address(active[0]), cython.address(output[0]), len(active))
    return final.base
