"""The steps of `train-mentions` that gather each entity's facts, and spread types from the pages that state one.

The type model learns from the titles of seeded entities and from the links to them. Any other entity then has the type
that the model gives its own title and links.
"""

from pathlib import Path

import numpy as np

from mentionary.arrays import KEY_MASK, Array, bucket_slice, scramble
from mentionary.artefacts.artefact import Base
from mentionary.artefacts.builds import Build
from mentionary.artefacts.parts import PartResult, receive_rows, scratch, send_rows
from mentionary.build.executor.stage_steps import StageSteps, step
from mentionary.corpus.articles import Articles, read_articles
from mentionary.corpus.partitions import Corpus
from mentionary.corpus.titles import TITLES, follow
from mentionary.entity_types import type_model as m
from mentionary.entity_types.fact_gathering import (
    anchors_in,
    facts_of_pages,
    gather_facts,
    link_features,
    logits_by_entity,
    places_named_by,
    titles_typed_by_user,
    types_of,
)
from mentionary.entity_types.seeds import CONCEPT, ORGANISATION, PERSON, Seeder, has_seeds
from mentionary.kb.entities import ENTITIES, EntityTable
from mentionary.kb.entity_facts import ENTITY_FACTS, NO_TYPE
from mentionary.kb.entity_search import SEARCH_INDEX, index_for_search
from mentionary.storage.layout import numbered
from mentionary.storage.packs import gather_packs, read_pack, write_pack
from mentionary.storage.parquet import read_parquet
from mentionary.tables import Table, narrowed, where

# About so many links to one entity are examples, and about so many examples are kept in all.
_LINKS_AN_ENTITY, _MAX_EXAMPLES = 12, 3_000_000
_SURNAME_SHARE, _FIRST_WORD_SHARE = 0.5, 0.3


def type_entities(build: Build, partitions: int, steps: StageSteps) -> None:
    """Runs the steps that store the entities' facts, the type model and the search index."""
    steps.run_together(
        step("index for search", _index_for_search, build), step("read facts", _read_facts, build, parts=partitions)
    )
    for name in "page-facts", "anchors", "places":
        steps.combine(name, partitions, "entity", build.buckets)
    steps.run("gather facts", _gather_facts, build, partitions, parts=build.buckets)
    steps.merge("seeds", build.buckets, _seeds_path(build))
    share = min(1, _MAX_EXAMPLES / (Corpus(build.corpus).counts["links"] / 2 + 1))
    steps.run("read typed links", _collect_examples, build, share, parts=partitions)
    steps.run("fit type model", _fit, build, partitions)
    steps.run("type links", _type_links, build, parts=partitions)
    steps.combine("link-types", partitions, "entity", build.buckets)
    steps.run("type entities", _type_bucket, build, partitions, parts=build.buckets)
    steps.merge("facts", build.buckets, ENTITY_FACTS.path(build))


def _index_for_search(build: Build) -> PartResult:
    write_pack(SEARCH_INDEX.path(build), index_for_search(ENTITIES.read(build)).columns())
    return PartResult([SEARCH_INDEX.path(build)])


def _read_facts(build: Build, partition: int) -> PartResult:
    """Sends each article's seed and description, and the ways in which each entity is named, to its bucket."""
    articles, seeder, corpus = read_articles(build, partition), Seeder(build), Corpus(build.corpus)
    pages = articles.pages | read_parquet(corpus.pages_path(partition), ["categories", "description"])
    own = where(pages, pages["is_article"])
    places = follow(TITLES.read(build), places_named_by(seeder, own))[0]
    anchors = anchors_in(articles, articles.anchors, ENTITIES.read(build), corpus.shard(partition))
    return PartResult(
        [
            send_rows(build.models, "places", partition, {"entity": places[places != 0]}, "entity"),
            send_rows(build.models, "page-facts", partition, facts_of_pages(seeder, own), "entity"),
            send_rows(build.models, "anchors", partition, anchors, "entity"),
        ]
    )


