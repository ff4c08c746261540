"""`full`: a second ranker, which starts from the local chances and adds what the whole document says."""

import numpy as np

from mentionary.arrays import Array
from mentionary.learning import mlp
from mentionary.scoring.coherence import evidence as e
from mentionary.scoring.coherence.groups import Uses, ragged
from mentionary.scoring.coherence.propagation import to_chances
from mentionary.scoring.coherence.vectors import unit

# The last two signals are the network's.
LOGIT, CHANCE, PRIOR, POPULARITY, GRAPH_CHANCE, GRAPH_LOSS, CONTEXT_FIT, ENTITY_FIT, FIRST_SUPPORT = range(9)
SIGNALS = FIRST_SUPPORT + e.SUPPORTS + 2
# A bias and the number of other mentions; each signal; each signal less its mean over the use's candidates.
_FIRST_SIGNAL, _FIRST_LEAD = 2, 2 + SIGNALS
FEATURES = _FIRST_LEAD + SIGNALS
LOCAL_FEATURE = _FIRST_SIGNAL + LOGIT
NETWORK_FEATURES = [_FIRST_LEAD - 2, _FIRST_LEAD - 1, FEATURES - 2, FEATURES - 1]

_MIN_DOUBT = 0.003
_BUILT_IN_CLOSENESS = 2.0  # enough to settle a doubt, too little to overrule plain words


def features(uses: Uses, subgraph: e.Subgraph, marginals: Array, entities: Array, words: Array, articles: int) -> Array:
    """By use, slot and feature. Those of the network are left at 0."""
    chances, say = uses.chances, e.say_of(uses)
    x = np.zeros((*chances.shape, FEATURES), np.float32)
    signals = x[..., _FIRST_SIGNAL:_FIRST_LEAD]
    doubt = np.maximum(1 - chances.sum(axis=1, keepdims=True), _MIN_DOUBT)
    signals[..., LOGIT] = np.log(np.maximum(chances, 1e-9) / doubt)
    signals[..., CHANCE], signals[..., PRIOR] = chances, uses.priors
    signals[..., POPULARITY] = np.log(subgraph.popularity)[subgraph.places]
    signals[..., GRAPH_CHANCE] = to_chances(marginals)
    signals[..., GRAPH_LOSS] = np.log1p(-np.maximum(marginals, -len(chances)))
    signals[..., CONTEXT_FIT] = np.einsum("nkd,nd->nk", entities, unit(words[uses.window].sum(axis=1)))
    signals[..., ENTITY_FIT] = np.einsum("nkd,nd->nk", entities, unit(say @ (chances[:, None] @ entities)[:, 0]))
    found = e.supports(subgraph, chances, say, uses.positions, articles)
    signals[..., FIRST_SUPPORT:-2] = np.log1p(np.sqrt(found))
    x[..., 0], x[..., 1] = 1, np.log1p(say @ chances.sum(axis=1))[:, None]
    x[..., _FIRST_LEAD:] = _leads(signals, chances)
    return x


def add_network(x: Array, uses: Uses, scores: tuple[Array, Array]) -> None:
    signals = np.stack(scores, axis=-1)
    x[..., NETWORK_FEATURES] = np.concatenate([signals, _leads(signals, uses.chances)], axis=-1)


def _leads(signals: Array, chances: Array) -> Array:
    return signals - (chances / chances.sum(axis=1, keepdims=True))[:, None] @ signals


def fit(examples: mlp.Examples) -> mlp.Ranker:
    """With too few examples, the graph has a built-in weight."""
    direct = np.zeros(FEATURES, np.float32)
    direct[LOCAL_FEATURE] = 1
    if len(examples.offsets) <= mlp.MIN_EXAMPLES:
        direct[_FIRST_LEAD + FIRST_SUPPORT + e.CLOSENESS] = _BUILT_IN_CLOSENESS
    return mlp.fit(examples, mlp.linear_ranker(direct))


def rescore(fitted: mlp.Ranker, x: Array, is_filled: Array) -> Array:
    chances = np.zeros(is_filled.shape)
    chances[is_filled] = mlp.chances(fitted.logits(x[is_filled]), ragged(is_filled))
    return chances
