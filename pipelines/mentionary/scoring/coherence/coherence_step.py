"""A coherence step scores the candidates of a passage again, so that its choices agree with each other."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cache

import numpy as np

from mentionary.arrays import Array
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.scoring.coherence import evidence, network
from mentionary.scoring.coherence.kernels import group_loops
from mentionary.scoring.coherence.mention_groups import MentionGroup, MentionGrouper
from mentionary.scoring.coherence.network import NetworkSizes
from mentionary.scoring.coherence.vectors import WORD_VECTORS
from mentionary.steps.state import LinkingState

_SUPPORTERS_SHOWN = 3
_MIN_SUPPORT = 0.01


@dataclass(frozen=True)
class CoherenceStep(ABC):
    """Revises the probabilities of the passage in hand, a mention group at a time. A subclass scores one group."""

    kb: KnowledgeBase
    sizes: NetworkSizes

    @abstractmethod
    def probabilities(self, state: LinkingState, group: MentionGroup) -> Array:
        """Returns new probabilities for a group's candidates, by use and slot."""

    def run(self, state: LinkingState) -> None:
        passage = state.passage
        revised = np.full(len(passage.probabilities), -1.0)
        for group in MentionGrouper(self.kb, self.sizes).groups(state, passage):
            values = self.probabilities(state, group)
            group_loops.put_verdicts(revised, group.slots, values.astype(np.float64, copy=False))
            if state.options.explain:
                for use, supporters in self._supporters(group, values).items():
                    passage.candidate_scores[use].supporters = supporters
        group_loops.share_out(revised, passage.probabilities, passage.shortlist.offsets)
        passage.probabilities = revised

    def network_scores(self, weights: network.Weights, group: MentionGroup) -> tuple[Array, Array]:
        """Returns the network's s and ŝ, by use and slot."""
        positives, words = network.best_slots(group.marginals, network.POSITIVES_IN_LINKING), self.kb.base[WORD_VECTORS]
        return network.scores(weights, group.uses, group.vectors, words.vectors, positives, self.sizes.best_words)

    def _supporters(self, group: MentionGroup, probabilities: Array) -> dict[int, dict[int, tuple[str, ...]]]:
        """Returns, by use and candidate's key, the other mentions' entities that the graph ties it to most closely."""
        entities, rows, chosen = self.kb.wiki.entities, np.arange(len(probabilities)), probabilities.argmax(axis=1)
        weights = (evidence.say_of(group.uses) > 0) * probabilities[rows, chosen]
        found: dict[int, dict[int, tuple[str, ...]]] = {}
        # Many uses have the same supporters, and share one tuple of them.
        titles_of = cache(lambda *keys: tuple(entities.title(entities.row_of(key)) for key in keys))
        for use, slot in np.argwhere(group.slots >= 0).tolist():
            strengths = weights[use] * evidence.closeness_to(group.subgraph, use, slot)[rows, chosen]
            order = np.argsort(-strengths, kind="stable")[: np.count_nonzero(strengths >= _MIN_SUPPORT)]
            keys = list(dict.fromkeys(group.keys[order, chosen[order]].tolist()))[:_SUPPORTERS_SHOWN]
            found.setdefault(int(group.asked[use]), {})[int(group.keys[use, slot])] = titles_of(*keys)
        return found
