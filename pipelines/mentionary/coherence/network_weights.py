"""The sizes and the weights of the weakly supervised network."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array
from mentionary.artefacts.artefact import Artefact
from mentionary.storage.packs import read_pack

HIDDEN = 100


class NetworkSizes(NamedTuple):
    """What differs by preset, of the network and of its training."""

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
    """Comments give the weights' names in the second paper."""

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
