"""This is the weakly supervised network in NumPy, for linking. `network_training` holds its twin in torch."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array
from mentionary.artefacts.artefact import Artefact
from mentionary.learning.probabilities import softmax
from mentionary.scoring.coherence.groups import PHRASE_WORDS, GroupedUses
from mentionary.storage.packs import read_pack

HIDDEN = 100
POSITIVES_IN_TRAINING, POSITIVES_IN_LINKING = 2, 3
MIN_PRIOR = 1e-3
MARGIN = 0.1
MASKED = -1e9


class NetworkSizes(NamedTuple):
    """These sizes of the network and of its training differ by preset."""

    dimensions: int
    side_words: int
    best_words: int  # those of the window that the local score attends to
    rate: float
    groups_an_update: int
    updates_a_round: int


DEFAULT_SIZES = NetworkSizes(
    dimensions=96, side_words=25, best_words=15, rate=0.003, groups_an_update=16, updates_a_round=250
)


class Weights(NamedTuple):
    """These are the network's weights. Comments give their names in the second paper."""

    word_attention: Array  # Ganea and Hofmann's diagonal A
    word_fit: Array  # their diagonal B
    phrase: Array  # h(m, c)
    phrase_bias: Array
    attention: Array  # the diagonal A over h
    dummy: Array  # h of a mention with no entity, for attention that has nowhere better to go
    relation: Array  # the diagonal R
    hidden: Array  # f(s, p_wiki)
    hidden_bias: Array
    output: Array


def _load(path: Path) -> Weights | None:
    """Returns None if the wiki was too small to train a network."""
    stored = read_pack(path, verify=True)
    return Weights(**stored) if stored else None


NETWORK = Artefact("train-global", lambda build: build.global_model / "network.pack", _load)


def weights_in(state: Mapping[str, Array]) -> Weights:
    """Returns the weights in a checkpoint."""
    return Weights(*(state[name] for name in Weights._fields))


def initial_weights(dimensions: int, seed: int = 0) -> Weights:
    """Returns the weights that training starts from."""
    random, ones = np.random.default_rng(seed), np.ones(dimensions)
    weights = Weights(
        word_attention=ones,
        word_fit=ones,
        phrase=random.normal(0, 0.3, (3 * dimensions, HIDDEN)),
        phrase_bias=np.zeros(HIDDEN),
        attention=np.ones(HIDDEN),
        dummy=random.normal(0, 0.1, HIDDEN),
        relation=ones,
        hidden=np.abs(random.normal(0, 1, (2, HIDDEN))) * [[1], [0.1]],
        hidden_bias=random.uniform(0, 0.5, HIDDEN),
        output=np.full(HIDDEN, 1 / HIDDEN),
    )
    return Weights(*(array.astype(np.float32) for array in weights))


def best_slots(marginals: Array, count: int) -> Array:
    """Returns E+ as (uses, count): the slots that the graph likes best. A tie goes to the likelier candidate."""
    return np.argsort(-np.rint(marginals), axis=1, kind="stable")[:, :count]


def only(slots: Array, scores: Array) -> Array:
    """Returns the scores with all other slots masked."""
    is_kept = np.zeros(scores.shape, bool)
    np.put_along_axis(is_kept, slots, True, axis=1)
    return np.where(is_kept, scores, MASKED)


def scores(
    weights: Weights, uses: GroupedUses, entities: Array, words: Array, positives: Array, best_words: int
) -> tuple[Array, Array]:
    """Returns s and ŝ, by use and slot. `entities` are the candidates' vectors, and `words` all the word vectors."""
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
