"""What the document-level stages leave for linking: the graph, the vectors, the network and the join."""

from functools import cached_property
from pathlib import Path

import numpy as np

from mentionary.arrays import Array
from mentionary.artefacts.builds import Build
from mentionary.learning.mlp import Ranker
from mentionary.scoring.coherence.graph import Graph
from mentionary.scoring.coherence.groups import Uses
from mentionary.scoring.coherence.network import Weights, scores
from mentionary.scoring.coherence.vectors import WordVectors, to_bytes, unit, weighted_sums
from mentionary.storage.files import read_pack
from mentionary.tables import Table

_TITLE_WEIGHT = 0.3


class Coherence:
    """Each part is opened when first used, so a stage can read those that exist so far."""

    def __init__(self, build: Build) -> None:
        given = build.inputs and build.inputs.word_vectors
        self._design = build.design
        self.graph_path = build.graph / "graph.pack"
        self.words_path = input_path(build.home, given, "pack") if given else build.basis / "word-vectors.pack"
        self.entities_path = build.vectors / "entities.pack"
        self.network_path = build.global_model / "network.pack"
        self.join_path = build.global_model / "join.pack"

    @cached_property
    def graph(self) -> Graph:
        stored = read_pack(self.graph_path)
        return Graph(stored["neighbours_offsets"], stored["neighbours"], stored["neighbours.count"])

    @cached_property
    def words(self) -> WordVectors:
        return WordVectors(**read_pack(self.words_path))

    @cached_property
    def entities(self) -> Array:
        """As bytes, a row for each of the base's entities."""
        return read_pack(self.entities_path)["vectors"]

    @cached_property
    def network(self) -> Weights | None:
        """None if the wiki was too small to train one."""
        stored = read_pack(self.network_path, verify=True)
        return Weights(**stored) if stored else None

    @cached_property
    def join(self) -> Ranker:
        return Ranker(**read_pack(self.join_path, verify=True))

    def scores(self, weights: Weights, uses: Uses, vectors: Array, positives: Array) -> tuple[Array, Array]:
        return scores(weights, uses, vectors, self.words.vectors, positives, self._design.best_words)


def input_path(home: Path, digest: str, suffix: str) -> Path:
    """The home's own copy of a user's corpus or word vectors, which refreshes inherit."""
    return home / "inputs" / f"{digest}.{suffix}"


def entity_vectors(words: WordVectors, entities: Table) -> Array:
    """As bytes, from each entity's title and profile."""
    title_weights, profile_weights = (
        np.ones(len(entities["words"]), np.float32),
        entities["profile.weight"].astype(np.float32),
    )
    title = weighted_sums(entities["words_offsets"], words.rows(entities["words"]), title_weights, words.vectors)
    profile = weighted_sums(
        entities["profile_offsets"], words.rows(entities["profile"]), profile_weights, words.vectors
    )
    return to_bytes(_TITLE_WEIGHT * unit(title) + unit(profile))
