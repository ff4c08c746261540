"""A linear model has a bias for each sense, and a sparse weight for each term and sense. It is stored as below.

    kind, senses K, weights N | K entity keys, two words each | K biases | N sorted terms | N packed weights

A packed weight is a float whose low 12 bits hold the number of its sense.
"""

from math import ceil

import numpy as np

from mentionary.arrays import Array
from mentionary.mention_models.kernels import model_loops
from mentionary.mention_models.model_format import HEADER, LINEAR, MAX_SENSES, senses_of
from mentionary.text.codes import LEFT
from mentionary.text.context_features import ContextFeatures

_SENSE_MASK = MAX_SENSES - 1


def encode(senses: Array, biases: Array, terms: Array, sense_numbers: Array, weights: Array) -> Array:
    """Returns a model as it is stored. The last three arrays have a value for each weight."""
    # Sorting plain numbers is several times as fast as a stable argsort.
    order = np.sort(terms.astype(np.uint64) << 32 | np.arange(len(terms), dtype=np.uint64)).astype(np.uint32)
    rounded = weights.astype(np.float32).view(np.uint32) + np.uint32(MAX_SENSES // 2)
    packed = rounded & ~np.uint32(_SENSE_MASK) | sense_numbers.astype(np.uint32)
    header = np.array([LINEAR, len(senses), len(terms)], np.uint32)
    parts = header, senses.view(np.uint32), biases.astype(np.float32).view(np.uint32), terms[order], packed[order]
    return np.concatenate(parts)


def with_largest_weights(model: Array, part: float) -> Array:
    """Returns a model with just some part of its weights."""
    start = HEADER + 3 * model.item(1)
    weights = model[start:].reshape(2, -1)
    kept = np.sort(np.argsort(-np.abs(weights[1].view(np.float32)), kind="stable")[: ceil(part * model.item(2))])
    thinned = np.concatenate((model[:start], *weights[:, kept]))
    thinned[2] = len(kept)
    return thinned


def biases_of(model: Array) -> Array:
    """Returns the bias of each sense."""
    return model[HEADER + 2 * int(model[1]) : HEADER + 3 * int(model[1])].view(np.float32)


def weights_of(model: Array, term: int) -> tuple[Array, Array]:
    """Returns the numbers of the senses that have a weight for a term, and those weights."""
    terms, packed = model[HEADER + 3 * int(model[1]) :].reshape(2, -1)
    own = packed[np.searchsorted(terms, np.uint32(term)) : np.searchsorted(terms, np.uint32(term), side="right")]
    return own & _SENSE_MASK, (own & ~np.uint32(_SENSE_MASK)).view(np.float32)


def score(model: Array, context_features: ContextFeatures, uses: Array) -> Array:
    """Returns a model's logits, as (uses, senses)."""
    return model_loops.linear_logits(model, context_features, uses)


def word_weights(
    model: Array, features: ContextFeatures, use: int, key: int, first_kind: int = LEFT
) -> list[tuple[int, float]]:
    """Returns the token of each feature of a use, with what it adds to a sense's lead over its closest rival."""
    senses, scores = senses_of(model), score(model, features, np.array([use]))[0]
    own, rival = np.where(senses == key, scores, -np.inf).argmax(), np.where(senses != key, scores, -np.inf).argmax()
    first, end = features.offsets[use] + first_kind, features.offsets[use + 1]
    # A use with no feature gives the biases; then comes a use for each feature alone.
    alone = features._replace(offsets=np.append(first, np.arange(first, end + 1)))
    logits = score(model, alone, np.arange(end - first + 1))
    leads = logits[:, own] - (logits[:, rival] if rival != own else 0)
    return list(zip(features.tokens[first:end].tolist(), (leads[1:] - leads[0]).tolist(), strict=True))
