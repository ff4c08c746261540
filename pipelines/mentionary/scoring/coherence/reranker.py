"""The reranker is the MLP of `full`. It starts from the ranker's probabilities, and adds what the document says."""

import numpy as np

from mentionary.arrays import Array, offsets_of
from mentionary.artefacts.artefact import Artefact, Base
from mentionary.artefacts.basis import HELD_OUT_RULE
from mentionary.learning import mlp
from mentionary.learning.mlp import load_mlp
from mentionary.learning.probabilities import softmax_or_none
from mentionary.scoring.coherence import evidence as e
from mentionary.scoring.coherence.coherence_step import CoherenceStep
from mentionary.scoring.coherence.evidence import SUPPORTS
from mentionary.scoring.coherence.groups import GroupedUses
from mentionary.scoring.coherence.kernels import reranker_loops
from mentionary.scoring.coherence.mention_groups import MentionGroup
from mentionary.scoring.coherence.network import NETWORK
from mentionary.scoring.coherence.vectors import WORD_VECTORS
from mentionary.steps.state import LinkingState

# The last two signals are the network's.
LOGIT, PROBABILITY, PRIOR, POPULARITY, GRAPH_PROBABILITY, GRAPH_LOSS, CONTEXT_FIT, ENTITY_FIT, FIRST_SUPPORT = range(9)
SIGNALS = FIRST_SUPPORT + SUPPORTS + 2
# A bias and the number of other mentions; each signal; each signal less its mean over the use's candidates.
FIRST_SIGNAL, FIRST_LEAD = 2, 2 + SIGNALS
FEATURES = FIRST_LEAD + SIGNALS
LOCAL_FEATURE = FIRST_SIGNAL + LOGIT
NETWORK_FEATURES = [FIRST_LEAD - 2, FIRST_LEAD - 1, FEATURES - 2, FEATURES - 1]

_BUILT_IN_CLOSENESS = 2.0  # enough to settle a doubt, too little to overrule plain words


RERANKER = Artefact("train-global", lambda build: build.global_model / "join.pack", load_mlp)


class Rerank(CoherenceStep):
    """The coherence step of `full`."""

    def probabilities(self, state: LinkingState, group: MentionGroup) -> Array:
        base, is_filled = self.kb.base, group.uses.probabilities > 0
        x = group_features(base, group)
        if weights := base[NETWORK]:
            add_network(x, group.uses, self.network_scores(weights, group))
        probabilities = np.zeros(is_filled.shape)
        probabilities[is_filled] = softmax_or_none(
            base[RERANKER].logits(x[is_filled]), offsets_of(group.subgraph.sizes)
        )
        return probabilities


def group_features(base: Base, group: MentionGroup) -> Array:
    """Returns an array of (uses, slots, FEATURES). The network's features are left at 0."""
    uses, say = group.uses, e.say_of(group.uses)
    x = np.zeros((*uses.probabilities.shape, FEATURES), np.float32)
    found = e.supports(group.subgraph, uses.probabilities, say, uses.positions, base[HELD_OUT_RULE].articles)
    reranker_loops.add_own_signals(x, group, say, found)
    reranker_loops.add_fits(x, group, say, base[WORD_VECTORS].vectors)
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
        direct[FIRST_LEAD + FIRST_SUPPORT + e.CLOSENESS] = _BUILT_IN_CLOSENESS
    return mlp.fit(examples, mlp.linear_mlp(direct))
