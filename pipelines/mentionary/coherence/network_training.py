"""The network is trained by torch's Adam, on a GPU if there is one. This needs the extra `network`."""

from collections.abc import Sequence

import numpy as np
import torch

from mentionary.arrays import Array
from mentionary.coherence.network import LabelledGroup
from mentionary.coherence.network_module import NetworkModule, PaddedGroups, margin_losses
from mentionary.coherence.network_weights import NetworkSizes, weights_in
from mentionary.tables import Table

_ADAMS_STATE = "step", "exp_avg", "exp_avg_sq"


class Trainer:
    """A trainer goes on from a `state`, which holds the weights, and after the first updates Adam's moments too."""

    def __init__(self, state: Table, words: Array, sizes: NetworkSizes, seed: int, without: str | None = None) -> None:
        torch.set_num_threads(1)  # or sums would round by the machine's cores, which other workers are using
        self._device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.module = NetworkModule(weights_in(state), words, sizes.best_words, seed).to(self._device)
        if without:  # for an ablation: these weights are zero, and stay so
            self.module.weights[without].requires_grad_(False).zero_()
        self._adam = torch.optim.Adam(self.module.parameters(), sizes.rate)
        moments = {
            number: {part: torch.tensor(state[f"{name}.{part}"]) for part in _ADAMS_STATE}
            for number, name in enumerate(self.module.weights)
            if f"{name}.step" in state
        }
        self._adam.load_state_dict(self._adam.state_dict() | {"state": moments})

    def update(self, groups: Sequence[LabelledGroup]) -> float:
        """Takes one step on some groups, and returns their loss, as a mean over the uses that have an E-."""
        padded = PaddedGroups.of(groups, self._device)
        losses = margin_losses(self.module(padded)[1], padded.is_filled, padded.positives)
        loss = losses.sum() / max(1, len(losses))
        self._adam.zero_grad()
        torch.autograd.backward(loss)
        self._adam.step()
        return loss.item()

    def state(self) -> Table:
        """Returns all that another trainer needs to go on from here."""
        tensors = dict(self.module.weights.items())
        for name, weights in self.module.weights.items():
            tensors |= {f"{name}.{part}": each for part, each in self._adam.state[weights].items()}
        return {name: np.array(each.numpy(force=True), ndmin=1) for name, each in tensors.items()}
