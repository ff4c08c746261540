"""An entity's type, description and other names are gathered from its page and from the links to it."""

import numpy as np

from mentionary.arrays import NO_ROWS, Array, lengths_of, ranks_in_runs, run_offsets, text_keys
from mentionary.artefacts.artefact import Base
from mentionary.artefacts.builds import Build
from mentionary.corpus.articles import Articles
from mentionary.entity_types import type_model as m
from mentionary.entity_types.seeds import CONCEPT, OTHER, PERSON, PLACE, Seeder, has_seeds, users_types
from mentionary.kb.entities import EntityTable
from mentionary.kb.entity_facts import NAME_SEPARATOR, NO_TYPE
from mentionary.records import TYPES
from mentionary.tables import Table, sort_by, string_column, strings_of, take, where
from mentionary.text.analyzer import Tokens
from mentionary.text.codes import LOWER_CASE, SENTENCE, SHOUTED
from mentionary.text.phrases import describe

ALIASES_KEPT = 10
# A few categories put pages "in" what is no place, such as a war, so a popular entity needs more of them.
_MIN_PAGES_IN_A_PLACE, _LINKS_FOR_A_PAGE_IN_A_PLACE = 2, 50
_TITLE_SAY = 1.5  # beside the context of each link


def facts_of_pages(seeder: Seeder, pages: Table) -> Table:
    """Returns the `entity`, the `seed` and the `description` of some articles."""
    seeds = map(seeder.of_page, pages["templates"].tolist(), pages["categories"].tolist(), pages["is_person"].tolist())
    facts = {"entity": pages["entity"], "seed": np.array(list(seeds), np.uint8)}
    return facts | string_column("description", pages["description"].tolist())


def places_named_by(seeder: Seeder, pages: Table) -> Array:
    """Returns the key of each title that some articles' categories name as a place, once for each article."""
    return text_keys([place for each in pages["categories"].tolist() for place in seeder.places_in(each)])


def titles_typed_by_user(build: Build) -> Array:
    """Returns the key of each title in a user's table of types."""
    return text_keys([build.site.article_title(title) or title for title in users_types(build)["title"]])


def anchors_in(articles: Articles, links: Table, entities: EntityTable, shard: Table) -> Table:
    """Returns each distinct anchor of some links with its counts, and then each redirect, which counts as two."""
    tokens = articles.tokens
    phrases = describe(tokens, links["start"], links["end"])
    _, firsts, numbers = np.unique(links["entity"] ^ phrases.caseless, return_index=True, return_inverse=True)
    shows_case = links["in_prose"] & (tokens.gaps[links["start"]] < SENTENCE)
    is_lower = (tokens.cases[links["start"]] == LOWER_CASE) & (tokens.cases[links["end"] - 1] == LOWER_CASE)
    own, spellings = take(links, firsts), strings_of(shard, "spellings")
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


def gather_facts(
    build: Build, entities: EntityTable, pages: Table, anchors: Table, places: Array, typed: Array
) -> tuple[Table, Table]:
    """Returns some entities' seeds, and their descriptions and other names, from what the functions above give.

    `places` and `typed` are the entities that those titles lead to.
    """
    size, page_rows, anchors["row"] = (
        len(entities.keys),
        entities.rows_of(pages["entity"]),
        entities.rows_of(anchors["entity"]),
    )
    anchors = where(anchors, anchors["row"] >= 0)
    seeds = np.array(list(map(Seeder(build).of_title, entities.titles(np.arange(size)))), np.uint8)
    pages_in = np.bincount(entities.rows_of(places) + 1, minlength=size + 1)[1:]
    seeds[(seeds == NO_TYPE) & entities.is_person] = PERSON
    seeds[page_rows] = np.where(pages["seed"] == NO_TYPE, seeds[page_rows], pages["seed"])
    is_place = pages_in >= np.maximum(_MIN_PAGES_IN_A_PLACE, entities.popularity / _LINKS_FOR_A_PAGE_IN_A_PLACE)
    seeds[is_place & np.isin(seeds, (NO_TYPE, OTHER))] = PLACE
    # A page on ordinary things, such as `Bank`, is in the categories of its kind, but is linked in lower case.
    lower_case_lead = np.bincount(anchors["row"], anchors["lower_case_lead"], size)
    seeds[lower_case_lead > 0] = CONCEPT
    for row, kind in zip(entities.rows_of(typed).tolist(), users_types(build)["title"].values(), strict=True):
        if row >= 0:
            seeds[row] = TYPES.index(kind)
    if not has_seeds(build):
        seeds[:] = NO_TYPE
    descriptions = dict(zip(page_rows.tolist(), strings_of(pages, "description"), strict=True))
    texts = string_column("description", [descriptions.get(row, "") for row in range(size)])
    texts |= string_column("aliases", _aliases(anchors, size))
    return {"seed": seeds, "is_capitalised": lower_case_lead < 0}, texts


