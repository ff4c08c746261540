"""Spotlight takes given spans as `<annotation text="..."><surfaceForm name="..." offset="..."/></annotation>`."""

import re
from bisect import bisect_left
from typing import NamedTuple
from urllib.parse import unquote_plus
from xml.etree import ElementTree

from mentionary.errors import MentionaryError

_FORM = 'Send <annotation text="..."><surfaceForm name="..." offset="0"/></annotation>.'
_GERBILS_START = '<?xml version="1.0" encoding="UTF-8"?><annotation text="'
_AS_JAVA_ENCODES = re.compile(r"(?:[A-Za-z0-9.*_+-]|%[0-9A-F]{2})*+").fullmatch
_BEYOND_ONE_UNIT = re.compile("[\U00010000-\U0010ffff]")


class SpottedText(NamedTuple):
    text: str
    spans: list[tuple[int, int]]
    offsets: list[int]  # of the spans, as the client counts


def read_spotted(xml: str) -> SpottedText:
    """Reads the XML as it is written, or as GERBIL's adapter means it: URL-encoded, with Java's offsets."""
    if "<!DOCTYPE" in xml:
        raise MentionaryError(f"The XML must have no DOCTYPE. {_FORM}")
    try:
        root = ElementTree.fromstring(xml)
        text, names = root.attrib["text"], [(int(each.attrib["offset"]), each.attrib["name"]) for each in root]
    except (ElementTree.ParseError, KeyError, ValueError) as error:
        raise MentionaryError(f"The text is not Spotlight's XML ({error!s:.80}). {_FORM}") from error
    names = [(offset, name) for offset, name in names if name]
    misplaced, decoded = _first_misplaced(text, names), _decoded(text, names)
    # Both readings fit `New+York`, so then only the sender tells. No span ends in a space, as `C++` would.
    if decoded and (misplaced or (xml.startswith(_GERBILS_START) and not _has_loose_span(decoded))):
        return decoded
    if misplaced:
        start, name = misplaced
        raise MentionaryError(f"The text does not have {name!r:.80} at {start}. Offsets count code points.")
    return SpottedText(text, _spans(names), [offset for offset, _ in names])


def _decoded(encoded: str, names: list[tuple[int, str]]) -> SpottedText | None:
    if not _AS_JAVA_ENCODES(encoded):
        return None
    text = unquote_plus(encoded)
    # Java counts some characters twice. These are its offsets of them.
    pairs = [found.start() + earlier for earlier, found in enumerate(_BEYOND_ONE_UNIT.finditer(text))]
    placed = [(offset - bisect_left(pairs, offset), unquote_plus(name)) for offset, name in names]
    return None if _first_misplaced(text, placed) else SpottedText(text, _spans(placed), [each for each, _ in names])


def _first_misplaced(text: str, names: list[tuple[int, str]]) -> tuple[int, str] | None:
    for start, name in names:
        # XML reads a line end in an attribute as a space.
        if start < 0 or text[start : start + len(name)].split() != name.split():
            return start, name
    return None


def _has_loose_span(spotted: SpottedText) -> bool:
    return any(" " in (spotted.text[start : start + 1], spotted.text[end - 1 : end]) for start, end in spotted.spans)


def _spans(names: list[tuple[int, str]]) -> list[tuple[int, int]]:
    return [(start, start + len(name)) for start, name in names]
