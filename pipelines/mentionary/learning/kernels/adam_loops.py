"""The parts of fitting an MLP that are no matrix product."""

from __future__ import annotations

import cython
from cython.cimports.libc.math import sqrtf
from cython.cimports.mentionary.kernels.views import FloatVector, OutFloatRows, OutFloats

_MEAN_RATE, _SQUARE_RATE = 0.1, 0.01


def step(
    weights: OutFloats, moments: OutFloatRows, gradient: FloatVector, pull: cython.float, rate: cython.float
) -> None:
    """Takes one step of Adam, on a gradient and a pull towards zero."""
    mean_rate: cython.float = _MEAN_RATE
    square_rate: cython.float = _SQUARE_RATE
    least: cython.float = 1e-6
    with cython.nogil:
        for place in range(len(weights)):
            slope: cython.float = gradient[place] + pull * weights[place]
            moments[0, place] += mean_rate * (slope - moments[0, place])
            moments[1, place] += square_rate * (slope * slope - moments[1, place])
            weights[place] -= rate * moments[0, place] / (sqrtf(moments[1, place]) + least)
