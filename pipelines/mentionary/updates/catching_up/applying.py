"""Changed pages are applied to a release's wiki: what they counted for is taken back, and they are counted anew.

So is every page that links a title which now leads elsewhere. Nothing else of the wiki is read, but for the evidence of
the models and the profiles that are due.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from mentionary.arrays import NO_ROWS, Array, distinct, find_all, pick
from mentionary.artefacts.builds import Build, CaughtUp
from mentionary.corpus.changed_corpus import ChangedCorpus
from mentionary.corpus.page_rows import ANNOTATIONS, BACKLINKS, INLINKS, PAGE_NAMES
from mentionary.corpus.page_texts import Texts
from mentionary.kb.changed.changed_pages import ChangedPages
from mentionary.kb.entities import ENTITIES
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.kb.vectors import stored_vectors
from mentionary.linking.wiki_models import recorded_versions
from mentionary.registry.rows import ModelVersion
from mentionary.sources.wikipedia.changes.page_changes import PageChange
from mentionary.storage.integrity import MANIFEST
from mentionary.storage.json_files import read_json
from mentionary.storage.stacks import Layer
from mentionary.tables import Table, prefixed, where
from mentionary.updates.catching_up.accepting import accept, keep_stated_marks
from mentionary.updates.catching_up.contributions import Contribution, annotation_delta, inlink_delta, name_delta
from mentionary.updates.catching_up.edge_changes import changed_edges
from mentionary.updates.catching_up.entity_changes import (
    changed_entities,
    changed_facts,
    entity_names,
    with_new_profiles,
)
from mentionary.updates.catching_up.heirs import Heirs, heirs_after
from mentionary.updates.catching_up.mention_changes import changed_aliases, changed_models
from mentionary.updates.catching_up.merging import store_segment, store_source
from mentionary.updates.catching_up.page_store import PageStore, by_key, source_arrays
from mentionary.updates.catching_up.phrase_changes import changed_lexicon
from mentionary.updates.catching_up.title_changes import changed_holders, changed_titles

# So much wikitext makes one segment. It bounds the memory that a long file takes.
_CHARACTERS_AT_ONCE = 32_000_000
_TITLES_NAMED = 10


@dataclass
class Applied:
    """What some changes have done. The files of its build are stored, and no release has them yet."""

    build: Build
    versions: dict[int, ModelVersion] = field(default_factory=dict)  # by mention
    pages: Counter[str] = field(default_factory=Counter)  # by what has become of them
    titles: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # a few of each
    dropped: Counter[str] = field(default_factory=Counter)
    mentions: Array = field(default_factory=lambda: NO_ROWS)  # those whose senses, counts, model or spotting differ
    entities: Array = field(default_factory=lambda: NO_ROWS)  # those that have come, gone or moved
    has_new_titles: bool = False  # some title leads elsewhere, or some Wikidata id does


def apply_changes(build: Build, changes: Iterable[PageChange], log: Callable[[str], None] = lambda _: None) -> Applied:
    """Returns a release's build with some changes. It is the same one if none of them is news."""
    applied, some, size, read = Applied(build), list[PageChange](), 0, 0
    for read, change in enumerate(changes, 1):
        some.append(change)
        if (size := size + len(change.page.text) + len(change.page.title)) >= _CHARACTERS_AT_ONCE:
            _apply(applied, some)
            log(f"catch-up: {read:,} pages")
            some, size = [], 0
    if some:
        _apply(applied, some)
    return applied


def caught_up_of(build: Build) -> CaughtUp:
    """Returns how far a build has caught up, which may be not at all."""
    if build.caught_up:
        return build.caught_up
    read, extended, trained = (
        read_json(each / MANIFEST)["counts"] for each in (build.corpus, build.annotations, build.models)
    )
    mentions = extended["mentions with one sense"] + extended["mentions with several senses"]
    counts = {
        "articles": read["articles"],
        "mentions": mentions,
        "Wikidata ids": read["Wikidata ids"],
        "entities": extended["entities"],
        "aliases": mentions + extended["mentions known only as names"],
        "models": trained["models trained"] + trained["models reused"],
        "words": read["words of prose"],
    }
    return CaughtUp([], [], counts, counts, extended["entities"])


