"""The forward pass of the weakly supervised network, compiled, so that linking needs no torch."""

from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, lengths_of
from mentionary.coherence.groups import GroupedUses
from mentionary.coherence.kernels import network_loops
from mentionary.coherence.network_weights import Weights
from mentionary.learning.mlp import products

POSITIVES_IN_TRAINING, POSITIVES_IN_LINKING = 2, 3
MARGIN = 0.1
MASKED = -1e9


class LabelledGroup(NamedTuple):
    """One group to train on. Every candidate outside E+ is in E-."""

    uses: GroupedUses
    entities: Array  # the candidates' vectors
    positives: Array  # by use: the slots of E+


def best_slots(marginals: Array, count: int) -> Array:
    """Returns E+ as (uses, count): the slots that the graph likes best. A tie goes to the likelier candidate."""
    return np.rint(-marginals).argsort(axis=1, kind="stable")[:, :count]


def only(slots: Array, scores: Array) -> Array:
    """Returns the scores with all other slots masked."""
    is_kept = np.zeros(scores.shape, bool)
    np.put_along_axis(is_kept, slots, True, axis=1)
    return np.where(is_kept, scores, MASKED)


def forward(
    weights: Weights,
    uses: GroupedUses,
    entities: Array,
    words: Array,
    positives: Array,
    best_words: int,
    bounds: Array | None = None,
) -> tuple[Array, Array]:
    """Returns s and ŝ of some groups, by use and slot.

    Args:
        entities: The candidates' vectors, as (uses, slots, dimensions).
        words: All the word vectors.
        positives: The slots of each use's E+.
        best_words: How many words of a use's window are attended to.
        bounds: Those of the groups. Without them, all the uses are one.
    """
    bounds = np.array([0, len(entities)]) if bounds is None else bounds
    star = network_loops.attend_to_words(weights, uses, entities, words, best_words)
    means = network_loops.phrase_means(uses.phrase, words)
    h = np.tanh(products(means, weights.phrase) + weights.phrase_bias)
    network_loops.StarModel(weights, uses, entities, positives, h, lengths_of(bounds).max()).add_to(star, bounds)
    return star, network_loops.with_priors(star, uses, weights)
