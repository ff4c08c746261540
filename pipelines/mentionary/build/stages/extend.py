"""The stage `extend` lists the entities, extends the links to their repeats, and compiles the alias table."""

from pathlib import Path

import numpy as np

from mentionary.arrays import KEY_BITS, bucket_slice
from mentionary.artefacts.basis import HELD_OUT_RULE, HeldOutRule
from mentionary.artefacts.builds import Build
from mentionary.artefacts.parts import PartResult, receive_rows, scratch, send_rows
from mentionary.build.executor.stage_steps import StageSteps
from mentionary.build.plan import Plan
from mentionary.candidates.title_search import TITLE_INDEX, crowded_words, index_postings, title_postings
from mentionary.corpus import extension as e
from mentionary.corpus.articles import read_articles
from mentionary.corpus.page_rows import ANNOTATIONS, BACKLINKS, PAGE_NAMES
from mentionary.corpus.partitions import Corpus
from mentionary.kb.aliases import ALIASES
from mentionary.kb.compiling import entity_compiler
from mentionary.kb.compiling.alias_compiler import compile_aliases
from mentionary.kb.compiling.annotating import annotate, linked_ranges, page_names
from mentionary.kb.entities import ENTITIES
from mentionary.kb.lexicon import linked_path
from mentionary.linking.presets import preset_of
from mentionary.storage.json_files import write_json
from mentionary.storage.layout import numbered
from mentionary.storage.object_store import exists
from mentionary.storage.packs import read_pack, write_pack
from mentionary.tables import Table, concatenate
from mentionary.text.codes import SIDE_WORDS
from mentionary.text.contexts import windows

_ENTITIES_AN_INDEX_PART = 1_000_000  # at most, on average
_TERM_BITS = 32


def extend(plan: Plan, steps: StageSteps) -> None:
    """Reads the corpus by partition, and shuffles what it finds into buckets of entities and of mentions."""
    build, corpus = plan.build, Corpus(plan.build.corpus)
    partitions = corpus.partitions
    if not exists(HELD_OUT_RULE.path(build)):
        rule = HeldOutRule.for_wiki(corpus.counts["articles"], preset_of(build).is_pruned)
        write_json(HELD_OUT_RULE.path(build), rule._asdict())
    steps.run("list entities", entity_compiler.list_entities, build, parts=partitions)
    steps.run("weigh words", entity_compiler.weigh_basis_words, build, partitions)
    steps.run("place prose", entity_compiler.place_prose, build, partitions)
    steps.combine("named", partitions, "key", build.buckets)
    steps.combine("inlinks", partitions, "entity", build.buckets)
    steps.run("describe entities", entity_compiler.describe_entities, build, partitions, parts=build.buckets)
    steps.merge("entities", build.buckets, ENTITIES.path(build))
    if TITLE_INDEX in preset_of(build).own_artefacts:
        _index_titles(build, steps)
    steps.run("annotate", _annotate, build, parts=partitions)
    for name, senders in {"annotations": partitions, "page-names": partitions, "entity-names": build.buckets}.items():
        steps.combine(name, senders, "mention", build.buckets)
    steps.combine("backlinks", partitions, "title", build.buckets)
    steps.run("group by mention", _group, build, partitions, parts=build.buckets)
    steps.merge("aliases", build.buckets, ALIASES.path(build))


def _index_titles(build: Build, steps: StageSteps) -> None:
    """Each title's terms are listed once, by a range of entities, and shuffled into ranges of terms."""
    parts = 1 << (steps.counts["entities"] // _ENTITIES_AN_INDEX_PART).bit_length()
    steps.run("find crowded title words", _find_crowded_words, build)
    steps.run("list title terms", _list_title_terms, build, parts, parts=parts)
    steps.combine("title-terms", parts, "key", parts)
    steps.run("index title terms", _index_title_terms, build, parts, parts=parts)
    steps.merge("title-index", parts, TITLE_INDEX.path(build))


def _crowded_path(build: Build) -> Path:
    return scratch(build.annotations) / "crowded-words.pack"


def _find_crowded_words(build: Build) -> PartResult:
    write_pack(_crowded_path(build), {"words": crowded_words(ENTITIES.read(build).words)})
    return PartResult([_crowded_path(build)])


def _list_title_terms(build: Build, parts: int, part: int) -> PartResult:
    entities = ENTITIES.read(build)
    rows = bucket_slice(entities.keys, part, parts)
    postings = title_postings(entities, rows, read_pack(_crowded_path(build))["words"])
    postings["key"] = postings["term"].astype(np.int64) << (KEY_BITS - _TERM_BITS)
    return PartResult([send_rows(build.annotations, "title-terms", part, postings, "key")])


def _index_title_terms(build: Build, parts: int, part: int) -> PartResult:
    postings = receive_rows(build.annotations, "title-terms", parts, "key", part, parts)
    path = numbered(scratch(build.annotations), "title-index", part)
    write_pack(path, index_postings(postings, ENTITIES.read(build))._asdict())
    return PartResult([path])


def _annotate(build: Build, partition: int) -> PartResult:
    articles = read_articles(build, partition)
    annotations = annotate(articles, ENTITIES.read(build))
    flags, starts = annotations["flag"], annotations["start"].astype(np.int64)
    annotations["partition"] = np.full(len(flags), partition, np.int32)
    write_pack(linked_path(build, partition), linked_ranges(annotations))
    files = [
        linked_path(build, partition),
        send_rows(build.annotations, "annotations", partition, annotations, "mention"),
        send_rows(build.annotations, "page-names", partition, page_names(build.analyzer, articles), "mention"),
        send_rows(build.annotations, "backlinks", partition, articles.backlinks(), "title"),
    ]
    lefts, rights = windows(articles.tokens.gaps, starts, starts + annotations["length"], SIDE_WORDS)
    originals = np.sum(flags == e.ORIGINAL)
    counts = {
        "original annotations": originals,
        "annotations extended from links": np.sum(flags == e.FROM_LINK),
        "annotations extended from titles": np.sum(flags == e.FROM_TITLE),
        "words of context": np.sum(rights - lefts),
        "dropped: link with no words or too many": np.sum(articles.pages["is_evidence"][articles.links["page"]])
        - originals,
    }
    return PartResult(files, counts)


def _group(build: Build, partitions: int, bucket: int) -> PartResult:
    def received(name: str, senders: int) -> Table:
        return receive_rows(build.annotations, name, senders, "mention", bucket, build.buckets)

    annotations = received("annotations", partitions)
    of_pages = received("page-names", partitions)
    backlinks = receive_rows(build.annotations, "backlinks", partitions, "title", bucket, build.buckets)
    stored = {ANNOTATIONS: annotations, PAGE_NAMES: of_pages, BACKLINKS: backlinks}
    files = [kind.write(build, bucket, rows) for kind, rows in stored.items()]
    names = concatenate([received("entity-names", build.buckets), of_pages])
    aliases, senses_cut = compile_aliases(annotations, names, ENTITIES.read(build))
    part = numbered(scratch(build.annotations), "aliases", bucket)
    write_pack(part, aliases.columns())
    senses = aliases.used_sense_counts()
    counts = {
        "mentions with one sense": np.sum(senses == 1),
        "mentions with several senses": np.sum(senses > 1),
        "mentions known only as names": np.sum(senses == 0),
        "dropped: sense past a mention's limit": senses_cut,
    }
    return PartResult([*files, part], counts)
