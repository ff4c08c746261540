"""Stored models are applied to their mentions' uses."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.libc.string import memcpy
from cython.cimports.mentionary.kernels.views import (
    DoubleRows,
    Floats,
    Index,
    Int64s,
    Key,
    OutDoubleRows,
    OutDoubles,
    OutInt64s,
    Term,
    UInt32s,
)
from cython.cimports.mentionary.learning.kernels.softmax import softmax_of_first
from cython.cimports.mentionary.mention_models.model_format import HEADER, LINEAR, MAX_SENSES

if TYPE_CHECKING:
    from mentionary.arrays import Array
    from mentionary.core.passages import Shortlist
    from mentionary.text.context_features import ContextFeatures


def linear_logits(model: UInt32s, features: ContextFeatures, uses: Int64s) -> Array:
    """Returns a linear model's logits, as (uses, senses)."""
    offsets: Int64s = features.offsets
    terms: UInt32s = features.terms
    values: Floats = features.values
    logits: OutDoubleRows = np.empty((len(uses), model[1]))
    row: OutDoubles = np.empty(model[1])
    with cython.nogil:
        for number in range(len(uses)):
            _add_up(cython.address(model[0]), terms, values, offsets[uses[number]], offsets[uses[number] + 1], row)
            for sense in range(len(row)):
                logits[number, sense] = row[sense]
    return logits.base


def apply_linear(
    models: list[Array], uses: Int64s, features: ContextFeatures, shortlist: Shortlist, probabilities: OutDoubles
) -> list[int]:
    """Works as `place` for each use whose model is linear. Returns the uses whose models are of another kind."""
    bounds: Int64s = features.offsets
    terms: UInt32s = features.terms
    values: Floats = features.values
    offsets: Int64s = shortlist.offsets
    keys: Int64s = shortlist.keys
    addresses: OutInt64s = np.zeros(len(uses), np.int64)
    shares: OutDoubles = np.empty(MAX_SENSES)
    stored: UInt32s
    others = []
    for number in range(len(uses)):
        stored = models[number]
        if len(stored) and stored[0] == LINEAR:
            addresses[number] = cython.cast(Index, cython.address(stored[0]))
        elif len(stored):
            others.append(uses[number])
    with cython.nogil:
        for number in range(len(uses)):
            if addresses[number]:
                use, model = (
                    uses[number],
                    cython.cast(cython.pointer[cython.const[Term]], cython.cast(Index, addresses[number])),
                )
                _add_up(model, terms, values, bounds[use], bounds[use + 1], shares)
                _place(model, shares, keys, offsets[use], offsets[use + 1], probabilities)
    return others


@cython.cfunc
@cython.nogil
def _add_up(
    model: cython.pointer[cython.const[Term]],
    terms: UInt32s,
    values: Floats,
    first: Index,
    end: Index,
    logits: OutDoubles,
) -> cython.void:
    """Sets a model's logits for the use that has the features `first:end`."""
    senses: Index = model[1]
    size: Index = model[2]
    start = HEADER + 3 * senses
    for sense in range(senses):
        logits[sense] = _as_float(model[start - senses + sense])
    for feature in range(first, end if size else first):
        # Terms are hashes, so a guess lands near the place.
        place = start + (size * terms[feature] >> 32)
        while place > start and model[place - 1] >= terms[feature]:
            place = max(start, place - 8)
        while place + 8 < start + size and model[place + 8] < terms[feature]:
            place += 8
        while place < start + size and model[place] <= terms[feature]:
            if model[place] == terms[feature]:
                sense = model[place + size] & (MAX_SENSES - 1)
                logits[sense] += values[feature] * _as_float(model[place + size] - sense)
            place += 1


@cython.cfunc
@cython.nogil
def _as_float(bits: Term) -> cython.float:
    value: cython.float = 0
    memcpy(cython.address(value), cython.address(bits), cython.sizeof(value))
    return value


def place(model: UInt32s, logits: DoubleRows, uses: Int64s, shortlist: Shortlist, probabilities: OutDoubles) -> None:
    """Gives each shortlisted candidate of some uses the probability that a model's logits give its sense."""
    offsets: Int64s = shortlist.offsets
    keys: Int64s = shortlist.keys
    shares: OutDoubles = np.empty(logits.shape[1])
    with cython.nogil:
        for number in range(len(uses)):
            for sense in range(len(shares)):
                shares[sense] = logits[number, sense]
            _place(
                cython.address(model[0]), shares, keys, offsets[uses[number]], offsets[uses[number] + 1], probabilities
            )


@cython.cfunc
@cython.nogil
def _place(
    model: cython.pointer[cython.const[Term]],
    logits: OutDoubles,
    keys: Int64s,
    first: Index,
    end: Index,
    probabilities: OutDoubles,
) -> cython.void:
    key: Key = 0
    softmax_of_first(logits, model[1])
    for sense in range(model[1]):
        memcpy(cython.address(key), cython.address(model[HEADER + 2 * sense]), cython.sizeof(key))
        for row in range(first, end):
            if keys[row] == key:
                probabilities[row] = logits[sense]
