"""The stage `link-graph` lists the entities that each article links, and from those each entity's neighbours."""

from pathlib import Path

import numpy as np

from mentionary.arrays import bucket_slice, lengths_of, run_offsets, run_starts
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
from mentionary.tables import Table, where


def link_graph(plan: Plan, steps: StageSteps) -> None:
    """Lists links by partition, and then connects entities by bucket."""
    build, partitions = plan.build, Corpus(plan.build.corpus).partitions
    steps.run("list links", _list_links, build, parts=partitions)
    steps.merge("links", partitions, _links_path(build))
    steps.run("connect", _connect, build, parts=build.buckets)
    steps.merge("graph", build.buckets, graph.GRAPH.path(build))


def linked_entities(build: Build, partition: int) -> Table:
    """Returns, for each article of a partition, its own entity and then those it links, once each."""
    articles = read_articles(build, partition)
    is_used = articles.pages["is_article"] & articles.pages["is_evidence"]
    links, own = where(articles.links, is_used[articles.links["page"]]), np.flatnonzero(is_used)
    pages, starts = np.append(own, links["page"]), np.append(np.full(len(own), -1), links["start"])
    rows = ENTITIES.read(build).rows_of(np.append(articles.pages["entity"][own], links["entity"]))
    order = np.lexsort((starts, rows, pages))
    firsts = order[run_starts(pages[order], rows[order])]
    firsts = firsts[np.lexsort((starts[firsts], pages[firsts]))]
    return {"linked_offsets": run_offsets(pages[firsts]), "linked": rows[firsts].astype(np.int32)}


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
    part = graph.connect(links["linked_offsets"], links["linked"], entities.popularity, rows.start, rows.stop, reach)
    path = numbered(scratch(build.graph), "graph", bucket)
    write_pack(path, part.columns())
    counts = {"graph edges": len(part.neighbours), "entities at the cap": np.sum(lengths_of(part.offsets) == reach.cap)}
    return PartResult([path], counts)