def _gather_facts(build: Build, partitions: int, bucket: int) -> PartResult:
    pages, anchors, places = (
        receive_rows(build.models, name, partitions, "entity", bucket, build.buckets)
        for name in ("page-facts", "anchors", "places")
    )
    typed = follow(TITLES.read(build), titles_typed_by_user(build))[0]
    seeds, texts = gather_facts(build, _bucket_entities(build, bucket), pages, anchors, places["entity"], typed)
    files = [numbered(scratch(build.models), name, bucket) for name in ("seeds", "texts")]
    write_pack(files[0], seeds)
    write_pack(files[1], texts)
    return PartResult(files, {"entities with a seed of their type": np.sum(seeds["seed"] != NO_TYPE)})


def _collect_examples(build: Build, share: float, partition: int) -> PartResult:
    """Stores a sample of the links to seeded entities, and those entities' titles, each once."""
    base, articles, seeds = Base(build), read_articles(build, partition), read_pack(_seeds_path(build))["seed"]
    entities, links = base[ENTITIES], articles.anchors
    rows = entities.rows_of(links["entity"])
    draws = scramble(links["article"] ^ links["entity"]) / KEY_MASK * np.maximum(entities.popularity[rows], 1)
    is_drawn = (seeds[rows] < CONCEPT) & (draws < share * _LINKS_AN_ENTITY)
    titled = np.unique(rows[is_drawn & (draws < share * 2)])
    links, labels = where(links, is_drawn), seeds[rows[is_drawn]]
    features = [
        _training_features(base, articles, partition, links, labels),
        m.title_features(base, entities.titles(titled))[0],
    ]
    examples = {"features": np.concatenate(features), "label": np.append(labels, seeds[titled])}
    write_pack(path := numbered(scratch(build.models), "type-examples", partition), examples)
    return PartResult([path])


def _training_features(base: Base, articles: Articles, partition: int, links: Table, labels: Array) -> Array:
    """Half of the links stand for other texts, which often have just a surname, or the first word of a firm's name."""
    shard = Corpus(base.build.corpus).shard(partition)
    features, draws = (
        link_features(base, articles.tokens, shard, links),
        np.random.default_rng(0).random((2, len(labels))),
    )
    is_other_text = draws[0] < 0.5
    for kind, start, share in (
        (PERSON, links["end"] - 1, _SURNAME_SHARE),
        (ORGANISATION, links["start"], _FIRST_WORD_SHARE),
    ):
        is_cut = is_other_text & (labels == kind) & (draws[1] < share)
        words = link_features(base, articles.tokens, shard, where({"start": start, "end": start + 1}, is_cut))
        features[is_cut] = m.with_name_of(features[is_cut], words)
    features[is_other_text] = m.as_in_any_text(features[is_other_text])
    return features


def _fit(build: Build, partitions: int) -> PartResult:
    rows = gather_packs(numbered(scratch(build.models), "type-examples", number) for number in range(partitions))
    model = m.fit_type_model(rows["features"], rows["label"]) if has_seeds(build) else m.TypeModel()
    write_pack(m.TYPE_MODEL.path(build), model._asdict())
    return PartResult([m.TYPE_MODEL.path(build)], {"examples that fit the type model": len(rows["label"])})


def _type_links(build: Build, partition: int) -> PartResult:
    """Sends the sum of the logits of the links to each entity that has no seed."""
    base, articles, seeds = Base(build), read_articles(build, partition), read_pack(_seeds_path(build))["seed"]
    links = articles.anchors
    links = where(links, seeds[base[ENTITIES].rows_of(links["entity"])] == NO_TYPE)
    sums = logits_by_entity(base, articles.tokens, Corpus(build.corpus).shard(partition), links)
    return PartResult([send_rows(build.models, "link-types", partition, sums, "entity")])


def _type_bucket(build: Build, partitions: int, bucket: int) -> PartResult:
    seeds = read_pack(numbered(scratch(build.models), "seeds", bucket))
    links = receive_rows(build.models, "link-types", partitions, "entity", bucket, build.buckets)
    types = types_of(Base(build), _bucket_entities(build, bucket), seeds, links)
    path = numbered(scratch(build.models), "facts", bucket)
    write_pack(path, {"type": types} | narrowed(read_pack(numbered(scratch(build.models), "texts", bucket))))
    return PartResult([path])


def _bucket_entities(build: Build, bucket: int) -> EntityTable:
    entities = ENTITIES.read(build)
    rows = bucket_slice(entities.keys, bucket, build.buckets)
    return entities.take(np.arange(rows.start, rows.stop))


def _seeds_path(build: Build) -> Path:
    return scratch(build.models) / "seeds.pack"
