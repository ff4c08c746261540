"""Calibration turns any method's probabilities into a score, which is the probability that the link is right."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array
from mentionary.artefacts.artefact import Artefact
from mentionary.core.batch import Batch
from mentionary.core.options import LOCAL_METHODS
from mentionary.deciding.choice_features import FEATURES, LOGIT
from mentionary.deciding.kernels import choice_loops
from mentionary.learning import mlp
from mentionary.learning.mlp import MLP
from mentionary.learning.probabilities import logit, sigmoid
from mentionary.records import Method
from mentionary.storage.packs import read_pack
from mentionary.tables import Table

_UNFITTED_THRESHOLD, _THRESHOLD_WITHOUT_A_WIKI = 0.05, 0.3


class Calibration(NamedTuple):
    """One method's calibrator, and the threshold with the best F1. A wiki too small to hold articles out has no MLP."""

    calibrator: MLP | None = None
    threshold: float = _UNFITTED_THRESHOLD

    def arrays(self) -> Table:
        """Returns what is stored of it."""
        return (self.calibrator._asdict() if self.calibrator else {}) | {"threshold": np.array([self.threshold])}


def _load(path: Path) -> Calibration:
    if not (stored := read_pack(path, verify=True)):
        return Calibration()
    threshold = float(stored.pop("threshold")[0])
    return Calibration(MLP(**stored) if stored else None, threshold)


@cache
def calibration_of(method: Method) -> Artefact[Calibration]:
    """Returns the artefact of a method's calibration, which is kept with the stage that completes the method."""
    stage = "train-mentions" if method in LOCAL_METHODS else "train-global"
    return Artefact(
        stage,
        lambda build: build.stage_folders[stage] / f"calibration-{method}.pack",
        _load,
        lambda _: Calibration(None, _THRESHOLD_WITHOUT_A_WIKI),
    )


def choice_features(batch: Batch) -> Array:
    """Returns an array of (mentions, FEATURES), which describes each mention's best candidate."""
    mentions = batch.mentions
    x = np.zeros((len(mentions.roles), FEATURES), np.float32)
    choice_loops.add_probabilities(x, mentions)
    choice_loops.add_knowledge(x, mentions, batch.known)
    return x


def adapted(scores: Array, slope_and_shift: Sequence[float]) -> Array:
    """Returns the scores with their logits scaled and shifted, as `mentionary calibrate` found on a user's gold."""
    return sigmoid(slope_and_shift[0] * logit(scores) + slope_and_shift[1])


def fit_calibration(x: Array, is_right: Array, links: int, slope: float = 1) -> Calibration:
    """Returns a calibration fitted on the features of some answers. There were so many `links` to find.

    The calibrator starts from the method's own probability, and is pulled back to it. Its logits are then
    scaled by `slope`.
    """
    if len(is_right) < mlp.MIN_EXAMPLES:
        return Calibration()
    start = mlp.linear_mlp(np.eye(FEATURES, dtype=np.float32)[LOGIT])
    fitted = mlp.fit(mlp.Examples(x, np.arange(len(x) + 1), is_right), start)
    fitted = fitted._replace(direct=slope * fitted.direct, output=slope * fitted.output)
    return Calibration(fitted, best_threshold(sigmoid(fitted.logits(x)), is_right, links))


def best_threshold(scores: Array, is_right: Array, links: int) -> float:
    """Returns the threshold, of 0.05 to 0.95, with the highest F1. There are so many `links` to find."""
    thresholds = np.arange(1, 20) / 20
    answers = scores >= thresholds[:, None]
    return float(thresholds[np.argmax((answers & is_right).sum(axis=1) / (answers.sum(axis=1) + links))])
