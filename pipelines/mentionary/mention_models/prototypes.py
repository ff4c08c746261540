"""Prototypes carry examples to texts that share none of their words, but have words like them.

Each class of a correction model has one: the direction, among the release's word vectors, of its uses and description.
"""

from collections.abc import Sequence

import numpy as np

from mentionary.arrays import Array, owners
from mentionary.kb.vectors import WordVectors, unit, weighted_sums
from mentionary.text.codes import FIRST_WORD, MIN_IDF
from mentionary.text.context_features import ContextFeatures
from mentionary.text.word_weights import WordWeights

# These were fitted on the `teaching` benchmark's tuning half, in the units of the correction model's logits.
_OWN_WEIGHT, _RIVAL_WEIGHT, _OFFSET = 22.0, 12.0, -7.0
_DESCRIPTION_WEIGHT = 0.7  # beside one use
_TRUSTED_SHARE = 0.6


def use_vectors(features: ContextFeatures, vectors: WordVectors) -> Array:
    """Returns the direction of each use's context, from features as `read_context_features` gives them."""
    uses = owners(features.offsets)
    weights = features.values * (np.arange(len(uses)) >= features.offsets[uses] + FIRST_WORD)
    return unit(weighted_sums(features.offsets, vectors.rows(features.terms), weights, vectors.vectors))


def trust(features: ContextFeatures, vectors: WordVectors) -> Array:
    """Returns how far each use's direction counts: fully, unless most of its words have no vector."""
    uses, count = owners(features.offsets), len(features.offsets) - 1
    weights = features.values * (np.arange(len(uses)) >= features.offsets[uses] + FIRST_WORD)
    known = np.bincount(uses, weights * (vectors.rows(features.terms) >= 0), count)
    return np.minimum(1, (known + 1e-9) / (_TRUSTED_SHARE * np.bincount(uses, weights, count) + 1e-9))


def class_sums(
    uses: Array, labels: Array, descriptions: Sequence[Array | None], words: WordWeights, vectors: WordVectors
) -> Array:
    """Returns, for each class, the sum of its uses' vectors and of its description's. A prototype is its direction."""
    sums = np.zeros((len(descriptions), uses.shape[1]), np.float32)
    np.add.at(sums, labels, uses)
    for number, terms in enumerate(descriptions):
        if terms is not None:
            idf = words.idf_of(terms)
            sums[number] += _DESCRIPTION_WEIGHT * unit((idf * (idf >= MIN_IDF)) @ vectors.of(terms))
    return sums


def left_out_cosines(uses: Array, counted: Array, labels: Array, sums: Array) -> Array:
    """Returns the cosines of the wiki's uses, each as if its own vector (`counted`) were not in its class."""
    cosines = uses @ unit(sums).T
    others = sums[labels] - counted
    others[np.abs(others).max(axis=1) < 1e-4] = 0  # what rounding leaves of a class's only use has no direction
    cosines[np.arange(len(labels)), labels] = np.einsum("ud,ud->u", uses, unit(others))
    return cosines


def logits_of(cosines: Array, defers: Array) -> Array:
    """Returns what each class that answers gains by its cosine, beside the nearest of those that defer."""
    rivals = cosines[:, defers].max(axis=1, keepdims=True)
    return ~defers * (_OWN_WEIGHT * cosines - _RIVAL_WEIGHT * rivals + _OFFSET)


def word_gains(features: ContextFeatures, use: int, prototype: Array, vectors: WordVectors) -> list[tuple[int, float]]:
    """Returns the token of each word of a use, with about what it adds to the logit of a prototype's class."""
    own = slice(features.offsets[use] + FIRST_WORD, features.offsets[use + 1])
    parts = features.values[own, None] * vectors.of(features.terms[own])
    gains = (_OWN_WEIGHT - _RIVAL_WEIGHT) * (parts @ prototype) / (np.linalg.norm(parts.sum(axis=0)) + 1e-9)
    return list(zip(features.tokens[own].tolist(), gains.tolist(), strict=True))
