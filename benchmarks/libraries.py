"""What a library would cost in place of our own random forests and Newton's method, in CPU seconds."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import islice, starmap
from unittest import mock

import numpy as np
from scipy.optimize import fmin_l_bfgs_b
from sklearn.ensemble import RandomForestClassifier
from threadpoolctl import threadpool_limits

from benchmarks.sample import Rows, snapshot
from mentionary.arrays import Array, owners
from mentionary.artefacts.artefact import Base
from mentionary.corpus.partitions import Corpus
from mentionary.kb.entities import ENTITIES
from mentionary.learning.conditional_logit import Choices, fit_weights
from mentionary.mention_models import default_model
from mentionary.mention_models.annotations import WHOLE_PAGE, annotations_path, each_mention, page_terms
from mentionary.mention_models.default_model import DefaultTrainer
from mentionary.mention_models.training_data import choose_annotations
from mentionary.paper import pruner
from mentionary.paper.learning_model import PaperTrainer
from mentionary.paper.pruning import likeness_of, with_pruner
from mentionary.paper.sizes import TREES
from mentionary.storage.integrity import MANIFEST
from mentionary.storage.json_files import read_json
from mentionary.storage.parquet import read_parquet

_MENTIONS = 300


def measure() -> Rows:
    with threadpool_limits(1):
        return [_forests(), _newton()]


def _forests() -> dict[str, object]:
    """The pruner `mention` for a few hundred of the paper preset's models, scaled up to the whole stage."""
    build = snapshot("paper").build
    base, recipe = Base(build), replace(build.recipe, pruner="mention")
    trainer, cases = PaperTrainer(base), []
    pages_of = partial(page_terms, build, Corpus(build.corpus), limit=WHOLE_PAGE)
    chosen = choose_annotations(read_parquet(annotations_path(build, 0)), trainer.caps, 2)
    for mention, data in islice(each_mention(Corpus(build.corpus), chosen), _MENTIONS):
        cases.append((trainer.prepare(data, pages_of)[1]().model, mention, data, likeness_of(data, base[ENTITIES])))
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
    forest = RandomForestClassifier(TREES, random_state=seed).fit(cells[uses // 2], uses % 2)
    return forest.predict_proba(cells)[:, 1]


def _newton() -> dict[str, object]:
    """The weights of some of the default preset's models. SciPy's L-BFGS gets the same objective, in NumPy."""
    build = snapshot().build
    trainer = DefaultTrainer(Base(build))
    chosen = choose_annotations(read_parquet(annotations_path(build, 0)), trainer.caps, 2)
    with mock.patch.object(default_model, "fit_weights", wraps=fit_weights) as fit:
        for _, data in islice(each_mention(Corpus(build.corpus), chosen), 10 * _MENTIONS):
            trainer.prepare(data, lambda _: [])[1]()
    problems = [call.args for call in fit.call_args_list]
    scale = read_json(build.models / MANIFEST)["counts"]["models trained"] / (10 * _MENTIONS)
    ours, theirs = (
        scale * _seconds(partial(list, starmap(solver, problems))) for solver in (fit_weights, _library_weights)
    )
    return {"what": "Newton's method; SciPy's L-BFGS", "ours": ours, "the library": theirs, "ratio": theirs / ours}


def _library_weights(choices: Choices, centre: Array, stiffness: Array) -> Array:
    firsts, examples = choices.offsets[:-1], owners(choices.offsets)

    def objective(weights: Array) -> tuple[float, Array]:
        logits, pull = choices.features @ weights, stiffness * (weights - centre)
        totals = np.logaddexp.reduceat(logits, firsts)
        errors = np.exp(logits - totals[examples])
        errors[choices.chosen] -= 1
        loss = choices.weights @ (totals - logits[choices.chosen]) + pull @ (weights - centre) / 2
        return loss, (errors * choices.weights[examples]) @ choices.features + pull

    return fmin_l_bfgs_b(objective, centre, pgtol=1e-3)[0]


def _seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started
