"""The other mentions of a group give evidence on each candidate, through the link graph."""

from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, compiled, pick
from mentionary.scoring.coherence.graph import Graph, induce
from mentionary.scoring.coherence.groups import GroupedUses
from mentionary.scoring.coherence.propagation import max_marginals

JOINED, SURPRISE, IMPLIES, IMPLIED, CLOSENESS, CLOSEST, NEAR_JOINED, NEAR_CLOSENESS, SAME = range(9)
SUPPORTS = SAME + 1
_HALVING_TOKENS = 8.0


class Subgraph(NamedTuple):
    """A subgraph holds the edges among one group's candidates, as a square matrix of counts."""

    places: Array  # by use and slot: a row of `counts` and `popularity`
    sizes: Array
    counts: Array
    popularity: Array


def subgraph_of(uses: GroupedUses, graph: Graph, popularity: Array) -> Subgraph:
    """Returns the subgraph of a group's candidates."""
    entities, places = np.unique(uses.entities, return_inverse=True)
    sizes = np.count_nonzero(uses.probabilities, axis=1)
    return Subgraph(
        places.reshape(uses.entities.shape), sizes, induce(graph, entities), pick(popularity, entities) + 1.0
    )


def propagate(uses: GroupedUses, subgraph: Subgraph) -> Array:
    """Returns the max-marginals of a group, by use and slot."""
    return max_marginals(subgraph.places, subgraph.sizes, uses.mentions, subgraph.counts)


def say_of(uses: GroupedUses) -> Array:
    """Returns how much say each use has on each other, as (uses, uses). A mention has one vote, none on itself."""
    is_same = uses.mentions[:, None] == uses.mentions
    return (~is_same / is_same.sum(axis=0)).astype(np.float32)


@compiled
def supports(subgraph: Subgraph, probabilities: Array, say: Array, positions: Array, articles: int) -> Array:
    """Returns an array of (uses, slots, SUPPORTS). Another use's candidate counts as much as it is likely."""
    places, sizes, counts, popularity = subgraph
    found = np.zeros((*places.shape, SUPPORTS), np.float32)
    for i in range(len(places)):
        for j in range(len(places)):
            if not say[i, j]:
                continue
            nearness = _HALVING_TOKENS / (_HALVING_TOKENS + abs(positions[i] - positions[j]))
            for a in range(sizes[i]):
                for b in range(sizes[j]):
                    own, other, probability = places[i, a], places[j, b], probabilities[j, b]
                    count = counts[own, other]
                    if own == other:
                        found[i, a, SAME] = max(found[i, a, SAME], probability)
                    elif count:
                        weight, both = say[i, j] * probability, popularity[own] * popularity[other]
                        closeness = count / np.sqrt(both)
                        found[i, a, JOINED] += weight
                        found[i, a, SURPRISE] += weight * max(0.0, np.log(count / both * articles))
                        found[i, a, IMPLIES] += weight * count / popularity[own]
                        found[i, a, IMPLIED] += weight * count / popularity[other]
                        found[i, a, CLOSENESS] += weight * closeness
                        found[i, a, CLOSEST] = max(found[i, a, CLOSEST], probability * closeness)
                        found[i, a, NEAR_JOINED] += nearness * probability
                        found[i, a, NEAR_CLOSENESS] += nearness * probability * closeness
    return found


def closeness_to(subgraph: Subgraph, use: int, slot: int) -> Array:
    """Returns how close one candidate is to every other, by use and slot."""
    own, popularity = subgraph.places[use, slot], subgraph.popularity
    return (subgraph.counts[own] / np.sqrt(popularity[own] * popularity))[subgraph.places]
