"""Changed pages come as MediaWiki's XML: from Special:Export, or in a daily dump with many revisions of each."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from mentionary.arrays import NO_ROWS, Array, find
from mentionary.errors import MentionaryError
from mentionary.sources.wikipedia.changes.page_changes import PageChange
from mentionary.sources.wikipedia.dump_files import read_site, reading, utf8_chunks
from mentionary.sources.wikipedia.dump_pages import (
    ELSEWHERE,
    LEADS_OUT,
    MAX_PAGE_BYTES,
    Page,
    number_in,
    page_in,
    stamp_of,
)
from mentionary.sources.wikipedia.folders import find_beside
from mentionary.sources.wikipedia.page_props import PAGE_PROPS_FILE, read_page_props
from mentionary.sources.wikipedia.site import Site


def changes_in(
    files: Sequence[Path], site: Site, dropped: Counter[str], log: Callable[[str], None]
) -> Iterator[PageChange]:
    """Yields each page of some files at its newest revision. A `page_props` beside them gives Wikidata ids.

    A page outside the articles is yielded as gone, since it may have been moved there.
    """
    for file in files:
        if (name := read_site(file).name) != site.name:
            raise MentionaryError(f"{file} is from {name}, but the home holds {site.name}. Give that wiki's pages.")
    page_ids, qids = _qids_in(find_beside(files, site.name, PAGE_PROPS_FILE, log))
    for file in files:
        for node in _newest_revisions(file):
            if isinstance(change := _change_in(node, site), str):
                dropped[change] += 1
            else:
                yield change._replace(qid=qids.item(row)) if (row := find(page_ids, change.page.id)) >= 0 else change


def _change_in(node: ElementTree.Element, site: Site) -> PageChange | str:
    if (revision := node.find("revision")) is None:
        return "page without a text"
    if isinstance(page := page_in(node, site), Page):
        return PageChange(page)
    page_id, stamp = number_in(node.findtext("id")), stamp_of(revision)
    if page in (ELSEWHERE, LEADS_OUT) and page_id and (any(stamp) or page == LEADS_OUT):
        return PageChange(Page(page_id, node.findtext("title") or "", None, "", *stamp), is_gone=True)
    return page


def _qids_in(path: Path | None) -> tuple[Array, Array]:
    """Returns sorted page ids, and their Wikidata numbers. The table may be too old to say what kind a page is now."""
    page_ids, qids = read_page_props(path)[:2] if path else (NO_ROWS, NO_ROWS)
    return page_ids[order := np.argsort(page_ids)], qids[order]


def _newest_revisions(file: Path) -> Iterator[ElementTree.Element]:
    """Yields each page with just that revision. The others are let go as they are read, however many there are."""
    parents: list[ElementTree.Element] = []
    newest = None
    for event, node in _events(file):
        if event == "start":
            node.tag = node.tag.rpartition("}")[2]
            parents.append(node)
            continue
        parents.pop()
        if node.tag == "revision" and len(parents) == 2:
            parents[1].remove(node)
            if _has_text(node) and (newest is None or stamp_of(node)[::-1] >= stamp_of(newest)[::-1]):
                newest = node
        elif len(parents) == 1:
            parents[0].remove(node)
            if node.tag == "page":
                node.extend([] if newest is None else [newest])
                yield node
            newest = None


def _has_text(revision: ElementTree.Element) -> bool:
    """A revision's text may be hidden, or left out."""
    text = revision.find("text")
    return text is not None and text.get("deleted") is None and bool(text.text or text.get("bytes", "0") == "0")


def _events(file: Path) -> Iterator[Any]:
    parser: Any = ElementTree.XMLPullParser(("start", "end"))
    waiting = 0
    with reading(file):
        for number, data in enumerate(utf8_chunks(file)):
            # What comes before the root may declare another encoding than these bytes now have.
            parser.feed(data if number else data[data.find(b"<mediawiki") :])
            events = list(parser.read_events())
            if (waiting := 0 if events else waiting + len(data)) > MAX_PAGE_BYTES:
                raise MentionaryError(
                    f"{file} has a revision of over {MAX_PAGE_BYTES >> 20} MiB, which no wiki stores."
                )
            yield from events
        parser.close()
        yield from parser.read_events()
