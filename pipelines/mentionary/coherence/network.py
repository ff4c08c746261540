"""The forward pass of the weakly supervised network. `network_training` has its gradients."""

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


class Activations(NamedTuple):
    """All that the network works out. The first two are s and ŝ, by use and slot; the last four are of one group."""

    scores: Array
    final_scores: Array
    contexts: Array  # by use: the attended words' sum
    word_attention: Array  # by use and place in the window
    fitting_slots: Array  # likewise: the candidate that the word fits best
    means: Array  # by use: of the words before, in and after the mention
    phrases: Array  # by use: h, before dropout
    kept: Array | float  # what dropout multiplies h by
    attention: Array  # by use and other use, and last the dummy
    positives: Array  # the vectors of all uses' E+
    positive_offsets: Array
    pairs: Array  # by filled slot and row of `positives`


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
    kept: Array | None = None,
) -> Activations:
    """Scores some groups.

    Args:
        entities: The candidates' vectors, as (uses, slots, dimensions).
        words: All the word vectors.
        positives: The slots of each use's E+.
        best_words: How many words of a use's window are attended to.
        bounds: Those of the groups. Without them, all the uses are one.
        kept: In training, the dropout of h.
    """
    bounds = np.array([0, len(entities)]) if bounds is None else bounds
    star, *of_words = network_loops.attend_to_words(weights, uses, entities, words, best_words)
    means = network_loops.phrase_means(uses.phrase, words)
    h = np.tanh(products(means, weights.phrase) + weights.phrase_bias)
    model = network_loops.StarModel(
        weights, uses, entities, positives, h if kept is None else h * kept, lengths_of(bounds).max()
    )
    of_group = model.add_to(star, bounds)
    final, (contexts, shares, fitting) = network_loops.with_priors(star, uses, weights), of_words
    return Activations(star, final, contexts, shares, fitting, means, h, 1.0 if kept is None else kept, *of_group)
