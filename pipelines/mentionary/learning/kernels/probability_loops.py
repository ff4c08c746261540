"""Logits are capped on their way to probabilities, so that `exp` cannot overflow."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.libc.math import exp
from cython.cimports.mentionary.kernels.views import Doubles, Int64s, OutDoubles

if TYPE_CHECKING:
    from mentionary.arrays import Array

_HIGHEST_LOGIT = 50.0


def softmax_or_none(logits: Doubles, offsets: Int64s) -> Array:
    """Returns a softmax over each run of logits and a fixed logit of zero."""
    shares: OutDoubles = np.empty(len(logits))
    with cython.nogil:
        for run in range(len(offsets) - 1):
            total = 1.0
            for row in range(offsets[run], offsets[run + 1]):
                shares[row] = exp(min(logits[row], _HIGHEST_LOGIT))
                total += shares[row]
            for row in range(offsets[run], offsets[run + 1]):
                shares[row] /= total
    return shares.base


def sigmoid(logits: Doubles) -> Array:
    """Returns the probability that each logit stands for."""
    probabilities: OutDoubles = np.empty(len(logits))
    with cython.nogil:
        for row in range(len(logits)):
            probabilities[row] = 1 / (1 + exp(-max(-_HIGHEST_LOGIT, min(logits[row], _HIGHEST_LOGIT))))
    return probabilities.base
