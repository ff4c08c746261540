"""What a library would cost in place of our own random forests and L-BFGS, in CPU seconds."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import islice
from unittest import mock

import numpy as np
from scipy.optimize import OptimizeResult, minimize
from sklearn.ensemble import RandomForestClassifier
from threadpoolctl import threadpool_limits

from benchmarks.sample import Rows, snapshot
from benchmarks.training import training_cases
from mentionary.arrays import Array
from mentionary.artefacts.artefact import Base
from mentionary.corpus.partitions import Corpus
from mentionary.kb.entities import ENTITIES
from mentionary.learning import multinomial
from mentionary.mention_models.annotations import WHOLE_PAGE, annotations_path, each_mention, page_terms
from mentionary.mention_models.training_data import choose_annotations
from mentionary.paper import learning_model, pruner
from mentionary.paper.learning_model import PaperTrainer
from mentionary.paper.pruning import likeness_of, with_pruner
from mentionary.settings import Recipe
from mentionary.storage.integrity import MANIFEST
from mentionary.storage.json_files import read_json
from mentionary.storage.parquet import read_parquet

_MENTIONS = 300
_EVERY = 4  # of the models of `training`


def measure() -> Rows:
    with threadpool_limits(1):
        return [_forests(), *_lbfgs()]


def _forests() -> dict[str, object]:
    """The pruner `mention` for a few hundred of the paper preset's models, scaled up to the whole stage."""
    build = snapshot("paper").build
    base, recipe = Base(build), replace(build.recipe, pruner="mention")
    trainer, cases = PaperTrainer(base), []
    pages_of = partial(page_terms, Corpus(base.build.corpus), base[ENTITIES], limit=WHOLE_PAGE)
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
    forest = RandomForestClassifier(pruner.TREES, random_state=seed).fit(cells[uses // 2], uses % 2)
    return forest.predict_proba(cells)[:, 1]


def _lbfgs() -> list[dict[str, object]]:
    """All share the objective, the start and the limit on steps. SciPy stops within our tolerance of our loss."""
    with mock.patch.object(multinomial, "_minimise", wraps=multinomial._minimise) as minimise:
        for uses, pages in training_cases()[::_EVERY]:
            learning_model.train(uses, pages, Recipe.paper_words, Recipe.paper_parts)
    problems, found = [call.args for call in minimise.call_args_list], list[Array]()
    ours = _seconds(lambda: found.extend(multinomial._minimise(*problem) for problem in problems))

    def row(name: str, is_preconditioned: bool) -> dict[str, object]:
        reached = list[bool]()
        theirs = _seconds(lambda: reached.extend(map(partial(_library_lbfgs, is_preconditioned), problems, found)))
        what = f"L-BFGS; {name}, which reaches our loss on {sum(reached)} of {len(reached)}"
        return {"what": what, "ours": ours, "the library": theirs, "ratio": theirs / ours}

    return [row("SciPy", False), row("SciPy with our preconditioner", True)]


def _library_lbfgs(is_preconditioned: bool, problem: tuple[Array, Array, Array, int], ours: Array) -> bool:
    """SciPy takes no preconditioner, so it gets a change of variables, and starts again whenever that is renewed."""
    design, labels, penalties, classes = problem
    weights, errors = np.zeros_like(ours), np.empty((len(labels), classes))
    weights[:, -1] = np.log(np.bincount(labels, minlength=classes) + 1e-9)
    objective = partial(multinomial._objective, design, labels, penalties, errors=errors)
    enough = objective(ours)[0] + multinomial._TOLERANCE * len(labels) ** 1.5
    roots = np.empty((classes, len(penalties), len(penalties)))

    def moved(move: Array) -> Array:
        move = move.reshape(ours.shape)
        return weights + ((roots @ move[..., None])[..., 0] if is_preconditioned else move)

    def loss_after(move: Array) -> tuple[float, Array]:
        loss, gradient = objective(moved(move))
        return loss, (gradient.reshape(classes, 1, -1) @ roots).ravel() if is_preconditioned else gradient

    def stop_when_near(intermediate_result: OptimizeResult) -> None:
        if intermediate_result.fun <= enough:
            raise StopIteration

    for steps in np.diff(
        [*(multinomial._STEPS_WITH_NEW_CURVATURE if is_preconditioned else [0]), multinomial._MAX_STEPS]
    ):
        if objective(weights)[0] <= enough:
            break
        if is_preconditioned:
            multinomial._invert_curvatures(design, errors, penalties, roots)
            roots[:] = np.linalg.cholesky(roots)
        options = {"jac": True, "method": "L-BFGS-B", "callback": stop_when_near, "options": {"maxiter": steps}}
        weights = moved(minimize(loss_after, np.zeros(ours.size), **options).x)
    return objective(weights)[0] <= enough


def _seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started
