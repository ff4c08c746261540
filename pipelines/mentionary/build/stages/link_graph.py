"""The stage `link-graph` lists the entities that each article links, and from those each entity's neighbours."""

from pathlib import Path

import numpy as np

from mentionary.arrays import bucket_slice, lengths_of
from mentionary.artefacts.basis import HELD_OUT_RULE
from mentionary.artefacts.builds import Build
from mentionary.artefacts.parts import PartResult, scratch
from mentionary.build.executor.stage_steps import StageSteps
from mentionary.build.plan import Plan
from mentionary.coherence import graph
from mentionary.corpus.articles import read_articles
from mentionary.corpus.partitions import Corpus
from mentionary.kb.entities import ENTITIES
from mentionary.linking.presets import preset_of
from mentionary.storage.layout import numbered
from mentionary.storage.packs import read_pack, write_pack
from mentionary.tables import Table


def link_graph(plan: Plan, steps: StageSteps) -> None:
    """Lists links by partition, and then connects entities by bucket."""
    build, partitions = plan.build, Corpus(plan.build.corpus).partitions
    steps.run("list links", _list_links, build, parts=partitions)
    steps.merge("links", partitions, _links_path(build))
    steps.run("connect", _connect, build, parts=build.buckets)
    steps.merge("graph", build.buckets, graph.GRAPH.path(build))


def linked_entities(build: Build, partition: int) -> Table:
    """Returns the entities that each article of a partition links, as rows of the entity table."""
    lists = read_articles(build, partition).linked_entities()
    return lists | {"linked": ENTITIES.read(build).rows_of(lists["linked"]).astype(np.int32)}


def _list_links(build: Build, partition: int) -> PartResult:
    path = numbered(scratch(build.graph), "links", partition)
    write_pack(path, linked_entities(build, partition))
    return PartResult([path])


def _links_path(build: Build) -> Path:
    return scratch(build.graph) / "links.pack"


def _connect(build: Build, bucket: int) -> PartResult:
    """Every worker maps the same list of links, so the pairs, tens of times as many, are never shuffled."""
    entities, links = ENTITIES.read(build), read_pack(_links_path(build))
    rows = bucket_slice(entities.keys, bucket, build.buckets)
    reach = preset_of(build).graph_reach
    caps = reach.caps(entities, HELD_OUT_RULE.read(build).thrift, rows)
    part = graph.connect(links["linked_offsets"], links["linked"], entities.popularity, rows.start, caps, reach.window)
    path = numbered(scratch(build.graph), "graph", bucket)
    write_pack(path, part.columns())
    counts = {"graph edges": len(part.neighbours), "entities at the cap": np.sum(lengths_of(part.offsets) == caps)}
    return PartResult([path], counts)
