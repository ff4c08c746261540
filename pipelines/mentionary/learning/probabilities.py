"""From logits to probabilities, and back."""

import numpy as np

from mentionary.arrays import Array
from mentionary.learning.kernels import probability_loops

SUREST = 0.9995


def softmax(logits: Array) -> Array:
    """Returns probabilities that add up to one along the last axis."""
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def softmax_or_none(logits: Array, offsets: Array) -> Array:
    """Returns a softmax over each run of logits and a fixed logit of zero, which stands for none of them."""
    return probability_loops.softmax_or_none(logits.astype(np.float64, copy=False), offsets)


def sigmoid(logits: Array) -> Array:
    """Returns the probability that each logit stands for."""
    return probability_loops.sigmoid(logits.astype(np.float64).ravel()).reshape(logits.shape)


def logit(probabilities: Array) -> Array:
    """Returns the logit of each probability, taking none as quite certain."""
    clipped = np.clip(probabilities, 1 - SUREST, SUREST)
    return np.log(clipped / (1 - clipped))
