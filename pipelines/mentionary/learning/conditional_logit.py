"""Conditional logistic regression has one weight for each feature, and a softmax over each example's options."""

from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, compiled


class Choices(NamedTuple):
    """Example i chose row `chosen[i]` of `features` among the rows `offsets[i]:offsets[i + 1]`."""

    features: Array
    offsets: Array
    chosen: Array
    weights: Array


@compiled
def fit_weights(choices: Choices, centre: Array, stiffness: Array) -> Array:
    """Returns the weights that minimise the log loss plus `stiffness * (weights - centre) ** 2 / 2`."""
    weights = centre.copy()
    loss, gradient, hessian = _derivatives(choices, weights, centre, stiffness)
    for _ in range(50):
        step = _solve(hessian, gradient)
        if (step * gradient).sum() < 1e-4:
            break
        for _ in range(20):
            trial = _derivatives(choices, weights - step, centre, stiffness)
            if trial[0] <= loss:
                break
            step /= 2
        weights = weights - step
        loss, gradient, hessian = trial
    return weights


@compiled
def _derivatives(choices: Choices, weights: Array, centre: Array, stiffness: Array) -> tuple[float, Array, Array]:
    features, offsets = choices.features, choices.offsets
    size = len(weights)
    loss, gradient, hessian = 0.0, np.zeros(size), np.zeros((size, size))
    for a in range(size):
        loss += stiffness[a] * (weights[a] - centre[a]) ** 2 / 2
        gradient[a], hessian[a, a] = stiffness[a] * (weights[a] - centre[a]), stiffness[a]
    probabilities, mean = np.empty(len(features)), np.empty(size)
    for i in range(len(choices.chosen)):
        top, total, weight = -np.inf, 0.0, choices.weights[i]
        for row in range(offsets[i], offsets[i + 1]):
            probabilities[row] = 0
            for a in range(size):
                probabilities[row] += weights[a] * features[row, a]
            top = max(top, probabilities[row])
        loss += weight * (top - probabilities[choices.chosen[i]])
        for row in range(offsets[i], offsets[i + 1]):
            probabilities[row] = np.exp(probabilities[row] - top)
            total += probabilities[row]
        loss += weight * np.log(total)
        mean[:] = 0
        for row in range(offsets[i], offsets[i + 1]):
            for a in range(size):
                part = probabilities[row] / total * features[row, a]
                mean[a] += part
                for b in range(a + 1):
                    hessian[a, b] += weight * part * features[row, b]
        for a in range(size):
            gradient[a] += weight * (mean[a] - features[choices.chosen[i], a])
            for b in range(a + 1):
                hessian[a, b] -= weight * mean[a] * mean[b]
    return loss, gradient, hessian


@compiled
def _solve(lower: Array, right: Array) -> Array:
    """Solves by Cholesky. LAPACK's call costs more than the work, and its result may depend on the thread count."""
    size, factor, x = len(right), lower.copy(), right.copy()
    for a in range(size):
        for b in range(a + 1):
            for c in range(b):
                factor[a, b] -= factor[a, c] * factor[b, c]
            factor[a, b] = np.sqrt(factor[a, a]) if a == b else factor[a, b] / factor[b, b]
        for c in range(a):
            x[a] -= factor[a, c] * x[c]
        x[a] /= factor[a, a]
    for a in range(size - 1, -1, -1):
        for c in range(a + 1, size):
            x[a] -= factor[c, a] * x[c]
        x[a] /= factor[a, a]
    return x
