"""The last steps of `train-mentions` and `train-global`: link held-out articles, and fit each method's scores."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from mentionary.arrays import pick
from mentionary.artefacts.basis import Basis
from mentionary.artefacts.builds import Build, numbered
from mentionary.build.executor.stage_steps import Outcome, Steps, scratch
from mentionary.build.held_out import SENTENCE_END, Answer, articles_in
from mentionary.corpus.partitions import Corpus
from mentionary.learning.mlp import MIN_EXAMPLES, sigmoid
from mentionary.linking.methods import Job
from mentionary.linking.snapshot import Snapshot
from mentionary.records import Document, Method
from mentionary.scoring import calibration
from mentionary.scoring.calibration_files import calibration_path
from mentionary.steps.options import Options
from mentionary.storage.files import read_pack, write_pack
from mentionary.tables import Table, concatenate, where

_MAX_ARTICLES = 400
_SENTENCES_AN_ARTICLE = 4
_NO_LINKS: Table = {
    "features": np.zeros((0, calibration.FEATURES), np.float32),
    "is_answered": np.zeros(0, bool),
    "is_right": np.zeros(0, bool),
}


def calibrate(build: Build, methods: Sequence[Method], steps: Steps) -> None:
    if build.reads_raw_text:
        partitions = Corpus(build.corpus).partitions
        steps.run("link held-out articles", _link_held_out, build, methods, parts=partitions)
        steps.run_each("calibrate", _fit, [(build, method, partitions) for method in methods])


def _examples_path(build: Build, method: Method, partition: int) -> Path:
    return numbered(scratch(calibration_path(build, method).parent), f"scored-{method}", partition)


def _link_held_out(build: Build, methods: Sequence[Method], partition: int) -> Outcome:
    articles = articles_in(build, partition, partial(Basis(build.basis).is_for_fitting, at_most=_MAX_ARTICLES))
    texts = [each for article in articles for each in (article, *_sentences(*article))]
    snapshot, files = Snapshot(build, {}), [_examples_path(build, method, partition) for method in methods]
    for method, file in zip(methods, files, strict=True):
        write_pack(file, concatenate([_NO_LINKS, *(_examples(snapshot, method, *text) for text in texts)]))
    return Outcome(files)


def _sentences(text: str, answers: list[Answer]) -> Iterator[tuple[str, list[Answer]]]:
    """A few of an article's, each as a short text."""
    for answer in answers[:: max(1, len(answers) // _SENTENCES_AN_ARTICLE)]:
        first, end = text.rfind(SENTENCE_END, 0, answer.start) + 1, text.find(SENTENCE_END, answer.end)
        sentence = text[first : end if end >= 0 else len(text)]
        inside = (each for each in answers if first <= each.start and each.end <= first + len(sentence))
        yield sentence, [each._replace(start=each.start - first, end=each.end - first) for each in inside]


def _examples(snapshot: Snapshot, method: Method, text: str, answers: list[Answer]) -> Table:
    document = Document(None, text, tuple((answer.start, answer.end) for answer in answers))
    job = Job(snapshot, document, Options(method))
    keys = pick(job.known.entities["key"], job.choices.rows[: job.asked])
    is_right = keys == [answer.entity for answer in answers]
    return {"features": job.features[: job.asked], "is_answered": keys != 0, "is_right": is_right}


def _fit(build: Build, method: Method, partitions: int) -> Outcome:
    links = concatenate([read_pack(_examples_path(build, method, number)) for number in range(partitions)])
    answered, stored = where(links, links["is_answered"]), {}
    if len(answered["is_right"]) >= MIN_EXAMPLES:
        fitted = calibration.fit(answered["features"], answered["is_right"])
        scores = sigmoid(fitted.logits(answered["features"]))
        threshold = calibration.best_threshold(scores, answered["is_right"], len(links["is_right"]))
        stored = fitted._asdict() | {"threshold": np.array([threshold])}
    write_pack(calibration_path(build, method), stored)
    return Outcome([calibration_path(build, method)])
