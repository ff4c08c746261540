"""Second paper, section 3.3: the final score adds s_c, which weighs spelling, the prior and the graph, to ŝ."""

import numpy as np

from mentionary.arrays import Array
from mentionary.coherence import network
from mentionary.coherence.coherence_scorer import CoherenceScorer
from mentionary.coherence.groups import MentionGroups
from mentionary.coherence.network_weights import NETWORK
from mentionary.core.passages import Passages
from mentionary.learning.probabilities import softmax

_PENALTY = 1000.0  # for a pair of entities that the graph does not join
# The paper's weights for spelling, prior and graph in s_c.
ALONE, WITH_NETWORK = (0.1, 1.0, 0.95), (0.2, 0.2, 0.05)


class ScoreByGraph(CoherenceScorer):
    """The coherence scorer of `graph`: s_c alone, as shares of its sum."""

    def probabilities(self, passages: Passages, groups: MentionGroups) -> Array:
        scores = s_c(groups, spelling_likeness(passages, groups), ALONE)
        return scores / scores.sum(axis=1, keepdims=True)


class AggregateScores(ScoreByGraph):
    """The paper preset's coherence scorer in `full`: ŝ + s_c, as a softmax over E+. With no network, it is `graph`."""

    def probabilities(self, passages: Passages, groups: MentionGroups) -> Array:
        if not (weights := self.kb.base[NETWORK]):
            return super().probabilities(passages, groups)
        spelling = spelling_likeness(passages, groups)
        scores = self.network_scores(weights, groups)[1] + s_c(groups, spelling, WITH_NETWORK)
        scores = network.only(
            network.best_slots(groups.graph.marginals, network.POSITIVES_IN_LINKING), scores / network.MARGIN
        )
        return softmax(np.where(groups.uses.probabilities > 0, scores, network.MASKED))


def s_c(groups: MentionGroups, spelling: Array, weights: tuple[float, float, float]) -> Array:
    """Returns the weighted sum of spelling, prior and the graph's verdict, by use and slot."""
    return weights[0] * spelling + weights[1] * groups.uses.priors + weights[2] * r_wiki(groups.graph.marginals)


def r_wiki(marginals: Array) -> Array:
    """Returns the graph's verdict. Rounding keeps candidates level that differ only by what damping has left."""
    powers = np.exp(_PENALTY * np.rint(marginals))
    return powers / powers.sum(axis=1, keepdims=True)


def spelling_likeness(passages: Passages, groups: MentionGroups) -> Array:
    """Returns how alike each mention and each candidate's title are, from 0 to 1, by use and slot."""
    from rapidfuzz.distance import Levenshtein

    batch, likeness, sizes = passages.batch, np.zeros(groups.slots.shape), groups.graph.sizes
    for use in np.flatnonzero((groups.asked >= 0) & (sizes > 1)).tolist():
        text = batch.tokens.text_of(batch.mentions.spans, passages.mentions.item(groups.asked[use])).lower()
        for slot, row in enumerate(passages.shortlist.entities[groups.slots[use, : sizes[use]]].tolist()):
            likeness[use, slot] = Levenshtein.normalized_similarity(text, batch.known.entities.title(row).lower())
    return likeness
