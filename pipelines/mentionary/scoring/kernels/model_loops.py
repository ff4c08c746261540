"""These loops apply a mention's stored model to its uses."""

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
    OutDoubleRows,
    OutDoubles,
    Term,
    UInt32s,
)
from cython.cimports.mentionary.learning.kernels.softmax import softmax_in_place
from cython.cimports.mentionary.scoring.mention_models.linear_model import MAX_SENSES
from cython.cimports.mentionary.scoring.mention_models.model_format import HEADER

if TYPE_CHECKING:
    from mentionary.arrays import Array
    from mentionary.steps.passage import Shortlist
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
            _add_up(model, terms, values, offsets[uses[number]], offsets[uses[number] + 1], row)
            for sense in range(len(row)):
                logits[number, sense] = row[sense]
    return logits.base


@cython.cfunc
@cython.nogil
def _add_up(
    model: UInt32s, terms: UInt32s, values: Floats, first: Index, end: Index, logits: OutDoubles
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


def place(logits: DoubleRows, senses: Int64s, uses: Int64s, shortlist: Shortlist, probabilities: OutDoubles) -> None:
    """Gives each shortlisted candidate of some uses the probability that a model's logits give its sense."""
    offsets: Int64s = shortlist.offsets
    keys: Int64s = shortlist.keys
    shares: OutDoubles = np.empty(len(senses))
    with cython.nogil:
        for number in range(len(uses)):
            for sense in range(len(senses)):
                shares[sense] = logits[number, sense]
            softmax_in_place(shares)
            for row in range(offsets[uses[number]], offsets[uses[number] + 1]):
                for sense in range(len(senses)):
                    if senses[sense] == keys[row]:
                        probabilities[row] = shares[sense]
