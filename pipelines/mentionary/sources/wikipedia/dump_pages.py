"""This module reads the pages in one part of a dump file. Each is parsed alone, so a broken one costs only itself."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from mentionary.sources.wikipedia.dump_files import chunks, reading
from mentionary.sources.wikipedia.site import Site

# MediaWiki itself refuses wikitext over 2 MiB.
MAX_PAGE_BYTES = 16 << 20

_OPEN, _CLOSE = b"<page>", b"</page>"
_REDIRECT = re.compile(r"\s*#\s*REDIRECT", re.IGNORECASE)
_FIRST_TARGET = re.compile(r"\[\[([^\[\]|]*)")
_OTHER_NAMESPACE = re.compile(rb"<page>\s*<title>[^<]*</title>\s*<ns>(?!0<)-?\d+</ns>")


class Page(NamedTuple):
    """A page is an article with its wikitext, or a redirect with the title that it leads to."""

    id: int
    title: str
    redirect: str | None
    text: str


def read_pages(path: Path, start: int, end: int, site: Site, dropped: Counter[str]) -> Iterator[Page]:
    """Yields the articles and redirects that begin within the bytes `start..end` of a splittable file."""
    with reading(path):
        pieces = ((offset < end, data) for offset, data in chunks(path, start, end))
        for source in _page_sources(pieces, dropped):
            page = _parse(source, site)
            if isinstance(page, Page):
                yield page
            else:
                dropped[page] += 1


def _page_sources(pieces: Iterable[tuple[bool, bytes]], dropped: Counter[str]) -> Iterator[bytes]:
    """Cuts out the pages whose first byte is in an owned piece, reading on as far as the last one needs."""
    buffer, owned_end = b"", 0
    for owned, data in pieces:
        buffer += data
        owned_end = len(buffer) if owned else owned_end
        position = 0
        while 0 <= (start := buffer.find(_OPEN, position)) < owned_end:
            end = buffer.find(_CLOSE, start)
            if (end if end >= 0 else len(buffer)) - start > MAX_PAGE_BYTES:
                dropped["page over the size limit"] += 1
            elif buffer.find(_OPEN, start + 1, end if end >= 0 else len(buffer)) >= 0:
                dropped["page with broken XML"] += 1
            elif end < 0:
                break
            else:
                yield buffer[start : end + len(_CLOSE)]
            position = start + 1
        keep = start if start >= 0 else max(position, len(buffer) - len(_OPEN))
        buffer, owned_end = buffer[keep:], owned_end - keep
        if not owned and owned_end <= 0:
            return
    if buffer.startswith(_OPEN) and owned_end > 0:
        dropped["page with broken XML"] += 1


def _parse(source: bytes, site: Site) -> Page | str:
    """Returns the page, or the reason to drop it."""
    if _OTHER_NAMESPACE.match(source):
        return "page in another namespace"
    try:
        # With no DOCTYPE in reach, no entity can be declared, and so none is expanded.
        node = ElementTree.fromstring(source)
    except ElementTree.ParseError:
        return "page with broken XML"
    title, page_id = (node.findtext("title") or "").strip(), (node.findtext("id") or "").strip()
    if (node.findtext("ns") or str(site.namespace_of(title))).strip() != "0":
        return "page in another namespace"
    if not title or not re.fullmatch(r"[0-9]{1,18}", page_id):
        return "page without a title or an id"
    revisions = node.findall("revision")
    text = (revisions[-1].findtext("text") if revisions else None) or ""
    mark = node.find("redirect")
    if mark is None and not _REDIRECT.match(text):
        return Page(int(page_id), title, None, text)
    target = mark.get("title") if mark is not None else None
    if target is None and (link := _FIRST_TARGET.search(text)):
        target = link[1]
    redirect = site.article_title(target or "")
    return Page(int(page_id), title, redirect, "") if redirect else "redirect out of the articles"
