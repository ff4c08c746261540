"""This is the weakly supervised network in torch, with its margin loss. Nothing that links imports this module."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import dropout

from mentionary.arrays import Array
from mentionary.scoring.coherence.groups import PHRASE_WORDS, GroupedUses
from mentionary.scoring.coherence.network import HIDDEN, MARGIN, MASKED, MIN_PRIOR, NetworkSizes, Weights

_DROPOUT = 0.3
_MOMENTS = "exp_avg", "exp_avg_sq"


class LabelledGroup(NamedTuple):
    """This is one group to train on. Every candidate outside E+ is in E-."""

    uses: GroupedUses
    entities: Array  # the candidates' vectors
    positives: Array  # by use: the slots of E+


class Batch(NamedTuple):
    """A batch is some groups, padded to one size."""

    mentions: Tensor
    is_filled: Tensor
    priors: Tensor
    window: Tensor
    phrase: Tensor
    entities: Tensor
    positives: Tensor


class Trainer:
    """A trainer goes on from a `state`, which holds the weights, and after the first updates Adam's moments too."""

    def __init__(
        self, state: dict[str, Array], words: Array, sizes: NetworkSizes, seed: int, without: str | None = None
    ) -> None:
        torch.manual_seed(seed)
        self._device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self._words = torch.as_tensor(words, device=self._device)
        self._weights = {name: self._tensor(state[name]).requires_grad_() for name in Weights._fields}
        if without:  # for an ablation: these weights are zero, and stay so
            self._weights[without] = torch.zeros_like(self._weights[without], requires_grad=True)
            self._weights[without].register_hook(torch.zeros_like)  # type: ignore[no-untyped-call]
        self._optimiser = torch.optim.Adam(self._weights.values(), sizes.rate)
        self._best_words = sizes.best_words
        if "updates" in state:
            for name, weights in self._weights.items():
                moments = {moment: self._tensor(state[f"{name}.{moment}"]) for moment in _MOMENTS}
                self._optimiser.state[weights] = moments | {"step": torch.tensor(float(state["updates"][0]))}

    def update(self, groups: Sequence[LabelledGroup]) -> float:
        """Takes one step on some groups, and returns their loss."""
        batch = self.batch(groups)
        loss = margin_loss(self.scores(batch, is_training=True)[1], batch)
        self._optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        self._optimiser.step()
        return loss.item()

    def state(self) -> dict[str, Array]:
        """Returns all that another trainer needs to go on from here."""
        tensors: dict[str, Tensor] = {}
        for name, weights in self._weights.items():
            adam = self._optimiser.state[weights]
            tensors |= {name: weights, "updates": adam["step"].reshape(1)}
            tensors |= {f"{name}.{moment}": adam[moment] for moment in _MOMENTS}
        return {name: tensor.detach().cpu().numpy() for name, tensor in tensors.items()}

    def batch(self, groups: Sequence[LabelledGroup]) -> Batch:
        """Returns some groups as one batch on the device."""
        size = max(len(group.positives) for group in groups)

        def padded(arrays: Sequence[Array]) -> Tensor:
            whole = np.zeros((len(arrays), size, *arrays[0].shape[1:]), arrays[0].dtype)
            for number, array in enumerate(arrays):
                whole[number, : len(array)] = array
            return torch.as_tensor(whole, device=self._device)

        rows = [
            (u.mentions, u.probabilities > 0, u.priors, u.window, u.phrase, vectors, best)
            for u, vectors, best in groups
        ]
        return Batch(*map(padded, zip(*rows, strict=True)))

    def scores(self, batch: Batch, is_training: bool = False) -> tuple[Tensor, Tensor]:
        """Returns s and ŝ, by group, use and slot."""
        w, entities, is_filled = self._weights, batch.entities, batch.is_filled
        window = self._words[batch.window]
        relevance = torch.einsum("gnkd,gnwd->gnkw", entities * w["word_attention"], window)
        relevance = relevance.masked_fill(~is_filled[..., None], MASKED).amax(2).masked_fill(batch.window < 0, MASKED)
        floor = relevance.topk(self._best_words).values[..., -1:]
        context = torch.einsum("gnw,gnwd->gnd", relevance.masked_fill(relevance < floor, MASKED).softmax(-1), window)
        local = torch.einsum("gnkd,gnd->gnk", entities, context * w["word_fit"])

        phrase = batch.phrase.reshape(*batch.mentions.shape, 3, PHRASE_WORDS)
        means = self._words[phrase].sum(3) / (phrase >= 0).sum(3, keepdim=True).clamp(min=1)
        h = dropout(torch.tanh(means.flatten(2) @ w["phrase"] + w["phrase_bias"]), _DROPOUT, is_training)
        asking = h * w["attention"] / HIDDEN**0.5
        is_ignored = (batch.mentions[:, :, None] == batch.mentions[:, None]) | ~is_filled[:, None, :, 0]
        affinity = (asking @ h.mT).masked_fill(is_ignored, MASKED)
        attention = torch.cat([affinity, asking @ w["dummy"][:, None]], -1).softmax(-1)[..., :-1]

        positives = torch.where(is_filled.gather(2, batch.positives), batch.positives, batch.positives[..., :1])
        others = entities.take_along_dim(positives[..., None], 2)
        best = torch.einsum("gnkd,gmpd->gnkmp", entities * w["relation"], others).max(-1).values
        star = local + torch.einsum("gnkm,gnm->gnk", best, attention)

        inputs = torch.stack([star, torch.log(batch.priors + MIN_PRIOR)], -1)
        return star, torch.relu(inputs @ w["hidden"] + w["hidden_bias"]) @ w["output"]

    def _tensor(self, array: Array) -> Tensor:
        return torch.tensor(array, device=self._device)


def margin_loss(scores: Tensor, batch: Batch) -> Tensor:
    """Returns the mean, over the uses that have an E-, of how far the best of E+ is from beating the best of E-."""
    is_positive = torch.zeros_like(batch.is_filled).scatter(2, batch.positives, True) & batch.is_filled
    is_negative = batch.is_filled & ~is_positive
    positive, negative = (scores.masked_fill(~mask, MASKED).amax(-1) for mask in (is_positive, is_negative))
    counts = is_negative.any(-1)
    return torch.relu(MARGIN + negative - positive)[counts].sum() / counts.sum().clamp(min=1)
