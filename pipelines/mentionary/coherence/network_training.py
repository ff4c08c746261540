"""The network is trained by Adam on a margin loss, with the gradients written out.

Only two slots of a use have a gradient, and only a few words of its window. So this needs no framework and no GPU.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, owners
from mentionary.coherence import network
from mentionary.coherence.groups import MIN_PRIOR, GroupedUses
from mentionary.coherence.network import MARGIN, MASKED, Activations
from mentionary.coherence.network_weights import HIDDEN, NetworkSizes, Weights, weights_in

_DROPOUT = 0.3
# The stored name of each of Adam's moments, and how much of it a step keeps.
_MOMENTS = {"exp_avg": 0.9, "exp_avg_sq": 0.999}


class LabelledGroup(NamedTuple):
    """One group to train on. Every candidate outside E+ is in E-."""

    uses: GroupedUses
    entities: Array  # the candidates' vectors
    positives: Array  # by use: the slots of E+


class Trainer:
    """A trainer goes on from a `state`, which holds the weights, and after the first updates Adam's moments too."""

    def __init__(
        self, state: dict[str, Array], words: Array, sizes: NetworkSizes, seed: int, without: str | None = None
    ) -> None:
        self._words, self._sizes, self._random = words, sizes, np.random.default_rng(seed)
        self._state = {"updates": state.get("updates", np.zeros(1, np.float32)).copy()}
        for name in Weights._fields:
            self._state[name] = state[name].copy()
            for moment in _MOMENTS:
                self._state[f"{name}.{moment}"] = state.get(f"{name}.{moment}", np.zeros_like(state[name])).copy()
        self._without = without  # for an ablation: these weights are zero, and stay so
        if without:
            self._state[without][...] = 0

    def update(self, groups: Sequence[LabelledGroup]) -> float:
        """Takes one step on some groups, and returns their loss, as a mean over the uses that have an E-."""
        weights, losses, gradients = weights_in(self._state), [], []
        for uses, entities, positives in groups:
            kept = (self._random.random((len(entities), HIDDEN), np.float32) >= _DROPOUT) / np.float32(1 - _DROPOUT)
            found = network.forward(weights, uses, entities, self._words, positives, self._sizes.best_words, kept=kept)
            own_losses, slopes = margin_losses(found.final_scores, uses.probabilities > 0, positives)
            losses.append(own_losses)
            gradients.append(backward(weights, uses, entities, self._words, found, slopes))
        count = max(1, sum(map(len, losses)))
        self._state["updates"] += 1
        for name, parts in zip(Weights._fields, zip(*gradients, strict=True), strict=True):
            if name != self._without:
                self._step(name, sum(parts[1:], parts[0]) / count)
        return float(np.concatenate(losses).sum()) / count

    def state(self) -> dict[str, Array]:
        """Returns all that another trainer needs to go on from here."""
        return self._state

    def _step(self, name: str, gradient: Array) -> None:
        unbiased = []
        for (moment, decay), target in zip(_MOMENTS.items(), (gradient, gradient**2), strict=True):
            average = self._state[f"{name}.{moment}"]
            average += (1 - decay) * (target - average)
            unbiased.append(average / (1 - decay ** self._state["updates"].item()))
        self._state[name] -= self._sizes.rate * unbiased[0] / (np.sqrt(unbiased[1]) + 1e-8)


def margin_losses(scores: Array, is_filled: Array, positives: Array) -> tuple[Array, Array]:
    """Returns how far the best of E+ is from beating the best of E-, for each use that has an E-.

    It also returns the slope of their sum by each score.
    """
    is_positive = np.zeros_like(is_filled)
    np.put_along_axis(is_positive, positives, True, axis=1)
    rows = np.flatnonzero((is_filled & ~is_positive).any(axis=1))
    positive, negative = (
        np.where(is_filled & among, scores, MASKED)[rows].argmax(axis=1) for among in (is_positive, ~is_positive)
    )
    losses, slopes = np.maximum(MARGIN + scores[rows, negative] - scores[rows, positive], 0), np.zeros_like(scores)
    slopes[rows, negative], slopes[rows, positive] = losses > 0, -1.0 * (losses > 0)
    return losses, slopes


def backward(
    weights: Weights, uses: GroupedUses, entities: Array, words: Array, found: Activations, slopes: Array
) -> Weights:
    """Returns the gradient of each weight, given the slopes by ŝ. A name with `by_` is the slope by what it names."""
    cells = slopes.nonzero()
    inputs = np.column_stack([found.scores[cells], np.log(uses.priors[cells] + np.float32(MIN_PRIOR))])
    active = np.maximum(inputs @ weights.hidden + weights.hidden_bias, 0)
    by_hidden = slopes[cells][:, None] * weights.output * (active > 0)
    by_score = np.zeros_like(slopes)
    by_score[cells] = by_hidden @ weights.hidden[0]
    word_attention, word_fit = _through_words(weights, uses, entities, words, found, by_score)
    relation, by_attention = _through_agreement(uses, entities, found, by_score)
    phrase, phrase_bias, attention, dummy = _through_phrases(weights, found, by_attention)
    of_last_layer = inputs.T @ by_hidden, by_hidden.sum(axis=0), slopes[cells] @ active
    return Weights(word_attention, word_fit, phrase, phrase_bias, attention, dummy, relation, *of_last_layer)


def _through_words(
    weights: Weights, uses: GroupedUses, entities: Array, words: Array, found: Activations, by_score: Array
) -> tuple[Array, Array]:
    by_fitted_context = (by_score[:, None] @ entities)[:, 0]
    rows, places = (found.word_attention * by_score.any(axis=1, keepdims=True)).nonzero()
    vectors, shares = words[uses.window[rows, places]], found.word_attention[rows, places]
    by_share = np.einsum("rd,rd->r", (by_fitted_context * weights.word_fit)[rows], vectors)
    by_relevance = shares * (by_share - np.bincount(rows, shares * by_share)[rows].astype(np.float32))
    fitting = entities[rows, found.fitting_slots[rows, places]]
    return by_relevance @ (fitting * vectors), (by_fitted_context * found.contexts).sum(axis=0)


def _through_agreement(uses: GroupedUses, entities: Array, found: Activations, by_score: Array) -> tuple[Array, Array]:
    (rows, slots), firsts = by_score.nonzero(), found.positive_offsets[:-1]
    pairs, by_cell = found.pairs[by_score[uses.probabilities > 0] != 0], by_score[rows, slots, None]
    best, columns = np.maximum.reduceat(pairs, firsts, axis=1), owners(found.positive_offsets)
    by_attention = np.zeros_like(found.attention)
    np.add.at(by_attention[:, :-1], rows, by_cell * best)
    by_pair = (by_cell * found.attention[rows][:, columns]) * (pairs == best[:, columns])
    return (entities[rows, slots] * (by_pair @ found.positives)).sum(axis=0), by_attention


def _through_phrases(weights: Weights, found: Activations, by_attention: Array) -> tuple[Array, Array, Array, Array]:
    h, diagonal = found.phrases * found.kept, weights.attention / np.float32(HIDDEN**0.5)
    by_affinity = found.attention * (by_attention - (found.attention * by_attention).sum(axis=1, keepdims=True))
    by_asking, by_asked = by_affinity @ np.vstack([h, weights.dummy]), by_affinity.T @ (h * diagonal)
    by_layer = (by_asking * diagonal + by_asked[:-1]) * found.kept * (1 - found.phrases**2)
    return found.means.T @ by_layer, by_layer.sum(axis=0), (by_asking * h).sum(axis=0) / HIDDEN**0.5, by_asked[-1]
