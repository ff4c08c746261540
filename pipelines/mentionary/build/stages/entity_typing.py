"""The steps of `train-mentions` that gather each entity's facts, and spread types from the pages that state one.

The type model learns from the titles of seeded entities and from the links to them. Any other entity then has the type
that the model gives its own title and links.
"""

from pathlib import Path

import numpy as np

from mentionary.arrays import KEY_MASK, Array, bucket_slice, lengths_of, ranks_in_runs, run_offsets, scramble, text_keys
from mentionary.artefacts.artefact import Base
from mentionary.artefacts.builds import Build
from mentionary.artefacts.parts import PartResult, receive_rows, scratch, send_rows
from mentionary.build.executor.stage_steps import StageSteps, step
from mentionary.corpus.articles import Articles, read_articles
from mentionary.corpus.partitions import Corpus
from mentionary.corpus.titles import TITLES, follow
from mentionary.entity_types import type_model as m
from mentionary.entity_types.seeds import CONCEPT, ORGANISATION, OTHER, PERSON, PLACE, Seeder, has_seeds, users_types
from mentionary.kb.entities import ENTITIES, EntityTable
from mentionary.kb.entity_facts import ENTITY_FACTS, NAME_SEPARATOR, NO_TYPE
from mentionary.kb.entity_search import SEARCH_INDEX, index_for_search
from mentionary.records import TYPES
from mentionary.storage.layout import numbered
from mentionary.storage.packs import gather_packs, read_pack, write_pack
from mentionary.storage.parquet import read_parquet
from mentionary.tables import Table, sort_by, string_column, strings_of, take, where
from mentionary.text import phrases as p
from mentionary.text.codes import LOWER_CASE, SENTENCE, SHOUTED

_ALIASES_KEPT = 10
# About so many links to one entity are examples, and about so many examples are kept in all.
_LINKS_AN_ENTITY, _MAX_EXAMPLES = 12, 3_000_000
# A few categories put pages "in" what is no place, such as a war, so a popular entity needs more of them.
_MIN_PAGES_IN_A_PLACE, _LINKS_FOR_A_PAGE_IN_A_PLACE = 2, 50
_SURNAME_SHARE, _FIRST_WORD_SHARE = 0.5, 0.3
_TITLE_SAY = 1.5  # beside the context of each link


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
    articles, seeder = read_articles(build, partition), Seeder(build)
    pages = articles.pages | read_parquet(Corpus(build.corpus).pages_path(partition), ["categories", "description"])
    own = where(pages, pages["is_article"])
    seeds = map(seeder.of_page, own["templates"].tolist(), own["categories"].tolist(), own["is_person"].tolist())
    facts = {"entity": own["entity"], "seed": np.array(list(seeds), np.uint8)}
    facts |= string_column("description", own["description"].tolist())
    named = [place for each in own["categories"].tolist() for place in seeder.places_in(each)]
    places = follow(TITLES.read(build), text_keys(named))[0]
    return PartResult(
        [
            send_rows(build.models, "places", partition, {"entity": places[places != 0]}, "entity"),
            send_rows(build.models, "page-facts", partition, facts, "entity"),
            send_rows(build.models, "anchors", partition, _anchors(build, articles, partition), "entity"),
        ]
    )


