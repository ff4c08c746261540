"""The parts of `multinomial` that are no matrix product."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
from cython.cimports.libc.math import INFINITY, exp, fabs, log, sqrt
from cython.cimports.mentionary.kernels.views import (
    Doubles,
    DoubleVectors,
    Int64s,
    OutDoubleRows,
)

if TYPE_CHECKING:
    pass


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
