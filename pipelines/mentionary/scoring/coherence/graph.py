"""The link graph joins two entities if one's article links the other, or an article links both near each other.

An edge is kept once, at its less popular end. So a list is short where it matters, and a cap on it costs little:
`Oslo` is in the list of every Norwegian village, and none of them is in Oslo's.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, compiled
from mentionary.artefacts.artefact import Artefact
from mentionary.storage.packs import read_pack
from mentionary.tables import Table

_MAX_COUNT = 0xFFFF
_COLUMNS = "neighbours_offsets", "neighbours", "neighbours.count"


class Reach(NamedTuple):
    """The reach of a graph says how near two links must be, and how many neighbours are kept."""

    window: int  # in distinct linked entities
    cap: int  # neighbours of one entity


DEFAULT_REACH = Reach(window=20, cap=256)


class Graph(NamedTuple):
    """A graph lists each entity's neighbours, sorted. Entities are rows of the base's table."""

    offsets: Array
    neighbours: Array
    counts: Array  # the articles behind each edge

    def columns(self) -> Table:
        """Returns the arrays by their stored names."""
        return dict(zip(_COLUMNS, self, strict=True))


def _load(path: Path) -> Graph:
    stored = read_pack(path)
    return Graph(*(stored[name] for name in _COLUMNS))


GRAPH = Artefact("link-graph", lambda build: build.graph / "graph.pack", _load)


@compiled
def connect(bounds: Array, linked: Array, popularity: Array, first: int, end: int, reach: Reach) -> Graph:
    """Returns the lists of the entities `first:end`. Each run of `linked` is an article's entity, then its links."""
    places = np.array([place for place in range(len(linked)) if first <= linked[place] < end], np.int64)
    places = places[np.argsort(linked[places], kind="mergesort")]
    tally, met = np.zeros(len(popularity), np.int32), np.empty(len(popularity), np.int32)
    offsets, neighbours, counts = np.zeros(end - first + 1, np.int64), np.empty(0, np.int32), np.empty(0, np.uint16)
    done = size = 0
    for entity in range(first, end):
        found = 0
        while done < len(places) and linked[places[done]] == entity:
            place = places[done]
            article = np.searchsorted(bounds, place, side="right") - 1
            own, left, right = bounds[article], bounds[article], bounds[article + 1]
            if place > own:
                left, right = max(own, place - reach.window - 1), min(right, place + reach.window + 1)
            for near in range(left, right):
                other = linked[own if near == left else near]
                if (popularity[other], np.int64(other)) > (popularity[entity], entity):
                    if not tally[other]:
                        met[found] = other
                        found += 1
                    tally[other] += 1
            done += 1
        kept = np.sort(met[:found])
        if found > reach.cap:
            # Among equally frequent neighbours, the rarer one says more.
            strengths = tally[kept] + 1 / (2.0 + popularity[kept])
            kept = np.sort(kept[np.argsort(-strengths, kind="mergesort")[: reach.cap]])
        if size + len(kept) > len(neighbours):
            neighbours = np.concatenate((neighbours, np.empty(size + len(kept), np.int32)))
            counts = np.concatenate((counts, np.empty(size + len(kept), np.uint16)))
        for other in kept:
            neighbours[size], counts[size] = other, min(tally[other], _MAX_COUNT)
            size += 1
        for other in met[:found]:
            tally[other] = 0
        offsets[entity - first + 1] = size
    return Graph(offsets, neighbours[:size], counts[:size])


@compiled
def induce(graph: Graph, entities: Array) -> Array:
    """Returns the symmetric matrix of edge counts among distinct entities. -1 is an entity with no edges."""
    counts, mask = np.zeros((len(entities), len(entities)), np.uint16), 63
    while mask < 8 * len(entities):
        mask = 2 * mask + 1
    slots = np.full(mask + 1, -1, np.int32)
    for number, entity in enumerate(entities):
        slot = entity & mask
        while slots[slot] >= 0:
            slot = (slot + 1) & mask
        slots[slot] = number
    for number, entity in enumerate(entities):
        if entity >= 0:
            for edge in range(graph.offsets[entity], graph.offsets[entity + 1]):
                slot = graph.neighbours[edge] & mask
                while slots[slot] >= 0:
                    if entities[slots[slot]] == graph.neighbours[edge]:
                        counts[number, slots[slot]] = counts[slots[slot], number] = graph.counts[edge]
                    slot = (slot + 1) & mask
    return counts
