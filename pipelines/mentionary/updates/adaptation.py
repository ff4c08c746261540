"""A release's scores and threshold are adapted to a user's gold, as a new release."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from mentionary.arrays import Array
from mentionary.core.options import Options, methods_of
from mentionary.deciding.calibration import adapted, best_threshold
from mentionary.errors import MentionaryError
from mentionary.evaluation.gold import Gold
from mentionary.evaluation.judge import Judge
from mentionary.evaluation.outcomes import calibration_error
from mentionary.io.documents import naming
from mentionary.learning.conditional_logit import Choices, fit_weights
from mentionary.learning.probabilities import logit
from mentionary.linking.opening import open_snapshot
from mentionary.records import Spot
from mentionary.registry.publishing import Draft, Superseded, publish
from mentionary.registry.queries import Registry
from mentionary.registry.rows import Adaptation, Release

MIN_ANSWERS = 50
_UNCHANGED, _STIFFNESS = np.array([1.0, 0.0]), np.array([4.0, 1.0])
_MIN_SLOPE = 0.1  # so that a better score stays better


def calibrate(registry: Registry, paths: Sequence[Path], spot: Spot | None, encoding: str | None) -> dict[str, Any]:
    """Adapts the scores as they were built, and returns the document of `calibrate --format json`."""
    current = registry.release()
    snapshot = open_snapshot(registry, replace(current, adapted=None))
    judge, methods, figures = Judge(snapshot.kb, encoding), dict[str, list[float]](), {}
    sets = {str(path): judge.read(path) for path in paths}
    gold = Gold([document for each in sets.values() for document in each.documents])
    for method in methods_of(snapshot.build):
        with naming(", ".join(sets)):
            outcomes = judge.outcomes(gold, judge.guesses(gold, snapshot, Options(method, spot or "all"), bool(spot)))
            scores, is_right = outcomes.scored()
            if len(scores) < MIN_ANSWERS and method != methods_of(snapshot.build)[-1]:
                continue  # `prior` answers only for exact names, and keeps its scores
            methods[method] = _fit(scores, is_right)
        new = adapted(scores, methods[method])
        figures[method] = {"answers": len(scores), "error_before": calibration_error(scores, is_right)}
        figures[method]["error_after"] = calibration_error(new, is_right)
    adaptation = Adaptation(threshold=best_threshold(new, is_right, outcomes.linked), methods=methods)
    release = publish_adaptation(registry, current, adaptation, ", ".join(path.name for path in paths))
    flaws = {path: {"flaws": dict(each.flaws), "flaw_places": each.places} for path, each in sets.items()}
    return {"release": release.id, "threshold": adaptation["threshold"], "methods": figures, "gold": flaws}


def publish_adaptation(registry: Registry, fitted_on: Release, adaptation: Adaptation | None, note: str) -> Release:
    """Publishes a release with an adaptation, or with none, and returns it."""
    while True:
        with registry.no_cleanup(), suppress(Superseded):
            if (current := registry.release()).base != fitted_on.base:
                raise MentionaryError(f"Release {current.id}, of another build, has become current. Start again.")
            models, note = current.models_trained + current.models_reused, note.encode(errors="replace").decode()
            return publish(
                registry, Draft("calibration", current, current.base, (), 0, models, note, adapted=adaptation)
            )


def _fit(scores: Array, is_right: Array) -> list[float]:
    """Fits a logistic regression on the score's logit: each answer chooses between being wrong and being right."""
    if len(scores) < MIN_ANSWERS:
        raise MentionaryError(
            f"only {len(scores):,} mentions have a candidate, which is too little to calibrate on. "
            f"Give at least {MIN_ANSWERS}; some hundreds are better."
        )
    features, firsts = np.zeros((2 * len(scores), 2)), np.arange(0, 2 * len(scores) + 1, 2)
    features[1::2, 0], features[1::2, 1] = logit(scores), 1
    choices = Choices(features, firsts, firsts[:-1] + is_right, np.ones(len(scores)))
    weights = fit_weights(choices, _UNCHANGED, _STIFFNESS)
    if weights[0] < _MIN_SLOPE:
        weights = fit_weights(choices, np.array([_MIN_SLOPE, 0]), np.array([1e9, _STIFFNESS[1]]))
    return weights.round(4).tolist()
