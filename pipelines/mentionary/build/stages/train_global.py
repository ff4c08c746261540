"""The stage `train-global` trains the network on weak labels, and then fits the reranker on held-out articles."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from mentionary.arrays import Array, offsets_of, owners
from mentionary.artefacts.artefact import Base
from mentionary.artefacts.builds import Build
from mentionary.artefacts.parts import PartResult, scratch
from mentionary.build.executor.stage_steps import METRICS, StageSteps
from mentionary.build.plan import Plan
from mentionary.build.stages.calibrate import calibrate
from mentionary.build.stages.weak_labels import MIN_LABELS
from mentionary.coherence import reranker
from mentionary.coherence.groups import FEATURES
from mentionary.coherence.label_files import network_scores, read_held_out, read_labels, uses_of, vectors_of
from mentionary.coherence.network import LabelledGroup
from mentionary.coherence.network_weights import NETWORK, Weights, initial_weights, weights_in
from mentionary.coherence.reranker import RERANKER
from mentionary.errors import MentionaryError
from mentionary.extras import need
from mentionary.kb.vectors import WORD_VECTORS
from mentionary.learning import mlp
from mentionary.linking.presets import preset_of
from mentionary.storage.integrity import MANIFEST
from mentionary.storage.json_files import read_json, write_json
from mentionary.storage.layout import numbered
from mentionary.storage.packs import read_pack, write_pack
from mentionary.tables import Table, concatenate, take

_MIN_HELD_OUT = 200
_ROUNDS, _PATIENCE = 8, 2
_GROUPS_TO_VALIDATE = 2000


def train_global(plan: Plan, steps: StageSteps) -> None:
    """With too few labels or no torch the network gets no rounds, but the reranker is still fitted."""
    build = plan.build
    rounds = _ROUNDS if is_trainable(read_json(build.labels / MANIFEST)["counts"]) and not build.skips_network else 0
    steps.run_in_turn("train", _train_round, build, parts=rounds)
    steps.run("fit reranker", _fit_reranker, build, rounds)
    calibrate(build, ("graph", "full"), steps)


def is_trainable(counts: Mapping[str, int]) -> bool:
    """Tells by the counts of `weak-labels` whether there is enough to train a network on."""
    return counts["weak labels"] >= MIN_LABELS and counts["examples that fit the join"] >= _MIN_HELD_OUT


def _checkpoint(build: Build, number: int) -> Path:
    return numbered(scratch(build.global_model), "checkpoint", number)


def _train_round(build: Build, number: int) -> PartResult:
    """Each round goes on from the last one's checkpoint, which also holds the curves so far."""
    weights = initial_weights(WORD_VECTORS.read(build).dimensions)
    start = weights._asdict() | {"loss": np.zeros(0), "accuracy": np.zeros(0)}
    state = read_pack(_checkpoint(build, number - 1), verify=True) if number else start
    if not number or len(state["accuracy"]) - 1 - state["accuracy"].argmax() < _PATIENCE:
        trained, loss = train_a_round(build, read_labels(build), state, number)
        accuracy = _accuracy(build, weights_in(trained))
        state = trained | {"loss": np.append(state["loss"], loss), "accuracy": np.append(state["accuracy"], accuracy)}
    write_pack(_checkpoint(build, number), state)
    return PartResult([_checkpoint(build, number)])


def train_a_round(
    build: Build, groups: list[Table], state: Table, seed: int, without: str | None = None
) -> tuple[Table, float]:
    """Trains the network for one round, and returns its new state and the mean loss."""
    need("network")
    from mentionary.coherence.network_training import Trainer

    base, sizes, random = Base(build), preset_of(build).methods.network_sizes, np.random.default_rng(seed)
    groups = sorted(groups, key=lambda group: len(group["mentions"]))  # so that a batch's groups weigh alike
    trainer, losses = Trainer(state, base[WORD_VECTORS].vectors, sizes, seed, without), []
    for first in random.integers(1 - sizes.groups_an_update, len(groups), size=sizes.updates_a_round):
        batch = groups[max(0, first) : first + sizes.groups_an_update]
        losses.append(trainer.update([LabelledGroup(uses_of(g), vectors_of(base, g), g["positives"]) for g in batch]))
        if not np.isfinite(losses[-1]):
            raise MentionaryError(
                "The document model's loss turned NaN, so nothing was published. Build with other word vectors or "
                "another corpus, or with --until train-mentions."
            )
    return trainer.state(), float(np.mean(losses))


