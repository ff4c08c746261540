"""The first parts of `extend` compile the entity table with its profiles, and weigh the words of a new basis."""

from itertools import pairwise

import numpy as np

from mentionary.arrays import (
    Array,
    find_all,
    offsets_of,
    ranks_in_runs,
    run_offsets,
    run_starts,
    scramble,
    sum_runs,
)
from mentionary.artefacts.basis import HELD_OUT_RULE, WORD_WEIGHTS
from mentionary.artefacts.builds import Build
from mentionary.artefacts.parts import PartResult, receive_rows, scratch, send_rows
from mentionary.corpus.articles import Articles, read_articles
from mentionary.corpus.page_rows import INLINKS
from mentionary.corpus.partitions import Corpus
from mentionary.corpus.prose import PROSE, prose_of
from mentionary.corpus.titles import MISSING
from mentionary.kb import profiles
from mentionary.kb.aliases import BARE_TITLE, SHORT_TITLE, SURNAME, TITLE
from mentionary.kb.compiling.alias_compiler import name_rows
from mentionary.kb.entities import EntityTable
from mentionary.kb.title_tokens import TitleTokens, bare_entities
from mentionary.sources.wikipedia.site import Site
from mentionary.storage.layout import numbered
from mentionary.storage.object_store import exists
from mentionary.storage.packs import gather_packs, read_pack, write_pack
from mentionary.tables import Table, concatenate, sort_by, strings_of, take, where
from mentionary.text.codes import CAPITALISED, OPEN, WORD
from mentionary.text.spans import look_like_people
from mentionary.text.word_weights import count_articles, weigh_words

_PARTITIONS_A_RANGE = 64  # a large wiki's words are added up a range of terms at a time


def list_entities(build: Build, partition: int) -> PartResult:
    """Sends each entity's title, and the links to it, to its bucket. It counts the partition's words too."""
    articles = read_articles(build, partition, with_targets=True)
    pages, own = articles.pages, where(articles.pages, articles.pages["is_article"])
    inlinks = first_links(articles)
    inlinks["partition"] = np.full(len(inlinks["start"]), partition, np.int32)

    terms, numbers = np.unique(articles.tokens.vocabulary[:, WORD].astype(np.uint32), return_inverse=True)
    read = where(pages, pages["is_evidence"])
    in_articles, in_all = count_articles(numbers[articles.tokens.codes], read["start"], read["prose_end"], len(terms))
    words = {"term": terms, "articles": in_articles, "tokens": in_all}

    files = [
        send_rows(build.annotations, "named", partition, entities_named_in(articles), "key"),
        send_rows(build.annotations, "prose", partition, _prose(own, partition), "key"),
        send_rows(build.annotations, "inlinks", partition, inlinks, "entity"),
        send_rows(build.annotations, "words", partition, words, "term"),
        send_rows(build.annotations, "first-words", partition, _first_words(build, own), "term"),
    ]
    return PartResult(files, {**articles.dropped, "held-out articles": int(own["is_held_out"].sum())})


def _prose(articles: Table, partition: int) -> Table:
    read = where(articles, ~articles["is_held_out"])
    places = {"partition": np.full(len(read["start"]), partition), "start": read["start"], "end": read["prose_end"]}
    return {"key": read["entity"]} | {name: column.astype(np.int32) for name, column in places.items()}


def place_prose(build: Build, partitions: int) -> PartResult:
    """Stores where each article's prose is."""
    rows = gather_packs(numbered(scratch(build.annotations), "prose", number) for number in range(partitions))
    write_pack(PROSE.path(build), sort_by(rows, rows["key"]))
    return PartResult([PROSE.path(build)])


