"""A page's links, and where their anchors end up in the plain text."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
from cython.cimports.mentionary.kernels.views import Index, Marks
from cython.cimports.mentionary.sources.wikipedia.kernels.text_buffer import (
    EDGE,
    Text,
    after_any,
    at,
    is_at,
    label_end,
    place_of,
    start_of,
    stripped,
)
from cython.cimports.mentionary.sources.wikipedia.site import MAX_TITLE_LENGTH

from mentionary.sources.wikipedia.kernels.tag_loops import clean

if TYPE_CHECKING:
    from mentionary.sources.wikipedia.page_facts import PageFacts

_FIRST_COMBINING = 0x300  # the letters before it are in their normal form, whatever their order


@cython.final
@cython.cclass
class LinkReader:
    """Turns the parts of one page into plain text, each as a paragraph, and records their links."""

    _page: PageFacts
    _is_trail: Marks
    _plain: Text
    edges = cython.declare(list, visibility="readonly")  # the start and the end of each anchor
    targets = cython.declare(list, visibility="readonly")

    def __init__(self, page: PageFacts, is_trail: Marks) -> None:
        self._page, self._is_trail, self._plain, self.edges, self.targets = page, is_trail, Text(), [], []

    def add(self, wikitext: Text, separator: str) -> int:
        """Appends a part, after a separator unless it is empty. Returns the length of the plain text so far."""
        clean(text := self._with_edges(wikitext))
        start, end = stripped(text, 0, text.size)
        self._plain.add_string(separator if start < end else "")
        while start < end:
            edge = place_of(text, EDGE, start, end)
            self._plain.add_range(text, start, edge)
            if edge < end:
                self.edges.append(self._plain.size)
            start = edge + 1
        return self._plain.size

    def text(self) -> str:
        return self._plain.string(0, self._plain.size)

    @cython.cfunc
    def _with_edges(self, text: Text) -> Text:
        marked, copied, size = Text(), 0, text.size
        start = start_of(text, "[[", 0, size)
        while start < size:
            pipe = start + 2
            while pipe < size and text.characters[pipe] not in "[]|\n":
                pipe += 1
            closing = label_end(text, pipe + 1, size) if at(text, pipe, size) == "|" else pipe
            if is_at(text, "]]", closing, size):
                marked.add_range(text, copied, start)
                copied = self._add_link(marked, text, start + 2, pipe, closing)
            start = start_of(text, "[[", max(copied, start + 1), size)
        marked.add_range(text, copied, size)
        return marked

    @cython.cfunc
    @cython.exceptval(-1)
    def _add_link(self, marked: Text, text: Text, start: Index, pipe: Index, closing: Index) -> Index:
        """Appends what a link shows, and returns the place after it."""
        end = closing + 2
        while end < text.size and self._goes_on(text.characters[end]):
            end += 1
        target = text.string(start, pipe)
        if not _is_plain_title(text, start, pipe):
            title, is_shown = self._page.follow(target)
        elif text.characters[start] < "a":
            title, is_shown = target, True
        else:
            title, is_shown = self._page.capitals[target[0]] + target[1:], True
        if title is not None:
            self.targets.append(title)
            marked.add(EDGE)
        if is_shown and closing > pipe + 1:
            marked.add_range(text, pipe + 1, closing)
        elif is_shown:
            marked.add_range(text, after_any(text, ":", start, pipe), pipe)
        marked.add_range(text, closing + 2, end)
        if title is not None:
            marked.add(EDGE)
        return end

    @cython.cfunc
    def _goes_on(self, point: Index) -> cython.bint:
        """Some letters right after a link belong to its anchor."""
        return point < len(self._is_trail) and self._is_trail[point]


@cython.cfunc
def _is_plain_title(text: Text, start: Index, end: Index) -> cython.bint:
    """Most targets need none of the rules for titles but the capital."""
    if not 0 < end - start <= MAX_TITLE_LENGTH or text.characters[end - 1] == " ":
        return False
    for place in range(start, end):
        character = text.characters[place]
        if character in "%&_#:<>{}" or character < " " or "~" < character <= "\xa0" or character >= _FIRST_COMBINING:
            return False
        if character == " " and (place == start or text.characters[place - 1] == " "):
            return False
    return True


def source_text(wikitext: str) -> Text:
    """Returns a page's wikitext as a buffer in which nothing can be taken for an anchor's edge."""
    text = Text(wikitext)
    text.remove_all(chr(EDGE))
    return text


def holds(text: Text, wanted: str) -> bool:
    """Tells whether a string, which is not empty, is in a text."""
    return start_of(text, wanted, 0, text.size) < text.size
