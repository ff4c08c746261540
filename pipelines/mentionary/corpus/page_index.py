"""The page index says where each page of a dump is, and at which revision. Only catching up reads it."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from mentionary.arrays import find_all
from mentionary.artefacts.artefact import Artefact
from mentionary.corpus.titles import page_keys
from mentionary.storage.packs import read_pack
from mentionary.tables import Table, prefixed, sort_by, take, unprefixed


class PageIndex(NamedTuple):
    """What a change of a page is compared with."""

    pages: Table  # by the page's key
    holders: Table  # by a title's key: the key of the `page` that has it
    marking: frozenset[int]  # the templates that mark a disambiguation page
    position: int  # the dump holds every change up to this second. It is 0 if the dump has no times.
    newest: int  # the time of its newest revision


def index_pages(pages: Table, titles: Table, marking: frozenset[int], day: int) -> Table:
    """Returns the arrays to store, for the arguments and the result of `resolve_titles`.

    A dump is written while the wiki is edited, so its newest revision may be days later than the `day` of its start.
    """
    pages = take(pages, find_all(pages["place"], titles["place"]))
    keys, newest = page_keys(pages["page_id"]), pages["edited"].max(initial=0)
    own = {"key": keys, "title_key": pages["key"], "redirect_key": pages["redirect"]}
    own |= {
        name: pages[name]
        for name in ("page_id", "is_disambiguation", "qid", "revision", "edited", "text_hash", "place")
    }
    return {
        **prefixed("pages", sort_by(own, keys)),
        **prefixed("holders", {"key": titles["key"], "page": keys}),
        "marking": np.array(sorted(marking), np.int64),
        "times": np.array([min(newest or day, day or newest), newest], np.int64),
    }


def _load(path: Path) -> PageIndex:
    stored = read_pack(path)
    tables = unprefixed("pages", stored), unprefixed("holders", stored)
    return PageIndex(*tables, frozenset(stored["marking"].tolist()), *stored["times"].tolist())


PAGE_INDEX = Artefact("ingest", lambda build: build.corpus / "page-index.pack", _load)
