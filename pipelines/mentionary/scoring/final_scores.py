"""These steps choose each span's best candidate, and correct its score for what calibration could not learn."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mentionary.arrays import Array
from mentionary.learning.probabilities import logit, sigmoid
from mentionary.steps.candidate_scores import NIL_ROW, BestCandidates, CandidateScores
from mentionary.steps.state import LinkingState


class ChooseBest:
    """Finds the likeliest candidate of each span. Of two that are level, the earlier wins."""

    def run(self, state: LinkingState) -> None:
        rows, numbers = [], []
        for probabilities in map(CandidateScores.probabilities, state.candidate_scores):
            best, top, second = NIL_ROW, 0.0, 0.0
            for row, probability in probabilities.items():
                if probability > top or best == NIL_ROW:
                    best, top, second = row, probability, top
                elif probability > second:
                    second = probability
            rows.append(best)
            numbers.append((top, second, sum(probabilities.values()), len(probabilities)))
        tops, seconds, totals, counts = np.array(numbers).reshape(-1, 4).T
        sources = _sources(state.candidate_scores, rows)
        state.best = BestCandidates(np.array(rows, np.int64), tops, seconds, totals, counts, sources)


def _sources(candidate_scores: list[CandidateScores], rows: list[int]) -> Array:
    sources = np.arange(len(rows))
    for span, scores in enumerate(candidate_scores):
        while (longer := scores.antecedent) is not None and rows[longer] == rows[span]:
            sources[span], scores = longer, candidate_scores[longer]
    return sources


class InheritScores:
    """Gives a short form the score of its long one, since held-out articles hardly ever link a short form."""

    def run(self, state: LinkingState) -> None:
        probabilities, sources = state.best.probabilities, state.best.sources
        if len(short := (sources != np.arange(len(sources))).nonzero()[0]):
            shares = probabilities[short] / np.maximum(probabilities[sources[short]], 1e-9)
            state.scores[short] = state.scores[sources[short]] * np.minimum(1, shares)


class WeighBounds:
    """Lowers the score of a spotted mention by the doubt about its bounds."""

    def run(self, state: LinkingState) -> None:
        if state.spotted:
            state.scores[: state.asked] *= state.spotted.bound_probabilities


@dataclass(frozen=True)
class AdaptScores:
    """Applies what `mentionary calibrate` found on a user's gold."""

    slope_and_shift: Sequence[float]

    def run(self, state: LinkingState) -> None:
        state.scores = adapted(state.scores, self.slope_and_shift)


def adapted(scores: Array, slope_and_shift: Sequence[float]) -> Array:
    """Returns the scores with their logits scaled and shifted."""
    return sigmoid(slope_and_shift[0] * logit(scores) + slope_and_shift[1])


class TrustCatalogue:
    """Lets an answer that only the catalogue gives keep its own probability, as `TrustCorrections` does."""

    def run(self, state: LinkingState) -> None:
        best, scores = state.best, state.candidate_scores
        for span, (row, source) in enumerate(zip(best.rows.tolist(), best.sources.tolist(), strict=True)):
            if row in scores[span].listed or row in scores[source].listed:
                state.scores[span] = best.probabilities[span]


class TrustCorrections:
    """Lets an answer that a user taught keep its own probability, since held-out articles say nothing of those."""

    def run(self, state: LinkingState) -> None:
        best, claims = state.best, [scores.taught for scores in state.candidate_scores]
        if not any(claims):
            return
        for span, (row, source) in enumerate(zip(best.rows.tolist(), best.sources.tolist(), strict=True)):
            if any(
                taught and taught.get(row, 0) > 0.5 * best.probabilities[span]
                for taught in (claims[span], claims[source])
            ):
                state.scores[span] = best.probabilities[span]
