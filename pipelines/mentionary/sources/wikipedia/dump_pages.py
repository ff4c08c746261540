"""The pages in one part of a dump file are each parsed alone, so a broken one costs only itself."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from mentionary.sources.wikipedia.dump_files import chunks, reading, utf8_chunks
from mentionary.sources.wikipedia.site import TEMPLATE_NAMESPACE, Site, folded

# MediaWiki itself refuses wikitext over 2 MiB.
MAX_PAGE_BYTES = 16 << 20

_OPEN, _CLOSE = b"<page>", b"</page>"
_REDIRECT = re.compile(r"\s*[#＃]\s*(\w+)")
_FIRST_TARGET = re.compile(r"\[\[([^\[\]|]*)")
_NAMESPACE = re.compile(rb"<page>\s*<title>[^<]*</title>\s*<ns>(-?\d{1,9})</ns>")
ELSEWHERE, LEADS_OUT = "page in another namespace", "redirect out of the articles"


class Page(NamedTuple):
    """A page is an article with its wikitext, or a redirect with the title that it leads to."""

    id: int
    title: str
    redirect: str | None
    text: str
    revision: int = 0  # 0 if the dump does not say
    edited: int = 0  # in seconds since 1970; likewise


def read_pages(
    path: Path,
    start: int,
    end: int,
    site: Site,
    dropped: Counter[str],
    on_template: Callable[[Page], None] | None = None,
) -> Iterator[Page]:
    """Yields the articles and redirects that begin within the bytes `start..end` of a splittable file."""
    with reading(path):
        pieces = ((offset < end, data) for offset, data in chunks(path, start, end))
        for source in _page_sources(pieces, dropped):
            page = _parse(source, site, on_template)
            if isinstance(page, Page):
                yield page
            else:
                dropped[page] += 1


def first_pages(path: Path, site: Site) -> Iterator[Page]:
    """Yields the articles and redirects of any dump file from its start, for a caller that wants a sample."""
    with reading(path):
        for source in _page_sources(((True, data) for data in utf8_chunks(path)), Counter()):
            if isinstance(page := _parse(source, site, None), Page):
                yield page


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


def _parse(source: bytes, site: Site, on_template: Callable[[Page], None] | None) -> Page | str:
    """Returns the page, or the reason to drop it."""
    stated = _NAMESPACE.match(source)
    if stated and not (site.holds_articles(int(stated[1])) or int(stated[1]) == TEMPLATE_NAMESPACE):
        return ELSEWHERE
    try:
        # With no DOCTYPE in reach, no entity can be declared, and so none is expanded.
        node = ElementTree.fromstring(source)
    except ElementTree.ParseError:
        return "page with broken XML"
    return page_in(node, site, on_template)


def page_in(node: ElementTree.Element, site: Site, on_template: Callable[[Page], None] | None = None) -> Page | str:
    """Returns the page that an element holds, at its last revision, or else the reason to drop it."""
    title, page_id = (node.findtext("title") or "").strip(), (node.findtext("id") or "").strip()
    revisions = node.findall("revision")
    text = (revisions[-1].findtext("text") if revisions else None) or ""
    target, namespace = _redirect_target(node, text, site), _namespace_of(node, title, site)
    if namespace == TEMPLATE_NAMESPACE and on_template:
        on_template(Page(0, title, target, text))
    if not site.holds_articles(namespace):
        return ELSEWHERE
    if not title or not re.fullmatch(r"[0-9]{1,18}", page_id):
        return "page without a title or an id"
    stamp = stamp_of(revisions[-1]) if revisions else ()
    if target is None:
        return Page(int(page_id), title, None, text, *stamp)
    redirect = site.article_title(target)
    return Page(int(page_id), title, redirect, "", *stamp) if redirect else LEADS_OUT


def stamp_of(revision: ElementTree.Element) -> tuple[int, int]:
    """Returns a revision's id and its time. Each is 0 if it is missing or makes no sense."""
    return number_in(revision.findtext("id")), seconds_of(revision.findtext("timestamp") or "")


def number_in(text: str | None) -> int:
    """Returns the id that an element's text gives, or 0."""
    return int(text) if text and re.fullmatch(r"\s*[0-9]{1,18}\s*", text) else 0


def seconds_of(timestamp: str) -> int:
    """Returns the seconds from 1970 to one of MediaWiki's times, or 0 for any other text."""
    try:
        moment = datetime.fromisoformat(timestamp.strip())
    except ValueError:
        return 0
    return max(0, int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()))


def _namespace_of(node: ElementTree.Element, title: str, site: Site) -> int:
    """Old schemas do not state it."""
    stated = (node.findtext("ns") or "").strip()
    return int(stated) if re.fullmatch(r"-?[0-9]{1,9}", stated) else site.namespace_of(title)


def _redirect_target(node: ElementTree.Element, text: str, site: Site) -> str | None:
    """Returns None if the page is no redirect. Old schemas say so only in the text."""
    mark, word = node.find("redirect"), _REDIRECT.match(text)
    if mark is None and not (word and folded(word[1]).startswith(site.facts.redirect_words)):
        return None
    return stated if mark is not None and (stated := mark.get("title")) is not None else first_target(text)


def first_target(text: str) -> str:
    """Returns where a redirect's text leads."""
    link = _FIRST_TARGET.search(text)
    return link[1] if link else ""
