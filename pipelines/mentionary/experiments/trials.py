"""The first paper's protocol splits one mention's annotations, scrambles them, trains and validates."""

import time
import warnings
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from mentionary.arrays import Array, scramble
from mentionary.learning.multinomial import fit_multinomial
from mentionary.learning.probabilities import softmax
from mentionary.mention_models.training_data import TrainingData
from mentionary.paper import feature_extraction, pruner
from mentionary.paper.validation_sets import scrambled

VALIDATION_SETS = "A2", "B", "C", "D", "E"
SPLITS = "90/10", "by article"
BASELINE = "most common sense"
WORDS_AND_PARTS = (400, 8), (300, 6), (200, 4), (100, 2), (400, 1), (300, 1), (200, 1), (100, 1)
LARGE_AND_SMALL = (400, 8), (100, 1)
BETAS = (-0.05, -0.02), (-0.15, -0.05)
_SVC_EXAMPLES = 2000  # its time grows with their square


class Trial(NamedTuple):
    experiment: str
    setting: tuple[tuple[str, Any], ...]
    counts: Array  # by validation set: uses, answers, right answers
    seconds: float


class Mention(NamedTuple):
    key: int
    uses: TrainingData
    pages: list[Array]
    likeness: Array


def trials(mention: Mention, experiments: set[str], seed: int) -> Iterator[Trial]:
    """Yields the outcome of each setting that some experiments try on a mention."""
    uses, seed = mention.uses, (seed * 1_000_003 + mention.key) % 2**31
    vocabulary = np.unique(np.concatenate(mention.pages))
    contexts = {name: scrambled(uses.contexts, name, vocabulary, seed + ord(name)) for name in "BCDEF"}
    splits = dict(_splits(uses, seed))
    for words, parts in WORDS_AND_PARTS if "words" in experiments else LARGE_AND_SMALL:
        started, top = time.process_time(), feature_extraction.contrast(mention.pages, words, parts)
        features = {
            name: feature_extraction.similarities(each, top, len(np.unique(top.numbers)))
            for name, each in (contexts | {"A2": uses.contexts}).items()
        }
        seconds = time.process_time() - started
        for split, rows in splits.items():
            run = _Run(mention, features, rows, (("split", split), ("words", words), ("parts", parts)), seconds, seed)
            yield from run.trials(experiments, (words, parts) in LARGE_AND_SMALL)
    for split, rows in splits.items():
        commonest = np.bincount(uses.labels[rows["train"]]).argmax()
        counts = np.array([_counts(uses.labels[rows[name]] == commonest) for name in VALIDATION_SETS])
        yield Trial(BASELINE, (("split", split),), counts, 0)


def _splits(uses: TrainingData, seed: int) -> Iterator[tuple[str, dict[str, Array]]]:
    """The paper scrambles all annotations, those it trains on too. The split by article scrambles only the others."""
    every = np.arange(len(uses.labels))
    at_random = np.random.default_rng(seed).permutation(len(every)) < -(-len(every) // 10)
    articles = np.unique(uses.articles)
    by_article = np.isin(uses.articles, articles[np.argsort(scramble(articles ^ seed))[: -(-len(articles) // 10)]])
    for split, is_left_out in zip(SPLITS, (at_random, by_article), strict=True):
        if not is_left_out.all():
            rows = dict.fromkeys("BCDE", every if is_left_out is at_random else every[is_left_out])
            yield split, rows | {"A2": every[is_left_out], "train": every[~is_left_out]}


class _Run(NamedTuple):
    mention: Mention
    features: dict[str, Array]
    rows: dict[str, Array]
    setting: tuple[tuple[str, Any], ...]
    feature_seconds: float
    seed: int

    def trials(self, experiments: set[str], is_large_or_small: bool) -> Iterator[Trial]:
        started, labels, train = time.process_time(), self.mention.uses.labels, self.rows["train"]
        weights = fit_multinomial(self.features["A2"][train], labels[train], len(self.mention.uses.senses))
        probabilities = {name: softmax(x @ weights[:, :-1].T + weights[:, -1]) for name, x in self.features.items()}
        plain = self._validate("words", started, lambda name, rows: probabilities[name][rows].argmax(axis=1))
        yield plain
        if not is_large_or_small:
            return
        if "classifiers" in experiments:
            yield from self._classifiers()
        yield plain._replace(experiment="pruners", setting=(*self.setting, ("pruner", "none")))
        yield plain._replace(experiment="thresholds", setting=(*self.setting, ("beta0", None), ("beta1", None)))
        counts = pruner.tally(probabilities["F"][train], labels[train])

        def pruned(experiment: str, is_kept: Array, **setting: Any) -> Trial:
            def answers(name: str, rows: Array) -> Array:
                best = probabilities[name][rows].argmax(axis=1)
                return np.where(is_kept[best, pruner.bins_of(probabilities[name][rows].max(axis=1))], best, -1)

            return self._validate(experiment, time.process_time(), answers, **setting)

        if "pruners" in experiments:
            yield pruned("pruners", pruner.per_mention(counts, self.mention.likeness, self.seed), pruner="mention")
            yield pruned("pruners", pruner.per_candidate(counts, self.seed), pruner="candidate")
        for beta0, beta1 in BETAS:
            yield pruned("thresholds", pruner.by_threshold(counts, beta0, beta1), beta0=beta0, beta1=beta1)

    def _classifiers(self) -> Iterator[Trial]:
        train = np.random.default_rng(self.seed).permutation(self.rows["train"])
        for name, classifier in _classifiers(self.seed).items():
            started, rows = time.process_time(), train[: _SVC_EXAMPLES if name == "SVC" else None]
            x, labels = self.features["A2"][rows], self.mention.uses.labels[rows]
            if not x.shape[1] or len(set(labels)) < 2:  # scikit-learn refuses these
                answers = np.full(len(self.features), np.bincount(labels).argmax()).repeat(
                    len(self.mention.uses.labels)
                )
            else:
                with warnings.catch_warnings(action="ignore"):
                    answers = classifier.fit(x, labels).predict(np.concatenate(list(self.features.values())))
            by_set = dict(zip(self.features, np.split(answers, len(self.features)), strict=True))
            yield self._validate(
                "classifiers", started, lambda name, rows, by_set=by_set: by_set[name][rows], classifier=name
            )

    def _validate(self, experiment: str, started: float, answers: Callable[..., Array], **setting: Any) -> Trial:
        """An answer of -1 is NIL."""
        given = {name: answers(name, self.rows[name]) for name in VALIDATION_SETS}
        counts = [_counts(each == self.mention.uses.labels[self.rows[name]], each >= 0) for name, each in given.items()]
        seconds = self.feature_seconds + time.process_time() - started
        return Trial(experiment, (*self.setting, *setting.items()), np.array(counts), seconds)


def _classifiers(seed: int) -> dict[str, Any]:
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.linear_model import LogisticRegression
    from sklearn.multiclass import OneVsRestClassifier
    from sklearn.svm import SVC

    return {
        "multinomial": LogisticRegression(),
        "one-versus-rest": OneVsRestClassifier(LogisticRegression(solver="liblinear", random_state=seed)),
        "SVC": SVC(),
        "forest of 10": RandomForestClassifier(10, random_state=seed),
        "forest of 30": RandomForestClassifier(30, random_state=seed),
    }


def _counts(is_right: Array, is_answered: Array | None = None) -> tuple[int, int, int]:
    return len(is_right), len(is_right) if is_answered is None else int(is_answered.sum()), int(is_right.sum())
