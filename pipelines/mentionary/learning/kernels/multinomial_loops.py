"""The parts of `multinomial` that are no matrix product."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, exp, fabs, log, sqrt
from cython.cimports.mentionary.kernels.views import (
    Doubles,
    DoubleVectors,
    Index,
    Int64s,
    OutDoubleRows,
    OutDoubles,
)

if TYPE_CHECKING:
    from mentionary.arrays import Array


def to_errors(logits: OutDoubleRows, labels: Int64s) -> float:
    """Returns the log loss, and turns each logit into its probability, less one for the right class."""
    top: float
    total: float
    loss: float
    loss, classes = 0.0, logits.shape[1]
    with cython.nogil:
        for i in range(len(labels)):
            top, total = -INFINITY, 0.0
            for k in range(classes):
                top = max(top, logits[i, k])
            loss += top - logits[i, labels[i]]
            for k in range(classes):
                logits[i, k] = exp(logits[i, k] - top) if logits[i, k] < top else 1
                total += logits[i, k]
            loss, scale = loss + log(total), 1 / total
            for k in range(classes):
                logits[i, k] *= scale
            logits[i, labels[i]] -= 1
    return loss


def scale_doubtful(design: DoubleVectors, errors: Doubles, least_variance: float, scaled: OutDoubleRows) -> int:
    """Copies the examples that are in doubt about a class, each times its deviation, and returns their number."""
    count = 0
    with cython.nogil:
        for i in range(len(design)):
            variance = fabs(errors[i]) - errors[i] ** 2
            if variance > least_variance:
                deviation = sqrt(variance)
                for a in range(design.shape[1]):
                    scaled[count, a] = deviation * design[i, a]
                count += 1
    return count


def divided(vector: OutDoubles, inverses: cython.double[:, :, ::1]) -> Array:
    """Returns each class's part of a vector times its symmetric inverse, less the mean over the classes.

    Moving all classes alike changes only the penalty, so steps keep their sum at zero, where that is least.
    """
    classes, width = inverses.shape[0], inverses.shape[1]
    result: OutDoubles = np.zeros(len(vector))
    totals: OutDoubles = np.zeros(width)
    with cython.nogil:
        for k in range(classes):
            for b in range(width):
                amount = vector[k * width + b]
                for a in range(width):
                    result[k * width + a] += amount * inverses[k, b, a]
            for a in range(width):
                totals[a] += result[k * width + a]
        for k in range(classes):
            for a in range(width):
                result[k * width + a] -= totals[a] / classes
    return result.base


def undo_moves(
    direction: OutDoubles, moves: DoubleVectors, changes: DoubleVectors, slopes: Doubles, step: Index
) -> Array:
    """Runs the first loop of L-BFGS on a direction, and returns its coefficients."""
    memory = len(slopes)
    alphas: OutDoubles = np.zeros(memory)
    with cython.nogil:
        for past in range(step - 1, max(-1, step - 1 - memory), -1):
            slot = past % memory
            alphas[slot] = _product(moves, slot, direction) / slopes[slot]
            for a in range(len(direction)):
                direction[a] -= alphas[slot] * changes[slot, a]
    return alphas.base


def redo_moves(
    direction: OutDoubles, moves: DoubleVectors, changes: DoubleVectors, slopes: Doubles, step: Index, alphas: Doubles
) -> None:
    """Runs the second loop of L-BFGS on a direction."""
    memory = len(slopes)
    with cython.nogil:
        for past in range(max(0, step - memory), step):
            slot = past % memory
            amount = alphas[slot] - _product(changes, slot, direction) / slopes[slot]
            for a in range(len(direction)):
                direction[a] += amount * moves[slot, a]


@cython.cfunc
@cython.nogil
def _product(vectors: DoubleVectors, row: Index, other: OutDoubles) -> float:
    total: float = 0
    for a in range(len(other)):
        total += vectors[row, a] * other[a]
    return total
