"""The reranker is the MLP of `full`. It starts from the ranker's probabilities, and adds what the document says."""

import numpy as np

from mentionary.arrays import Array
from mentionary.artefacts.artefact import Artefact, Base
from mentionary.artefacts.basis import HELD_OUT_RULE
from mentionary.learning import mlp
from mentionary.learning.mlp import load_mlp
from mentionary.learning.probabilities import softmax_or_none
from mentionary.scoring.coherence import evidence as e
from mentionary.scoring.coherence.coherence_step import CoherenceStep
from mentionary.scoring.coherence.groups import GroupedUses, ragged
from mentionary.scoring.coherence.mention_groups import MentionGroup
from mentionary.scoring.coherence.network import NETWORK
from mentionary.scoring.coherence.propagation import to_probabilities
from mentionary.scoring.coherence.vectors import WORD_VECTORS, unit
from mentionary.steps.state import LinkingState

# The last two signals are the network's.
LOGIT, PROBABILITY, PRIOR, POPULARITY, GRAPH_PROBABILITY, GRAPH_LOSS, CONTEXT_FIT, ENTITY_FIT, FIRST_SUPPORT = range(9)
SIGNALS = FIRST_SUPPORT + e.SUPPORTS + 2
# A bias and the number of other mentions; each signal; each signal less its mean over the use's candidates.
_FIRST_SIGNAL, _FIRST_LEAD = 2, 2 + SIGNALS
FEATURES = _FIRST_LEAD + SIGNALS
LOCAL_FEATURE = _FIRST_SIGNAL + LOGIT
NETWORK_FEATURES = [_FIRST_LEAD - 2, _FIRST_LEAD - 1, FEATURES - 2, FEATURES - 1]

_MIN_DOUBT = 0.003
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
        probabilities[is_filled] = softmax_or_none(base[RERANKER].logits(x[is_filled]), ragged(is_filled))
        return probabilities


def group_features(base: Base, group: MentionGroup) -> Array:
    """Returns an array of (uses, slots, FEATURES). The network's features are left at 0."""
    uses, subgraph, marginals, entities = group.uses, group.subgraph, group.marginals, group.vectors
    words, articles = base[WORD_VECTORS].vectors, base[HELD_OUT_RULE].articles
    probabilities, say = uses.probabilities, e.say_of(uses)
    x = np.zeros((*probabilities.shape, FEATURES), np.float32)
    signals = x[..., _FIRST_SIGNAL:_FIRST_LEAD]
    doubt = np.maximum(1 - probabilities.sum(axis=1, keepdims=True), _MIN_DOUBT)
    signals[..., LOGIT] = np.log(np.maximum(probabilities, 1e-9) / doubt)
    signals[..., PROBABILITY], signals[..., PRIOR] = probabilities, uses.priors
    signals[..., POPULARITY] = np.log(subgraph.popularity)[subgraph.places]
    signals[..., GRAPH_PROBABILITY] = to_probabilities(marginals)
    signals[..., GRAPH_LOSS] = np.log1p(-np.maximum(marginals, -len(probabilities)))
    signals[..., CONTEXT_FIT] = np.einsum("nkd,nd->nk", entities, unit(words[uses.window].sum(axis=1)))
    signals[..., ENTITY_FIT] = np.einsum("nkd,nd->nk", entities, unit(say @ (probabilities[:, None] @ entities)[:, 0]))
    found = e.supports(subgraph, probabilities, say, uses.positions, articles)
    signals[..., FIRST_SUPPORT:-2] = np.log1p(np.sqrt(found))
    x[..., 0], x[..., 1] = 1, np.log1p(say @ probabilities.sum(axis=1))[:, None]
    x[..., _FIRST_LEAD:] = _leads(signals, probabilities)
    return x


def add_network(x: Array, uses: GroupedUses, scores: tuple[Array, Array]) -> None:
    """Puts the network's s and ŝ among a group's features."""
    signals = np.stack(scores, axis=-1)
    x[..., NETWORK_FEATURES] = np.concatenate([signals, _leads(signals, uses.probabilities)], axis=-1)


def _leads(signals: Array, probabilities: Array) -> Array:
    return signals - (probabilities / probabilities.sum(axis=1, keepdims=True))[:, None] @ signals


def fit(examples: mlp.Examples) -> mlp.MLP:
    """Returns a reranker fitted on held-out links. With too few of them, the graph has a built-in weight."""
    direct = np.zeros(FEATURES, np.float32)
    direct[LOCAL_FEATURE] = 1
    if len(examples.offsets) <= mlp.MIN_EXAMPLES:
        direct[_FIRST_LEAD + FIRST_SUPPORT + e.CLOSENESS] = _BUILT_IN_CLOSENESS
    return mlp.fit(examples, mlp.linear_mlp(direct))
