"""Calibration turns any method's probabilities into a score, which is the probability that the link is right."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array
from mentionary.artefacts.artefact import Artefact, Base
from mentionary.learning import mlp
from mentionary.learning.mlp import MLP
from mentionary.learning.probabilities import sigmoid
from mentionary.records import Method
from mentionary.scoring.kernels import choice_loops
from mentionary.steps.options import LOCAL_METHODS
from mentionary.steps.state import LinkingState
from mentionary.storage.packs import read_pack
from mentionary.tables import Table

# fmt: off
(
    BIAS, LOGIT, BEST, RUNNER_UP, TOTAL, CANDIDATES, IS_CUT, IS_KNOWN, LENGTH, IS_LOWER_CASE,
    IS_SHOUTED, SAME_SPELLING, POPULARITY, HAS_PAGE, IS_PERSON, SPANS, ARTICLES, ALL_ARTICLES, SENSES, IS_EXACT,
) = range(20)
# fmt: on
FEATURES = IS_EXACT + 1
_UNFITTED_THRESHOLD = 0.05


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
    return Artefact(stage, lambda build: build.stage_folders[stage] / f"calibration-{method}.pack", _load)


@dataclass(frozen=True)
class Calibrate:
    """Gives the best candidate of each span its first score."""

    base: Base
    calibration: Artefact[Calibration]

    def run(self, state: LinkingState) -> None:
        calibrator = self.base[self.calibration].calibrator
        state.scores = (
            sigmoid(calibrator.logits(choice_features(state))) if calibrator else state.best.probabilities.copy()
        )


def choice_features(state: LinkingState) -> Array:
    """Returns an array of (spans, FEATURES), which describes each span's best candidate."""
    x = np.zeros((len(state.best.rows), FEATURES), np.float32)
    choice_loops.add_probabilities(x, state.best, state.spans, state.forms)
    choice_loops.add_knowledge(x, state.best.rows, state.forms.spans.phrases, state.known)
    return x


def fit_calibration(x: Array, is_right: Array, links: int) -> Calibration:
    """Returns a calibration fitted on the features of some answers. There were so many `links` to find.

    The calibrator starts from the method's own probability, and is pulled back to it.
    """
    if len(is_right) < mlp.MIN_EXAMPLES:
        return Calibration()
    start = mlp.linear_mlp(np.eye(FEATURES, dtype=np.float32)[LOGIT])
    fitted = mlp.fit(mlp.Examples(x, np.arange(len(x) + 1), is_right), start)
    return Calibration(fitted, best_threshold(sigmoid(fitted.logits(x)), is_right, links))


def best_threshold(scores: Array, is_right: Array, links: int) -> float:
    """Returns the threshold, of 0.05 to 0.95, with the highest F1. There are so many `links` to find."""
    thresholds = np.arange(1, 20) / 20
    answers = scores >= thresholds[:, None]
    return float(thresholds[np.argmax((answers & is_right).sum(axis=1) / (answers.sum(axis=1) + links))])
