"""Changed pages add, alter and remove entities, with their profiles and their facts."""

from itertools import islice
from typing import NamedTuple

import numpy as np

from mentionary.arrays import NO_ROWS, Array, distinct, find_all, offsets_of, pick, spread
from mentionary.artefacts.artefact import Base
from mentionary.artefacts.basis import HELD_OUT_RULE, WORD_WEIGHTS
from mentionary.artefacts.builds import Build
from mentionary.corpus.articles import Articles
from mentionary.corpus.page_rows import BACKLINKS, INLINKS
from mentionary.corpus.titles import follow
from mentionary.entity_types import fact_gathering as facts
from mentionary.entity_types.seeds import CONCEPT, Seeder
from mentionary.kb import profiles
from mentionary.kb.base_segment import BaseSegment
from mentionary.kb.changed.changed_pages import ChangedPages
from mentionary.kb.compiling.entity_compiler import links_for_profiles, names_of, with_profiles, with_title_columns
from mentionary.kb.entities import ENTITIES, EntityTable
from mentionary.kb.entity_facts import NAME_SEPARATOR
from mentionary.kb.segments import joined_by_key, rows_with
from mentionary.kb.title_tokens import TitleTokens
from mentionary.tables import Table, string_at, string_column, strings_of, take, where
from mentionary.updates.catching_up.contributions import Contribution, Delta, drifted
from mentionary.updates.catching_up.heirs import Heirs
from mentionary.updates.catching_up.page_store import PageStore

PROFILE_DRIFT = "profile-drift"


class EntityChanges(NamedTuple):
    """The entities that a change touches."""

    old: EntityTable  # those that there were
    new: EntityTable  # those that there are
    rewritten: Array  # the keys of those that are new, or whose page has changed

    @property
    def gone(self) -> Array:
        return np.setdiff1d(self.old.keys, self.new.keys)

    @property
    def added(self) -> Array:
        return np.setdiff1d(self.new.keys, self.old.keys)

    def retitled(self) -> Array:
        """Returns the keys of those that are new, or have moved."""
        sides = self.old, self.new
        kept = np.intersect1d(self.rewritten, self.old.keys)
        titles = (np.array(each.titles(each.rows_of(kept)), object) for each in sides)
        return distinct(self.added, kept[np.not_equal(*titles)])


def changed_entities(
    wiki: BaseSegment,
    store: PageStore,
    sides: tuple[Contribution, Contribution],
    links: Delta,
    changed: Array,
    heirs: Heirs,
) -> EntityChanges:
    """Returns the entities that some `changed` pages touch, with their old profiles. The store is the new one."""
    before, after = sides
    named = take(after.named, np.unique(after.named["key"], return_index=True)[1])
    keys = distinct(links.both("entity"), np.setxor1d(before.named["key"], named["key"]), changed, *heirs)
    old = wiki.entity_rows(NO_ROWS, keys)[0]
    is_rewritten = (find_all(changed, named["key"]) >= 0) | ~wiki.has(named["key"])
    own = where(named, is_rewritten)
    titles = TitleTokens(wiki.base.analyzer, strings_of(own, "title"))
    own = with_title_columns(own, titles, wiki.base[WORD_WEIGHTS].given_names)
    own |= _old_profiles(old, own["key"]) | {"popularity": pick(old.popularity, old.rows_of(own["key"]))}
    is_kept = (find_all(changed, old.keys) < 0) & (find_all(heirs.gone, old.keys) < 0)
    new = joined_by_key(EntityTable.from_columns(own), old.take(np.flatnonzero(is_kept)))
    lost, gained = (np.bincount(new.rows_of(side["entity"]) + 1, minlength=len(new.keys) + 1)[1:] for side in links)
    bequeathed = pick(old.popularity, old.rows_of(heirs.gone))
    inherited = np.bincount(new.rows_of(heirs.heirs) + 1, bequeathed, len(new.keys) + 1)[1:]
    new = new._replace(popularity=(new.popularity + inherited + gained - lost).astype(np.int32))
    # A missing page is an entity while a link or a redirect leads to it.
    unlinked = new.keys[(new.page_ids == 0) & (new.popularity <= 0)]
    redirects = store.rows_of(BACKLINKS, unlinked[store.holders_of(unlinked) == 0])
    unnamed = np.setdiff1d(unlinked, redirects["title"][redirects["is_redirect"]])
    return EntityChanges(old, new.take(np.flatnonzero(find_all(unnamed, new.keys) < 0)), own["key"])