def _accuracy(build: Build, weights: Weights) -> float:
    """Returns the accuracy of ŝ alone, on held-out links that have the right entity among several candidates."""
    base, sizes, hits = Base(build), preset_of(build).methods.network_sizes, list[bool]()
    groups = [group for group in read_held_out(build, skipping="features") if group["is_for_fitting"][0]]
    for group in groups[:: 1 + len(groups) // _GROUPS_TO_VALIDATE]:
        scores = network_scores(base, sizes, weights, group)[1]
        rows = np.flatnonzero(group["is_asked"] & group["is_right"].any(axis=1) & (group["probabilities"][:, 1] > 0))
        hits += group["is_right"][
            rows, np.where(group["probabilities"] > 0, scores, -np.inf)[rows].argmax(axis=1)
        ].tolist()
    return sum(hits) / max(1, len(hits))


def _fit_reranker(build: Build, rounds: int) -> PartResult:
    weights, metrics = None, dict[str, Any]()
    if rounds:
        last = read_pack(_checkpoint(build, rounds - 1), verify=True)
        weights = weights_in(read_pack(_checkpoint(build, int(last["accuracy"].argmax())), verify=True))
        metrics = {name: last[name].round(4).tolist() for name in ("loss", "accuracy")}
    fitting, measuring = held_out_examples(build, weights)
    fitted = reranker.fit(fitting)
    if len(measuring.is_right):
        metrics["held-out accuracy"] = {
            "local": _share_right(measuring, measuring.features[:, reranker.LOCAL_FEATURE]),
            "full": _share_right(measuring, fitted.logits(measuring.features)),
        }
    write_pack(NETWORK.path(build), weights._asdict() if weights else {})
    write_pack(RERANKER.path(build), fitted._asdict())
    write_json(build.global_model / METRICS, metrics)
    files = [NETWORK.path(build), RERANKER.path(build), build.global_model / METRICS]
    return PartResult(files, {"rounds of global training": len(metrics.get("loss", ()))})


def held_out_examples(build: Build, weights: Weights | None) -> list[mlp.Examples]:
    """Returns the held-out links with their candidates' features: a half to fit on, and a half to measure on."""
    base, sizes, parts = Base(build), preset_of(build).methods.network_sizes, [_NO_ROWS]
    for group in read_held_out(build):
        x, is_asked = group["features"].reshape(*group["probabilities"].shape, -1), group["is_asked"]
        if weights:
            reranker.add_network(x, uses_of(group), network_scores(base, sizes, weights, group))
        is_filled = (group["probabilities"] > 0) & is_asked[:, None]
        parts.append(
            {
                "is_for_fitting": group["is_for_fitting"][is_asked],
                "rows_offsets": offsets_of(is_filled[is_asked].sum(axis=1)),
                "rows": x[is_filled],
                "rows.is_right": group["is_right"][is_filled],
            }
        )
    rows = concatenate(parts)
    halves = (take(rows, np.flatnonzero(rows["is_for_fitting"] == half)) for half in (True, False))
    return [mlp.Examples(half["rows"], half["rows_offsets"], half["rows.is_right"]) for half in halves]


def _share_right(examples: mlp.Examples, logits: Array) -> float:
    best = np.lexsort((-logits, owners(examples.offsets)))[examples.offsets[:-1]]
    return round(float(examples.is_right[best].mean()), 4)


_NO_ROWS = {
    "is_for_fitting": np.zeros(0, bool),
    "rows_offsets": np.zeros(1, np.int64),
    "rows": np.zeros((0, FEATURES), np.float32),
    "rows.is_right": np.zeros(0, bool),
}
