"""Newton's method for a conditional logit, whose few weights make the Hessian cheap."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, exp, log, sqrt
from cython.cimports.mentionary.kernels.views import Doubles, DoubleVectors, Index, Int64s, OutDoubleRows, OutDoubles

if TYPE_CHECKING:
    from collections.abc import Sequence

    from mentionary.arrays import Array

_MAX_STEPS, _MAX_HALVINGS = 50, 20
_TOLERANCE = 1e-4


@cython.final
@cython.cclass
class Newton:
    """Minimises the log loss of some choices plus `stiffness * (weights - centre) ** 2 / 2`.

    The choices are the options' features, and each example's offset into them, chosen row and weight.
    """

    _features: DoubleVectors
    _offsets: Int64s
    _chosen: Int64s
    _example_weights: Doubles
    _centre: Doubles
    _stiffness: Doubles
    _probabilities: OutDoubles
    _mean: OutDoubles
    _gradient: OutDoubles
    _hessian: OutDoubleRows  # only its lower triangle

    def __init__(self, choices: Sequence[Array], centre: Doubles, stiffness: Doubles) -> None:
        self._features, self._offsets, self._chosen, self._example_weights = choices
        self._centre, self._stiffness, size = centre, stiffness, len(centre)
        self._probabilities, self._mean = np.empty(len(self._features)), np.empty(size)
        self._gradient, self._hessian = np.empty(size), np.empty((size, size))

    def fit(self) -> Array:
        """Starts from the centre, and halves a step until it lowers the loss."""
        weights: OutDoubles = np.array(self._centre.base)
        trial: OutDoubles = np.empty(len(weights))
        step: OutDoubles = np.empty(len(weights))
        with cython.nogil:
            loss = self._derive(weights)
            for _ in range(_MAX_STEPS):
                if self._solve(step) < _TOLERANCE:
                    break
                last_loss = loss
                for _ in range(_MAX_HALVINGS):
                    for a in range(len(weights)):
                        trial[a], step[a] = weights[a] - step[a], step[a] / 2
                    loss = self._derive(trial)
                    if loss <= last_loss:
                        break
                for a in range(len(weights)):
                    weights[a] = trial[a]
        return weights.base

    @cython.cfunc
    @cython.nogil
    def _derive(self, weights: OutDoubles) -> float:
        """Returns the loss, and sets the gradient and the Hessian."""
        loss, self._hessian[:, :] = 0.0, 0
        for a in range(len(weights)):
            loss += self._stiffness[a] * (weights[a] - self._centre[a]) ** 2 / 2
            self._gradient[a] = self._stiffness[a] * (weights[a] - self._centre[a])
            self._hessian[a, a] = self._stiffness[a]
        for example in range(len(self._chosen)):
            loss += self._example_weights[example] * self._predict(example, weights)
            self._add_derivatives(example)
        return loss

    @cython.cfunc
    @cython.nogil
    def _predict(self, example: Index, weights: OutDoubles) -> float:
        """Sets the probabilities of an example's options, and returns its log loss."""
        first, end, top, total = self._offsets[example], self._offsets[example + 1], -INFINITY, 0.0
        for row in range(first, end):
            logit: float = 0
            for a in range(len(weights)):
                logit += weights[a] * self._features[row, a]
            self._probabilities[row], top = logit, max(top, logit)
        loss = top - self._probabilities[self._chosen[example]]
        for row in range(first, end):
            self._probabilities[row] = exp(self._probabilities[row] - top)
            total += self._probabilities[row]
        for row in range(first, end):
            self._probabilities[row] /= total
        return loss + log(total)

    @cython.cfunc
    @cython.nogil
    def _add_derivatives(self, example: Index) -> cython.void:
        size, weight, self._mean[:] = len(self._mean), self._example_weights[example], 0
        for row in range(self._offsets[example], self._offsets[example + 1]):
            for a in range(size):
                part = self._probabilities[row] * self._features[row, a]
                self._mean[a] += part
                for b in range(a + 1):
                    self._hessian[a, b] += weight * part * self._features[row, b]
        for a in range(size):
            self._gradient[a] += weight * (self._mean[a] - self._features[self._chosen[example], a])
            for b in range(a + 1):
                self._hessian[a, b] -= weight * self._mean[a] * self._mean[b]

    @cython.cfunc
    @cython.nogil
    def _solve(self, step: OutDoubles) -> float:
        """Finds Newton's step by Cholesky, in the Hessian's place, and returns its product with the gradient.

        LAPACK's call costs more than the work, and its result may depend on the thread count.
        """
        factor, size, product = self._hessian, len(step), 0.0
        for a in range(size):
            for b in range(a + 1):
                for c in range(b):
                    factor[a, b] -= factor[a, c] * factor[b, c]
                factor[a, b] = sqrt(factor[a, a]) if a == b else factor[a, b] / factor[b, b]
            step[a] = self._gradient[a]
            for c in range(a):
                step[a] -= factor[a, c] * step[c]
            step[a] /= factor[a, a]
        for a in range(size - 1, -1, -1):
            for c in range(a + 1, size):
                step[a] -= factor[c, a] * step[c]
            step[a] /= factor[a, a]
            product += step[a] * self._gradient[a]
        return product
