"""The last steps of `train-mentions` and `train-global` link held-out articles, and fit each method's scores."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from mentionary.arrays import pick
from mentionary.artefacts.basis import HELD_OUT_RULE
from mentionary.artefacts.builds import Build
from mentionary.artefacts.parts import PartResult, scratch
from mentionary.build.executor.stage_steps import StageSteps
from mentionary.build.held_out import SENTENCE_END, Answer, articles_in
from mentionary.corpus.partitions import Corpus
from mentionary.kb.entities import NIL_KEY
from mentionary.linking.presets import methods_in
from mentionary.records import Document, Method
from mentionary.scoring import calibration
from mentionary.scoring.calibration import calibration_of, choice_features, fit_calibration
from mentionary.steps.options import Options
from mentionary.steps.state import LinkingState, run_together
from mentionary.storage.layout import numbered
from mentionary.storage.packs import gather_packs, write_pack
from mentionary.tables import Table, concatenate, where

_MAX_ARTICLES = 400
_SENTENCES_AN_ARTICLE = 4
_NO_LINKS: Table = {
    "features": np.zeros((0, calibration.FEATURES), np.float32),
    "is_answered": np.zeros(0, bool),
    "is_right": np.zeros(0, bool),
}


def calibrate(build: Build, methods: Sequence[Method], steps: StageSteps) -> None:
    """Runs the steps that fit and store the calibration of some methods."""
    partitions = Corpus(build.corpus).partitions
    steps.run("link held-out articles", _link_held_out, build, methods, parts=partitions)
    steps.run_each("calibrate", _fit, [(build, method, partitions) for method in methods])


def _examples_path(build: Build, method: Method, partition: int) -> Path:
    return numbered(scratch(calibration_of(method).path(build).parent), f"scored-{method}", partition)


def _link_held_out(build: Build, methods: Sequence[Method], partition: int) -> PartResult:
    articles = articles_in(build, partition, partial(HELD_OUT_RULE.read(build).is_for_fitting, at_most=_MAX_ARTICLES))
    by_article = [[article, *_sentences(*article)] for article in articles]
    linking, files = methods_in(build), [_examples_path(build, method, partition) for method in methods]
    for method, file in zip(methods, files, strict=True):
        choosing = linking.choosing(method)
        parts = [_NO_LINKS]
        for texts in by_article:
            states = [LinkingState(_document(*text), Options(method)) for text in texts]
            run_together(states, choosing)
            parts += [_examples(state, answers) for state, (_, answers) in zip(states, texts, strict=True)]
        write_pack(file, concatenate(parts))
    return PartResult(files)


def _sentences(text: str, answers: list[Answer]) -> Iterator[tuple[str, list[Answer]]]:
    """Yields a few of an article's sentences, each as a short text."""
    for answer in answers[:: max(1, len(answers) // _SENTENCES_AN_ARTICLE)]:
        first, end = text.rfind(SENTENCE_END, 0, answer.start) + 1, text.find(SENTENCE_END, answer.end)
        sentence = text[first : end if end >= 0 else len(text)]
        inside = (each for each in answers if first <= each.start and each.end <= first + len(sentence))
        yield sentence, [each._replace(start=each.start - first, end=each.end - first) for each in inside]


def _document(text: str, answers: list[Answer]) -> Document:
    return Document(None, text, tuple((answer.start, answer.end) for answer in answers))


def _examples(state: LinkingState, answers: list[Answer]) -> Table:
    keys = pick(state.known.entities.keys, state.best.rows[: state.asked], NIL_KEY)
    is_right = keys == [answer.entity for answer in answers]
    return {"features": choice_features(state)[: state.asked], "is_answered": keys != NIL_KEY, "is_right": is_right}


def _fit(build: Build, method: Method, partitions: int) -> PartResult:
    links = gather_packs(_examples_path(build, method, number) for number in range(partitions))
    answered = where(links, links["is_answered"])
    fitted = fit_calibration(answered["features"], answered["is_right"], len(links["is_right"]))
    write_pack(path := calibration_of(method).path(build), fitted.arrays())
    return PartResult([path])
