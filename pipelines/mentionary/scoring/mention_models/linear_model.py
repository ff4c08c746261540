"""A stored model: a bias for each sense, and a sparse weight for each term and sense, as one array of 32-bit words.

    kind, senses K, entries N | K entity keys, two words each | K biases | N sorted terms | N packed weights

A packed weight is a float whose low 12 bits hold the number of its sense.
"""

import numpy as np

from mentionary.arrays import Array, compiled
from mentionary.text.context_features import Cues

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


@compiled
def score(model: Array, cues: Cues, values: Array, uses: Array) -> Array:
    """Each sense's logit for each of the uses."""
    senses, size = np.int64(model[1]), np.int64(model[2])
    first = HEADER + 3 * senses
    biases, terms, weights = model[first - senses : first], model[first : first + size], model[first + size :]
    scores = np.empty((len(uses), senses))
    for row, use in enumerate(uses):
        for sense in range(senses):
            scores[row, sense] = np.uint32(biases[sense]).view(np.float32)
        places = _first_places(terms, cues.terms[cues.offsets[use] : cues.offsets[use + 1]])
        for cue, place in enumerate(places, cues.offsets[use]):
            while place < size and terms[place] == cues.terms[cue]:
                sense = weights[place] & _SENSE_MASK
                scores[row, sense] += values[cue] * np.uint32(weights[place] - sense).view(np.float32)
                place += 1
    return scores


@compiled
def _first_places(terms: Array, wanted: Array) -> Array:
    """Of those that the sorted terms hold. The searches halve in step, and so wait for memory at the same time."""
    places, width = np.zeros(len(wanted), np.uint64), len(terms)
    while width > 1:
        half = np.uint64(width // 2)
        for i in range(len(wanted)):
            places[i] += half * (terms[places[i] + half - np.uint64(1)] < wanted[i])
        width -= width // 2
    return places.view(np.int64)


def softmax(scores: Array) -> Array:
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)
