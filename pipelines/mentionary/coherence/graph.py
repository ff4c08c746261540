"""The link graph joins two entities if one's article links the other, or an article links both near each other.

An edge is kept once, at its less popular end. So a list is short where it matters, and a cap on it costs little:
`Oslo` is in the list of every Norwegian village, and none of them is in Oslo's.
"""

from typing import NamedTuple, Self

import numpy as np

from mentionary.arrays import (
    Array,
    find_all,
    highest_in_groups,
    narrow,
    offsets_of,
    owners,
    run_offsets,
    sum_runs,
)
from mentionary.artefacts.artefact import Artefact
from mentionary.coherence.kernels import graph_loops
from mentionary.kb.entities import EntityTable
from mentionary.storage.packs import read_pack
from mentionary.tables import Table, concatenate, sort_by, take, where

_EDGES_A_LINK = 2
_COLUMNS = "neighbours_offsets", "neighbours", "neighbours.count"


class Reach(NamedTuple):
    """The reach of a graph says how near two links must be, and how many neighbours are kept."""

    window: int  # in distinct linked entities
    cap: int  # neighbours of one entity

    def caps(self, entities: EntityTable, thrift: float, rows: slice = slice(None)) -> Array:
        """Returns how many neighbours each of some entities keeps."""
        return entities.allowances(_EDGES_A_LINK, self.cap, thrift, rows)


DEFAULT_REACH = Reach(window=20, cap=256)


class Graph(NamedTuple):
    """A graph lists each entity's neighbours, sorted. A base's entity is numbered by its row."""

    offsets: Array
    neighbours: Array
    counts: Array  # the articles behind each edge

    @classmethod
    def from_columns(cls, columns: Table) -> Self:
        """Returns the graph that some stored columns make up."""
        offsets, neighbours, counts = (columns[name] for name in _COLUMNS)
        return cls(narrow(offsets), neighbours, counts)

    def columns(self) -> Table:
        """Returns the arrays by their stored names."""
        return dict(zip(_COLUMNS, self, strict=True))


GRAPH = Artefact(
    "link-graph", lambda build: build.graph / "graph.pack", lambda path: Graph.from_columns(read_pack(path))
)


def connect(bounds: Array, linked: Array, popularity: Array, first: int, caps: Array, window: int) -> Graph:
    """Returns the lists of the entities that have some caps, from `first` on.

    Each run of `linked` is an article's entity, then its links.
    """
    places = np.flatnonzero((linked >= first) & (linked < first + len(caps)))
    places = places[np.argsort(linked[places], kind="stable")]
    offsets, neighbours, counts = graph_loops.Connector(bounds, linked, popularity, window).lists(first, caps, places)
    return Graph(narrow(offsets), neighbours, counts)


def reconnect(lists: Graph, nodes: Array, popularity: Array, before: Table, after: Table, window: int) -> Table:
    """Returns the `entity`, `neighbour` and `count` of each edge that some lists have once some articles have changed.

    The lists and the popularity are those of the sorted `nodes`. Both sides have the arguments of `connect`, as
    `linked` and its offsets, with places among the nodes. `entity` is such a place, but `neighbour` is a node.
    """
    size, changes = len(nodes), []
    for side, sign in (before, -1), (after, 1):
        found = connect(side["linked_offsets"], side["linked"], popularity, 0, np.full(size, size, np.int32), window)
        changes.append(
            {"pair": owners(found.offsets) * size + found.neighbours, "count": sign * found.counts.astype(np.int64)}
        )
    changed = _added_up(concatenate(changes))
    changed = where(changed, changed["count"] != 0)
    # An edge may be at what is no longer its less popular end.
    edges = {"entity": owners(lists.offsets), "neighbour": lists.neighbours, "count": lists.counts.astype(np.int64)}
    own, other = edges["entity"], find_all(nodes, lists.neighbours)
    is_turned = (popularity[own] > popularity[other]) | ((popularity[own] == popularity[other]) & (own > other))
    pairs = np.where(is_turned, other * size + own, own * size + other)
    is_changed = (other >= 0) & (find_all(changed["pair"], pairs) >= 0)
    changed = _added_up(concatenate([changed, {"pair": pairs[is_changed], "count": edges["count"][is_changed]}]))
    changed = where(changed, changed["count"] > 0)
    entities, neighbours = np.divmod(changed["pair"], size)
    revised = {"entity": entities, "neighbour": nodes[neighbours].astype(np.int32), "count": changed["count"]}
    return concatenate([where(edges, ~is_changed), revised])


def strongest(edges: Table, caps: Array, popularity: Array) -> Graph:
    """Returns the lists that `connect` would keep of some edges. The popularity is that of each one's neighbour."""
    order = np.argsort(edges["entity"] << 32 | edges["neighbour"], kind="stable")
    edges, strengths = take(edges, order), (edges["count"] + 1 / (2.0 + popularity))[order]
    is_kept, is_crowded = np.ones(len(order), bool), np.bincount(edges["entity"], minlength=len(caps)) > caps
    crowded = np.flatnonzero(is_crowded[edges["entity"]])
    is_kept[crowded] = highest_in_groups(edges["entity"][crowded], strengths[crowded], caps)
    edges = where(edges, is_kept)
    counts = np.minimum(edges["count"], np.iinfo(np.uint16).max).astype(np.uint16)
    return Graph(narrow(offsets_of(np.bincount(edges["entity"], minlength=len(caps)))), edges["neighbour"], counts)


def _added_up(rows: Table) -> Table:
    rows = sort_by(rows, rows["pair"])
    offsets = run_offsets(rows["pair"])
    return {"pair": rows["pair"][offsets[:-1]], "count": sum_runs(rows["count"], offsets)}
