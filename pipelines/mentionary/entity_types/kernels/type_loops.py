"""The type model's features, its logits and its training steps."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.libc.math import sqrtf
from cython.cimports.mentionary.entity_types.type_features import LENGTH_AND_SHAPE, OF_NAME, WIDTH
from cython.cimports.mentionary.kernels.ordering import prefetch
from cython.cimports.mentionary.kernels.views import (
    Bytes,
    Floats,
    Index,
    Int32Rows,
    Int32s,
    Int64Rows,
    Int64s,
    Key,
    Marks,
    OutDoubles,
    OutFloatRows,
    OutInt32Rows,
    ShortVectors,
)
from cython.cimports.mentionary.learning.kernels.softmax import softmax_in_place
from cython.cimports.mentionary.text.codes import (
    CAPITAL,
    CAPITAL_THEN_LOWER,
    CASELESS,
    MULTIPLIER,
    OPENING,
    OPENING_THEN_LOWER,
    SENTENCE,
    SHAPES,
    WORD,
)
from cython.cimports.mentionary.text.kernels.terms import extended, shape_of

if TYPE_CHECKING:
    from mentionary.arrays import Array
    from mentionary.text.analyzer import Tokens

_NAME_WORDS, _SIDE_WORDS = 5, 5
_RATE = 0.12
_LOW_BITS = 21


# Stored models fix the low bits of each feature's hash, down to which of its steps keep a key's top bit.
# Hence these three.
@cython.cfunc
@cython.nogil
def _feature(kind: Key, first: Key, second: Key) -> Index:
    return _folded((extended(kind, first) * MULTIPLIER + second) * MULTIPLIER)


@cython.cfunc
@cython.nogil
def _pair_feature(kind: Key, first: Key, second: Key) -> Index:
    return _folded(extended(extended(kind, first), second) * MULTIPLIER)


@cython.cfunc
@cython.nogil
def _folded(bits: cython.ulonglong) -> Index:
    return (bits >> 54) << _LOW_BITS | 1 + (bits >> 24) % ((1 << _LOW_BITS) - 1)


def features(
    tokens: Tokens, starts: Int64s, ends: Int64s, statistics: Int64Rows, is_given: Marks, endings: Int64s
) -> Array:
    """Returns the features of some token ranges that are not empty, as (uses, WIDTH)."""
    codes: Int32s = tokens.codes
    gaps: Bytes = tokens.gaps
    vocabulary: Int64Rows = tokens.vocabulary
    x: OutInt32Rows = np.zeros((len(starts), WIDTH), np.int32)
    with cython.nogil:
        for use in range(len(starts)):
            start, end, whole = starts[use], ends[use], 0
            length, shape = min(end - start, 4), shape_of(codes, gaps, vocabulary, start, end)
            shape = CAPITAL if shape == OPENING else CAPITAL_THEN_LOWER if shape == OPENING_THEN_LOWER else shape
            for place in range(start, end):
                whole = extended(whole, vocabulary[codes[place], CASELESS])
                x[use, 4 + min(place - start, _NAME_WORDS - 1)] = _feature(1, vocabulary[codes[place], CASELESS], 0)
            first, last = vocabulary[codes[start], CASELESS], vocabulary[codes[end - 1], CASELESS]
            x[use, 0], x[use, 1] = _feature(2, whole, 0), _feature(3, first, length > 1)
            x[use, 2], x[use, 3] = _feature(4, last, length > 1), _feature(5, last, 0)
            x[use, LENGTH_AND_SHAPE] = _pair_feature(6, length, shape)
            x[use, 10] = _folded(extended(extended(extended(7, is_given[use]), length * SHAPES + shape), 0))
            x[use, 11] = _feature(8, endings[use], length > 1)
            x[use, 12] = _pair_feature(9, statistics[use, 0] * 16 + statistics[use, 1], length)
            x[use, 13] = _pair_feature(10, statistics[use, 2] * 16 + statistics[use, 3], length)
            x[use, 14] = _pair_feature(11, statistics[use, 0] * 4 + statistics[use, 2], 2 * length + is_given[use])
            for side in range(2):
                at, pair = OF_NAME + side * (_SIDE_WORDS + 3), 0
                for distance in range(_SIDE_WORDS):
                    place = end + distance if side else start - 1 - distance
                    if not 0 <= place < len(codes) or gaps[place + 1 - side] >= SENTENCE:
                        break
                    word = vocabulary[codes[place], CASELESS]
                    x[use, at + 3 + distance] = _feature(12, vocabulary[codes[place], WORD], 0)
                    pair = extended(pair, word + gaps[place + 1 - side])
                    if distance < 2:
                        x[use, at + distance] = _pair_feature(13 + side, pair, distance)
                    if distance == 1:
                        x[use, at + 2] = _feature(15 + side, word, 0)
    return x.base


def logits(weights: ShortVectors, slots: Int32Rows) -> Array:
    """Returns the logit of each type, as (uses, types)."""
    sums: OutFloatRows = np.zeros((len(slots), weights.shape[1]), np.float32)
    with cython.nogil:
        for use in range(len(slots)):
            for feature in range(slots.shape[1]):
                for kind in range(weights.shape[1]):
                    sums[use, kind] += weights[slots[use, feature], kind]
    return sums.base


def descend(
    weights: OutFloatRows,
    squares: OutFloatRows,
    priors: Floats,
    slots: Int32Rows,
    labels: Bytes,
    order: Int64s,
    firsts: Int64s,
) -> None:
    """Takes AdaGrad through the examples once. Each is seen from its feature `firsts[use]` on."""
    errors: OutDoubles = np.empty(weights.shape[1])
    rate: cython.float = _RATE
    with cython.nogil:
        for number in range(len(order)):
            use, following = order[number], order[min(number + 1, len(order) - 1)]
            prefetch(cython.address(slots[order[min(number + 2, len(order) - 1)], 0]))
            prefetch(cython.address(slots[order[min(number + 2, len(order) - 1)], slots.shape[1] - 1]))
            for feature in range(firsts[following], slots.shape[1]):
                prefetch(cython.address(weights[slots[following, feature], 0]))
                prefetch(cython.address(squares[slots[following, feature], 0]))
            for kind in range(len(errors)):
                errors[kind] = priors[kind]
            for feature in range(firsts[use], slots.shape[1]):
                for kind in range(len(errors)):
                    errors[kind] += weights[slots[use, feature], kind]
            softmax_in_place(errors)
            errors[labels[use]] -= 1
            for feature in range(firsts[use], slots.shape[1]):
                slot = slots[use, feature]
                for kind in range(len(errors) if slot else 0):
                    error: cython.float = errors[kind]
                    squares[slot, kind] += error * error
                    weights[slot, kind] -= rate * error / sqrtf(squares[slot, kind])
