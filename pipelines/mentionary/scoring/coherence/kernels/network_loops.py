"""These loops are the parts of the network that are no matrix product. `network` is their face."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, expf, log, sqrt
from cython.cimports.mentionary.kernels.ordering import keep_highest
from cython.cimports.mentionary.kernels.views import (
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
    OutInt32Rows,
    OutInt64s,
    SlotVectors,
)
from cython.cimports.mentionary.scoring.coherence.groups import PHRASE_WORDS
from cython.cimports.mentionary.scoring.coherence.kernels.dense import add_scaled, dot
from cython.cimports.mentionary.scoring.coherence.network import MASKED, MIN_PRIOR

if TYPE_CHECKING:
    from mentionary.arrays import Array
    from mentionary.scoring.coherence.groups import GroupedUses
    from mentionary.scoring.coherence.network import Weights


def attend_to_words(
    weights: Weights, uses: GroupedUses, entities: SlotVectors, words: FloatVectors, best_words: Index
) -> tuple[Array, ...]:
    """Returns the local scores, each use's context vector, and each word's attention and the slot that it fits best."""
    word_attention: FloatVector = weights.word_attention
    word_fit: FloatVector = weights.word_fit
    probabilities: FloatRows = uses.probabilities
    window: Int32Rows = uses.window
    count, width, size = entities.shape[0], entities.shape[1], entities.shape[2]
    local: OutFloatRows = np.zeros((count, width), np.float32)
    contexts: OutFloatRows = np.zeros((count, size), np.float32)
    attention: OutFloatRows = np.zeros((count, window.shape[1]), np.float32)
    fitting: OutInt32Rows = np.zeros((count, window.shape[1]), np.int32)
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
                for slot in range(filled):
                    fit = dot(cython.address(scaled[slot, 0]), cython.address(words[window[use, place], 0]), size)
                    if fit > relevance[place]:
                        relevance[place], fitting[use, place] = fit, slot
            if known and filled:
                floor = relevance[order[keep_highest(order, known, relevance, best_words) - 1]]
                _attend(attention, use, relevance, floor, relevance[order[0]])
            for place in range(window.shape[1]):
                if attention[use, place]:
                    word = cython.address(words[window[use, place], 0])
                    add_scaled(cython.address(contexts[use, 0]), word, attention[use, place], size)
            for dimension in range(size):
                scaled[0, dimension] = contexts[use, dimension] * word_fit[dimension]
            for slot in range(filled):
                local[use, slot] = dot(cython.address(entities[use, slot, 0]), cython.address(scaled[0, 0]), size)
    return local.base, contexts.base, attention.base, fitting.base


@cython.cfunc
@cython.nogil
def _attend(attention: OutFloatRows, use: Index, relevance: OutDoubles, floor: float, top: float) -> cython.void:
    """Sets a softmax over the words that reach a floor."""
    total: float = 0
    for place in range(len(relevance)):
        if relevance[place] >= floor:
            attention[use, place] = expf(relevance[place] - top)
            total += attention[use, place]
    for place in range(len(relevance)):
        attention[use, place] /= total


def phrase_means(phrase: Int32Rows, words: FloatVectors) -> Array:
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
                        add_scaled(cython.address(means[use, part * size]), word, 1.0 / present, size)
    return means.base


def attend_to_mentions(h: FloatVectors, weights: Weights, mentions: Int64s) -> Array:
    """Returns each use's attention to the uses of other mentions, and last to the dummy."""
    diagonal: FloatVector = weights.attention
    dummy: FloatVector = weights.dummy
    count, size = h.shape[0], h.shape[1]
    attention: OutFloatRows = np.zeros((count, count + 1), np.float32)
    asking: OutFloats = np.empty(size, np.float32)
    affinity: OutDoubles = np.empty(count + 1)
    scale: cython.float = 1 / sqrt(size)
    with cython.nogil:
        for use in range(count):
            for unit in range(size):
                asking[unit] = h[use, unit] * diagonal[unit] * scale
            top = affinity[count] = dot(cython.address(asking[0]), cython.address(dummy[0]), size)
            for other in range(count):
                affinity[other] = -INFINITY
                if mentions[other] != mentions[use]:
                    affinity[other] = dot(cython.address(asking[0]), cython.address(h[other, 0]), size)
                    top = max(top, affinity[other])
            _attend(attention, use, affinity, MASKED, top)
    return attention.base


def agreement_rows(
    entities: SlotVectors, probabilities: FloatRows, positives: Int64Rows, relation: FloatVector
) -> tuple[Array, Array, Array]:
    """Returns the vectors of all candidates times R, those of each use's E+, and the offsets of the latter."""
    count, width, size = entities.shape[0], entities.shape[1], entities.shape[2]
    related: OutFloatRows = np.empty((count * width, size), np.float32)
    others: OutFloatRows = np.zeros((count * positives.shape[1], size), np.float32)
    offsets: OutInt64s = np.zeros(count + 1, np.int64)
    rows = columns = 0
    with cython.nogil:
        for use in range(count):
            for slot in range(width):
                if probabilities[use, slot] > 0:
                    for dimension in range(size):
                        related[rows, dimension] = entities[use, slot, dimension] * relation[dimension]
                    rows += 1
            for number in range(positives.shape[1]):
                if probabilities[use, positives[use, number]] > 0 or not number:
                    vector = cython.address(entities[use, positives[use, number], 0])
                    add_scaled(cython.address(others[columns, 0]), vector, 1, size)
                    columns += 1
            offsets[use + 1] = columns
    return related.base[:rows], others.base[:columns], offsets.base


def add_agreement(
    scores: OutFloatRows, probabilities: FloatRows, pairs: FloatVectors, offsets: Int64s, attention: FloatVectors
) -> None:
    """Adds to each candidate's score its best fit with each other use's E+, weighted by the attention to that use."""
    row = 0
    with cython.nogil:
        for use in range(len(scores)):
            for slot in range(scores.shape[1]):
                if not probabilities[use, slot] > 0:
                    continue
                total: float = 0
                for other in range(len(scores)):
                    best: cython.float = pairs[row, offsets[other]]
                    for column in range(offsets[other] + 1, offsets[other + 1]):
                        best = max(best, pairs[row, column])
                    total += best * attention[use, other]
                scores[use, slot] += total
                row += 1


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
