"""Right answers by document, and intervals for the differences between them."""

from functools import cache

import numpy as np

from benchmarks.sample import GOLD
from mentionary.arrays import Array
from mentionary.core.options import Options
from mentionary.evaluation.gold import Gold, GoldDocument
from mentionary.evaluation.gold_formats import read_gold
from mentionary.evaluation.judge import Judge
from mentionary.linking.snapshot import Snapshot
from mentionary.records import Method

_RESAMPLES = 2000


@cache
def documents_of(gold: str) -> list[GoldDocument]:
    return read_gold(GOLD[gold], "en").documents


def mentions_of(gold: str) -> Array:
    return np.array([sum(map(bool, document.titles.values())) for document in documents_of(gold)])


def right_answers(snapshot: Snapshot, gold: str, method: Method, threshold: float = 0) -> Array:
    judge, right = Judge(snapshot.kb), []
    for own in (Gold([document]) for document in documents_of(gold)):
        outcomes = judge.outcomes(own, judge.guesses(own, snapshot, Options(method), False), threshold)
        right.append(outcomes.headline(str)["right"])
    return np.array(right)


def gain(gold: str, better: Array, worse: Array) -> str:
    """With its 95% interval, from resampling whole documents."""
    mentions, differences = mentions_of(gold), better - worse
    draws = np.random.default_rng(0).integers(len(mentions), size=(_RESAMPLES, len(mentions)))
    low, high = np.quantile(differences[draws].sum(axis=1) / mentions[draws].sum(axis=1), [0.025, 0.975])
    return f"{differences.sum() / mentions.sum():+.3f} ({low:+.3f}, {high:+.3f})"
