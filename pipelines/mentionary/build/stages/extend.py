"""The stage `extend` lists the entities, extends the links to their repeats, and compiles the alias table."""

from pathlib import Path

import numpy as np

from mentionary.arrays import KEY_BITS, Array, bucket_slice, offsets_of, run_starts, spread, text_key
from mentionary.artefacts.basis import HELD_OUT_RULE, HeldOutRule
from mentionary.artefacts.builds import Build
from mentionary.artefacts.parts import PartResult, receive_rows, scratch, send_rows
from mentionary.build.executor.stage_steps import StageSteps
from mentionary.build.plan import Plan
from mentionary.candidates.title_search import TITLE_INDEX, crowded_words, index_postings, title_postings
from mentionary.corpus import extension as e
from mentionary.corpus.articles import Articles, read_articles
from mentionary.corpus.kernels.extension_loops import are_in_titles, find_repeats, title_overlaps
from mentionary.corpus.partitions import Corpus
from mentionary.corpus.titles import DISAMBIGUATION, page_keys
from mentionary.kb.aliases import ALIASES, BARE_TITLE, LISTED, REDIRECT
from mentionary.kb.compiling import entity_compiler
from mentionary.kb.compiling.alias_compiler import compile_aliases, name_rows
from mentionary.kb.entities import ENTITIES, EntityTable
from mentionary.kb.lexicon import linked_path
from mentionary.kb.title_tokens import TitleTokens
from mentionary.linking.presets import preset_of
from mentionary.mention_models.annotations import annotations_path
from mentionary.storage.json_files import write_json
from mentionary.storage.layout import numbered
from mentionary.storage.object_store import exists
from mentionary.storage.packs import read_pack, write_pack
from mentionary.storage.parquet import write_parquet
from mentionary.tables import Table, concatenate, sort_by, take, where
from mentionary.text.codes import CASELESS, PARAGRAPH, SIDE_WORDS
from mentionary.text.contexts import windows
from mentionary.text.phrases import MAX_MENTION_WORDS, describe

_STORED = ("mention", "entity", "article", "flag", "partition", "start", "length", "form", "caseless")
_ENTITIES_AN_INDEX_PART = 1_000_000  # at most, on average
_TERM_BITS = 32


def extend(plan: Plan, steps: StageSteps) -> None:
    """Reads the corpus by partition, and shuffles what it finds into buckets of entities and of mentions."""
    build, corpus = plan.build, Corpus(plan.build.corpus)
    partitions = corpus.partitions
    if not exists(HELD_OUT_RULE.path(build)):
        write_json(HELD_OUT_RULE.path(build), HeldOutRule.for_wiki(corpus.counts["articles"])._asdict())
    steps.run("list entities", entity_compiler.list_entities, build, parts=partitions)
    steps.run("weigh words", entity_compiler.weigh_basis_words, build, partitions)
    steps.combine("named", partitions, "key", build.buckets)
    steps.combine("inlinks", partitions, "entity", build.buckets)
    steps.run("describe entities", entity_compiler.describe_entities, build, partitions, parts=build.buckets)
    steps.merge("entities", build.buckets, ENTITIES.path(build))
    if TITLE_INDEX in preset_of(build).own_artefacts:
        _index_titles(build, steps)
    steps.run("annotate", _annotate, build, parts=partitions)
    for name, senders in {"annotations": partitions, "page-names": partitions, "entity-names": build.buckets}.items():
        steps.combine(name, senders, "mention", build.buckets)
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
    articles, entities = read_articles(build, partition), ENTITIES.read(build)
    tokens, links = articles.tokens, articles.evidence
    lengths = links["end"] - links["start"]
    is_linked = np.zeros(len(tokens.codes), bool)
    is_linked[spread(links["start"], links["end"])] = True
    links = where(links, (lengths > 0) & (lengths <= MAX_MENTION_WORDS))
    originals = {name: links[name] for name in ("page", "entity", "start", "end")}
    originals["flag"] = np.full(len(links["page"]), e.ORIGINAL, np.uint8)
    rows = concatenate([originals, _repeats(articles, originals, is_linked, entities)])

    phrases = describe(tokens, rows["start"], rows["end"])
    annotations = {
        "mention": phrases.mentions,
        "entity": rows["entity"],
        "article": page_keys(articles.pages["page_id"])[rows["page"]],
        "flag": rows["flag"],
        "partition": np.full(len(rows["flag"]), partition, np.int32),
        "start": rows["start"].astype(np.int32),
        "length": (rows["end"] - rows["start"]).astype(np.uint8),
        "form": phrases.forms,
        "caseless": phrases.caseless,
        "head": phrases.heads,
    }
    ends_in_s = tokens.vocabulary[tokens.codes[rows["end"] - 1], CASELESS] == text_key("s")
    annotations["is_possessive"] = ends_in_s & (annotations["length"] > 1)
    for_spotter = where(rows, rows["flag"] != e.FROM_LINK)
    write_pack(linked_path(build, partition), {name: for_spotter[name].astype(np.int32) for name in ("start", "end")})
    files = [
        linked_path(build, partition),
        send_rows(build.annotations, "annotations", partition, annotations, "mention"),
        send_rows(build.annotations, "page-names", partition, _page_names(build, articles, links), "mention"),
    ]
    lefts, rights = windows(tokens.gaps, rows["start"], rows["end"], SIDE_WORDS)
    counts = {
        "original annotations": len(links["page"]),
        "annotations extended from links": np.sum(rows["flag"] == e.FROM_LINK),
        "annotations extended from titles": np.sum(rows["flag"] == e.FROM_TITLE),
        "words of context": np.sum(rights - lefts),
        "dropped: link with no words or too many": len(lengths) - len(links["page"]),
    }
    return PartResult(files, counts)


