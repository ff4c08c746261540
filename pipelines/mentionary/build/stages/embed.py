"""The stage `embed` learns word vectors for a basis that has none, and makes a vector for each entity."""

import numpy as np

from mentionary.arrays import bucket_slice
from mentionary.artefacts.builds import Build
from mentionary.artefacts.parts import PartResult, scratch
from mentionary.build.executor.stage_steps import StageSteps
from mentionary.build.plan import Plan
from mentionary.kb.entities import ENTITIES
from mentionary.kb.vectors import ENTITY_VECTORS, WORD_VECTORS, entity_vectors, learn_words
from mentionary.linking.presets import preset_of
from mentionary.storage.layout import numbered
from mentionary.storage.object_store import exists
from mentionary.storage.packs import read_pack, write_pack

# The budget: the words are learnt from the profiles of this many entities, the most popular.
_MAX_PROFILES = 150_000


def embed(plan: Plan, steps: StageSteps) -> None:
    """Needs the entities' profiles, which `extend` has stored."""
    steps.run("words", _embed_words, plan.build)
    steps.run("entities", _embed_entities, plan.build, parts=plan.build.buckets)
    steps.merge("entities", plan.build.buckets, ENTITY_VECTORS.path(plan.build))


def _embed_words(build: Build) -> PartResult:
    path = WORD_VECTORS.path(build)
    if not exists(path):
        entities = ENTITIES.read(build)
        rows = np.sort(np.argsort(-entities.popularity, kind="stable")[:_MAX_PROFILES])
        popular, dimensions = entities.take(rows), preset_of(build).methods.network_sizes.dimensions
        words = learn_words(popular.profile_offsets, popular.profile_terms, popular.profile_weights, dimensions)
        write_pack(path, words._asdict())
    return PartResult([], {"words with a vector": len(read_pack(path, verify=True)["terms"])})


def _embed_entities(build: Build, bucket: int) -> PartResult:
    entities = ENTITIES.read(build)
    rows = bucket_slice(entities.keys, bucket, build.buckets)
    vectors = entity_vectors(WORD_VECTORS.read(build), entities.take(np.arange(rows.start, rows.stop)))
    path = numbered(scratch(build.vectors), "entities", bucket)
    write_pack(path, {"vectors": vectors})
    return PartResult([path], {"entities with a vector": vectors.any(axis=1).sum()})
