"""The prose of CommonMark, and of notes with front matter, `%%comments%%`, `[[wikilinks]]` and embeds."""

import re
from collections.abc import Iterable, Iterator
from heapq import merge
from typing import Any

import numpy as np
from pyromark import Options, events_with_range

from mentionary.arrays import offsets_of
from mentionary.text.plain.edits import Replacement
from mentionary.text.plain.html_prose import PARAGRAPH_BREAK, PHRASE_BREAK, html_replacements

# Without tables: their bars part phrases as they are, and a cell would end at the bar of `[[target|label]]`.
_OPTIONS = (
    Options.ENABLE_FOOTNOTES
    | Options.ENABLE_GFM
    | Options.ENABLE_STRIKETHROUGH
    | Options.ENABLE_TASKLISTS
    | Options.ENABLE_WIKILINKS
)
# The parser's own option would also hide what stands between two rules further down.
_FRONT_MATTER = re.compile(r"\ufeff?(?:(---|\+\+\+)[ \t]*+\r?\n(?!\r?\n)(?:.*+\n)*?(?:\1|\.\.\.)[ \t\r]*+(?:\n|\Z))?")
_COMMENT_MARK = re.compile("%%")
_INLINE_ELEMENTS = {"Emphasis", "Image", "Link", "Strikethrough", "Strong"}
_BREAKS = {"Code": PHRASE_BREAK, "FootnoteReference": " ", "HardBreak": "\n", "SoftBreak": "\n"}


def markdown_replacements(text: str) -> Iterator[Replacement]:
    """Yields, in order, what a reader sees in place of each piece of markup."""
    syntax, html, comment_marks = list[Replacement](), [" "] * len(text), list[int]()
    position, gap = 0, ""
    for kind, shown, start, end in _pieces(text):
        if kind == "break":
            gap = max(gap, shown, key=("", " ", "\n", PHRASE_BREAK, PARAGRAPH_BREAK).index)
            continue
        if text[position:start] != gap:
            syntax.append(Replacement(position, start, gap if position else ""))
        if kind == "html":
            html[start:end] = text[start:end]
        elif len(shown) != end - start:  # an entity
            syntax.append(Replacement(start, end, shown))
        comment_marks += [mark.start() for mark in _COMMENT_MARK.finditer(text, start, end)]
        position, gap = end, ""
    syntax.append(Replacement(position, len(text), ""))
    comments = (Replacement(a, b + 2, "") for a, b in zip(comment_marks[::2], comment_marks[1::2], strict=False))
    return _outermost(merge(syntax, comments, html_replacements("".join(html))))


def _pieces(text: str) -> Iterator[tuple[str, str, int, int]]:
    """Yields each "text", "html" or "break", with what it shows and its range."""
    events = markdown_events(text)
    for kind, detail, start, end in events:
        if kind == "Text":
            yield "text", detail, start, end
        elif kind in ("Html", "InlineHtml"):
            yield "html", detail, start, end
        elif kind not in ("Start", "End"):
            yield "break", _BREAKS.get(kind, PARAGRAPH_BREAK), start, end
        else:
            element, attributes = variant(detail)
            is_embed = kind == "Start" and element == "Image" and "WikiLink" in attributes["link_type"]
            if is_embed or element == "CodeBlock":
                _skip_content(events)
            if element not in _INLINE_ELEMENTS or is_embed:
                yield "break", PHRASE_BREAK if is_embed else PARAGRAPH_BREAK, start, end


def markdown_events(text: str) -> Iterator[tuple[str, Any, int, int]]:
    """Yields the parser's events after the front matter, with ranges in characters, where its own are in bytes."""
    first = next(_FRONT_MATTER.finditer(text)).end()
    body = text[first:].encode(errors="replace")  # half of a surrogate pair stays one character
    places = first + offsets_of(np.frombuffer(body, np.uint8) & 0xC0 != 0x80)
    for event, bounds in events_with_range(body.decode(), options=_OPTIONS):
        yield *variant(event), places.item(bounds["start"]), places.item(bounds["end"])


def variant(value: Any) -> tuple[str, Any]:
    """The parser gives a name alone, or a dict from one name to its details."""
    return (value, None) if isinstance(value, str) else next(iter(value.items()))


def _skip_content(events: Iterator[tuple[str, Any, int, int]]) -> None:
    depth = 1
    while depth:
        kind, *_ = next(events)
        depth += (kind == "Start") - (kind == "End")


def _outermost(replacements: Iterable[Replacement]) -> Iterator[Replacement]:
    """A comment or a hidden element takes with it the markup that starts inside it."""
    position = 0
    for start, end, shown in replacements:
        if start >= position:
            yield Replacement(start, end, shown)
        elif end > position:
            yield Replacement(position, end, "")
        position = max(position, end)