def _repeats(articles: Articles, links: Table, is_linked: Array, entities: EntityTable) -> Table:
    tokens, pages, terms = articles.tokens, articles.pages, articles.tokens.terms
    own_rows = entities.rows_of(np.where(pages["is_article"], pages["entity"], 0))
    titles = entities.word_offsets, entities.words
    bounds = terms, links["start"], links["end"]
    from_links = {
        "page": links["page"],
        "mention": describe(tokens, links["start"], links["end"]).mentions,
        "entity": links["entity"],
        "first_term": terms[links["start"]],
        "length": links["end"] - links["start"],
        "flag": np.full(len(links["page"]), e.FROM_LINK, np.uint8),
        "overlap": title_overlaps(*bounds, *titles, entities.rows_of(links["entity"])),
    }
    from_links = where(from_links, ~are_in_titles(*bounds, *titles, entities.name_lengths, own_rows[links["page"]]))
    own = np.flatnonzero(pages["is_article"] & pages["is_evidence"])
    own = own[np.isin(entities.name_lengths[own_rows[own]], range(1, MAX_MENTION_WORDS + 1))]
    from_titles = {
        "page": own,
        "mention": entities.name_keys[own_rows[own]],
        "entity": pages["entity"][own],
        "first_term": entities.words[entities.word_offsets[own_rows[own]]],
        "length": entities.name_lengths[own_rows[own]],
        "flag": np.full(len(own), e.FROM_TITLE, np.uint8),
        "overlap": np.full(len(own), np.inf),
    }
    pairs = concatenate([from_links, from_titles])
    pairs = sort_by(pairs, pairs["page"], pairs["mention"], -pairs["overlap"])
    pairs = where(pairs, run_starts(pairs["page"], pairs["mention"]))
    offsets = offsets_of(np.bincount(pairs["page"], minlength=len(own_rows)))
    wanted = e.Pairs(offsets, pairs["mention"], pairs["first_term"], pairs["length"])
    starts, rows = find_repeats(tokens, pages["start"], pages["prose_end"], is_linked, wanted)
    found = take(pairs, rows)
    return found | {"start": starts, "end": starts + found["length"]}


def _page_names(build: Build, articles: Articles, links: Table) -> Table:
    """The titles of redirects name their targets, and that of a disambiguation page names its entries."""
    pages, analyzer = articles.pages, build.analyzer
    redirects = where(pages, (pages["redirect_key"] != 0) & (pages["entity"] != 0))
    titles = TitleTokens(analyzer, redirects["title"].tolist())
    is_qualified = titles.name_ends < titles.ends
    opens_line = ~links["in_prose"] & (articles.tokens.gaps[links["start"]] >= PARAGRAPH)
    entries = where(links, opens_line & (pages["status"][links["page"]] == DISAMBIGUATION))
    listings = TitleTokens(analyzer, pages["title"][entries["page"]].tolist())
    return concatenate(
        [
            name_rows(titles.tokens, titles.starts, titles.ends, redirects["entity"], REDIRECT),
            name_rows(titles.tokens, titles.starts, titles.name_ends, redirects["entity"], BARE_TITLE, is_qualified),
            name_rows(listings.tokens, listings.starts, listings.name_ends, entries["entity"], LISTED),
        ]
    )


def _group(build: Build, partitions: int, bucket: int) -> PartResult:
    def received(name: str, senders: int) -> Table:
        return receive_rows(build.annotations, name, senders, "mention", bucket, build.buckets)

    annotations = received("annotations", partitions)
    annotations = sort_by(annotations, annotations["mention"])
    write_parquet(annotations_path(build, bucket), {name: annotations[name] for name in _STORED})
    names = concatenate([received("page-names", partitions), received("entity-names", build.buckets)])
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
    return PartResult([annotations_path(build, bucket), part], counts)
