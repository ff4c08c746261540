"""The first paper's models, features included, beside plain Python and scikit-learn. CPU seconds, on one thread.

For a quarter of wiki-dev's ambiguous mentions. Both sides are given the same contexts and pages.
"""

import time
import warnings

import numpy as np
from sklearn.linear_model import LogisticRegression
from tests.support.plain_paper_model import plain_features
from threadpoolctl import threadpool_limits

from benchmarks.per_mention import gold_uses
from benchmarks.sample import Rows, snapshot
from mentionary.arrays import Array
from mentionary.corpus.partitions import Corpus
from mentionary.mention_models.annotations import WHOLE_PAGE, annotations_path, each_mention, page_terms
from mentionary.mention_models.training_data import TrainingData, choose_annotations
from mentionary.paper import learning_model
from mentionary.paper.learning_model import PaperTrainer
from mentionary.storage.parquet import read_parquet
from mentionary.tables import where
from mentionary.text.codes import SIDE_WORDS
from mentionary.text.contexts import windows

_WORDS, _PARTS = 100, 1


def training_cases() -> list[tuple[TrainingData, list[Array]]]:
    """Each mention's uses, and the pages of its senses."""
    release, cases = snapshot(), []
    build, wanted = release.build, list(gold_uses(release))
    for bucket in range(0, build.buckets, 4):
        annotations = read_parquet(annotations_path(build, bucket))
        chosen = choose_annotations(where(annotations, np.isin(annotations["mention"], wanted)), PaperTrainer.caps, 2)
        for _, uses in each_mention(Corpus(build.corpus), chosen):
            if any(map(len, pages := page_terms(build, Corpus(build.corpus), uses.senses, WHOLE_PAGE))):
                cases.append((uses, pages))
    return cases


def measure() -> Rows:
    cases = training_cases()
    learning_model.train(*cases[0], _WORDS, _PARTS)
    ours, theirs, agreed = 0.0, 0.0, []
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        for uses, pages in cases:
            contexts = [
                uses.contexts.terms[a:b].tolist() for a, b in zip(*windows(*uses.contexts[1:], SIDE_WORDS), strict=True)
            ]
            plain_pages, started = [page.tolist() for page in pages], time.process_time()
            model = learning_model.train(uses, pages, _WORDS, _PARTS).model
            between = time.process_time()
            features = plain_features(contexts, plain_pages, _WORDS, _PARTS)
            fitted = LogisticRegression().fit(features, uses.labels)
            ours, theirs = ours + between - started, theirs + time.process_time() - between
            if fitted.n_iter_[0] < fitted.max_iter:
                agreed.append(fitted.predict(features) == learning_model.score(model, uses.contexts).argmax(axis=1))
    annotations = sum(len(uses.labels) for uses, _ in cases)
    sizes = {"models": len(cases), "annotations": annotations, "that scikit-learn finishes": len(agreed)}
    sizes |= {"same answers on those": float(np.concatenate(agreed).mean())}
    return [sizes | {"Mentionary": ours, "scikit-learn": theirs, "times as fast": theirs / ours}]