def with_namespaces_of(build: Build, namespaces: Mapping[str, int]) -> Build:
    """Returns a build that takes the pages of some namespaces as articles too."""
    added = {name: number for name, number in namespaces.items() if not build.live_site.holds_articles(number)}
    if not added:
        return build
    state = caught_up_of(build)
    return replace(build, caught_up=replace(state, namespaces=state.namespaces | added))


def as_accepted(build: Build) -> Build:
    """Returns a build that the gate is to compare later changes with, as it is."""
    state = caught_up_of(build)
    return replace(build, caught_up=replace(state, peaks=state.counts, unmeasured=0))


def _apply(applied: Applied, changes: Sequence[PageChange]) -> None:
    build, state = applied.build, caught_up_of(applied.build)
    store = PageStore(build, ChangedCorpus.of(build))
    changed = accept(store, changes, applied.dropped)
    if not len(changed.pages["key"]):
        return
    draft = _Draft(build, state, store)
    draft.read_pages(changed)
    draft.revise_entities()
    draft.revise_mentions()
    if build.inputs:
        draft.revise_document_model()
    _report(applied, draft, changed.pages)
    grown = replace(
        state,
        segments=store_segment(draft.kb.base, draft.segment, state.segments),
        sources=store_source(build, draft.source, state.sources),
        counts=draft.counts,
        nodes=state.nodes + len(draft.segment["nodes/key"]),
        unmeasured=state.unmeasured + len(changed.pages["key"]),
        newest=max(state.newest, int(changed.pages["edited"][changed.pages["observed"] == 0].max(initial=0))),
    )
    applied.build = replace(build, caught_up=grown)


