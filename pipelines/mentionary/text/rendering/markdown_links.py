"""Links in Markdown. Brackets can change how their neighbours are read, so the parser is asked about each place."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from heapq import merge
from itertools import groupby, product
from operator import itemgetter
from typing import Any

from mentionary.text.plain.edits import Replacement
from mentionary.text.plain.markdown_prose import markdown_events, variant
from mentionary.text.rendering.html_links import HtmlPage

_SPECIAL = re.compile(
    r"""[\\`*_~|\[\]<] | &(?=\#?\w+;) | %(?=%) | \#(?!\w)
      | (?:^|(?<=\r)) (?:
          [ ]{0,3}+ (?: \d{1,9}+(?P<numbering>[.)])(?!\S) | (?P<opening>[-+=>]) ) | (?P<indent> [ ]{4} | [ ]*\t )
        )
    """,
    re.VERBOSE | re.MULTILINE,
)
_PARAGRAPH_END = re.compile(r"[\r\n](?![^\W\d_])|\A\s|\s\Z")
_BALANCED = re.compile(r"[^()]*+(?:\([^()]*+\)[^()]*+)*+")
_ENTITY = re.compile(r"&(?=#?\w+;)")
_EMPHASIS = "*_~"
_MARK = re.compile(f"[{_EMPHASIS}]")
# With only these beside it, a link of plain words can change nothing.
_PLAIN_PLACE = re.compile(r"""\s(?:[^\W_]|[ .,'’&-])++[\s.,:?]""")
_MOST_MARKS, _READ_AROUND, _MOST_PROBES = 6, 500, 5000
_PROBE = "probe:"


class TextAsMarkdown:
    """A plain text, which is escaped so that it reads as it was written."""

    def __init__(self, text: str) -> None:
        self._text, self.addresses = text, set[str]()

    def room_for(self, start: int, end: int) -> tuple[int, int] | None:
        return None if _PARAGRAPH_END.search(self._text[start:end].replace("\r\n", "\n")) else (start, end)

    def around(self, address: str) -> tuple[str, str]:
        if not _BALANCED.fullmatch(address):
            address = address.replace("(", "%28").replace(")", "%29")
        return "[", f"]({_ENTITY.sub('&amp;', address)})"

    def escapes(self, link_starts: Sequence[int]) -> Iterable[Replacement]:
        images = (Replacement(at - 1, at, r"\!") for at in link_starts if self._text[at - 1 : at] == "!")
        return merge(map(_escape, _SPECIAL.finditer(self._text)), images)


def _escape(found: re.Match[str]) -> Replacement:
    at = found.start(found.lastgroup or 0)
    character = found.string[at]
    return Replacement(at, at + 1, f"&#{ord(character)};" if found["indent"] else "\\" + character)


class MarkdownPage(TextAsMarkdown):
    """A page. Its headings, lists and quotes take links, but not its own links, its images, code or HTML blocks."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._words, self._blocks, tags = list[tuple[int, int]](), list[tuple[int, int]](), [" "] * len(text)
        depth = hidden = 0
        for kind, detail, start, end in markdown_events(text):
            if kind in ("Start", "End"):
                element, attributes = variant(detail)
                step = 1 if kind == "Start" else -1
                if (depth := depth + step) == 0:
                    self._blocks.append((start, end))
                hidden += step * (element in ("CodeBlock", "Image", "Link"))
                if (kind, element) == ("Start", "Link"):
                    self.addresses.add(attributes["dest_url"])
            elif kind in ("Html", "InlineHtml"):
                tags[start:end] = text[start:end]
            elif kind == "Text" and not hidden:
                self._words.append((start, end))
        self._probes_left = _MOST_PROBES
        self._html = HtmlPage("".join(tags))
        self.addresses |= self._html.addresses

    def room_for(self, start: int, end: int) -> tuple[int, int] | None:
        """`Bill** Gates` takes the marks right before it along."""
        if not (_range_at(self._words, start) and _range_at(self._words, end - 1)):
            return None
        if not (bounds := self._html.room_for(start, end)) or not (block := _range_at(self._blocks, start)):
            return None
        start, end = bounds
        if _PLAIN_PLACE.fullmatch(self._text, max(0, start - 1), end + 1) and 0 < start < end < len(self._text):
            return bounds
        before, after = self._text[max(0, start - _MOST_MARKS) : start], self._text[end : end + _MOST_MARKS]
        lefts, rights = len(before) - len(before.rstrip(_EMPHASIS)), len(after) - len(after.lstrip(_EMPHASIS))
        wider = product(range(start, start - lefts - 1, -1), range(end, end + rights + 1))
        return next((each for each in wider if self._changes_nothing_else(block, *each)), None)

    def escapes(self, link_starts: Sequence[int]) -> Iterable[Replacement]:
        return ()

    def _changes_nothing_else(self, block: tuple[int, int], start: int, end: int) -> bool:
        first, last = max(block[0], start - _READ_AROUND), min(block[1], end + _READ_AROUND)
        before, words, after = self._text[first:start].lstrip(), self._text[start:end], self._text[end:last]
        # A bracket may end a reference that is defined elsewhere, and two links may make a pair of two stray marks.
        marks = _MARK.finditer(self._text, max(0, start - 1), end + 1)
        has_stray_mark = any(_range_at(self._words, mark.start()) for mark in marks)
        if "]" in before[-1:] + words or has_stray_mark or not self._probes_left:
            return False
        self._probes_left -= 1
        old, new = (list(_reading(before + each + after)) for each in (words, f"[{words}]({_PROBE})"))
        others = [event for event in new if event[0] != _PROBE]
        return len(new) - len(others) == 1 and _joined(others) == _joined(old)


def _range_at(ranges: Sequence[tuple[int, int]], place: int) -> tuple[int, int] | None:
    number = bisect_right(ranges, place, key=itemgetter(0)) - 1
    return ranges[number] if number >= 0 and place < ranges[number][1] else None


def _reading(text: str) -> Iterator[tuple[str, Any]]:
    """Yields the parser's events without their places. The probe is one event, with no end."""
    probe_ends = None
    for kind, detail, _, end in markdown_events(text):
        element, attributes = variant(detail) if kind in ("Start", "End") else (None, {})
        if (kind, element) == ("Start", "Link") and attributes["dest_url"] == _PROBE:
            probe_ends = end
            yield _PROBE, None
        elif (kind, element, end) != ("End", "Link", probe_ends):
            yield kind, detail


def _joined(events: Iterable[tuple[str, Any]]) -> list[tuple[str, Any]]:
    """The parser cuts a text wherever it has met a bracket."""
    runs = ((kind, [detail for _, detail in run]) for kind, run in groupby(events, itemgetter(0)))
    return [(kind, "".join(details) if kind == "Text" else details) for kind, details in runs]
