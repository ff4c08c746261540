"""The weakly supervised network as a torch module. Linking has a compiled copy of its forward pass in `network`."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from mentionary.arrays import Array
from mentionary.coherence.groups import MIN_PRIOR, PHRASE_WORDS
from mentionary.coherence.network import MARGIN, MASKED, LabelledGroup
from mentionary.coherence.network_weights import HIDDEN, Weights
from mentionary.kb.entities import BYTE_SCALE

_DROPOUT = 0.3


class PaddedGroups(NamedTuple):
    """Some groups, each tensor as (groups, uses, ...). A use that only fills a group up has no filled slot."""

    mentions: Tensor
    is_filled: Tensor  # by slot
    priors: Tensor  # by slot
    entities: Tensor  # by slot and dimension
    positives: Tensor  # the slots of E+
    window: Tensor  # rows of the word vectors, or -1
    phrase: Tensor

    @classmethod
    def of(cls, groups: Sequence[LabelledGroup], device: torch.device) -> Self:
        """Returns the groups on a device, each as long as the longest."""
        sizes = np.array([len(group.entities) for group in groups])
        is_use = np.arange(sizes.max()) < sizes[:, None]

        def padded(parts: Sequence[Array]) -> Tensor:
            whole = np.zeros((*is_use.shape, *parts[0].shape[1:]), parts[0].dtype)
            whole[is_use] = np.concatenate(parts)
            return torch.from_numpy(whole).to(device)

        columns = [
            (uses.mentions, uses.probabilities > 0, uses.priors, entities, positives, uses.window, uses.phrase)
            for uses, entities, positives in groups
        ]
        return cls(*map(padded, zip(*columns, strict=True)))


class NetworkModule(torch.nn.Module):
    """Its parameters are the fields of `Weights`. The word vectors, whose last row is zero, are not trained."""

    words: Tensor

    def __init__(self, weights: Weights, words: Array, best_words: int, seed: int = 0) -> None:
        super().__init__()
        self.weights = torch.nn.ParameterDict({name: torch.tensor(each) for name, each in weights._asdict().items()})
        self.register_buffer("words", torch.tensor(words) / BYTE_SCALE, persistent=False)
        self._best_words = best_words
        self._dropout = torch.Generator().manual_seed(seed)  # its own, since a worker's threads share torch's

    def forward(self, groups: PaddedGroups) -> tuple[Tensor, Tensor]:
        """Returns s and ŝ, as (groups, uses, slots)."""
        scores, weights = self._local_scores(groups) + self._agreement(groups), self.weights
        inputs = torch.stack([scores, torch.log(groups.priors + MIN_PRIOR)], dim=-1)
        return scores, torch.relu(inputs @ weights["hidden"] + weights["hidden_bias"]) @ weights["output"]

    def _local_scores(self, groups: PaddedGroups) -> Tensor:
        """Ganea and Hofmann's: attention over the words that fit any candidate best."""
        window = self.words[groups.window]
        relevance = (groups.entities * self.weights["word_attention"]) @ window.mT
        relevance = relevance.masked_fill(~groups.is_filled[..., None], MASKED).max(dim=-2).values
        relevance = relevance.masked_fill(groups.window < 0, MASKED)
        floor = relevance.detach().topk(self._best_words).values[..., -1:]
        context = relevance.masked_fill(relevance < floor, MASKED).softmax(dim=-1)[..., None, :] @ window
        return (groups.entities * context * self.weights["word_fit"]).sum(dim=-1)

    def _agreement(self, groups: PaddedGroups) -> Tensor:
        """The star model: a candidate's best fit with each other use's E+, weighted by the attention to that use."""
        (size, uses, slots, _), positives = groups.entities.shape, groups.positives
        # A use with too few candidates repeats its first, which leaves the maximum as it is.
        positives = positives.where(groups.is_filled.gather(-1, positives), positives[..., :1])
        others = groups.entities.take_along_dim(positives[..., None], dim=2)
        pairs = (groups.entities * self.weights["relation"]).flatten(1, 2) @ others.flatten(1, 2).mT
        best = pairs.view(size, uses, slots, uses, -1).max(dim=-1).values
        return (best * self._attention(groups)[:, :, None]).sum(dim=-1)

    def _attention(self, groups: PaddedGroups) -> Tensor:
        """Returns (groups, uses, other uses). What a row lacks of one has gone to the dummy."""
        weights, phrase = self.weights, torch.unflatten(groups.phrase, -1, (3, PHRASE_WORDS))
        means = self.words[phrase].sum(dim=-2) / (phrase >= 0).sum(dim=-1, keepdim=True).clamp(min=1)
        h = torch.tanh(means.flatten(-2) @ weights["phrase"] + weights["phrase_bias"])
        if self.training:
            h = h * (torch.rand(h.shape, generator=self._dropout) >= _DROPOUT).to(h.device) / (1 - _DROPOUT)
        asking = h * weights["attention"] / HIDDEN**0.5
        is_barred = (groups.mentions[..., None] == groups.mentions[:, None]) | ~groups.is_filled[:, None, :, 0]
        affinities = (asking @ h.mT).masked_fill(is_barred, MASKED), asking @ weights["dummy"][:, None]
        return torch.cat(affinities, dim=-1).softmax(dim=-1)[..., :-1]


def margin_losses(scores: Tensor, is_filled: Tensor, positives: Tensor) -> Tensor:
    """Returns how far the best of E+ is from beating the best of E-, for each use that has an E-."""
    is_positive = torch.zeros_like(is_filled).scatter(-1, positives, True)
    positive, negative = (
        scores.masked_fill(~(is_filled & among), MASKED).amax(dim=-1) for among in (is_positive, ~is_positive)
    )
    return torch.relu(MARGIN + negative - positive)[(is_filled & ~is_positive).any(dim=-1)]
