"""Embed: word vectors for a basis that has none, and a vector for each entity."""

import numpy as np

from mentionary.arrays import bucket_slice
from mentionary.artefacts.builds import Build, numbered
from mentionary.build.executor.stage_steps import Outcome, Steps, scratch
from mentionary.build.plan import Plan
from mentionary.kb.entities import entities_path
from mentionary.scoring.coherence.coherence_files import Coherence, entity_vectors
from mentionary.scoring.coherence.vectors import learn_words
from mentionary.storage.files import merge_packs, read_pack, write_pack
from mentionary.storage.object_store import exists
from mentionary.tables import take

# The budget: the words are learnt from the profiles of this many entities, the most popular.
_MAX_PROFILES = 150_000
_PROFILE = "profile_offsets", "profile", "profile.weight"


def embed(plan: Plan, steps: Steps) -> None:
    steps.run("words", _embed_words, plan.build)
    steps.run("entities", _embed_entities, plan.build, parts=plan.build.buckets)
    steps.run("merge", _merge, plan.build)


def _embed_words(build: Build) -> Outcome:
    path = Coherence(build).words_path
    if not exists(path):
        entities = read_pack(entities_path(build))
        rows = np.sort(np.argsort(-entities["popularity"], kind="stable")[:_MAX_PROFILES])
        offsets, terms, weights = take({name: entities[name] for name in _PROFILE}, rows).values()
        write_pack(path, learn_words(offsets, terms, weights, build.design.dimensions)._asdict())
    return Outcome([], {"words with a vector": len(read_pack(path, verify=True)["terms"])})


def _embed_entities(build: Build, bucket: int) -> Outcome:
    entities = read_pack(entities_path(build))
    rows = bucket_slice(entities["key"], bucket, build.buckets)
    vectors = entity_vectors(Coherence(build).words, take(entities, np.arange(rows.start, rows.stop)))
    path = numbered(scratch(build.vectors), "entities", bucket)
    write_pack(path, {"vectors": vectors})
    return Outcome([path], {"entities with a vector": vectors.any(axis=1).sum()})


def _merge(build: Build) -> Outcome:
    path = Coherence(build).entities_path
    merge_packs(path, [numbered(scratch(build.vectors), "entities", bucket) for bucket in range(build.buckets)])
    return Outcome([path])