class _Draft:
    """A segment and its source, filled a table at a time. Each step reads the wiki as the steps before have left it."""

    def __init__(self, build: Build, state: CaughtUp, store: PageStore) -> None:
        self.build, self.store, self.kb = build, store, KnowledgeBase(build)
        self.wiki = ChangedPages(self.kb.base, self.kb.wiki.layers if isinstance(self.kb.wiki, ChangedPages) else [])
        self.segment: Table = {}
        self.source: Table = {}
        self.counts, self._nodes, self.heirs = dict(state.counts), state.nodes, Heirs()

    @property
    def now(self) -> ChangedPages:
        return ChangedPages(self.kb.base, [self.segment, *self.wiki.layers])

    def read_pages(self, changed: Texts) -> None:
        """Settles the titles, and reads every page that is to be counted anew, as it was and as it is."""
        self.changed, old = changed.pages["key"], by_key(self.store.texts_of(changed.pages["key"]))
        keep_stated_marks(self.store, changed.pages, old.pages)
        holders = changed_holders(old.pages, changed.pages).arrays("holders")
        redirects = where(changed.pages, ~changed.pages["is_gone"] & (changed.pages["redirect_key"] != 0))
        backlinks = {
            "title": redirects["redirect_key"],
            "article": redirects["key"],
            "is_redirect": ~redirects["is_gone"],
        }
        moved = (
            Layer(changed.pages).arrays("pages") | holders | prefixed(BACKLINKS.name, BACKLINKS.as_stored(backlinks))
        )
        titles, self.misled = changed_titles(self.wiki, self.store.with_source(moved), old.pages, changed.pages)
        self.segment |= titles.arrays("titles")

        relinked = self.store.texts_of(
            np.setdiff1d(self.store.rows_of(BACKLINKS, self.misled)["article"], self.changed)
        )
        self.before = Contribution(self.build, self.wiki, by_key([old, *relinked]), self.changed)
        self.after = after = Contribution(self.build, self.now, by_key([changed, *relinked]), self.changed)
        self.source |= source_arrays(after.texts) | holders | after.stored_rows(BACKLINKS, after.articles.backlinks())
        self.source |= after.stored_rows(INLINKS, after.inlinks) | after.stored_rows(PAGE_NAMES, after.names)
        self.store = self.store.with_source(self.source)
        for side, sign in (self.before, -1), (after, 1):
            pages = side.articles.pages
            self.counts["articles"] += sign * int(np.sum(pages["is_article"]))
            self.counts["Wikidata ids"] += sign * int(np.sum(pages["is_article"] & (pages["qid"] > 0)))
            self.counts["words"] += sign * int(np.sum(pages["prose_end"] - pages["start"]))

    def revise_entities(self) -> None:
        links = inlink_delta(self.before, self.after)
        sides = self.before, self.after
        if self.build.adopted:
            self.heirs = heirs_after(self.wiki, self.now, self.misled, sides[0].articles.pages, sides[1].articles.pages)
        self.entities = entities = changed_entities(self.wiki, self.store, sides, links, self.changed, self.heirs)
        if self.build.adopted:  # and a missing page that nothing leads to any more
            self.heirs = self.heirs.for_all(entities.gone)
        every, self.profiled, waiting = with_new_profiles(self.kb.base, self.store, entities, links)
        self.source |= waiting
        self.segment |= Layer(every.columns(), entities.gone).arrays("entities")
        self.segment |= Layer({"key": entities.retitled()}).arrays("retitled")
        unnumbered = entities.added[self.kb.base[ENTITIES].rows_of(entities.added) < 0]
        self.segment |= Layer({"key": unnumbered, "node": self._nodes + np.arange(len(unnumbered))}).arrays("nodes")
        self.segment |= Layer(changed_facts(self.wiki, self.now, self.before, self.after, entities)).arrays("facts")
        self.counts["entities"] += len(entities.added) - len(entities.gone)

    def revise_mentions(self) -> None:
        before, after, entities = self.before, self.after, self.entities
        before.annotate(self.wiki)
        after.annotate(self.now)
        self.source |= after.stored_rows(ANNOTATIONS, after.annotations)
        uses, titled = annotation_delta(before, after), distinct(entities.rewritten, entities.gone)
        by_titles = name_delta(*(entity_names(self.build, table, titled) for table in (entities.old, entities.new)))
        mentions = changed_aliases(
            self.wiki, self.now, self.store, uses, [name_delta(before.names, after.names), by_titles], self.heirs
        )
        self.segment |= Layer(mentions.new.columns(), np.setdiff1d(mentions.old.keys, mentions.new.keys)).arrays(
            "aliases"
        )
        lexicon, counts = changed_lexicon(
            self.wiki, self.now, self.store, (before, after), mentions, self.counts["words"]
        )
        urgent = np.intersect1d(entities.added, entities.new.keys[entities.new.page_ids > 0])
        self.models = changed_models(self.kb, self.now, self.store, uses, mentions, urgent, self.heirs)
        self.segment |= lexicon.arrays("lexicon") | Layer(self.models.table).arrays("models")
        self.source |= counts | self.models.waiting
        self.mentions = distinct(mentions.keys, lexicon.table["key"])
        self.counts["models"] += self.models.growth
        for table, sign in zip(mentions, (-1, 1), strict=True):
            self.counts["aliases"] += sign * len(table.keys)
            self.counts["mentions"] += sign * int(np.count_nonzero(table.used_sense_counts()))

    def revise_document_model(self) -> None:
        vectors = {"key": self.profiled.keys, "vectors": stored_vectors(self.kb.base, self.profiled)}
        edges = changed_edges(self.wiki, self.now, self.before, self.after, self.entities.added)
        self.segment |= Layer(vectors, self.entities.gone).arrays("vectors") | Layer(edges, self.entities.gone).arrays(
            "edges"
        )


def _report(applied: Applied, draft: _Draft, pages: Table) -> None:
    old = draft.before.texts.pages
    rows = find_all(old["key"], pages["key"])
    was_there, had_title = pick(~old["is_gone"], rows), pick(old["title"], rows, "")
    kinds = np.select(
        [
            pages["is_gone"],
            ~was_there & (pages["redirect_key"] != 0),
            rows < 0,
            ~was_there,
            had_title != pages["title"],
        ],
        ["deleted", "new redirects", "new", "restored", "moved"],
        "edited",
    )
    for kind, title, earlier in zip(kinds.tolist(), pages["title"].tolist(), had_title.tolist(), strict=True):
        applied.pages[kind] += 1
        if len(applied.titles[kind]) < _TITLES_NAMED:
            applied.titles[kind].append({"moved": f"{earlier} -> {title}", "deleted": earlier}.get(kind, title))
    applied.pages["relinked"] += len(draft.after.texts.pages["key"]) - len(rows)
    applied.versions |= {each.mention: each for each in recorded_versions(draft.models.versions)}
    applied.mentions = distinct(applied.mentions, draft.mentions)
    applied.entities = distinct(applied.entities, draft.entities.gone, draft.segment["retitled/key"])
    applied.has_new_titles |= bool(len(draft.misled) or (pick(old["qid"], rows) != pages["qid"]).any())
