"""A gold set, whatever format it came in. Real ones have flaws: these are counted, and reading goes on."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import unquote

_WIKI_URI = re.compile(
    r"https?://(?:([a-z-]+)\.)?(?:dbpedia\.org/(?:resource|page)|(?:m\.)?wikipedia\.org/wiki)/(.+)", re.I
)

Span = tuple[int, int]


class Annotation(NamedTuple):
    start: int
    end: int
    title: str | None
    mention: str | None = None  # what the file says is at the span
    is_scored: bool = True


class GoldDocument(NamedTuple):
    id: str | int
    text: str
    titles: dict[Span, list[str]]  # any one of them is right; NIL has none
    unscored: set[Span]


@dataclass
class Gold:
    documents: list[GoldDocument] = field(default_factory=list)
    flaws: Counter[str] = field(default_factory=Counter)

    def add(self, document_id: str | int, text: str, annotations: Iterable[Annotation]) -> None:
        titles: dict[Span, list[str]] = {}
        unscored = set()
        for start, end, title, mention, is_scored in sorted(annotations, key=lambda annotation: annotation[:2]):
            if not 0 <= start < end <= len(text):
                self.flaws["span outside its text (left out)"] += 1
                continue
            if not is_scored:
                self.flaws["link to another wiki (left out)"] += 1
                unscored.add((start, end))
                continue
            if mention is not None and text[start:end].split() != mention.split():
                self.flaws["span that misses its mention"] += 1
            if text[start].isspace() or text[end - 1].isspace():
                self.flaws["span that starts or ends in a space"] += 1
            elif _cuts_word(text, start) or _cuts_word(text, end):
                self.flaws["span that cuts a word"] += 1
            if (start, end) in titles:
                self.flaws["span labelled twice (either title is right)"] += 1
            titles.setdefault((start, end), []).extend([title] if title else [])
        self.documents.append(GoldDocument(document_id, text, titles, unscored - titles.keys()))


def title_in(uri: str) -> tuple[str, str] | None:
    """The language and the title that a Wikipedia or DBpedia address names."""
    match = _WIKI_URI.fullmatch(uri.strip())
    return ((match[1] or "en").lower().replace("www", "en"), unquote(match[2]).replace("_", " ")) if match else None


def _cuts_word(text: str, position: int) -> bool:
    pair = text[max(0, position - 1) : position + 1]
    return len(pair) == 2 and pair.isascii() and pair.isalnum()
