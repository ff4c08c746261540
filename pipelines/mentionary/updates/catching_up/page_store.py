"""A release has each of its pages in the dump's corpus, or in a source. This reads them, and packs a source's."""

import zlib
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from mentionary.arrays import Array, find_all, run_offsets, spread, text_keys
from mentionary.artefacts.artefact import Base
from mentionary.artefacts.builds import Build
from mentionary.corpus.changed_corpus import ChangedCorpus
from mentionary.corpus.page_index import PAGE_INDEX
from mentionary.corpus.page_rows import PageRows
from mentionary.corpus.page_texts import Texts, joined, page_headers, read_some_texts, select, tokenised
from mentionary.corpus.titles import TITLES, follow, page_keys
from mentionary.kb.entities import ENTITIES
from mentionary.sources.wikipedia.changes.page_changes import PageChange
from mentionary.sources.wikipedia.dump_pages import Page
from mentionary.sources.wikipedia.wikitext import Scanned, Scanner
from mentionary.storage.integrity import MANIFEST
from mentionary.storage.json_files import read_json
from mentionary.storage.stacks import Layer, Stack, layers_in
from mentionary.tables import (
    Table,
    bytes_column,
    items_of,
    prefixed,
    sort_by,
    string_at,
    string_column,
    strings_of,
    take,
    unprefixed,
)
from mentionary.text.analyzer import Tokens

_STRINGS = "title", "redirect", "templates", "categories", "description"
# What a dump's page has of the columns that only a change fills. Its wikitext is not needed again.
_OF_THE_DUMP = {"observed": np.int64, "is_gone": bool, "is_changed": bool}
_STATE = "page_id", "title_key", "redirect_key", "is_disambiguation", "qid", "revision", "edited", "text_hash"


def has_page_index(build: Build) -> bool:
    """Tells whether a build has stored what catching up needs."""
    return not build.is_blank and PAGE_INDEX.path(build).name in read_json(build.corpus / MANIFEST)["files"]


class PageStore:
    """The pages of a release. A page's `key` is that of its entity, whether or not it is an article."""

    def __init__(self, build: Build, corpus: ChangedCorpus) -> None:
        self.build, self.corpus, self.index = build, corpus, PAGE_INDEX.read(build)
        self._pages = Stack([*layers_in(corpus.sources, "pages"), Layer(self.index.pages)])
        self._holders = Stack([*layers_in(corpus.sources, "holders"), Layer(self.index.holders)])

    def with_source(self, source: Table) -> "PageStore":
        """Returns the pages once a newer source is there."""
        return PageStore(self.build, ChangedCorpus(self.corpus.folder, [source, *self.corpus.sources]))

    def holders_of(self, titles: Array) -> Array:
        """Returns the key of the page that has each title's key, or 0."""
        return self._holders.values("page", titles)

    def states_of(self, pages: Array) -> Table:
        """Returns what a change is compared with. It includes `is_known`, and the time `as_of` which each was so."""
        states = {name: self._pages.values(name, pages) for name in _STATE} | {"is_known": self._pages.has(pages)}
        for name, kind in _OF_THE_DUMP.items():
            states[name] = (
                self.corpus.records.values(name, pages) if self.corpus.sources else np.zeros(len(pages), kind)
            )
        is_dumps = states["is_known"] & ~states["is_changed"]
        return states | {
            "as_of": np.maximum(states["edited"], np.where(is_dumps, self.index.position, states["observed"]))
        }

    def revisions_of(self, page_ids: list[int]) -> list[int]:
        """Returns the revision of each page, or 0 if it is not there."""
        states = self.states_of(page_keys(np.array(page_ids, np.int64)))
        return (states["revision"] * ~states["is_gone"]).tolist()

    def ids_of(self, titles: list[str]) -> list[int]:
        """Returns the page that has each title, or 0."""
        keys = text_keys([self.build.live_site.article_title(each) or each for each in titles])
        return self.states_of(self.holders_of(keys))["page_id"].tolist()

    def rows_of(self, kind: PageRows, keys: Array) -> Table:
        """Returns what the pages contribute to some sorted keys."""
        return kind.read(self.build, self.corpus, keys)

    def texts_of(self, pages: Array) -> list[Texts]:
        """Returns those of some pages that it knows, in parts."""
        layers, rows = self._pages.locate(pages)
        parts = [
            source_texts(source, np.sort(rows[layers == number]))
            for number, source in enumerate(self.corpus.sources)
            if (layers == number).any()
        ]
        indexed = take(self.index.pages, rows[layers == len(self.corpus.sources)])
        indexed = sort_by(indexed, indexed["place"])
        runs = pairwise(run_offsets(indexed["place"] >> 32).tolist())
        parts += [self._of_the_dump(take(indexed, np.arange(*run))) for run in runs]
        return [scanned_texts(self.build, [], []), *parts]

    def _of_the_dump(self, indexed: Table) -> Texts:
        if not self.build.adopted:
            texts = read_some_texts(self.corpus, indexed["place"].item(0) >> 32, indexed["place"] & 0xFFFFFFFF)
        else:
            texts = self._without_text(indexed)
        own = {name: np.zeros(len(indexed["key"]), kind) for name, kind in _OF_THE_DUMP.items()}
        own |= {"has_mark": texts.pages["is_disambiguation"], "wikitext": np.full(len(indexed["key"]), b"", object)}
        return texts._replace(pages=texts.pages | indexed | own)

    def _without_text(self, indexed: Table) -> Texts:
        """An export has only its entities' titles, so nothing else that its pages gave can be taken back."""
        entities, pages = Base(self.build)[ENTITIES], []
        targets = entities.rows_of(follow(TITLES.read(self.build), indexed["redirect_key"])[0])
        rows = zip(
            indexed["page_id"].tolist(), entities.rows_of(indexed["key"]).tolist(), targets.tolist(), strict=True
        )
        for page_id, *named in rows:
            title, redirect = (entities.title(row) if row >= 0 else "" for row in named)
            pages.append(PageChange(Page(page_id, title, redirect or None, "")))
        return scanned_texts(self.build, pages, [Scanner(self.build.site).scan("")] * len(pages))


