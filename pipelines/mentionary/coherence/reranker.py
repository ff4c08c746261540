"""The reranker is the MLP of `full`. It starts from the ranker's probabilities, and adds what the document says."""

import numpy as np

from mentionary.arrays import Array, offsets_of
from mentionary.artefacts.artefact import Artefact, Base
from mentionary.coherence.coherence_scorer import CoherenceScorer
from mentionary.coherence.groups import (
    CLOSENESS,
    FEATURES,
    FIRST_LEAD,
    FIRST_SIGNAL,
    FIRST_SUPPORT,
    LOGIT,
    SIGNALS,
    GroupedUses,
    MentionGroups,
)
from mentionary.coherence.kernels import reranker_loops
from mentionary.coherence.network_weights import NETWORK
from mentionary.core.passages import Passages
from mentionary.kb.vectors import WORD_VECTORS
from mentionary.learning import mlp
from mentionary.learning.mlp import load_mlp
from mentionary.learning.probabilities import softmax_or_none

LOCAL_FEATURE = FIRST_SIGNAL + LOGIT
_BUILT_IN_CLOSENESS = 2.0  # enough to settle a doubt, too little to overrule plain words


RERANKER = Artefact("train-global", lambda build: build.global_model / "join.pack", load_mlp)


class Reranker(CoherenceScorer):
    """The coherence scorer of `full`."""

    def probabilities(self, passages: Passages, groups: MentionGroups) -> Array:
        base, is_filled = self.kb.base, groups.uses.probabilities > 0
        x = group_features(base, groups)
        if weights := base[NETWORK]:
            add_network(x, groups.uses, self.network_scores(weights, groups))
        probabilities = np.zeros(is_filled.shape)
        probabilities[is_filled] = softmax_or_none(base[RERANKER].logits(x[is_filled]), offsets_of(groups.graph.sizes))
        return probabilities


def group_features(base: Base, groups: MentionGroups) -> Array:
    """Returns an array of (uses, slots, FEATURES). The network's features are left at 0."""
    uses, x = groups.uses, np.zeros((*groups.slots.shape, FEATURES), np.float32)
    reranker_loops.add_own_signals(x, groups)
    reranker_loops.add_fits(x, groups, base[WORD_VECTORS].vectors)
    reranker_loops.add_leads(x, uses.probabilities, 0, SIGNALS - 2)
    return x


def add_network(x: Array, uses: GroupedUses, scores: tuple[Array, Array]) -> None:
    """Puts the network's s and ŝ among a group's features."""
    x[..., FIRST_LEAD - 2], x[..., FIRST_LEAD - 1] = scores
    reranker_loops.add_leads(x, uses.probabilities, SIGNALS - 2, SIGNALS)


def fit(examples: mlp.Examples) -> mlp.MLP:
    """Returns a reranker fitted on held-out links. With too few of them, the graph has a built-in weight."""
    direct = np.zeros(FEATURES, np.float32)
    direct[LOCAL_FEATURE] = 1
    if len(examples.offsets) <= mlp.MIN_EXAMPLES:
        direct[FIRST_LEAD + FIRST_SUPPORT + CLOSENESS] = _BUILT_IN_CLOSENESS
    return mlp.fit(examples, mlp.linear_mlp(direct))
