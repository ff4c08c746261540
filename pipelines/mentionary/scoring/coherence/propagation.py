"""In this max-product belief propagation, each pair of chosen entities that the graph does not join costs the same."""

import numpy as np

from mentionary.arrays import Array, compiled

_PENALTY = 1000.0
_ROUNDS = 10
_NEW_SHARE = 0.7


@compiled
def max_marginals(places: Array, sizes: Array, mentions: Array, counts: Array) -> Array:
    """Returns, by use and slot, about minus the unjoined pairs of the best assignment with that candidate.

    Candidate `a` of use `i` is row `places[i, a]` of `counts`, for `a < sizes[i]`. Uses of one mention do not
    constrain each other: any sense would agree with itself.
    """
    uses, width = places.shape
    messages, beliefs = np.zeros((uses, uses, width), np.float32), np.zeros((uses, width), np.float32)
    fresh, (pairs, apart) = np.empty(width, np.float32), _telling_pairs(places, sizes, mentions, counts)
    for _ in range(_ROUNDS):
        for pair in range(len(pairs)):
            i, j, top = pairs[pair, 0], pairs[pair, 1], np.float32(-np.inf)
            for a in range(sizes[i]):
                best = np.float32(-np.inf)
                for b in range(sizes[j]):
                    best = max(best, beliefs[j, b] - messages[j, i, b] - np.float32(apart[pair, a] >> b & 1))
                fresh[a], top = best, max(top, best)
            for a in range(sizes[i]):
                change = np.float32(_NEW_SHARE) * (fresh[a] - top - messages[i, j, a])
                messages[i, j, a] += change
                beliefs[i, a] += change
    for i in range(uses):
        beliefs[i, sizes[i] :] = -np.inf
        beliefs[i] -= beliefs[i].max()
    return beliefs


@compiled
def _telling_pairs(places: Array, sizes: Array, mentions: Array, counts: Array) -> tuple[Array, Array]:
    """Returns the uses (i, j) where j tells i's candidates apart; all other messages stay zero.

    It also returns, for each pair and candidate of i, a bit for each candidate of j that it is not joined to.
    """
    uses, width = places.shape
    pairs, apart, count = np.empty((uses * uses, 2), np.int32), np.empty((uses * uses, width), np.int32), 0
    for i in range(uses):
        for j in range(uses if sizes[i] > 1 else 0):
            is_telling = False
            for a in range(sizes[i] if mentions[i] != mentions[j] else 0):
                bits = 0
                for b in range(sizes[j]):
                    bits |= ((places[i, a] != places[j, b]) & (counts[places[i, a], places[j, b]] == 0)) << b
                apart[count, a] = bits
                is_telling |= bits != apart[count, 0]
            pairs[count, 0], pairs[count, 1] = i, j
            count += is_telling
    return pairs[:count], apart[:count]


def to_probabilities(marginals: Array) -> Array:
    """Returns the paper's r_wiki. Rounding keeps candidates level that differ only by what damping has left."""
    powers = np.exp(_PENALTY * np.rint(marginals))
    return powers / powers.sum(axis=1, keepdims=True)
