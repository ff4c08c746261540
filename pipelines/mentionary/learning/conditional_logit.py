"""Conditional logistic regression has one weight for each feature, and a softmax over each example's options."""

from typing import NamedTuple

from mentionary.arrays import Array
from mentionary.learning.kernels import logit_loops


class Choices(NamedTuple):
    """Example i chose row `chosen[i]` of `features` among the rows `offsets[i]:offsets[i + 1]`."""

    features: Array
    offsets: Array
    chosen: Array
    weights: Array


def fit_weights(choices: Choices, centre: Array, stiffness: Array) -> Array:
    """Returns the weights that minimise the log loss plus `stiffness * (weights - centre) ** 2 / 2`."""
    return logit_loops.Newton(choices, centre, stiffness).fit()