def scanned_texts(build: Build, changes: Sequence[PageChange], scans: Sequence[Scanned]) -> Texts:
    """Returns the texts of some changed pages. `has_mark` is what a text itself says of being a disambiguation page."""
    pages = [each.page for each in changes]
    texts, headers = (
        tokenised(build.analyzer, scans, text_keys([each.text for each in pages]).tolist()),
        page_headers(pages, build.live_site),
    )
    own = {
        "key": page_keys(headers["page_id"]),
        "title_key": headers["key"],
        "has_mark": texts.pages["is_disambiguation"].copy(),
        "qid": np.array([each.qid or 0 for each in changes], np.int64),
        "observed": np.array([each.observed for each in changes], np.int64),
        "is_gone": np.array([each.is_gone for each in changes], bool),
        "is_changed": np.ones(len(changes), bool),
        "wikitext": np.array([zlib.compress(each.text.encode(errors="replace"), 1) for each in pages], object),
    }
    return texts._replace(pages=texts.pages | headers | own)


def by_key(parts: Sequence[Texts]) -> Texts:
    """Returns the pages of some texts together, sorted by key."""
    texts = joined(parts)
    return select(texts, np.argsort(texts.pages["key"]))


def source_arrays(texts: Texts) -> Table:
    """Returns the arrays that a source has for some pages, which are sorted by key."""
    pages, links = dict(texts.pages), dict(texts.links)
    for name in _STRINGS:
        pages |= string_column(name, pages.pop(name).tolist())
    pages |= bytes_column("wikitext", pages.pop("wikitext").tolist())
    links |= string_column("target", links.pop("target").tolist())
    tokens = {"codes": texts.codes, "gaps": texts.gaps} | texts.words
    return Layer(pages).arrays("pages") | prefixed("links", links) | prefixed("tokens", tokens)


def source_texts(source: Table, rows: Array) -> Texts:
    """Returns some sorted rows of a source's pages."""
    words, pages, links = (unprefixed(name, source) for name in ("tokens", "pages", "links"))
    pages, links = take(pages, rows), take(links, spread(*links["page"].searchsorted([rows, rows + 1])))
    pages["wikitext"] = np.array([items_of(pages, "wikitext", row).tobytes() for row in range(len(rows))], object)
    for table, name in (links, "target"), *((pages, name) for name in _STRINGS):
        table[name] = np.array(strings_of(table, name), object)
        del table[f"{name}_offsets"]
    del pages["wikitext_offsets"]
    links["page"] = find_all(rows, links["page"])
    return select(Texts(words.pop("codes"), words.pop("gaps"), words, pages, links), np.arange(len(rows)))


def tokens_of(texts: Texts) -> Tokens:
    return Tokens(texts.codes, texts.gaps, texts.words["vocabulary"])


def change_at(source: Table, row: int) -> PageChange:
    """Returns the change that gave a source one of its pages."""
    pages = unprefixed("pages", source)
    text = zlib.decompress(items_of(pages, "wikitext", row).tobytes()).decode()
    page_id, revision, edited, is_gone, observed, qid, is_disambiguation = (
        pages[name].item(row)
        for name in ("page_id", "revision", "edited", "is_gone", "observed", "qid", "is_disambiguation")
    )
    page = Page(
        page_id, string_at(pages, "title", row), string_at(pages, "redirect", row) or None, text, revision, edited
    )
    stated = is_disambiguation if is_disambiguation != pages["has_mark"][row] else None
    return PageChange(page, is_gone, observed, qid or None, stated)
