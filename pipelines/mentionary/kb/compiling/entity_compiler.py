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
from mentionary.corpus.articles import read_articles
from mentionary.corpus.partitions import Corpus
from mentionary.corpus.titles import MISSING
from mentionary.kb import profiles
from mentionary.kb.aliases import BARE_TITLE, SHORT_TITLE, SURNAME, TITLE
from mentionary.kb.compiling.alias_compiler import name_rows
from mentionary.kb.title_tokens import TitleTokens, bare_entities
from mentionary.storage.layout import numbered
from mentionary.storage.object_store import exists
from mentionary.storage.packs import read_pack, write_pack
from mentionary.tables import Table, concatenate, sort_by, strings_of, take, where
from mentionary.text.codes import CAPITALISED, OPEN, WORD
from mentionary.text.spans import look_like_people
from mentionary.text.word_weights import count_articles, weigh_words

_PARTITIONS_A_RANGE = 64  # a large wiki's words are added up a range of terms at a time


def list_entities(build: Build, partition: int) -> PartResult:
    """Sends each entity's title, and the links to it, to its bucket. It counts the partition's words too."""
    articles = read_articles(build, partition, with_targets=True)
    pages, links = articles.pages, articles.evidence
    own = where(pages, pages["is_article"])
    with_pages = bare_entities(own["entity"], own["title"].tolist()) | {
        "page_id": own["page_id"],
        "qid": own["qid"],
        "is_person": own["is_person"],
        "partition": np.full(len(own["qid"]), partition, np.int32),
        "start": own["start"].astype(np.int32),
        "end": np.where(own["is_held_out"], own["start"], own["prose_end"]).astype(np.int32),
    }
    # A missing page is named by the links, and the redirects, that lead straight to it.
    by_link = (links["status"] == MISSING) & (links["entity"] == links["target_key"])
    by_redirect = (pages["entity"] != 0) & (pages["entity"] == pages["redirect_key"])
    keys, firsts = np.unique(np.append(links["entity"][by_link], pages["entity"][by_redirect]), return_index=True)
    missing = bare_entities(keys, np.append(links["target"][by_link], pages["redirect"][by_redirect])[firsts].tolist())

    links = sort_by(links, links["entity"], links["article"], links["start"])
    links = where(links, run_starts(links["entity"], links["article"]))
    inlinks = {name: links[name] for name in ("entity", "article", "start", "end")}
    inlinks["partition"] = np.full(len(links["start"]), partition, np.int32)

    terms, numbers = np.unique(articles.tokens.vocabulary[:, WORD].astype(np.uint32), return_inverse=True)
    read = where(pages, pages["is_evidence"])
    in_articles, in_all = count_articles(numbers[articles.tokens.codes], read["start"], read["prose_end"], len(terms))
    words = {"term": terms, "articles": in_articles, "tokens": in_all}
    files = [
        send_rows(build.annotations, "named", partition, concatenate([with_pages, missing]), "key"),
        send_rows(build.annotations, "inlinks", partition, inlinks, "entity"),
        send_rows(build.annotations, "words", partition, words, "term"),
        send_rows(build.annotations, "first-words", partition, _first_words(build, own), "term"),
    ]
    return PartResult(files, {**articles.dropped, "held-out articles": int(own["is_held_out"].sum())})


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
    links["row"] = find_all(entities["key"], links["entity"])
    entities["popularity"] = np.bincount(links["row"], minlength=len(entities["key"])).astype(np.int32)
    titles = TitleTokens(build.analyzer, strings_of(entities, "title"))
    # A page says whether it is about a person. Of a missing page there is only the title to go by.
    guessed = look_like_people(titles.tokens, titles.starts, titles.name_ends, WORD_WEIGHTS.read(build).given_names)
    entities["is_person"] |= guessed & (entities["page_id"] == 0)
    entities |= titles.columns() | _profiles(build, entities, links)

    part = numbered(scratch(build.annotations), "entities", bucket)
    write_pack(part, entities)
    names = send_rows(build.annotations, "entity-names", bucket, _names(titles, entities), "mention")
    return PartResult([part, names], {"entities": len(entities["key"])})


def _profiles(build: Build, entities: Table, links: Table) -> Table:
    links = sort_by(links, links["row"], scramble(links["article"] ^ links["entity"]))
    links = where(links, ranks_in_runs(links["row"]) < profiles.MAX_LINKS)
    links["is_page"] = np.zeros(len(links["row"]), bool)
    rows = np.flatnonzero(entities["end"] > entities["start"])
    pages = {name: entities[name][rows] for name in ("partition", "start", "end")}
    pages |= {"row": rows, "is_page": np.ones(len(rows), bool)}
    pages["end"] = np.minimum(pages["end"], pages["start"] + profiles.PAGE_WORDS)
    sources = concatenate([pages, links])
    sources = sort_by(sources, sources["row"])
    contexts = Corpus(build.corpus).contexts(
        sources["partition"], sources["start"], sources["end"], profiles.LINK_SIDE_WORDS
    )
    offsets = offsets_of(np.bincount(sources["row"], minlength=len(entities["key"])))
    profile = profiles.summarise(contexts, sources["is_page"], offsets, WORD_WEIGHTS.read(build).idf)
    return dict(zip(("profile_offsets", "profile", "profile.weight"), profile, strict=True))


def _names(titles: TitleTokens, entities: Table) -> Table:
    tokens, starts, keys = titles.tokens, titles.starts, entities["key"]
    # "Paris, Texas" is called "Paris".
    first_break = _first_after(np.flatnonzero(tokens.gaps != OPEN), starts, titles.name_ends)
    is_surname = entities["is_person"] & (first_break - starts >= 2)
    is_surname[is_surname] = tokens.cases[first_break[is_surname] - 1] == CAPITALISED
    return concatenate(
        [
            name_rows(tokens, starts, titles.ends, keys, TITLE),
            name_rows(tokens, starts, titles.name_ends, keys, BARE_TITLE, titles.name_ends < titles.ends),
            name_rows(tokens, starts, first_break, keys, SHORT_TITLE, first_break < titles.name_ends),
            name_rows(tokens, first_break - 1, first_break, keys, SURNAME, is_surname),
        ]
    )


def _first_after(positions: Array, starts: Array, ends: Array) -> Array:
    following = np.append(positions, np.iinfo(np.int64).max)[np.searchsorted(positions, starts, side="right")]
    return np.minimum(following, ends)
