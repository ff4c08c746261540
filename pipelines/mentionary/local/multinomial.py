"""Multinomial logistic regression with the objective of scikit-learn's `LogisticRegression()`, by L-BFGS."""

import numpy as np

from mentionary.arrays import Array, compiled

_MEMORY = 20
_MAX_STEPS = 1000
_TOLERANCE = 1e-5


def fit_multinomial(features: Array, labels: Array, classes: int) -> Array:
    """Weights by class and feature. The last column is the intercept, which is not penalised."""
    # For two classes scikit-learn fits one vector where this fits two, each half its size: hence twice the penalty.
    penalty = 2.0 if classes == 2 else 1.0
    # Centring and scaling change how fast the optimum is found, not where it is.
    means = features.mean(axis=0)
    scales = np.sqrt(features.var(axis=0) + 4 * penalty / len(labels))
    design = np.column_stack([(features - means) / scales, np.ones(len(labels))])
    weights = _minimise(design, labels, np.append(penalty / scales**2, 0.0), classes).reshape(classes, -1)
    weights[:, :-1] /= scales
    weights[:, -1] -= (weights[:, :-1] * means).sum(axis=1)
    return weights


@compiled
def _objective(design: Array, labels: Array, penalties: Array, weights: Array) -> tuple[float, Array]:
    size, width = design.shape
    classes = len(weights) // width
    loss, gradient, scores = 0.0, np.empty(len(weights)), np.empty(classes)
    for a in range(len(weights)):
        gradient[a] = penalties[a % width] * weights[a]
        loss += gradient[a] * weights[a] / 2
    for i in range(size):
        for k in range(classes):
            scores[k] = 0
            for a in range(width):
                scores[k] += weights[k * width + a] * design[i, a]
        top, total = scores.max(), 0.0
        loss += top - scores[labels[i]]
        for k in range(classes):
            scores[k] = np.exp(scores[k] - top)
            total += scores[k]
        loss += np.log(total)
        for k in range(classes):
            error = scores[k] / total - (k == labels[i])
            for a in range(width):
                gradient[k * width + a] += error * design[i, a]
    return loss / size, gradient / size


@compiled
def _dot(left: Array, right: Array) -> float:
    total = 0.0
    for i in range(len(left)):
        total += left[i] * right[i]
    return total


@compiled
def _minimise(design: Array, labels: Array, penalties: Array, classes: int) -> Array:
    weights = np.zeros(classes * design.shape[1])
    moves, changes = np.zeros((_MEMORY, len(weights))), np.zeros((_MEMORY, len(weights)))
    curvatures, alphas = np.zeros(_MEMORY), np.zeros(_MEMORY)
    loss, gradient = _objective(design, labels, penalties, weights)
    for step in range(_MAX_STEPS):
        if np.abs(gradient).max() < _TOLERANCE:
            break
        direction = gradient.copy()
        for past in range(step - 1, max(-1, step - 1 - _MEMORY), -1):
            slot = past % _MEMORY
            alphas[slot] = _dot(moves[slot], direction) / curvatures[slot]
            direction -= alphas[slot] * changes[slot]
        if step:
            slot = (step - 1) % _MEMORY
            direction *= curvatures[slot] / _dot(changes[slot], changes[slot])
        for past in range(max(0, step - _MEMORY), step):
            slot = past % _MEMORY
            direction += (alphas[slot] - _dot(changes[slot], direction) / curvatures[slot]) * moves[slot]
        for _ in range(40):
            new_loss, new_gradient = _objective(design, labels, penalties, weights - direction)
            if new_loss <= loss - 1e-4 * _dot(gradient, direction):
                break
            direction /= 2
        slot = step % _MEMORY
        for a in range(len(weights)):
            moves[slot, a], changes[slot, a] = -direction[a], new_gradient[a] - gradient[a]
        curvatures[slot] = _dot(moves[slot], changes[slot])
        if curvatures[slot] <= 0:  # the loss is convex, so only rounding is left
            break
        weights, loss, gradient = weights - direction, new_loss, new_gradient
    return weights
