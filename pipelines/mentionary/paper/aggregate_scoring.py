"""Second paper, section 3.3: the final score adds s_c, which weighs spelling, the prior and the graph, to ŝ."""

import numpy as np

from mentionary.arrays import Array
from mentionary.learning.probabilities import softmax
from mentionary.scoring.coherence import network
from mentionary.scoring.coherence.coherence_step import CoherenceStep
from mentionary.scoring.coherence.mention_groups import MentionGroup
from mentionary.scoring.coherence.network import NETWORK
from mentionary.scoring.coherence.propagation import to_probabilities
from mentionary.steps.passage import Passage
from mentionary.steps.state import LinkingState

# The paper's weights for spelling, prior and graph in s_c.
ALONE, WITH_NETWORK = (0.1, 1.0, 0.95), (0.2, 0.2, 0.05)


class ScoreByGraph(CoherenceStep):
    """The coherence step of `graph`: s_c alone, as shares of its sum."""

    def probabilities(self, state: LinkingState, group: MentionGroup) -> Array:
        scores = s_c(group, spelling_likeness(state, state.passage, group), ALONE)
        return scores / scores.sum(axis=1, keepdims=True)


class AggregateScores(ScoreByGraph):
    """The paper preset's coherence step in `full`: ŝ + s_c, as a softmax over E+. With no network, it is `graph`."""

    def probabilities(self, state: LinkingState, group: MentionGroup) -> Array:
        if not (weights := self.kb.base[NETWORK]):
            return super().probabilities(state, group)
        spelling = spelling_likeness(state, state.passage, group)
        scores = self.network_scores(weights, group)[1] + s_c(group, spelling, WITH_NETWORK)
        scores = network.only(
            network.best_slots(group.marginals, network.POSITIVES_IN_LINKING), scores / network.MARGIN
        )
        return softmax(np.where(group.uses.probabilities > 0, scores, network.MASKED))


def s_c(group: MentionGroup, spelling: Array, weights: tuple[float, float, float]) -> Array:
    """Returns the weighted sum of spelling, prior and the graph's verdict, by use and slot."""
    return weights[0] * spelling + weights[1] * group.uses.priors + weights[2] * to_probabilities(group.marginals)


def spelling_likeness(state: LinkingState, passage: Passage, group: MentionGroup) -> Array:
    """Returns how alike each mention and each candidate's title are, from 0 to 1, by use and slot."""
    from rapidfuzz.distance import Levenshtein

    likeness, sizes = np.zeros(group.slots.shape), group.subgraph.sizes
    for use in np.flatnonzero((group.asked >= 0) & (sizes > 1)).tolist():
        text = state.text_of(state.spans, int(passage.spans[group.asked[use]])).lower()
        for slot, row in enumerate(passage.shortlist.entities[group.slots[use, : sizes[use]]].tolist()):
            likeness[use, slot] = Levenshtein.normalized_similarity(text, state.known.entities.title(row).lower())
    return likeness