def _anchors(build: Build, articles: Articles, partition: int) -> Table:
    """Returns each distinct anchor of an entity with its counts, and then each redirect, which counts as two links."""
    tokens, links, entities = articles.tokens, _links(articles), ENTITIES.read(build)
    phrases = p.describe(tokens, links["start"], links["end"])
    _, firsts, numbers = np.unique(links["entity"] ^ phrases.caseless, return_index=True, return_inverse=True)
    shows_case = links["in_prose"] & (tokens.gaps[links["start"]] < SENTENCE)
    is_lower = (tokens.cases[links["start"]] == LOWER_CASE) & (tokens.cases[links["end"] - 1] == LOWER_CASE)
    own, spellings = take(links, firsts), _spellings(build, partition)
    is_alias = phrases.mentions[firsts] != entities.name_keys[entities.rows_of(own["entity"])]
    # `GDP` does not show how `Gross domestic product` is written.
    shows_case &= ~(is_alias[numbers] & (phrases.shapes == SHOUTED))
    texts = [
        " ".join(spellings[code] for code in tokens.codes[start:end].tolist()) if is_wanted else ""
        for start, end, is_wanted in zip(own["start"].tolist(), own["end"].tolist(), is_alias.tolist(), strict=True)
    ]
    redirects = where(articles.pages, (articles.pages["redirect_key"] != 0) & (articles.pages["entity"] != 0))
    texts, each = texts + redirects["title"].tolist(), np.ones(len(redirects["entity"]))
    return {
        "entity": np.append(own["entity"], redirects["entity"]),
        "key": text_keys([text.lower() for text in texts]),
        "count": np.append(np.bincount(numbers), 2 * each),
        "lower_case_lead": np.append(np.bincount(numbers, shows_case * (2 * is_lower - 1)), 0 * each),
        **string_column("text", texts),
    }


def _gather_facts(build: Build, partitions: int, bucket: int) -> PartResult:
    entities, seeder = _bucket_entities(build, bucket), Seeder(build)
    pages, anchors, places = (
        receive_rows(build.models, name, partitions, "entity", bucket, build.buckets)
        for name in ("page-facts", "anchors", "places")
    )
    size, page_rows, anchors["row"] = (
        len(entities.keys),
        entities.rows_of(pages["entity"]),
        entities.rows_of(anchors["entity"]),
    )
    anchors = where(anchors, anchors["row"] >= 0)
    seeds = np.array(list(map(seeder.of_title, entities.titles(np.arange(size)))), np.uint8)
    pages_in = np.bincount(entities.rows_of(places["entity"]) + 1, minlength=size + 1)[1:]
    seeds[(seeds == NO_TYPE) & entities.is_person] = PERSON
    seeds[page_rows] = np.where(pages["seed"] == NO_TYPE, seeds[page_rows], pages["seed"])
    is_place = pages_in >= np.maximum(_MIN_PAGES_IN_A_PLACE, entities.popularity / _LINKS_FOR_A_PAGE_IN_A_PLACE)
    seeds[is_place & np.isin(seeds, (NO_TYPE, OTHER))] = PLACE
    # A page on ordinary things, such as `Bank`, is in the categories of its kind, but is linked in lower case.
    lower_case_lead = np.bincount(anchors["row"], anchors["lower_case_lead"], size)
    seeds[lower_case_lead > 0] = CONCEPT
    given = users_types(build)["title"]
    keys = follow(TITLES.read(build), text_keys([build.site.article_title(title) or title for title in given]))[0]
    for row, kind in zip(entities.rows_of(keys).tolist(), given.values(), strict=True):
        if row >= 0:
            seeds[row] = TYPES.index(kind)
    if not has_seeds(build):
        seeds[:] = NO_TYPE
    descriptions = dict(zip(page_rows.tolist(), strings_of(pages, "description"), strict=True))
    texts = string_column("description", [descriptions.get(row, "") for row in range(size)])
    files = [numbered(scratch(build.models), name, bucket) for name in ("seeds", "texts")]
    write_pack(files[0], {"seed": seeds, "is_capitalised": lower_case_lead < 0})
    write_pack(files[1], texts | string_column("aliases", _aliases(anchors, size)))
    return PartResult(files, {"entities with a seed of their type": np.sum(seeds != NO_TYPE)})


def _aliases(anchors: Table, entities: int) -> list[str]:
    anchors = where(anchors, lengths_of(anchors["text_offsets"]) > 0)
    anchors = sort_by(anchors, anchors["row"], anchors["key"], -anchors["count"])
    offsets = run_offsets(anchors["row"], anchors["key"])
    counts = np.diff(np.append(0, np.cumsum(anchors["count"]))[offsets])
    anchors = where(take(anchors, offsets[:-1]) | {"count": counts}, counts > 1)  # one link may be a slip
    anchors = sort_by(anchors, anchors["row"], -anchors["count"])
    anchors, by_row = where(anchors, ranks_in_runs(anchors["row"]) < _ALIASES_KEPT), dict[int, list[str]]()
    for row, text in zip(anchors["row"].tolist(), strings_of(anchors, "text"), strict=True):
        by_row.setdefault(row, []).append(text)
    return [NAME_SEPARATOR.join(by_row.get(row, ())) for row in range(entities)]


