"""The stage `train-mentions` trains a model for each ambiguous mention, the spotter, the ranker and the types."""

from functools import partial
from pathlib import Path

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
from mentionary.linking.wiki_models import train_models
from mentionary.mention_models.annotations import annotations_path
from mentionary.mention_models.default_model import SHARED_WEIGHTS
from mentionary.mention_models.shards import StoredModel, base_model, model_shard, shard_table
from mentionary.mention_models.shared_weights import fit_shared_weights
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
    steps.merge("phrase counts", build.buckets, phrase_counts.PHRASE_COUNTS.path(build))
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
    build, base = plan.build, Base(plan.build)
    annotations, reusable = read_parquet(annotations_path(build, bucket)), partial(_reusable, _base_to_reuse(plan))
    models, versions = train_models(base, Corpus(build.corpus), base[ENTITIES], annotations, reusable)
    write_pack(part := numbered(scratch(build.models), "models", bucket), shard_table(models))
    write_parquet(versions_path(build, bucket), versions | {"text": versions["text"].tolist()})
    counts = {"models trained": len(versions["text"]), "models reused": len(models) - len(versions["text"])}
    return PartResult([part, versions_path(build, bucket)], counts)


def _base_to_reuse(plan: Plan) -> Base | None:
    """A fingerprint covers the basis, so the models of another basis cannot match."""
    build, previous = plan.build, plan.previous
    return Base(previous) if previous and previous.id != build.id and previous.basis_id == build.basis_id else None


def _reusable(previous: Base | None, mention: int) -> StoredModel | None:
    try:
        return base_model(previous, mention) if previous else None
    except Damaged:  # a damaged model is trained again
        return None


def _pack_models(build: Build, shard: int) -> PartResult:
    size = build.buckets // build.model_shards
    parts = [numbered(scratch(build.models), "models", shard * size + step) for step in range(size)]
    merge_packs(model_shard(shard).path(build), parts)
    return PartResult([model_shard(shard).path(build)])
