"""Train-mentions: a model for each ambiguous mention, the spotter's counts, and the ranker on top of both."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np

from mentionary.arrays import Array, digest, offsets_of, run_starts
from mentionary.artefacts.basis import Basis
from mentionary.artefacts.builds import Build, numbered
from mentionary.build.executor.stage_steps import Outcome, Steps, scratch, step
from mentionary.build.plan import Plan
from mentionary.build.stages.calibrate import calibrate
from mentionary.corpus.partitions import Corpus
from mentionary.errors import Damaged
from mentionary.kb.aliases import annotations_path
from mentionary.kb.entities import entities_path
from mentionary.learning.conditional_logit import Choices, fit_weights
from mentionary.paper import learning_model
from mentionary.paper.pruning import likeness_of, with_pruner
from mentionary.scoring import ranker_training
from mentionary.scoring.mention_models import default_model
from mentionary.scoring.mention_models.annotations import WHOLE_PAGE, each_mention, page_terms
from mentionary.scoring.mention_models.shards import Models, StoredModel, shard_path, shard_table
from mentionary.scoring.mention_models.training_data import Uses, choose, uses_digest
from mentionary.spotting import phrase_counts
from mentionary.spotting.spotter_training import prepare_spotter
from mentionary.storage.files import merge_packs, read_pack, write_pack
from mentionary.storage.object_store import exists
from mentionary.storage.parquet import read_parquet, write_parquet
from mentionary.tables import where
from mentionary.text.analyzer import analyzer_for

_SHARED_EXAMPLES = 40_000
# No one mention, however common, sets the shared weights.
_SHARED_WEIGHT_PER_MENTION = 20.0


def train_mentions(plan: Plan, steps: Steps) -> None:
    build, partitions = plan.build, Corpus(plan.build.corpus).partitions
    is_default = build.recipe.preset != "paper"
    steps.run("index phrases", phrase_counts.index_phrases, build)
    steps.run_together(
        *[step("shared weights", _fit_shared_weights, build)] * is_default,
        step("count phrases", phrase_counts.count_phrases, build, parts=partitions),
    )
    steps.run_together(
        step("link chances", phrase_counts.estimate_chances, build, partitions, parts=build.buckets),
        step("train", _train, plan, parts=build.buckets),
    )
    steps.run_together(
        step("merge chances", phrase_counts.merge_chances, build),
        step("pack models", _pack_models, build, parts=build.model_shards),
    )
    fitting = prepare_spotter(build, steps)
    if is_default:
        steps.run_together(
            *fitting, step("read held-out articles", ranker_training.collect_examples, build, parts=partitions)
        )
        steps.run("fit ranker", ranker_training.fit_ranker, build, partitions)
    else:
        steps.run_together(*fitting)
    calibrate(build, ("prior", "local"), steps)


def versions_path(build: Build, bucket: int) -> Path:
    """What the registry records of each model that was trained, not reused."""
    return numbered(build.models, "versions", bucket, "parquet")


def _fit_shared_weights(build: Build) -> Outcome:
    basis = Basis(build.basis)
    if exists(basis.weights_path):
        return Outcome([])
    parts, examples = [], 0
    mentions = (
        uses
        for bucket in range(build.buckets)
        for _, uses in each_mention(build, choose(read_parquet(annotations_path(build, bucket)), default_model.CAPS, 2))
    )
    for uses in mentions:
        part = default_model.left_out_choices(uses, basis.words.idf)
        part.weights[:] *= min(1.0, _SHARED_WEIGHT_PER_MENTION / max(part.weights.sum(), 1.0))
        parts.append(part)
        if (examples := examples + len(part.chosen)) >= _SHARED_EXAMPLES:
            break
    weights = default_model.BUILT_IN_WEIGHTS
    if examples:
        weights = fit_weights(_joined(parts), weights, default_model.STIFFNESS)
    write_pack(basis.weights_path, {"weights": weights})
    return Outcome([])


def _joined(parts: list[Choices]) -> Choices:
    shifts = offsets_of([len(part.features) for part in parts])
    return Choices(
        np.concatenate([part.features for part in parts]),
        offsets_of(np.concatenate([np.diff(part.offsets) for part in parts])),
        np.concatenate([part.chosen + shift for part, shift in zip(parts, shifts[:-1], strict=True)]),
        np.concatenate([part.weights for part in parts]),
    )


def _train(plan: Plan, bucket: int) -> Outcome:
    build, basis, recipe = plan.build, Basis(plan.build.basis), plan.build.recipe
    entities, is_paper = read_pack(entities_path(build)), recipe.preset == "paper"
    chosen = choose(
        read_parquet(annotations_path(build, bucket)), (learning_model if is_paper else default_model).CAPS, 2
    )
    settings = np.frombuffer(digest(build.basis_id, asdict(recipe)).encode(), np.uint8)
    previous = Models(plan.previous) if plan.previous and plan.previous.id != build.id else None

    def prepare(uses: Uses, *more: Array) -> tuple[int, Callable[[], default_model.Fitted]]:
        if not is_paper:
            return uses_digest(uses, settings, *more), partial(
                default_model.train, uses, basis.words.idf, basis.shared_weights
            )
        pages = page_terms(build, entities, uses.senses, WHOLE_PAGE)
        train = partial(learning_model.train, uses, pages, recipe.paper_words, recipe.paper_parts)
        return uses_digest(uses, settings, *more, *pages), train

    models, trained = [], []
    for mention, uses in each_mention(build, chosen):
        likeness = [] if recipe.pruner == "none" else [likeness_of(uses, entities)]
        fingerprint, train = prepare(uses, *likeness)
        stored = _reusable(previous, mention, fingerprint)
        if stored is None:
            fitted = train()
            model = (
                with_pruner(fitted.model, mention, uses, likeness[0], basis.words.idf, recipe)
                if likeness
                else fitted.model
            )
            stored = StoredModel(fingerprint, model)
            trained.append((mention, fingerprint, len(uses.senses), len(uses.labels), *fitted[1:]))
        models.append((mention, stored))

    part = numbered(scratch(build.models), "models", bucket)
    write_pack(part, shard_table(models))
    kinds = {
        "mention": "i8",
        "fingerprint": "i8",
        "senses": "i8",
        "examples": "i8",
        "accuracy": "f8",
        "prior_accuracy": "f8",
    }
    versions = {
        name: np.array([row[place] for row in trained], kind) for place, (name, kind) in enumerate(kinds.items())
    }
    firsts = where(chosen, run_starts(chosen["mention"]) & np.isin(chosen["mention"], versions["mention"]))
    phrases = Corpus(build.corpus).spell(firsts["partition"], firsts["start"], firsts["start"] + firsts["length"])
    normal_form = analyzer_for(build.site.language).normal_form
    texts = [" ".join(map(normal_form, phrase.split(" "))) for phrase in phrases]
    write_parquet(versions_path(build, bucket), {**versions, "text": texts})
    counts = {"models trained": len(trained), "models reused": len(models) - len(trained)}
    return Outcome([part, versions_path(build, bucket)], counts)


def _reusable(previous: Models | None, mention: int, fingerprint: int) -> StoredModel | None:
    try:
        stored = previous.get(mention) if previous else None
    except Damaged:  # a damaged model is trained again
        return None
    return stored if stored and stored.fingerprint == fingerprint else None


def _pack_models(build: Build, shard: int) -> Outcome:
    size = build.buckets // build.model_shards
    parts = [numbered(scratch(build.models), "models", shard * size + step) for step in range(size)]
    merge_packs(shard_path(build, shard), parts)
    return Outcome([shard_path(build, shard)])
