"""The document model in plain NumPy, which its compiled loops have to agree with."""

import numpy as np

from mentionary.arrays import Array, owners, pick, ranks_in_runs
from mentionary.artefacts.artefact import Base
from mentionary.coherence.groups import (
    BY_CONTEXT,
    BY_PROBABILITY,
    CONSIDERED,
    CONTEXT_FIT,
    ENTITY_FIT,
    FEATURES,
    FIRST_LEAD,
    FIRST_SIGNAL,
    FIRST_SUPPORT,
    GRAPH_LOSS,
    GRAPH_PROBABILITY,
    LOGIT,
    MIN_PRIOR,
    PHRASE_WORDS,
    POPULARITY,
    PRIOR,
    PROBABILITY,
    WIDTH,
    GroupedUses,
    MentionGroups,
)
from mentionary.coherence.network import MASKED
from mentionary.coherence.network_weights import HIDDEN, Weights
from mentionary.kb.vectors import WORD_VECTORS, unit
from mentionary.learning.probabilities import softmax
from mentionary.paper.aggregate_scoring import r_wiki

NETWORK_FEATURES = [FIRST_LEAD - 2, FIRST_LEAD - 1, FEATURES - 2, FEATURES - 1]


def votes_of(uses):
    is_same = uses.mentions[:, None] == uses.mentions
    return (~is_same / is_same.sum(axis=0)).astype(np.float32)


def scores(
    weights: Weights, uses: GroupedUses, entities: Array, words: Array, positives: Array, best_words: int
) -> tuple[Array, Array]:
    """Returns s and ŝ, by use and slot. `entities` are the candidates' vectors, and `words` all the word vectors."""
    words = words / 127
    is_filled, window = uses.probabilities > 0, words[uses.window]
    count, width, dimensions = entities.shape
    relevance = (entities * weights.word_attention) @ window.transpose(0, 2, 1)
    relevance = np.where(uses.window >= 0, np.where(is_filled[..., None], relevance, MASKED).max(axis=1), MASKED)
    floor = np.partition(relevance, -best_words, axis=1)[:, -best_words, None]
    context = softmax(np.where(relevance >= floor, relevance, MASKED))[:, None] @ window
    local = np.einsum("nkd,nd->nk", entities, context[:, 0] * weights.word_fit)

    present = np.maximum(1, (uses.phrase >= 0).reshape(count, 3, PHRASE_WORDS, 1).sum(axis=2, dtype=np.float32))
    means = words[uses.phrase].reshape(count, 3, PHRASE_WORDS, dimensions).sum(axis=2) / present
    h = np.tanh(means.reshape(count, -1) @ weights.phrase + weights.phrase_bias)
    affinity = (h * weights.attention) @ np.vstack([h, weights.dummy]).T / HIDDEN**0.5
    affinity[:, :-1][uses.mentions[:, None] == uses.mentions] = MASKED

    # A use with too few candidates repeats its first, which leaves the maximum as it is.
    rows = np.arange(count)[:, None]
    others = entities[rows, np.where(is_filled[rows, positives], positives, positives[:, :1])].transpose(1, 0, 2)
    pairs = (entities[is_filled] * weights.relation) @ others.reshape(-1, dimensions).T
    best = pairs.reshape(len(pairs), -1, count).max(axis=1)
    local[is_filled] += np.einsum("rm,rm->r", best, softmax(affinity)[np.nonzero(is_filled)[0], :-1])

    inputs = np.stack([local, np.log(uses.priors + np.float32(MIN_PRIOR))], axis=-1).reshape(-1, 2)
    return local, (np.maximum(inputs @ weights.hidden + weights.hidden_bias, 0) @ weights.output).reshape(count, width)


def read_words(word_rows: Array, starts: Array, ends: Array, side_words: int) -> tuple[Array, Array]:
    """Returns `window` and `phrase` of some token ranges, given each token's row of the word vectors."""
    known = np.flatnonzero(word_rows >= 0)
    places = np.searchsorted(known, starts)[:, None] + np.arange(-side_words, side_words)
    tokens = pick(known, np.where(places < len(known), places, -1).ravel(), -1).reshape(places.shape)
    tokens[np.abs(tokens - starts[:, None]) > 2 * side_words] = -1
    padded, steps = np.append(word_rows, -1).astype(np.int32), np.arange(PHRASE_WORDS)
    inside = np.where(starts[:, None] + steps < ends[:, None], starts[:, None] + steps, -1)
    near = np.hstack([starts[:, None] - 1 - steps, inside, ends[:, None] + steps])
    return padded[tokens], padded[np.clip(near, -1, len(word_rows))]


def cut_to_width(offsets: Array, probabilities: Array, fits: Array) -> Array:
    """Returns a candidate's row or -1, as (uses, WIDTH): the likeliest few, then those that fit the context best."""
    uses = owners(offsets)
    order, ranks = np.lexsort((-probabilities, uses)), ranks_in_runs(uses)
    rest = np.flatnonzero((ranks >= BY_PROBABILITY) & (ranks < CONSIDERED))
    rest = rest[np.lexsort((-fits[order[rest]], uses[rest]))]
    is_kept = ranks < BY_PROBABILITY
    is_kept[rest[ranks_in_runs(uses[rest]) < BY_CONTEXT]] = True
    slots = np.full((len(offsets) - 1, WIDTH), -1)
    slots[uses[is_kept], ranks_in_runs(uses[is_kept])] = order[is_kept]
    return slots


def group_features(base: Base, group: MentionGroups) -> Array:
    """Returns an array of (uses, slots, FEATURES), for one group. The network's features are left at 0."""
    uses, marginals, entities, words = group.uses, group.graph.marginals, group.vectors, base[WORD_VECTORS].vectors
    probabilities, votes = uses.probabilities, votes_of(uses)
    x = np.zeros((*probabilities.shape, FEATURES), np.float32)
    signals = x[..., FIRST_SIGNAL:FIRST_LEAD]
    doubt = np.maximum(1 - probabilities.sum(axis=1, keepdims=True), 0.003)
    signals[..., LOGIT] = np.log(np.maximum(probabilities, 1e-9) / doubt)
    signals[..., PROBABILITY], signals[..., PRIOR] = probabilities, uses.priors
    signals[..., POPULARITY] = np.log(group.graph.popularity)
    signals[..., GRAPH_PROBABILITY] = r_wiki(marginals)
    signals[..., GRAPH_LOSS] = np.log1p(-np.maximum(marginals, -len(probabilities)))
    signals[..., CONTEXT_FIT] = np.einsum("nkd,nd->nk", entities, unit(words[uses.window].sum(axis=1)))
    signals[..., ENTITY_FIT] = np.einsum(
        "nkd,nd->nk", entities, unit(votes @ (probabilities[:, None] @ entities)[:, 0])
    )
    signals[..., FIRST_SUPPORT:-2] = np.log1p(np.sqrt(group.graph.supports))
    x[..., 0], x[..., 1] = 1, np.log1p(votes @ probabilities.sum(axis=1))[:, None]
    x[..., FIRST_LEAD:] = _leads(signals, probabilities)
    return x


def add_network(x: Array, uses: GroupedUses, scores: tuple[Array, Array]) -> None:
    """Puts the network's s and ŝ among a group's features."""
    signals = np.stack(scores, axis=-1)
    x[..., NETWORK_FEATURES] = np.concatenate([signals, _leads(signals, uses.probabilities)], axis=-1)


def _leads(signals: Array, probabilities: Array) -> Array:
    return signals - (probabilities / probabilities.sum(axis=1, keepdims=True))[:, None] @ signals
