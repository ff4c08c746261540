"""Multinomial logistic regression by L-BFGS, with the objective of scikit-learn's `LogisticRegression()`."""

import numpy as np

from mentionary.arrays import Array
from mentionary.learning.kernels import multinomial_loops

_MEMORY = 10
_MAX_STEPS = 500
# The loss that may be left to gain, times the examples to the power of 1.5: a millionth for each of 2,500.
_TOLERANCE = 2e-8
_STEPS_WITH_NEW_CURVATURE = (0, 8, 16, 32, 64, 128, 256)  # it changes less and less
_NO_DOUBT = 0.1


def fit_multinomial(features: Array, labels: Array, classes: int) -> Array:
    """Returns weights as (classes, features + 1). The last column is the intercept, which is not penalised."""
    # For two classes scikit-learn fits one vector where this fits two, each half its size: hence twice the penalty.
    penalties = np.append(np.full(features.shape[1], 2.0 if classes == 2 else 1.0), 0.0)
    return _minimise(np.column_stack([features, np.ones(len(labels))]), labels, penalties, classes)


def _objective(design: Array, labels: Array, penalties: Array, weights: Array, errors: Array) -> tuple[float, Array]:
    """Returns the loss and its gradient. It leaves in `errors` each probability, less one for the right class."""
    np.dot(design, weights.T, errors)
    loss = np.vdot(penalised := penalties * weights, weights) / 2 + multinomial_loops.to_errors(errors, labels)
    return loss, (errors.T @ design + penalised).ravel()


def _minimise(design: Array, labels: Array, penalties: Array, classes: int) -> Array:
    start, errors = np.zeros((classes, design.shape[1])), np.empty((len(labels), classes))
    start[:, -1] = np.log(np.bincount(labels, minlength=classes) + 1e-9)
    weights, inverses = start.ravel(), np.empty((classes, len(penalties), len(penalties)))
    moves, changes, slopes = np.zeros((_MEMORY, start.size)), np.zeros((_MEMORY, start.size)), np.zeros(_MEMORY)
    loss, gradient = _objective(design, labels, penalties, start, errors)
    for step in range(_MAX_STEPS):
        if step in _STEPS_WITH_NEW_CURVATURE:
            _invert_curvatures(design, errors, penalties, inverses)
        direction = _direction(gradient, inverses, moves, changes, slopes, step)
        if gradient @ direction < _TOLERANCE * len(labels) ** 1.5:
            break
        for _ in range(40):
            trial = (weights - direction).reshape(start.shape)
            new_loss, new_gradient = _objective(design, labels, penalties, trial, errors)
            if new_loss <= loss - 1e-4 * (gradient @ direction):
                break
            direction /= 2
        slot = step % _MEMORY
        moves[slot], changes[slot] = -direction, new_gradient - gradient
        slopes[slot] = moves[slot] @ changes[slot]
        if slopes[slot] <= 0:  # the loss is convex, so only rounding is left
            break
        weights, loss, gradient = weights - direction, new_loss, new_gradient
    return weights.reshape(start.shape)


def _invert_curvatures(design: Array, errors: Array, penalties: Array, inverses: Array) -> None:
    """Inverts the Hessian's block of each class, made from the examples that are in doubt about it.

    L-BFGS starts from these, since the features are nearly collinear, and a class may have one example or thousands.
    """
    scaled, ridge = np.empty_like(design), np.diag(penalties + 1e-3)
    for k in range(len(inverses)):
        doubtful = scaled[: multinomial_loops.scale_doubtful(design, errors[:, k], _NO_DOUBT / len(design), scaled)]
        inverses[k] = np.linalg.inv(doubtful.T @ doubtful + ridge)


def _direction(gradient: Array, inverses: Array, moves: Array, changes: Array, slopes: Array, step: int) -> Array:
    direction, history = gradient.copy(), (moves, changes, slopes, step)
    alphas = multinomial_loops.undo_moves(direction, *history)
    direction = multinomial_loops.divided(direction, inverses)
    if step:
        slot = (step - 1) % _MEMORY
        direction *= slopes[slot] / (changes[slot] @ multinomial_loops.divided(changes[slot], inverses))
    multinomial_loops.redo_moves(direction, *history, alphas)
    return direction
