"""A page that comes, goes, moves or redirects changes where titles lead, and so what other pages' links count for."""

from collections import Counter
from collections.abc import Callable
from functools import partial

import numpy as np

from mentionary.arrays import Array, distinct, find_all, pick
from mentionary.corpus.page_rows import BACKLINKS
from mentionary.corpus.titles import follow, resolve_titles
from mentionary.kb.base_segment import BaseSegment
from mentionary.storage.stacks import Layer
from mentionary.tables import Table, sort_by, where
from mentionary.updates.catching_up.page_store import PageStore

_DECIDING = "title_key", "redirect_key", "is_disambiguation"


def changed_holders(old: Table, new: Table) -> Layer:
    """Returns which page has each title that some pages had, or have now."""
    had, has = where(old, ~old["is_gone"]), where(new, ~new["is_gone"])
    holders = sort_by({"key": has["title_key"], "page": has["key"]}, has["title_key"])
    return Layer(holders, np.setdiff1d(had["title_key"], has["title_key"]))


def changed_titles(wiki: BaseSegment, store: PageStore, old: Table, new: Table) -> tuple[Layer, Array]:
    """Returns the rows of the table of titles that some pages change, and the titles that now lead elsewhere.

    The store has the new pages, and their redirects among its backlinks.
    """
    had, has = where(old, ~old["is_gone"]), where(new, ~new["is_gone"])
    rows = find_all(had["key"], has["key"])
    is_same = (rows >= 0) & np.all([pick(had[name], rows) == has[name] for name in _DECIDING], axis=0)
    titles = distinct(has["title_key"][~is_same], np.delete(had["title_key"], rows[is_same]))
    titles = _closure(titles, partial(_redirecting_to, store))
    chains = _closure(titles, lambda keys: _holding(store, keys)["redirect_key"])
    pages = _holding(store, chains)
    pages |= {"key": pages["title_key"], "redirect": pages["redirect_key"], "place": pages["page_id"]}
    resolved = resolve_titles(pages, Counter())
    now = where({name: resolved[name] for name in ("key", "entity", "status")}, find_all(titles, resolved["key"]) >= 0)
    before, after = follow(wiki.titles_for(titles), titles), follow(now, titles)
    return Layer(now, np.setdiff1d(titles, now["key"])), titles[(before[0] != after[0]) | (before[1] != after[1])]


def _closure(titles: Array, step: Callable[[Array], Array]) -> Array:
    found = more = titles
    while len(more := np.setdiff1d(step(more), np.append(found, 0))):
        found = distinct(found, more)
    return found


def _redirecting_to(store: PageStore, titles: Array) -> Array:
    links = store.rows_of(BACKLINKS, titles)
    return store.states_of(links["article"][links["is_redirect"]])["title_key"]


def _holding(store: PageStore, titles: Array) -> Table:
    pages = store.holders_of(titles)
    return store.states_of(pages[pages != 0])
