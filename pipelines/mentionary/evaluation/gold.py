"""A gold set has one form, whatever file it came in. Real ones have flaws: these are counted, and reading goes on."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple
from urllib.parse import unquote

_WIKI_URI = re.compile(
    r"https?://(?:([a-z-]+)\.)?(?:dbpedia\.org/(?:resource|page)|(?:m\.)?wikipedia\.org/wiki)/(.+)", re.I
)

_PLACES_KEPT = 5

Span = tuple[int, int]


class Annotation(NamedTuple):
    """An annotation is one labelled span, as a file gives it."""

    start: int
    end: int
    title: str | None
    mention: str | None = None  # what the file says is at the span
    is_scored: bool = True
    type: str | None = None
    is_only_typed: bool = False


class GoldDocument(NamedTuple):
    """A gold document is a text with the right titles of its spans."""

    id: str | int
    text: str
    titles: dict[Span, list[str]]  # any one of them is right; NIL has none
    unscored: set[Span]
    types: dict[Span, str]


@dataclass
class Gold:
    """A gold set is some documents, and the flaws that were found in them."""

    documents: list[GoldDocument] = field(default_factory=list)
    flaws: Counter[str] = field(default_factory=Counter)
    places: dict[str, list[str]] = field(default_factory=dict)  # the first few of each flaw
    missing: Counter[str] = field(default_factory=Counter)  # the uses of each entity that the release lacks

    def note(self, flaw: str, document_id: object, span: Span | None = None) -> None:
        """Counts a flaw, and keeps the first few places where it was seen."""
        self.flaws[flaw] += 1
        if self.flaws[flaw] <= _PLACES_KEPT:
            self.places.setdefault(flaw, []).append(f"document {document_id}" + (f" at {list(span)}" if span else ""))

    def add(self, document_id: str | int, text: str, annotations: Iterable[Annotation]) -> None:
        """Adds a document, noting the flaws of its annotations."""
        titles: dict[Span, list[str]] = {}
        unscored, types, reached = set(), {}, 0
        ordered = sorted(annotations, key=lambda annotation: annotation[:2])
        if not ordered:
            self.note("document with no links", document_id)
        for start, end, title, mention, is_scored, kind, is_only_typed in ordered:
            note = partial(self.note, document_id=document_id, span=(start, end))
            if not 0 <= start < end <= len(text):
                note("span outside its text (left out)")
                continue
            if kind:
                types[start, end] = kind
            if not is_scored:
                note("link to another wiki (left out)")
            if is_only_typed or not is_scored:
                unscored.add((start, end))
                continue
            if mention is not None and text[start:end].split() != mention.split():
                note("span that misses its mention")
            if text[start].isspace() or text[end - 1].isspace():
                note("span that starts or ends in a space")
            elif _cuts_word(text, start) or _cuts_word(text, end):
                note("span that cuts a word")
            if (start, end) in titles:
                note("span labelled twice (either title is right)")
            elif start < reached:
                note("span that overlaps another")
            reached = max(reached, end)
            titles.setdefault((start, end), []).extend([title] if title else [])
        self.documents.append(GoldDocument(document_id, text, titles, unscored - titles.keys(), types))


def entity_name(title: str | None, catalogue_id: str | None) -> str | None:
    """Returns what an evaluation calls an entity: its catalogue id in braces, which no title has, or else its title."""
    return f"{{{catalogue_id}}}" if catalogue_id else title


def flaw_lines(flaws: Mapping[str, int], places: Mapping[str, list[str]]) -> list[str]:
    """Returns a line for people about each kind of flaw."""
    return [
        f"{count:,} x {flaw}" + (f", first in {'; '.join(places[flaw])}" if flaw in places else "")
        for flaw, count in flaws.items()
    ]


def title_in(uri: str) -> tuple[str, str] | None:
    """Returns the language and the title that a Wikipedia or DBpedia address names, or None."""
    match = _WIKI_URI.fullmatch(uri.strip())
    return ((match[1] or "en").lower().replace("www", "en"), unquote(match[2]).replace("_", " ")) if match else None


def _cuts_word(text: str, position: int) -> bool:
    pair = text[max(0, position - 1) : position + 1]
    return len(pair) == 2 and pair.isascii() and pair.isalnum()