def _aliases(anchors: Table, entities: int) -> list[str]:
    anchors = where(anchors, lengths_of(anchors["text_offsets"]) > 0)
    anchors = sort_by(anchors, anchors["row"], anchors["key"], -anchors["count"])
    offsets = run_offsets(anchors["row"], anchors["key"])
    counts = np.diff(np.append(0, np.cumsum(anchors["count"]))[offsets])
    anchors = where(take(anchors, offsets[:-1]) | {"count": counts}, counts > 1)  # one link may be a slip
    anchors = sort_by(anchors, anchors["row"], -anchors["count"])
    anchors, by_row = where(anchors, ranks_in_runs(anchors["row"]) < ALIASES_KEPT), dict[int, list[str]]()
    for row, text in zip(anchors["row"].tolist(), strings_of(anchors, "text"), strict=True):
        by_row.setdefault(row, []).append(text)
    return [NAME_SEPARATOR.join(by_row.get(row, ())) for row in range(entities)]


def link_features(base: Base, tokens: Tokens, shard: Table, links: Table) -> Array:
    """Returns the type model's features of some links. The shard spells their tokens."""
    spellings = {name: shard[name] for name in ("spellings", "spellings_offsets")}
    last_words = strings_of(take(spellings, tokens.codes[links["end"] - 1]), "spellings")
    return m.use_features(base, tokens, links["start"], links["end"], last_words)


def logits_by_entity(base: Base, tokens: Tokens, shard: Table, links: Table) -> Table:
    """Returns the sum of the `logits` of some links' contexts, for each `entity`."""
    links = links if has_seeds(base.build) else take(links, NO_ROWS)
    logits = m.type_logits(base[m.TYPE_MODEL], m.without_name(link_features(base, tokens, shard, links)))
    keys, numbers = np.unique(links["entity"], return_inverse=True)
    return {"entity": keys, "logits": _sums(numbers, logits, len(keys))}


def types_of(base: Base, entities: EntityTable, seeds: Table, links: Table) -> Array:
    """Returns each entity's seed, or else the type that its title and its `logits_by_entity` add up to."""
    types = seeds["seed"].copy()
    if has_seeds(base.build):
        rows = np.flatnonzero(types == NO_TYPE)
        features, is_ordinary = m.title_features(base, titles := entities.titles(rows))
        by_title = m.type_logits(base[m.TYPE_MODEL], features)
        by_links = _sums(entities.rows_of(links["entity"]), links["logits"], len(types))[rows]
        named = (_TITLE_SAY * by_title + by_links).argmax(axis=1)
        types[rows] = np.where(is_ordinary & ~seeds["is_capitalised"][rows], CONCEPT, named)
        types[rows[np.fromiter(map(Seeder(base.build).is_date_or_currency, titles), bool)]] = OTHER
    return types


def _sums(rows: Array, logits: Array, size: int) -> Array:
    return np.column_stack([np.bincount(rows, column, size) for column in logits.T]).astype(np.float32)
