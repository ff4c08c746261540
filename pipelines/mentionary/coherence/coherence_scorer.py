"""A coherence scorer revises the probabilities in some passages, so that the choices agree with each other."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from mentionary.arrays import Array
from mentionary.coherence import network
from mentionary.coherence.groups import SUPPORTERS, MentionGroups
from mentionary.coherence.kernels import group_loops
from mentionary.coherence.mention_groups import graph_reader, groups_of
from mentionary.coherence.network_weights import NetworkSizes, Weights
from mentionary.core.passages import Passages
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.kb.vectors import WORD_VECTORS


@dataclass(frozen=True)
class CoherenceScorer(ABC):
    """Makes the mention groups, and takes back what a subclass says of them."""

    kb: KnowledgeBase
    sizes: NetworkSizes

    @abstractmethod
    def probabilities(self, passages: Passages, groups: MentionGroups) -> Array:
        """Returns new probabilities for the groups' candidates, by use and slot."""

    def __call__(self, passages: Passages) -> None:
        if not (len(passages.probabilities) and (groups := groups_of(self.kb, passages, self.sizes.side_words))):
            return
        values, revised = (
            self.probabilities(passages, groups).astype(np.float64, copy=False),
            np.full(len(passages.probabilities), -1.0),
        )
        group_loops.put_verdicts(revised, groups.slots, values)
        group_loops.share_out(revised, passages.probabilities, passages.shortlist.offsets)
        passages.probabilities = revised
        if passages.batch.options.explain:
            passages.supporters = np.zeros((len(revised), SUPPORTERS), np.int64)
            reader = graph_reader(self.kb, groups.uses, groups.keys, groups.bounds)
            reader.name_supporters(passages.supporters, groups.slots, groups.keys, values.argmax(axis=1), values)

    def network_scores(self, weights: Weights, groups: MentionGroups) -> tuple[Array, Array]:
        """Returns the network's s and ŝ, by use and slot."""
        positives, words = (
            network.best_slots(groups.graph.marginals, network.POSITIVES_IN_LINKING),
            self.kb.base[WORD_VECTORS],
        )
        return network.forward(
            weights, groups.uses, groups.vectors, words.vectors, positives, self.sizes.best_words, groups.bounds
        )
