"""A stored model: a bias for each sense, and a sparse weight for each term and sense, as one array of 32-bit words.

    kind, senses K, entries N | K entity keys, two words each | K biases | N sorted terms | N packed weights

A packed weight is a float whose low 12 bits hold the number of its sense.
"""

import numpy as np

from mentionary.arrays import Array, compiled, inlined
from mentionary.local.cues import Cues

LINEAR, PAPER, PRUNED = 1, 2, 3
MAX_SENSES = 1 << 12
HEADER = 3
_SENSE_MASK = MAX_SENSES - 1


def encode(senses: Array, biases: Array, terms: Array, sense_numbers: Array, weights: Array) -> Array:
    order = np.argsort(terms, kind="stable")
    rounded = weights.astype(np.float32).view(np.uint32) + np.uint32(MAX_SENSES // 2)
    packed = rounded & ~np.uint32(_SENSE_MASK) | sense_numbers.astype(np.uint32)
    header = np.array([LINEAR, len(senses), len(terms)], np.uint32)
    parts = header, senses.view(np.uint32), biases.astype(np.float32).view(np.uint32), terms[order], packed[order]
    return np.concatenate(parts)


def senses_of(model: Array) -> Array:
    return model[HEADER : HEADER + 2 * int(model[1])].view(np.int64)


@inlined
def add_cue(model: Array, term: int, value: float, scores: Array) -> None:
    first, size = HEADER + 3 * np.int64(model[1]), np.int64(model[2])
    low, high = first, first + size
    while low < high:
        middle = (low + high) // 2
        if model[middle] < term:
            low = middle + 1
        else:
            high = middle
    while low < first + size and model[low] == term:
        sense = model[low + size] & _SENSE_MASK
        scores[sense] += value * np.uint32(model[low + size] - sense).view(np.float32)
        low += 1


@compiled
def score(model: Array, cues: Cues, values: Array, uses: Array) -> Array:
    """Each sense's logit for each of the uses."""
    senses = np.int64(model[1])
    scores = np.empty((len(uses), senses))
    for row in range(len(uses)):
        for sense in range(senses):
            scores[row, sense] = np.uint32(model[HEADER + 2 * senses + sense]).view(np.float32)
        for cue in range(cues.offsets[uses[row]], cues.offsets[uses[row] + 1]):
            add_cue(model, cues.terms[cue], values[cue], scores[row])
    return scores


def softmax(scores: Array) -> Array:
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)
