"""This is the weakly supervised network. `network_training` has its gradients."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array
from mentionary.artefacts.artefact import Artefact
from mentionary.scoring.coherence.groups import GroupedUses
from mentionary.scoring.coherence.kernels import network_loops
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


class Activations(NamedTuple):
    """This is all that the network works out for one group. The first two are s and ŝ, by use and slot."""

    scores: Array
    final_scores: Array
    contexts: Array  # by use: the attended words' sum
    word_attention: Array  # by use and place in the window
    fitting_slots: Array  # likewise: the candidate that the word fits best
    means: Array  # by use: of the words before, in and after the mention
    phrases: Array  # by use: h, before dropout
    kept: Array | float  # what dropout multiplies h by
    attention: Array  # by use and other use, and last the dummy
    positives: Array  # the vectors of all uses' E+
    positive_offsets: Array
    pairs: Array  # by filled slot and row of `positives`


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
    return np.rint(-marginals).argsort(axis=1, kind="stable")[:, :count]


def only(slots: Array, scores: Array) -> Array:
    """Returns the scores with all other slots masked."""
    is_kept = np.zeros(scores.shape, bool)
    np.put_along_axis(is_kept, slots, True, axis=1)
    return np.where(is_kept, scores, MASKED)


def scores(
    weights: Weights, uses: GroupedUses, entities: Array, words: Array, positives: Array, best_words: int
) -> tuple[Array, Array]:
    """Returns s and ŝ, by use and slot. `entities` are the candidates' vectors, and `words` all the word vectors."""
    found = forward(weights, uses, entities, words, positives, best_words)
    return found.scores, found.final_scores


def forward(
    weights: Weights,
    uses: GroupedUses,
    entities: Array,
    words: Array,
    positives: Array,
    best_words: int,
    kept: Array | None = None,
) -> Activations:
    """Works as `scores`, and keeps what the gradients need. In training, `kept` is the dropout of h."""
    star, *of_words = network_loops.attend_to_words(weights, uses, entities, words, best_words)
    means = network_loops.phrase_means(uses.phrase, words)
    h = np.tanh(means.dot(weights.phrase) + weights.phrase_bias)
    attention = network_loops.attend_to_mentions(h if kept is None else h * kept, weights, uses.mentions)
    related, others, offsets = network_loops.agreement_rows(entities, uses.probabilities, positives, weights.relation)
    pairs = related.dot(others.T)
    network_loops.add_agreement(star, uses.probabilities, pairs, offsets, attention)
    final, (contexts, shares, fitting) = network_loops.with_priors(star, uses, weights), of_words
    of_mentions = means, h, 1.0 if kept is None else kept, attention
    return Activations(star, final, contexts, shares, fitting, *of_mentions, others, offsets, pairs)
