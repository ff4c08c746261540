"""The other mentions of a group give evidence on each candidate, through the link graph."""

from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array
from mentionary.scoring.coherence.graph import Graph, induce
from mentionary.scoring.coherence.groups import GroupedUses
from mentionary.scoring.coherence.kernels import graph_loops, group_loops
from mentionary.scoring.coherence.propagation import max_marginals

JOINED, SURPRISE, IMPLIES, IMPLIED, CLOSENESS, CLOSEST, NEAR_JOINED, NEAR_CLOSENESS, SAME = range(9)
SUPPORTS = SAME + 1


class Subgraph(NamedTuple):
    """A subgraph holds the edges among one group's candidates, as a square matrix of counts."""

    places: Array  # by use and slot: a row of `counts` and `popularity`
    sizes: Array
    counts: Array
    popularity: Array


def subgraph_of(uses: GroupedUses, graph: Graph, popularity: Array) -> Subgraph:
    """Returns the subgraph of a group's candidates."""
    entities, places, sizes, own_popularity = group_loops.number_entities(uses.entities, uses.probabilities, popularity)
    return Subgraph(places, sizes, induce(graph, entities), own_popularity)


def propagate(uses: GroupedUses, subgraph: Subgraph) -> Array:
    """Returns the max-marginals of a group, by use and slot."""
    return max_marginals(subgraph.places, subgraph.sizes, uses.mentions, subgraph.counts)


def say_of(uses: GroupedUses) -> Array:
    """Returns how much say each use has on each other, as (uses, uses). A mention has one vote, none on itself."""
    return group_loops.say_of(uses.mentions)


def supports(subgraph: Subgraph, probabilities: Array, say: Array, positions: Array, articles: int) -> Array:
    """Returns an array of (uses, slots, SUPPORTS). Another use's candidate counts as much as it is likely."""
    return graph_loops.supports(subgraph, probabilities, say, positions, articles)


def closeness_to(subgraph: Subgraph, use: int, slot: int) -> Array:
    """Returns how close one candidate is to every other, by use and slot."""
    own, popularity = subgraph.places[use, slot], subgraph.popularity
    return (subgraph.counts[own] / np.sqrt(popularity[own] * popularity))[subgraph.places]