def entities_named_in(articles: Articles) -> Table:
    """Returns the first columns of the entity table, for some articles and for the missing pages that they name."""
    pages, links = articles.pages, articles.evidence
    own = where(pages, pages["is_article"])
    with_pages = bare_entities(own["entity"], own["title"].tolist()) | {
        "page_id": own["page_id"],
        "qid": (own["qid"] * (own["qid"] >> 31 == 0)).astype(np.int32),  # Wikidata has no larger one
        "is_person": own["is_person"],
    }
    # A missing page is named by the links, and the redirects, that lead straight to it.
    by_link = (links["status"] == MISSING) & (links["entity"] == links["target_key"])
    by_redirect = (pages["entity"] != 0) & (pages["entity"] == pages["redirect_key"])
    keys, firsts = np.unique(np.append(links["entity"][by_link], pages["entity"][by_redirect]), return_index=True)
    missing = bare_entities(keys, np.append(links["target"][by_link], pages["redirect"][by_redirect])[firsts].tolist())
    return concatenate([with_pages, missing])


def first_links(articles: Articles) -> Table:
    """Returns each article's first link to each entity. An entity's popularity is its number of those."""
    links = articles.evidence
    links = {name: links[name] for name in ("entity", "article", "start")} | {"length": links["end"] - links["start"]}
    links = sort_by(links, links["entity"], links["article"], links["start"])
    links = where(links, run_starts(links["entity"], links["article"]))
    return links | {name: links[name].astype(np.int32) for name in ("start", "length")}


def _first_words(build: Build, articles: Table) -> Table:
    titles = TitleTokens(build.analyzer, articles["title"].tolist())
    is_long = titles.name_ends - titles.starts >= 2
    terms = titles.tokens.terms[titles.starts[is_long]].astype(np.int64)
    return {"term": terms, "is_person": articles["is_person"][is_long]}


