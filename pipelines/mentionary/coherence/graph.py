"""The link graph joins two entities if one's article links the other, or an article links both near each other.

An edge is kept once, at its less popular end. So a list is short where it matters, and a cap on it costs little:
`Oslo` is in the list of every Norwegian village, and none of them is in Oslo's.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array
from mentionary.artefacts.artefact import Artefact
from mentionary.coherence.kernels import graph_loops
from mentionary.storage.packs import read_pack
from mentionary.tables import Table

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


def connect(bounds: Array, linked: Array, popularity: Array, first: int, end: int, reach: Reach) -> Graph:
    """Returns the lists of the entities `first:end`. Each run of `linked` is an article's entity, then its links."""
    places = np.flatnonzero((linked >= first) & (linked < end))
    places = places[np.argsort(linked[places], kind="stable")]
    return Graph(*graph_loops.Connector(bounds, linked, popularity, reach).lists(first, end, places))
