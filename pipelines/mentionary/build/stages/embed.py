"""The stage `embed` learns word vectors for a basis that has none, and makes a vector for each entity."""

from pathlib import Path

import numpy as np

from mentionary.arrays import bucket_slice, find_all
from mentionary.artefacts.artefact import Base
from mentionary.artefacts.basis import HELD_OUT_RULE
from mentionary.artefacts.builds import Build
from mentionary.artefacts.parts import PartResult, scratch
from mentionary.build.executor.stage_steps import StageSteps
from mentionary.build.plan import Plan
from mentionary.corpus.page_rows import INLINKS
from mentionary.corpus.partitions import Corpus
from mentionary.kb.compiling.entity_compiler import with_profiles
from mentionary.kb.entities import ENTITIES, EntityTable
from mentionary.kb.vectors import ENTITY_VECTORS, WORD_VECTORS, learn_words, stored_vectors
from mentionary.linking.presets import preset_of
from mentionary.storage.layout import numbered
from mentionary.storage.object_store import exists
from mentionary.storage.packs import read_pack, write_pack
from mentionary.tables import concatenate, take

# The budget: the words are learnt from the profiles of this many entities, the most popular.
_MAX_PROFILES = 150_000


def embed(plan: Plan, steps: StageSteps) -> None:
    """Vectors are made from whole profiles, so they keep something of the words that the entity table has left out."""
    steps.run("profiles", _profile, plan.build, parts=plan.build.buckets)
    steps.run("words", _embed_words, plan.build)
    steps.run("entities", _embed_entities, plan.build, parts=plan.build.buckets)
    steps.merge("entities", plan.build.buckets, ENTITY_VECTORS.path(plan.build))


def _profiles_path(build: Build, bucket: int) -> Path:
    return numbered(scratch(build.vectors), "profiles", bucket)


def _profile(build: Build, bucket: int) -> PartResult:
    entities = ENTITIES.read(build)
    rows = bucket_slice(entities.keys, bucket, build.buckets)
    entities = entities.take(np.arange(rows.start, rows.stop))
    if HELD_OUT_RULE.read(build).thrift:
        links = read_pack(INLINKS.path(build, bucket))
        entities = with_profiles(build, Corpus(build.corpus), entities.columns(), links)
    write_pack(_profiles_path(build, bucket), entities.columns())
    return PartResult([_profiles_path(build, bucket)])


def _embed_words(build: Build) -> PartResult:
    path = WORD_VECTORS.path(build)
    if not exists(path):
        entities, parts = ENTITIES.read(build), []
        keys = entities.keys[np.sort(np.argsort(-entities.popularity, kind="stable")[:_MAX_PROFILES])]
        for bucket in range(build.buckets):
            own = read_pack(_profiles_path(build, bucket))
            parts.append(take(own, find_all(own["key"], keys[bucket_slice(keys, bucket, build.buckets)])))
        popular = EntityTable.from_columns(concatenate(parts))
        dimensions = preset_of(build).methods.network_sizes.dimensions
        words = learn_words(popular.profile_offsets, popular.profile_terms, popular.profile_weights, dimensions)
        write_pack(path, words._asdict())
    return PartResult([], {"words with a vector": len(read_pack(path, verify=True)["terms"])})


def _embed_entities(build: Build, bucket: int) -> PartResult:
    vectors = stored_vectors(Base(build), EntityTable.from_columns(read_pack(_profiles_path(build, bucket))))
    path = numbered(scratch(build.vectors), "entities", bucket)
    write_pack(path, {"vectors": vectors})
    return PartResult([path], {"entities with a vector": vectors.any(axis=1).sum()})