def _old_profiles(old: EntityTable, keys: Array) -> Table:
    rows = old.rows_of(keys)
    firsts, ends = pick(old.profile_offsets, rows), np.where(rows >= 0, old.profile_offsets[rows + 1], 0)
    items = spread(firsts, ends)
    return {
        "profile_offsets": offsets_of(ends - firsts),
        "profile": old.profile_terms[items],
        "profile.weight": old.profile_weights[items],
    }


def with_new_profiles(
    base: Base, store: PageStore, entities: EntityChanges, links: Delta
) -> tuple[EntityTable, EntityTable, Table]:
    """Returns all the touched entities, the whole profiles that were due, and what a source notes of the rest."""
    new, (keys, counts) = entities.new, links.articles_by("entity")
    changes, is_rewritten = pick(counts, find_all(keys, new.keys)), find_all(entities.rewritten, new.keys) >= 0
    is_due, waiting = drifted(store, PROFILE_DRIFT, new.keys, changes, new.popularity, is_rewritten)
    if base.build.adopted:  # most of the links that gave a profile are not at hand
        is_due &= (is_rewritten & (new.page_ids > 0)) | (base[ENTITIES].rows_of(new.keys) < 0)
    due = where(new.columns(), is_due)
    inlinks = links_for_profiles(store.rows_of(INLINKS, due["key"]))
    profiled = with_profiles(base.build, store.corpus, due, inlinks)
    return joined_by_key(profiles.pruned(profiled, base[HELD_OUT_RULE].thrift), new), profiled, waiting


def entity_names(build: Build, entities: EntityTable, keys: Array) -> Table:
    """Returns the names that the titles give, of those of some entities that a table has."""
    own = rows_with(entities, keys).columns()
    return names_of(build.live_site, TitleTokens(build.analyzer, strings_of(own, "title")), own)


def changed_facts(
    wiki: ChangedPages, now: ChangedPages, before: Contribution, after: Contribution, entities: EntityChanges
) -> Table:
    """Returns the facts of the entities that are rewritten, or have gained or lost a redirect.

    All the links to a new entity are in the pages at hand. An older one keeps what its other links have shown.
    """
    base, articles, seeder = wiki.base, after.articles, Seeder(wiki.base.build)
    had, has = (_redirects(side.articles) for side in (before, after))
    own = now.entities_for(np.append(entities.rewritten, np.array([key for key, _ in had ^ has], np.int64)))
    pages, old_pages = (
        facts.facts_of_pages(seeder, where(each, each["is_article"] & (own.rows_of(each["entity"]) >= 0)))
        for each in (articles.pages, before.articles.pages)
    )
    links, shard = where(articles.anchors, own.rows_of(articles.anchors["entity"]) >= 0), after.texts.words
    places, typed = (
        follow(now.titles_for(titles), titles)[0]
        for titles in (
            facts.places_named_by(seeder, where(articles.pages, articles.pages["is_article"])),
            facts.titles_typed_by_user(base.build),
        )
    )
    anchors = facts.anchors_in(articles, links, own, shard)
    seeds, texts = facts.gather_facts(base.build, own, pages, anchors, places, typed)
    types = facts.types_of(base, own, seeds, facts.logits_by_entity(base, articles.tokens, shard, links))

    descriptions, aliases = strings_of(texts, "description"), strings_of(texts, "aliases")
    seeds_now, seeds_then = (
        dict(zip(each["entity"].tolist(), each["seed"].tolist(), strict=True)) for each in (pages, old_pages)
    )
    has_all_links = (
        np.bincount(own.rows_of(after.inlinks["entity"]) + 1, minlength=len(own.keys) + 1)[1:] == own.popularity
    )
    for row in np.flatnonzero(wiki.has(own.keys)).tolist():
        key = own.keys.item(row)
        old, place = wiki.facts_of(key)
        says_more = seeds_now.get(key) != seeds_then.get(key) and old["type"][place] != CONCEPT
        if key not in seeds_now or not (has_all_links[row] or says_more):
            types[row] = old["type"][place]
        if key not in seeds_now:
            descriptions[row] = string_at(old, "description", place)
        kept = [each for each in string_at(old, "aliases", place).split(NAME_SEPARATOR) if (key, each) not in had]
        names = dict.fromkeys(filter(None, [*kept, *aliases[row].split(NAME_SEPARATOR)]))
        aliases[row] = NAME_SEPARATOR.join(islice(names, facts.ALIASES_KEPT))
    return (
        {"key": own.keys, "type": types}
        | string_column("description", descriptions)
        | string_column("aliases", aliases)
    )


def _redirects(articles: Articles) -> set[tuple[int, str]]:
    pages = where(articles.pages, (articles.pages["redirect_key"] != 0) & (articles.pages["entity"] != 0))
    return set(zip(pages["entity"].tolist(), pages["title"].tolist(), strict=True))
