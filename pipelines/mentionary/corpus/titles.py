"""The table of titles has every title of a dump, and the entity that it leads to."""

from collections import Counter

import numpy as np

from mentionary.arrays import NO_ROWS, Array, find_all, pick, run_starts, scramble
from mentionary.artefacts.artefact import Artefact
from mentionary.storage.packs import read_pack
from mentionary.tables import Table, sort_by, where

# What a title leads to, once its redirects are followed.
ARTICLE, MISSING, DISAMBIGUATION, LOOP = range(4)
_DOUBLINGS = 6  # follows chains of 64 redirects


_NO_TITLES: Table = {"key": NO_ROWS, "entity": NO_ROWS, "status": np.zeros(0, np.uint8)}
TITLES = Artefact("ingest", lambda build: build.corpus / "titles.pack", read_pack, lambda _: _NO_TITLES)


def page_keys(page_ids: Array) -> Array:
    """Returns the key of the entity that each page is about. An entity with no page has its title's `text_key`."""
    return scramble(page_ids)


def page_place(partition: int, rows: Array) -> Array:
    """Returns one number for each of some rows of a partition's pages."""
    return (partition << 32) + rows.astype(np.int64)


def resolve_titles(pages: Table, counts: Counter[str]) -> Table:
    """Returns the table of titles, with redirects followed, and adds to the counts.

    The pages have the columns key, page_id, redirect (a title's key, or 0), is_disambiguation, qid and place.
    """
    given = len(pages["key"])
    # A dump is written while the wiki is edited, so a page or a title may come twice. The later one wins.
    pages = sort_by(pages, pages["page_id"], -pages["place"])
    pages = where(pages, run_starts(pages["page_id"]))
    pages = sort_by(pages, pages["key"], -pages["page_id"])
    pages = where(pages, run_starts(pages["key"]))
    counts["dropped: duplicate page"] = given - len(pages["key"])

    is_redirect = pages["redirect"] != 0
    following = find_all(pages["key"], pages["redirect"])
    last = np.where(following >= 0, following, np.arange(len(following)))
    for _ in range(_DOUBLINGS):
        last = last[last]
    status = np.select(
        [following[last] >= 0, is_redirect[last], pages["is_disambiguation"][last]], [LOOP, MISSING, DISAMBIGUATION]
    )
    counts["articles"] = int(np.sum(~is_redirect & (status == ARTICLE)))
    counts["disambiguation pages"] = int(np.sum(~is_redirect & (status == DISAMBIGUATION)))
    counts["Wikidata ids"] = int(np.sum(~is_redirect & (status == ARTICLE) & (pages["qid"] > 0)))
    counts["redirects"] = int(np.sum(is_redirect & (status != LOOP)))
    counts["dropped: redirect in a loop"] = int(np.sum(status == LOOP))
    entities = np.select(
        [status == ARTICLE, status == MISSING], [page_keys(pages["page_id"])[last], pages["redirect"][last]]
    )
    kept = {name: pages[name] for name in ("key", "qid", "place")}
    return kept | {"entity": entities, "status": status.astype(np.uint8)}


def follow(titles: Table, keys: Array) -> tuple[Array, Array]:
    """Returns the entity (0 for none) and the status of each title's key. A title with no page is its own entity."""
    rows = find_all(titles["key"], keys)
    return np.where(rows >= 0, pick(titles["entity"], rows), keys), pick(titles["status"], rows, MISSING)
