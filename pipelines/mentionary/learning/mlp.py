"""An MLP is a small network with one hidden layer. The spotter, the ranker, the reranker and calibration use one."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, chunks_of, offsets_of, spread
from mentionary.learning.kernels import adam_loops, mlp_loops
from mentionary.learning.probabilities import softmax_or_none
from mentionary.storage.packs import read_pack

_BIAS = 0  # the feature that is always one
_HIDDEN = 48
MIN_EXAMPLES = 200
_STEPS, _BATCH, _RATE = 2500, 256, 0.006
_PULL = 100.0
_ROWS_AT_ONCE = 1 << 15


class MLP(NamedTuple):
    """The weights of a linear part, and of a hidden layer of rectified units beside it."""

    direct: Array
    hidden: Array
    output: Array

    def logits(self, features: Array) -> Array:
        """Returns a logit for each row of an array of (rows, features)."""
        return mlp_loops.logits(
            np.ascontiguousarray(features, np.float32), self.direct, self.hidden.ravel(), self.output
        )


class Examples(NamedTuple):
    """Example i has the options `offsets[i]:offsets[i + 1]`, at least one. At most one of them is right."""

    features: Array
    offsets: Array
    is_right: Array


def products(vectors: Array, matrix: Array) -> Array:
    """Returns `vectors @ matrix`. Unlike BLAS, it rounds a row alike wherever that is in a batch."""
    return mlp_loops.products(np.ascontiguousarray(vectors, np.float32), np.ascontiguousarray(matrix, np.float32))


def linear_mlp(direct: Array) -> MLP:
    """Returns an MLP with no hidden units."""
    return MLP(direct, np.zeros((len(direct), 0), np.float32), np.zeros(0, np.float32))


def fit(examples: Examples, start: MLP, steps: int = _STEPS) -> MLP:
    """Returns an MLP fitted by Adam on the log loss, and pulled back to the linear `start`.

    The first feature is the bias. With too few examples, the result is `start`. The features are never copied whole,
    so they may be mapped.
    """
    size, width = len(examples.offsets) - 1, len(start.direct)
    if size < MIN_EXAMPLES:
        return start
    means, deviations = _moments(examples.features)
    scales = deviations + np.float32(0.05)
    means[_BIAS], scales[_BIAS] = 0, 1
    standardise = np.diag(1 / scales)
    standardise[_BIAS] -= means / scales
    start_logits = start.logits(examples.features)

    random = np.random.default_rng(0)
    hidden = random.normal(0, width**-0.5, (width, _HIDDEN)).astype(np.float32)
    change = MLP(np.zeros(width, np.float32), hidden, np.zeros(_HIDDEN, np.float32))
    moments = [np.zeros((2, weights.size), np.float32) for weights in change]
    for step in range(1, steps + 1):
        uses = random.integers(size, size=_BATCH)
        starts, ends = examples.offsets[uses], examples.offsets[uses + 1]
        rows = spread(starts, ends)
        batch = Examples(
            examples.features.take(rows, axis=0) @ standardise, offsets_of(ends - starts), examples.is_right[rows]
        )
        rate = _RATE * min(step / 50, 1 - step / steps)
        slopes = gradients(change, batch, start_logits[rows])
        for weights, gradient, moment in zip(change, slopes, moments, strict=True):
            adam_loops.step(
                weights.ravel(), moment, gradient.astype(np.float32, copy=False).ravel(), _PULL / size, rate
            )
    return MLP(start.direct + standardise @ change.direct, standardise @ change.hidden, change.output)


def _moments(features: Array) -> tuple[Array, Array]:
    chunks = chunks_of(features, _ROWS_AT_ONCE)
    means = np.sum([chunk.sum(axis=0, dtype=np.float64) for chunk in chunks], axis=0) / len(features)
    squares = np.sum([np.square(chunk - means).sum(axis=0) for chunk in chunks], axis=0)
    return means.astype(np.float32), np.sqrt(squares / len(features)).astype(np.float32)


def gradients(mlp: MLP, batch: Examples, added_logits: Array) -> MLP:
    """Returns the gradients of the mean log loss."""
    active = np.maximum(batch.features @ mlp.hidden, 0)
    logits = added_logits + batch.features @ mlp.direct + active @ mlp.output
    errors = ((softmax_or_none(logits, batch.offsets) - batch.is_right) / (len(batch.offsets) - 1)).astype(active.dtype)
    hidden = batch.features.T @ (errors[:, None] * np.sign(active)) * mlp.output
    return MLP(errors @ batch.features, hidden, errors @ active)


def load_mlp(path: Path) -> MLP:
    """Returns the MLP that a pack holds."""
    return MLP(**read_pack(path))
