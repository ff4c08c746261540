"""From a method's chances to a score: the probability that the link is right, whatever the method."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, compiled, find_all, pick
from mentionary.candidates.look_up_forms import Readings, Spans
from mentionary.kb.aliases import EXACT
from mentionary.learning import mlp
from mentionary.linking.snapshot import Known
from mentionary.steps.candidate_scores import NIL, Belief
from mentionary.text import phrases as p

# fmt: off
(
    BIAS, LOGIT, BEST, RUNNER_UP, ALL_CHANCES, CANDIDATES, IS_CUT, IS_KNOWN, LENGTH, IS_LOWER_CASE,
    IS_SHOUTED, SAME_SPELLING, POPULARITY, HAS_PAGE, IS_PERSON, SPANS, VOTES, ALL_VOTES, SENSES, IS_EXACT,
) = range(20)
# fmt: on
FEATURES = IS_EXACT + 1
_SUREST = 0.9995


class Choices(NamedTuple):
    """The best candidate of each span."""

    rows: Array  # of the known entities, or NIL
    chances: Array
    runners_up: Array
    totals: Array
    counts: Array


def choose(beliefs: Sequence[Belief]) -> Choices:
    rows, numbers = [], []
    for chances in map(Belief.chances, beliefs):
        best, top, second = NIL, 0.0, 0.0
        for row, chance in chances.items():
            if chance > top or best == NIL:
                best, top, second = row, chance, top
            elif chance > second:
                second = chance
        rows.append(best)
        numbers.append((top, second, sum(chances.values()), len(chances)))
    return Choices(np.array(rows, np.int64), *np.array(numbers).reshape(-1, 4).T)


def logit(chances: Array) -> Array:
    clipped = np.clip(chances, 1 - _SUREST, _SUREST)
    return np.log(clipped / (1 - clipped))


def adjusted(scores: Array, slope_and_shift: Sequence[float]) -> Array:
    return mlp.sigmoid(slope_and_shift[0] * logit(scores) + slope_and_shift[1])


def features(known: Known, whole: Spans, readings: Readings, choices: Choices) -> Array:
    x, rows, entities = np.zeros((len(choices.rows), FEATURES), np.float32), choices.rows, known.entities
    phrases = readings.spans.phrases
    x[:, BIAS], x[:, LOGIT], x[:, BEST], x[:, RUNNER_UP] = (
        1,
        logit(choices.chances),
        choices.chances,
        choices.runners_up,
    )
    x[:, ALL_CHANCES], x[:, CANDIDATES], x[:, SPANS] = choices.totals, np.log1p(choices.counts), np.log(len(x) or 1)
    x[:, SPANS] = np.minimum(x[:, SPANS], 4)
    x[:, IS_CUT], x[:, LENGTH] = readings.cuts[:, :2].any(axis=1), np.minimum(whole.ends - whole.starts, 5)
    x[:, IS_LOWER_CASE], x[:, IS_SHOUTED] = phrases.shapes == p.LOWER, phrases.shapes == p.SHOUTED
    x[:, SAME_SPELLING] = pick(entities["name_caseless"], rows) == phrases.caseless
    x[:, POPULARITY], x[:, HAS_PAGE] = np.log1p(pick(entities["popularity"], rows)), pick(entities["page_id"], rows) > 0
    x[:, IS_PERSON] = pick(entities["is_person"], rows)
    columns = (known.entries[name] for name in ("senses_offsets", "senses", "senses.votes", "senses.names"))
    _add_votes(x, find_all(known.entries["key"], phrases.mentions), pick(entities["key"], rows), *columns)
    return x


@compiled
def _add_votes(
    x: Array, entries: Array, keys: Array, offsets: Array, senses: Array, votes: Array, names: Array
) -> None:
    for span, entry in enumerate(entries):
        if entry >= 0:
            first, end = offsets[entry], offsets[entry + 1]
            x[span, IS_KNOWN], x[span, ALL_VOTES] = 1, np.log1p(votes[first:end].sum())
            x[span, SENSES] = np.log1p(end - first)
            for sense in range(first, end):
                if senses[sense] == keys[span]:
                    x[span, VOTES], x[span, IS_EXACT] = np.log1p(votes[sense]), names[sense] & EXACT > 0


def fit(x: Array, is_right: Array) -> mlp.Ranker:
    """It starts from the method's own chance, and is pulled back to it."""
    start = mlp.linear_ranker(np.eye(FEATURES, dtype=np.float32)[LOGIT])
    return mlp.fit(mlp.Examples(x, np.arange(len(x) + 1), is_right), start)


def best_threshold(scores: Array, is_right: Array, links: int) -> float:
    """The one, of 0.05 to 0.95, with the highest F1. There are so many `links` to find."""
    thresholds = np.arange(1, 20) / 20
    answers = scores >= thresholds[:, None]
    return float(thresholds[np.argmax((answers & is_right).sum(axis=1) / (answers.sum(axis=1) + links))])