def weigh_basis_words(build: Build, partitions: int) -> PartResult:
    """Stores the word weights, unless the basis has them."""
    if exists(WORD_WEIGHTS.path(build)):
        return PartResult([])
    articles = HELD_OUT_RULE.read(build).articles
    bounds = np.linspace(0, 1 << 32, 2 + partitions // _PARTITIONS_A_RANGE).astype(np.int64)
    words = concatenate([_word_counts(build, partitions, *each) for each in pairwise(bounds.tolist())])
    first_words = receive_rows(build.annotations, "first-words", partitions, "term", 0, 1)
    terms, numbers, titles = np.unique(first_words["term"], return_inverse=True, return_counts=True)
    given_names = terms[3 * np.bincount(numbers, first_words["is_person"], len(terms)) >= titles]
    weights = weigh_words(words["term"], words["articles"], words["tokens"], articles, given_names)
    write_pack(WORD_WEIGHTS.path(build), weights._asdict())
    return PartResult([])


def _word_counts(build: Build, partitions: int, first: int, end: int) -> Table:
    """Returns the whole wiki's counts of a range of terms. The words of held-out articles alone have none."""
    parts = []
    for partition in range(partitions):
        sent = read_pack(numbered(scratch(build.annotations), "words", partition))
        parts.append(take(sent, np.arange(*sent["term"].searchsorted([first, end]))))
    words = concatenate(parts)
    words = sort_by(words := where(words, words["tokens"] > 0), words["term"])
    offsets = run_offsets(words["term"])
    return {
        "term": words["term"][offsets[:-1]],
        "articles": sum_runs(words["articles"], offsets).astype(np.int32),
        "tokens": sum_runs(words["tokens"], offsets),
    }


def describe_entities(build: Build, partitions: int, bucket: int) -> PartResult:
    """Stores the rows of one bucket's entities, and sends their names to the mentions' buckets."""
    entities = receive_rows(build.annotations, "named", partitions, "key", bucket, build.buckets)
    entities = take(entities, np.unique(entities["key"], return_index=True)[1])
    links = receive_rows(build.annotations, "inlinks", partitions, "entity", bucket, build.buckets)
    rows, words = find_all(entities["key"], links["entity"]), WORD_WEIGHTS.read(build)
    entities["popularity"] = np.bincount(rows, minlength=len(entities["key"])).astype(np.int32)
    titles, links = TitleTokens(build.analyzer, strings_of(entities, "title")), links_for_profiles(links)
    entities = with_title_columns(entities, titles, words.given_names)
    whole = with_profiles(build, Corpus(build.corpus), entities, links)
    entities = profiles.pruned(whole, HELD_OUT_RULE.read(build).thrift).columns()

    part = numbered(scratch(build.annotations), "entities", bucket)
    write_pack(part, entities)
    names = send_rows(build.annotations, "entity-names", bucket, names_of(build.site, titles, entities), "mention")
    return PartResult([part, names, INLINKS.write(build, bucket, links)], {"entities": len(entities["key"])})


def with_title_columns(entities: Table, titles: TitleTokens, given_names: Array) -> Table:
    """Adds what follows from the words of some entities' titles."""
    # A page says whether it is about a person. Of a missing page there is only the title to go by.
    guessed = look_like_people(titles.tokens, titles.starts, titles.name_ends, given_names)
    return entities | {"is_person": entities["is_person"] | guessed & (entities["page_id"] == 0)} | titles.columns()


def links_for_profiles(links: Table) -> Table:
    """Returns each entity's `first_links` of lowest stable hash."""
    links = sort_by(links, links["entity"], scramble(links["article"] ^ links["entity"]))
    return where(links, ranks_in_runs(links["entity"]) < profiles.MAX_LINKS)


def with_profiles(build: Build, corpus: Corpus, entities: Table, links: Table) -> EntityTable:
    """Returns some sorted entities with their whole profiles, from their pages and their `links_for_profiles`."""
    pages = prose_of(build, corpus, entities["key"])
    pages |= {"end": np.minimum(pages["end"], pages["start"] + profiles.PAGE_WORDS)}
    pages |= {"row": np.arange(len(pages["end"])), "is_page": pages["end"] > pages["start"]}
    pages = where(pages, pages["is_page"])
    links = links | {"end": links["start"] + links["length"], "row": find_all(entities["key"], links["entity"])}
    sources = concatenate([pages, links | {"is_page": np.zeros(len(links["row"]), bool)}])
    sources = sort_by(sources, sources["row"])
    contexts = corpus.contexts(sources["partition"], sources["start"], sources["end"], profiles.LINK_SIDE_WORDS)
    offsets = offsets_of(np.bincount(sources["row"], minlength=len(entities["key"])))
    profile = profiles.summarise(contexts, sources["is_page"], offsets, WORD_WEIGHTS.read(build).idf)
    columns = dict(zip(("profile_offsets", "profile", "profile.weight"), profile, strict=True))
    return EntityTable.from_columns(entities | columns)


def names_of(site: Site, titles: TitleTokens, entities: Table) -> Table:
    """Returns the rows of the names that some entities' own titles give them."""
    tokens, named, breaks = titles.tokens, {"entity": entities["key"]}, np.flatnonzero(titles.tokens.gaps != OPEN)
    # "Product:Falcon" is called "Falcon", if that is a namespace, and "Paris, Texas" is called "Paris".
    starts = titles.starts
    if site.content_namespaces:
        has_prefix = np.array([site.namespace_of(title) > 0 for title in strings_of(entities, "title")], bool)
        starts = np.where(has_prefix, _first_after(breaks, starts, titles.name_ends), starts)
    first_break = _first_after(breaks, starts, titles.name_ends)
    is_surname = entities["is_person"] & (first_break - starts >= 2)
    is_surname[is_surname] = tokens.cases[first_break[is_surname] - 1] == CAPITALISED
    is_bare = (titles.name_ends < titles.ends) | (starts > titles.starts)
    return concatenate(
        [
            name_rows(tokens, titles.starts, titles.ends, named, TITLE),
            name_rows(tokens, starts, titles.name_ends, named, BARE_TITLE, is_bare),
            name_rows(tokens, starts, first_break, named, SHORT_TITLE, first_break < titles.name_ends),
            name_rows(tokens, first_break - 1, first_break, named, SURNAME, is_surname),
        ]
    )


def _first_after(positions: Array, starts: Array, ends: Array) -> Array:
    following = np.append(positions, np.iinfo(np.int64).max)[np.searchsorted(positions, starts, side="right")]
    return np.minimum(following, ends)
