"""The stage `train-mentions` trains a model for each ambiguous mention, the spotter, the ranker and the types."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

from mentionary.arrays import digest, run_starts
from mentionary.artefacts.artefact import Base
from mentionary.artefacts.builds import Build
from mentionary.artefacts.parts import PartResult, scratch
from mentionary.build.executor.stage_steps import StageStep, StageSteps, step
from mentionary.build.plan import Plan
from mentionary.build.stages.calibrate import calibrate
from mentionary.build.stages.entity_typing import type_entities
from mentionary.build.stages.train_ranker import collect_ranker_examples, fit_ranker
from mentionary.core.options import LOCAL_METHODS
from mentionary.corpus.partitions import Corpus
from mentionary.errors import Damaged
from mentionary.kb.entities import ENTITIES
from mentionary.kb.lexicon import LINK_PROBABILITIES
from mentionary.linking.presets import preset_of
from mentionary.mention_models.annotations import annotations_path, each_mention
from mentionary.mention_models.default_model import SHARED_WEIGHTS
from mentionary.mention_models.shards import StoredModel, model_shard, shard_table, wiki_model
from mentionary.mention_models.shared_weights import fit_shared_weights
from mentionary.mention_models.training_data import choose_annotations, data_digest
from mentionary.paper.pruning import likeness_of, with_pruner
from mentionary.ranking.ranker import RANKER
from mentionary.reading.case_model import CASE_MODEL
from mentionary.reading.case_training import collect_case_examples, fit_case_model
from mentionary.spotting import phrase_counts
from mentionary.spotting.learned_spotter import SPOTTER_MODEL
from mentionary.spotting.spotter_training import (
    collect_spotter_examples,
    count_words,
    fit_spotter,
    summarise_words,
)
from mentionary.spotting.word_statistics import WORD_STATISTICS
from mentionary.storage.layout import numbered
from mentionary.storage.object_store import exists
from mentionary.storage.packs import merge_packs, write_pack
from mentionary.storage.parquet import read_parquet, write_parquet
from mentionary.tables import Table, where

_VERSION_COLUMNS = {
    "mention": "i8",
    "fingerprint": "i8",
    "senses": "i8",
    "examples": "i8",
    "accuracy": "f8",
    "prior_accuracy": "f8",
}


def train_mentions(plan: Plan, steps: StageSteps) -> None:
    """Steps that need nothing of each other run together."""
    build, partitions = plan.build, Corpus(plan.build.corpus).partitions
    own = preset_of(build).own_artefacts
    steps.run("index phrases", phrase_counts.index_phrases, build)
    sharing = [step("shared weights", fit_shared_weights, build)] if SHARED_WEIGHTS in own else []
    steps.run_together(*sharing, step("count phrases", phrase_counts.count_phrases, build, parts=partitions))
    steps.combine("sightings", partitions, "mention", build.buckets)
    steps.run_together(
        step("link probabilities", phrase_counts.estimate_link_probabilities, build, partitions, parts=build.buckets),
        step("train", _train, plan, parts=build.buckets),
    )
    steps.merge("link probabilities", build.buckets, LINK_PROBABILITIES.path(build))
    steps.run("pack models", _pack_models, build, parts=build.model_shards)
    fitting = _prepare_spotter(build, partitions, steps)
    if not exists(CASE_MODEL.path(build)):
        steps.run("read held-out words", collect_case_examples, build, parts=partitions)
        fitting.append(step("fit case model", fit_case_model, build, partitions))
    steps.run_together(*fitting)
    if RANKER in own:
        steps.run("read held-out articles", collect_ranker_examples, build, parts=partitions)
        steps.run("fit ranker", fit_ranker, build, partitions)
    type_entities(build, partitions, steps)
    calibrate(build, LOCAL_METHODS, steps)


def _prepare_spotter(build: Build, partitions: int, steps: StageSteps) -> list[StageStep]:
    """Runs the steps for a basis that has no spotter yet. Returns the last, which has one part and can join others."""
    if exists(SPOTTER_MODEL.path(build)) and exists(WORD_STATISTICS.path(build)):
        return []
    steps.run("count words", count_words, build, parts=partitions)
    steps.combine("words", partitions, "key", build.buckets)
    steps.run("word statistics", summarise_words, build, partitions, parts=build.buckets)
    steps.merge("word statistics", build.buckets, WORD_STATISTICS.path(build))
    steps.run("read held-out spans", collect_spotter_examples, build, parts=partitions)
    return [step("fit spotter", fit_spotter, build, partitions)]


def versions_path(build: Build, bucket: int) -> Path:
    """Returns the file of what the registry records of each model in a bucket that was trained, not reused."""
    return numbered(build.models, "versions", bucket, "parquet")


def _train(plan: Plan, bucket: int) -> PartResult:
    build, base, recipe = plan.build, Base(plan.build), plan.build.recipe
    trainer, previous = preset_of(build).trainer(base), _base_to_reuse(plan)
    chosen = choose_annotations(read_parquet(annotations_path(build, bucket)), trainer.caps, 2)
    settings = np.frombuffer(digest(build.basis_id, asdict(recipe)).encode(), np.uint8)
    models, trained = [], []
    for mention, data in each_mention(Corpus(build.corpus), chosen):
        likeness = [] if recipe.pruner == "none" else [likeness_of(data, base[ENTITIES])]
        other_inputs, train = trainer.prepare(data)
        fingerprint = data_digest(data, settings, *likeness, *other_inputs)
        if (stored := _reusable(previous, mention, fingerprint)) is None:
            fitted = train()
            stored = StoredModel(
                fingerprint,
                with_pruner(fitted.model, mention, data, likeness[0], trainer, recipe) if likeness else fitted.model,
            )
            trained.append(
                (mention, fingerprint, len(data.senses), len(data.labels), fitted.accuracy, fitted.prior_accuracy)
            )
        models.append((mention, stored))
    write_pack(part := numbered(scratch(build.models), "models", bucket), shard_table(models))
    _write_versions(base, bucket, chosen, trained)
    counts = {"models trained": len(trained), "models reused": len(models) - len(trained)}
    return PartResult([part, versions_path(build, bucket)], counts)


def _base_to_reuse(plan: Plan) -> Base | None:
    """A fingerprint covers the basis, so the models of another basis cannot match."""
    build, previous = plan.build, plan.previous
    return Base(previous) if previous and previous.id != build.id and previous.basis_id == build.basis_id else None


def _write_versions(base: Base, bucket: int, chosen: Table, trained: Sequence[tuple[float | None, ...]]) -> None:
    versions = {
        name: np.array([row[place] for row in trained], kind)
        for place, (name, kind) in enumerate(_VERSION_COLUMNS.items())
    }
    firsts = where(chosen, run_starts(chosen["mention"]) & np.isin(chosen["mention"], versions["mention"]))
    phrases = Corpus(base.build.corpus).spell(firsts["partition"], firsts["start"], firsts["start"] + firsts["length"])
    texts = [" ".join(map(base.analyzer.normal_form, phrase.split(" "))) for phrase in phrases]
    write_parquet(versions_path(base.build, bucket), {**versions, "text": texts})


def _reusable(previous: Base | None, mention: int, fingerprint: int) -> StoredModel | None:
    try:
        stored = wiki_model(previous, mention) if previous else None
    except Damaged:  # a damaged model is trained again
        return None
    return stored if stored and stored.fingerprint == fingerprint else None


def _pack_models(build: Build, shard: int) -> PartResult:
    size = build.buckets // build.model_shards
    parts = [numbered(scratch(build.models), "models", shard * size + step) for step in range(size)]
    merge_packs(model_shard(shard).path(build), parts)
    return PartResult([model_shard(shard).path(build)])