def _collect_examples(build: Build, share: float, partition: int) -> PartResult:
    """Stores a sample of the links to seeded entities, and those entities' titles, each once."""
    base, articles, seeds = Base(build), read_articles(build, partition), read_pack(_seeds_path(build))["seed"]
    entities, links = base[ENTITIES], _links(articles)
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
    features, draws = (
        _link_features(base, articles, partition, links),
        np.random.default_rng(0).random((2, len(labels))),
    )
    is_other_text = draws[0] < 0.5
    for kind, start, share in (
        (PERSON, links["end"] - 1, _SURNAME_SHARE),
        (ORGANISATION, links["start"], _FIRST_WORD_SHARE),
    ):
        is_cut = is_other_text & (labels == kind) & (draws[1] < share)
        words = _link_features(base, articles, partition, where({"start": start, "end": start + 1}, is_cut))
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
    links = _links(articles)
    links = where(links, (seeds[base[ENTITIES].rows_of(links["entity"])] == NO_TYPE) & has_seeds(build))
    logits = m.type_logits(base[m.TYPE_MODEL], m.without_name(_link_features(base, articles, partition, links)))
    keys, numbers = np.unique(links["entity"], return_inverse=True)
    sums = {"entity": keys, "logits": _sums(numbers, logits, len(keys))}
    return PartResult([send_rows(build.models, "link-types", partition, sums, "entity")])


def _type_bucket(build: Build, partitions: int, bucket: int) -> PartResult:
    base, entities = Base(build), _bucket_entities(build, bucket)
    seeds = read_pack(numbered(scratch(build.models), "seeds", bucket))
    types = seeds["seed"].copy()
    if has_seeds(build):
        links = receive_rows(build.models, "link-types", partitions, "entity", bucket, build.buckets)
        rows = np.flatnonzero(types == NO_TYPE)
        features, is_ordinary = m.title_features(base, titles := entities.titles(rows))
        by_title = m.type_logits(base[m.TYPE_MODEL], features)
        by_links = _sums(entities.rows_of(links["entity"]), links["logits"], len(types))[rows]
        named = (_TITLE_SAY * by_title + by_links).argmax(axis=1)
        types[rows] = np.where(is_ordinary & ~seeds["is_capitalised"][rows], CONCEPT, named)
        types[rows[np.fromiter(map(Seeder(build).is_date_or_currency, titles), bool)]] = OTHER
    path = numbered(scratch(build.models), "facts", bucket)
    write_pack(path, {"type": types} | read_pack(numbered(scratch(build.models), "texts", bucket)))
    return PartResult([path])


def _links(articles: Articles) -> Table:
    links = articles.evidence
    return where(links, (links["end"] > links["start"]) & (links["end"] - links["start"] <= p.MAX_MENTION_WORDS))


def _link_features(base: Base, articles: Articles, partition: int, links: Table) -> Array:
    stored = read_pack(Corpus(base.build.corpus).tokens_path(partition))
    spellings = {name: stored[name] for name in ("spellings", "spellings_offsets")}
    last_words = strings_of(take(spellings, articles.tokens.codes[links["end"] - 1]), "spellings")
    return m.use_features(base, articles.tokens, links["start"], links["end"], last_words)


def _spellings(build: Build, partition: int) -> list[str]:
    return strings_of(read_pack(Corpus(build.corpus).tokens_path(partition)), "spellings")


def _sums(rows: Array, logits: Array, size: int) -> Array:
    return np.column_stack([np.bincount(rows, column, size) for column in logits.T]).astype(np.float32)


def _bucket_entities(build: Build, bucket: int) -> EntityTable:
    entities = ENTITIES.read(build)
    rows = bucket_slice(entities.keys, bucket, build.buckets)
    return entities.take(np.arange(rows.start, rows.stop))


def _seeds_path(build: Build) -> Path:
    return scratch(build.models) / "seeds.pack"
