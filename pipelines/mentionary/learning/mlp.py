"""The ranker: one small network, shared by all mentions, from a candidate's features to its chance of being right.

The chances of a use's candidates add up to less than one. The rest is the chance that none of them is right.
"""

from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, offsets_of, owners, spread
from mentionary.scoring import ranker_features as f

# The weights of a wiki too small to hold articles out. Fitting starts from them, and is pulled back to them.
_BUILT_IN = {
    f.BIAS: 0.5, f.MODEL_LOG: 1.0, f.VOTES: 0.3, f.FORM_SHARE: 0.2, f.IS_TITLE: 0.5, f.IS_REDIRECT: 0.5,
    f.SAME_SPELLING: 0.5, f.IS_SURNAME: -0.5, f.OTHER_WORDS_NEAR: 1.5, f.OTHER_WORDS_IN_TEXT: 1.0, f.NEAR_COSINE: 3.0,
    f.NEAR_GAP: 3.0, f.TEXT_GAP: 3.0, f.CUT_LEFT: -1.0, f.CUT_RIGHT: -1.0, f.CUT_IDF: -2.0,
    f.ONLY_SIMILAR: -6.0, f.WHOLE_PHRASE: 2.0, f.TITLE_SHARE: 2.5,
}  # fmt: skip
_HIDDEN = 48
MIN_EXAMPLES = 200
_STEPS, _BATCH, _RATE = 2500, 256, 0.006
_PULL = 100.0


class Ranker(NamedTuple):
    direct: Array
    hidden: Array
    output: Array

    def logits(self, features: Array) -> Array:
        features = features[..., : len(self.direct)]  # a ranker knows only those of the revision that fitted it
        return features @ self.direct + np.maximum(features @ self.hidden, 0) @ self.output


class Examples(NamedTuple):
    """Use i has the rows `offsets[i]:offsets[i + 1]`, at least one. At most one of them is right."""

    features: Array
    offsets: Array
    is_right: Array


def chances(logits: Array, offsets: Array) -> Array:
    """A softmax over each use's candidates and a fixed logit of zero."""
    powers, uses = np.exp(np.minimum(logits, 50).astype(np.float64)), owners(offsets)
    return powers / (1 + np.bincount(uses, powers, len(offsets)))[uses]


def sigmoid(logits: Array) -> Array:
    return 1 / (1 + np.exp(-np.clip(logits.astype(np.float64), -50, 50)))


def built_in() -> Ranker:
    direct = np.zeros(f.FEATURES, np.float32)
    direct[list(_BUILT_IN)] = list(_BUILT_IN.values())
    return linear_ranker(direct)


def linear_ranker(direct: Array) -> Ranker:
    return Ranker(direct, np.zeros((len(direct), 0), np.float32), np.zeros(0, np.float32))


def fit(examples: Examples, start: Ranker, steps: int = _STEPS) -> Ranker:
    """Adam on the log loss, over standardised features, of which the first is the bias. `start` is linear."""
    size, width = len(examples.offsets) - 1, len(start.direct)
    if size < MIN_EXAMPLES:
        return start
    means, scales = examples.features.mean(axis=0), examples.features.std(axis=0) + np.float32(0.05)
    means[f.BIAS], scales[f.BIAS] = 0, 1
    standardise = np.diag(1 / scales)
    standardise[f.BIAS] -= means / scales
    inputs, start_logits = examples.features @ standardise, start.logits(examples.features)

    random = np.random.default_rng(0)
    hidden = random.normal(0, width**-0.5, (width, _HIDDEN)).astype(np.float32)
    change = Ranker(np.zeros(width, np.float32), hidden, np.zeros(_HIDDEN, np.float32))
    moments = [np.zeros((2, *weights.shape), np.float32) for weights in change]
    for step in range(1, steps + 1):
        uses = random.integers(size, size=_BATCH)
        starts, ends = examples.offsets[uses], examples.offsets[uses + 1]
        rows = spread(starts, ends)
        batch = Examples(inputs[rows], offsets_of(ends - starts), examples.is_right[rows])
        rate = _RATE * min(step / 50, 1 - step / steps)
        for weights, gradient, moment in zip(
            change, gradients(change, batch, start_logits[rows]), moments, strict=True
        ):
            gradient += _PULL / size * weights
            moment[0] += 0.1 * (gradient - moment[0])
            moment[1] += 0.01 * (gradient**2 - moment[1])
            weights -= rate * moment[0] / (np.sqrt(moment[1]) + 1e-6)
    return Ranker(start.direct + standardise @ change.direct, standardise @ change.hidden, change.output)


def gradients(ranker: Ranker, batch: Examples, added_logits: Array) -> Ranker:
    """Of the mean log loss."""
    active = np.maximum(batch.features @ ranker.hidden, 0)
    logits = added_logits + batch.features @ ranker.direct + active @ ranker.output
    errors = ((chances(logits, batch.offsets) - batch.is_right) / (len(batch.offsets) - 1)).astype(active.dtype)
    hidden = batch.features.T @ (errors[:, None] * (active > 0)) * ranker.output
    return Ranker(errors @ batch.features, hidden, errors @ active)
