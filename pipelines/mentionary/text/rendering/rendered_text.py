"""Links are put into a text where its markup has room for them."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from heapq import merge
from operator import attrgetter
from typing import Protocol
from urllib.parse import quote

from mentionary.records import Link, Markup
from mentionary.text.plain.edits import PlainText, Replacement

# A list of what is safe: browsers find `javascript:` behind spaces, tabs and any case.
_WEB_ADDRESS = re.compile(r"https?://|\.{0,2}/|#", re.IGNORECASE)
_SAFE_IN_ADDRESSES = "%/:?#[]@!$&'()*+,;="


class LinkableText(Protocol):
    """A text in some markup, or a plain one that is to become such."""

    @property
    def addresses(self) -> Container[str]:
        """Where its own links lead."""

    def room_for(self, start: int, end: int) -> tuple[int, int] | None:
        """Returns the bounds of a link around a mention, or None if any link there would change the rest."""

    def around(self, address: str) -> tuple[str, str]:
        """Returns what stands before a link's words, and after them."""

    def escapes(self, link_starts: Sequence[int]) -> Iterable[Replacement]:
        """Yields, in order, what keeps a plain text from being read as markup."""


def rendered(text: str, links: Iterable[Link], given_as: Markup | None, wanted: Markup, every_mention: bool) -> str:
    """Returns a text with its links in it. Unless `every_mention`, each address is linked once, at its first chance.

    `given_as` is `wanted`, or None for a plain text, which is escaped.
    """
    linkable = _linkable(text, given_as, wanted)
    added = list(_additions(linkable, links, every_mention))
    escapes = linkable.escapes([each.start for each in added[::2]])
    return PlainText(text).replaced(merge(added, escapes, key=attrgetter("start"))).text


def _linkable(text: str, given_as: Markup | None, wanted: Markup) -> LinkableText:
    """A parser is imported only when a text needs it."""
    if wanted == "html":
        from mentionary.text.rendering.html_links import HtmlPage, TextAsHtml

        return HtmlPage(text) if given_as else TextAsHtml(text)
    from mentionary.text.rendering.markdown_links import MarkdownPage, TextAsMarkdown

    return MarkdownPage(text) if given_as else TextAsMarkdown(text)


def _additions(linkable: LinkableText, links: Iterable[Link], every_mention: bool) -> Iterator[Replacement]:
    """Yields the opening and the closing of each link. Given spans may come in any order, and overlap."""
    position, linked = 0, set[str]()
    for link in sorted(links, key=lambda each: (each.start, -each.end)):
        if link.start < position or not _WEB_ADDRESS.match(url := (link.url or "").strip()):
            continue
        address = quote(url, _SAFE_IN_ADDRESSES, errors="replace")
        if not every_mention and (address in linked or address in linkable.addresses or url in linkable.addresses):
            continue
        if (bounds := linkable.room_for(link.start, link.end)) and bounds[0] >= position:
            yield from (Replacement(at, at, text) for at, text in zip(bounds, linkable.around(address), strict=True))
            position = bounds[1]
            linked.add(address)
