"""The last steps of `train-mentions` and `train-global` link held-out articles, and fit each method's scores."""

from collections.abc import Sequence
from functools import partial
from itertools import starmap
from pathlib import Path

import numpy as np

from mentionary.arrays import Array, pick
from mentionary.artefacts.basis import HELD_OUT_RULE
from mentionary.artefacts.builds import Build
from mentionary.artefacts.parts import PartResult, scratch
from mentionary.build.executor.stage_steps import StageSteps
from mentionary.build.held_out import articles_in, through, with_sentences
from mentionary.core.batch import ASKED, Batch
from mentionary.corpus.partitions import Corpus
from mentionary.deciding.calibration import calibration_of, choice_features, fit_calibration
from mentionary.deciding.choice_features import FEATURES
from mentionary.kb.entities import NIL_KEY
from mentionary.linking.presets import methods_in
from mentionary.records import Method
from mentionary.storage.layout import numbered
from mentionary.storage.packs import gather_packs, write_pack
from mentionary.tables import Table, concatenate, where

_MAX_ARTICLES = 400
_SENTENCES_AN_ARTICLE = 4
# Held-out articles are written like those that the mentions' models learnt from, so a fit on them is too sure of any
# other text, either way. This scale of the logits is about as far as scores can go and still hold on the wiki's own.
_SLOPES = {"local": 0.75, "full": 0.75}
_NO_LINKS: Table = {
    "features": np.zeros((0, FEATURES), np.float32),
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
    texts, linking = list(with_sentences(articles, _SENTENCES_AN_ARTICLE)), methods_in(build)
    files = [_examples_path(build, method, partition) for method in methods]
    for method, file in zip(methods, files, strict=True):
        write_pack(
            file, concatenate([_NO_LINKS, *starmap(_examples, through(linking.uncalibrated(method), texts, method))])
        )
    return PartResult(files)


def _examples(batch: Batch, answers: Array) -> Table:
    keys = pick(batch.known.entities.keys, batch.mentions.best.rows, NIL_KEY)
    rows = {"features": choice_features(batch), "is_answered": keys != NIL_KEY, "is_right": keys == answers}
    return where(rows, batch.mentions.roles == ASKED)


def _fit(build: Build, method: Method, partitions: int) -> PartResult:
    links = gather_packs(_examples_path(build, method, number) for number in range(partitions))
    answered = where(links, links["is_answered"])
    fitted = fit_calibration(answered["features"], answered["is_right"], len(links["is_right"]), _SLOPES.get(method, 1))
    write_pack(path := calibration_of(method).path(build), fitted.arrays())
    return PartResult([path])
