"""These functions turn logits into probabilities, and back."""

import numpy as np

from mentionary.arrays import Array, owners

_SUREST = 0.9995


def softmax(logits: Array) -> Array:
    """Returns probabilities that add up to one along the last axis."""
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def softmax_or_none(logits: Array, offsets: Array) -> Array:
    """Returns a softmax over each run of logits and a fixed logit of zero, which stands for none of them."""
    powers, runs = np.exp(np.minimum(logits, 50).astype(np.float64)), owners(offsets)
    return powers / (1 + np.bincount(runs, powers, len(offsets)))[runs]


def sigmoid(logits: Array) -> Array:
    """Returns the probability that each logit stands for."""
    return 1 / (1 + np.exp(-np.clip(logits.astype(np.float64), -50, 50)))


def logit(probabilities: Array) -> Array:
    """Returns the logit of each probability, taking none as quite certain."""
    clipped = np.clip(probabilities, 1 - _SUREST, _SUREST)
    return np.log(clipped / (1 - clipped))
