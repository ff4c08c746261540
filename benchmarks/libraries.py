"""What a library would cost in place of our own random forests, in CPU seconds."""

import time
from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from unittest import mock

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from threadpoolctl import threadpool_limits

from benchmarks.sample import Rows, snapshot
from mentionary.arrays import Array
from mentionary.artefacts.artefact import Base
from mentionary.corpus.partitions import Corpus
from mentionary.kb.entities import ENTITIES
from mentionary.paper import pruner
from mentionary.paper.learning_model import PaperTrainer
from mentionary.paper.pruning import likeness_of, with_pruner
from mentionary.scoring.mention_models.annotations import annotations_path, each_mention
from mentionary.scoring.mention_models.training_data import choose_annotations
from mentionary.storage.integrity import MANIFEST
from mentionary.storage.json_files import read_json
from mentionary.storage.parquet import read_parquet

_MENTIONS = 300


def measure() -> Rows:
    with threadpool_limits(1):
        return [_forests()]


def _forests() -> dict[str, object]:
    """The pruner `mention` for a few hundred of the paper preset's models, scaled up to the whole stage."""
    build = snapshot("paper").build
    base, recipe = Base(build), replace(build.recipe, pruner="mention")
    trainer, cases = PaperTrainer(base), []
    chosen = choose_annotations(read_parquet(annotations_path(build, 0)), trainer.caps, 2)
    for mention, data in islice(each_mention(Corpus(build.corpus), chosen), _MENTIONS):
        cases.append((trainer.prepare(data)[1]().model, mention, data, likeness_of(data, base[ENTITIES])))
    scale = read_json(build.models / MANIFEST)["counts"]["models trained"] / len(cases)

    def prune_all() -> None:
        for case in cases:
            with_pruner(*case, trainer, recipe)

    with_pruner(*cases[0], trainer, recipe)
    ours = _seconds(prune_all) * scale
    with mock.patch.object(pruner, "_forest", _library_forest):
        theirs = _seconds(prune_all) * scale
    return {"what": "random forests; scikit-learn", "ours": ours, "the library": theirs, "ratio": theirs / ours}


def _library_forest(cells: Array, counts: Array, seed: int) -> Array:
    uses = np.repeat(np.arange(counts.size), counts.ravel())
    if len(set(uses % 2)) < 2:
        return np.full(len(cells), float(not counts[:, 0].any()))
    forest = RandomForestClassifier(pruner.TREES, random_state=seed).fit(cells[uses // 2], uses % 2)
    return forest.predict_proba(cells)[:, 1]


def _seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started
