"""In this max-product belief propagation, each pair of chosen entities that the graph does not join costs the same."""

import numpy as np

from mentionary.arrays import Array
from mentionary.scoring.coherence.kernels import propagation_loops

_PENALTY = 1000.0


def max_marginals(places: Array, sizes: Array, mentions: Array, counts: Array) -> Array:
    """Returns, by use and slot, about minus the unjoined pairs of the best assignment with that candidate.

    Candidate `a` of use `i` is row `places[i, a]` of `counts`, for `a < sizes[i]`. Uses of one mention do not
    constrain each other: any sense would agree with itself.
    """
    return propagation_loops.max_marginals(places, sizes, mentions, counts)


def to_probabilities(marginals: Array) -> Array:
    """Returns the paper's r_wiki. Rounding keeps candidates level that differ only by what damping has left."""
    powers = np.exp(_PENALTY * np.rint(marginals))
    return powers / powers.sum(axis=1, keepdims=True)
