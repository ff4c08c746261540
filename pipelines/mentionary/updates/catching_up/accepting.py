"""Which of some changes are news to a release? They go by revision, so one that comes twice or late does nothing."""

from collections import Counter
from collections.abc import Sequence
from math import inf
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, find_all, pick, text_key
from mentionary.corpus.page_texts import Texts, page_headers
from mentionary.corpus.titles import page_keys
from mentionary.sources.wikipedia.changes.page_changes import PageChange
from mentionary.sources.wikipedia.disambiguation import are_marked
from mentionary.sources.wikipedia.dump_pages import Page
from mentionary.sources.wikipedia.site import Site
from mentionary.sources.wikipedia.templates import NestedTooDeep
from mentionary.sources.wikipedia.wikitext import Scanned, Scanner
from mentionary.tables import Table
from mentionary.updates.catching_up.page_store import PageStore, by_key, scanned_texts

_KNOWN, _OLDER, _NO_ARTICLE = "page that the release has already", "older revision", "page that is no article"


class _State(NamedTuple):
    page_id: int
    title_key: int
    redirect_key: int
    is_disambiguation: bool
    qid: int
    revision: int
    edited: int
    text_hash: int
    is_known: bool
    is_gone: bool
    observed: int
    as_of: int

    @property
    def is_there(self) -> bool:
        return self.is_known and not self.is_gone


def accept(store: PageStore, changes: Sequence[PageChange], dropped: Counter[str]) -> Texts:
    """Returns the texts of the pages that some changes alter, sorted by key, and counts the others by reason.

    Those include the pages that lose their title to another, and so must have been deleted or moved.
    """
    build, scanner = store.build, Scanner(store.build.live_site)
    newest = list({each.page.id: each for each in sorted(changes, key=attrgetter("recency"))}.values())
    dropped[_OLDER] += len(changes) - len(newest)
    news, scans = dict[int, PageChange](), dict[int, Scanned]()
    for change, state in zip(newest, _states(store, page_keys(_ids(newest))), strict=True):
        if reason := _reason_to_drop(build.live_site, change, state):
            dropped[reason] += 1
            continue
        try:
            scans[change.page.id] = scanner.scan(change.page.text)
        except NestedTooDeep:
            dropped["page nested past the limit"] += 1
        else:
            news[change.page.id] = _with_what_stays(change, state)
    accepted = sorted(_with_titles_settled(store, news, dropped), key=lambda each: each.page.id)
    blank = scanner.scan("")
    texts = scanned_texts(build, accepted, [blank if each.is_gone else scans[each.page.id] for each in accepted])
    marks = texts.pages["is_disambiguation"] | are_marked(texts.pages["templates"].tolist(), store.index.marking)
    stated = [each.is_disambiguation for each in accepted]
    texts.pages["is_disambiguation"] = np.array(
        [own if said is None else said for said, own in zip(stated, marks.tolist(), strict=True)], bool
    )
    texts.pages["is_stated"] = np.array([said is not None for said in stated], bool)
    return by_key([texts])


def keep_stated_marks(store: PageStore, new: Table, old: Table) -> None:
    """Where `page_props` or the API knew better than a page's text, that holds until the text says something else."""
    rows = find_all(old["key"], new["key"])
    by_text = old["has_mark"] | are_marked(old["templates"].tolist(), store.index.marking)
    is_kept = ~new.pop("is_stated") & pick(~old["is_gone"], rows) & (pick(by_text, rows) == new["is_disambiguation"])
    new["is_disambiguation"][is_kept] = old["is_disambiguation"][rows[is_kept]]


def _reason_to_drop(site: Site, change: PageChange, state: _State) -> str | None:
    page = change.page
    if change.is_gone and not state.is_there:
        return _KNOWN if state.is_known else _NO_ARTICLE
    if not state.is_known:
        return None
    if change.observed:
        if (change.observed, page.revision or inf) < (state.as_of, state.revision):
            return _OLDER
    elif page.revision or page.edited:
        order = (page.revision, page.edited), (state.revision, state.edited)
        own, known = order if page.revision and state.revision else (each[::-1] for each in order)
        is_before_deletion = state.is_gone and 0 < page.edited <= state.observed
        return _KNOWN if own == known else _OLDER if own < known or is_before_deletion else None
    headers = page_headers([page], site)
    given = headers["key"][0], headers["redirect_key"][0], text_key(page.text), page.revision or state.revision
    is_same = given == (state.title_key, state.redirect_key, state.text_hash, state.revision)
    is_same &= change.qid in (None, state.qid) and change.is_disambiguation in (None, state.is_disambiguation)
    return _KNOWN if is_same and state.is_there and not change.is_gone else None


def _with_what_stays(change: PageChange, state: _State) -> PageChange:
    """A deleted page keeps its last revision, so that no file with that brings it back."""
    if change.is_gone and not change.page.revision:
        change = change._replace(page=change.page._replace(revision=state.revision, edited=state.edited))
    return change._replace(qid=state.qid) if change.qid is None else change


def _with_titles_settled(store: PageStore, news: dict[int, PageChange], dropped: Counter[str]) -> list[PageChange]:
    """Of the pages that claim one title, the one with the latest word keeps it."""
    claims = sorted((each for each in news.values() if not each.is_gone), key=attrgetter("recency"), reverse=True)
    titles = page_headers([each.page for each in claims], store.build.live_site)["key"].tolist()
    states, taken, settled = _states(store, page_keys(_ids(claims))), set[int](), dict(news)
    for change, title, state, holder in zip(claims, titles, states, _holders(store, claims), strict=True):
        page, has_rival = change.page, holder.is_there and holder.page_id not in news
        if title in taken or (has_rival and _is_later(holder, change)):
            settled[page.id] = change._replace(page=page._replace(redirect=None, text=""), is_gone=True)
            if not state.is_there:
                dropped["page whose title a newer one has"] += 1
                del settled[page.id]
            continue
        taken.add(title)
        if has_rival:
            displaced = Page(holder.page_id, page.title, None, "", holder.revision, holder.edited)
            settled[holder.page_id] = PageChange(displaced, True, change.observed)
    return list(settled.values())


def _is_later(holder: _State, change: PageChange) -> bool:
    if change.observed:
        return holder.as_of > change.observed
    if change.page.edited and holder.edited and change.page.edited != holder.edited:
        return holder.edited > change.page.edited
    return holder.revision > change.page.revision > 0


def _ids(changes: Sequence[PageChange]) -> Array:
    return np.array([each.page.id for each in changes], np.int64)


def _holders(store: PageStore, changes: Sequence[PageChange]) -> list[_State]:
    return _states(store, store.holders_of(page_headers([each.page for each in changes], store.build.live_site)["key"]))


def _states(store: PageStore, pages: Array) -> list[_State]:
    states = store.states_of(pages)
    return list(map(_State, *(states[name].tolist() for name in _State._fields)))
