"""Calibration turns any method's probabilities into a score, which is the probability that the link is right."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, compiled, pick
from mentionary.artefacts.artefact import Artefact, Base
from mentionary.kb.aliases import EXACT, AliasTable
from mentionary.learning import mlp
from mentionary.learning.mlp import MLP
from mentionary.learning.probabilities import logit, sigmoid
from mentionary.records import Method
from mentionary.steps.options import LOCAL_METHODS
from mentionary.steps.state import LinkingState
from mentionary.storage.packs import read_pack
from mentionary.tables import Table
from mentionary.text import phrases as p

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
    best, (aliases, entities), phrases = state.best, state.known, state.forms.spans.phrases
    x, rows = np.zeros((len(best.rows), FEATURES), np.float32), best.rows
    x[:, BIAS], x[:, LOGIT] = 1, logit(best.probabilities)
    x[:, BEST], x[:, RUNNER_UP], x[:, TOTAL] = best.probabilities, best.runners_up, best.totals
    x[:, CANDIDATES], x[:, SPANS] = np.log1p(best.candidate_counts), min(np.log(len(x) or 1), 4)
    x[:, IS_CUT], x[:, LENGTH] = state.forms.is_cut, np.minimum(state.spans.ends - state.spans.starts, 5)
    x[:, IS_LOWER_CASE], x[:, IS_SHOUTED] = phrases.shapes == p.LOWER, phrases.shapes == p.SHOUTED
    x[:, SAME_SPELLING] = pick(entities.name_caseless, rows) == phrases.caseless
    x[:, POPULARITY], x[:, HAS_PAGE] = np.log1p(pick(entities.popularity, rows)), pick(entities.page_ids, rows) > 0
    x[:, IS_PERSON] = pick(entities.is_person, rows)
    _add_counts(x, aliases, aliases.rows_of(phrases.mentions), pick(entities.keys, rows))
    return x


@compiled
def _add_counts(x: Array, aliases: AliasTable, alias_rows: Array, keys: Array) -> None:
    for span, row in enumerate(alias_rows):
        if row >= 0:
            first, end = aliases.sense_offsets[row], aliases.sense_offsets[row + 1]
            x[span, IS_KNOWN], x[span, SENSES] = 1, np.log1p(end - first)
            x[span, ALL_ARTICLES] = np.log1p(aliases.article_counts[first:end].sum())
            for sense in range(first, end):
                if aliases.senses[sense] == keys[span]:
                    x[span, ARTICLES] = np.log1p(aliases.article_counts[sense])
                    x[span, IS_EXACT] = aliases.name_kinds[sense] & EXACT > 0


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
