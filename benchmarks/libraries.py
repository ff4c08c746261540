"""What a library would cost in place of our own random forest and our own Adam, as a share of the stage's CPU time."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import islice
from unittest import mock

import numpy as np
import torch
from sklearn.ensemble import RandomForestClassifier
from threadpoolctl import threadpool_limits

from benchmarks.sample import Rows, snapshot
from mentionary.arrays import Array
from mentionary.artefacts.artefact import Base
from mentionary.artefacts.builds import Build
from mentionary.corpus.partitions import Corpus
from mentionary.kb.entities import ENTITIES
from mentionary.learning import mlp
from mentionary.paper import pruner
from mentionary.paper.learning_model import PaperTrainer
from mentionary.paper.pruning import likeness_of, with_pruner
from mentionary.scoring import calibration, ranker_features
from mentionary.scoring.mention_models.annotations import annotations_path, each_mention
from mentionary.scoring.mention_models.training_data import choose_annotations
from mentionary.spotting import proposals
from mentionary.storage.integrity import MANIFEST
from mentionary.storage.json_files import read_json
from mentionary.storage.parquet import read_parquet

_MENTIONS = 300


def measure() -> Rows:
    torch.set_num_threads(1)
    with threadpool_limits(1):
        return [_forests(), _adam()]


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
    return _row("random forests; scikit-learn", ours, theirs, _stage_seconds(build) + ours)


def _library_forest(cells: Array, counts: Array, seed: int) -> Array:
    uses = np.repeat(np.arange(counts.size), counts.ravel())
    if len(set(uses % 2)) < 2:
        return np.full(len(cells), float(not counts[:, 0].any()))
    forest = RandomForestClassifier(pruner.TREES, random_state=seed).fit(cells[uses // 2], uses % 2)
    return forest.predict_proba(cells)[:, 1]


def _adam() -> dict[str, object]:
    """The five fits of `train-mentions`, on random examples of their shapes. Loading torch is not counted."""
    spotter, calibrator = (proposals.FEATURES, 1, 8000), (calibration.FEATURES, 1, 2500)
    ours = theirs = 0.0
    for width, options, steps in spotter, spotter, (ranker_features.FEATURES, 5, 2500), calibrator, calibrator:
        features = np.random.default_rng(0).random((20_000 * options, width), np.float32)
        is_right = np.arange(len(features)) % (2 * options) == 0
        examples = mlp.Examples(features, np.arange(20_001) * options, is_right)
        ours += _seconds(partial(mlp.fit, examples, mlp.linear_mlp(np.zeros(width, np.float32)), steps))
        theirs += _seconds(partial(_fit_in_torch, examples, options, steps))
    return _row("Adam and backpropagation; torch", ours, theirs, _stage_seconds(snapshot().build))


def _fit_in_torch(examples: mlp.Examples, options: int, steps: int) -> None:
    width = examples.features.shape[1]
    x, y = torch.tensor(examples.features).view(-1, options, width), torch.tensor(examples.is_right).view(-1, options)
    weights = [(0.1 * torch.randn(shape)).requires_grad_() for shape in (width, (width, 48), 48)]
    optimiser, targets = torch.optim.Adam(weights, 0.006, fused=True), torch.where(y.any(1), y.int().argmax(1), options)
    for _ in range(steps):
        batch = x[uses := torch.randint(len(x), (256,))]
        logits = batch @ weights[0] + torch.relu(batch @ weights[1]) @ weights[2]
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(torch.nn.functional.pad(logits, (0, 1)), targets[uses]).backward()
        optimiser.step()


def _stage_seconds(build: Build) -> float:
    return sum(step["seconds"] for step in read_json(build.models / MANIFEST)["steps"].values())


def _seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def _row(what: str, ours: float, theirs: float, stage: float) -> dict[str, object]:
    return {
        "what": what,
        "ours": ours,
        "the library": theirs,
        "the stage": stage,
        "added share": (theirs - ours) / stage,
    }
