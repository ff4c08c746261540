"""This module opens users' text files, and holds the checks that every text and span passes."""

import gzip
import io
import json
import sys
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from numbers import Integral
from pathlib import Path
from typing import IO, Any

from mentionary.errors import MentionaryError
from mentionary.records import Document

# Three times "War and Peace".
MAX_CHARACTERS = 10_000_000
_MAX_LINE_CHARACTERS = 10 * MAX_CHARACTERS
STANDARD_INPUT = Path("-")


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Puts the place of a mistake in front of its message."""
    try:
        yield
    except MentionaryError as error:
        raise MentionaryError(f"{place}: {error}") from error


@contextmanager
def open_text(path: Path, newline: str | None = None) -> Iterator[IO[str]]:
    """Opens a file as UTF-8, with or without a byte-order mark. It is gzipped if its name says so."""
    try:
        if path == STANDARD_INPUT:
            yield io.TextIOWrapper(sys.stdin.buffer, "utf-8-sig", newline=newline)
            return
        opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
        with opener(path, "rt", encoding="utf-8-sig", newline=newline) as file:
            yield file
    except UnicodeDecodeError as error:
        raise MentionaryError(f"{path} is not UTF-8 text ({error.reason}). Save it as UTF-8.") from error
    except (OSError, EOFError, zlib.error) as error:
        raise MentionaryError(f"{path} cannot be read: {getattr(error, 'strerror', None) or error}.") from error


def json_lines(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yields the place and the object of each line that is not blank. Keys are lower-cased."""
    with open_text(path) as file:
        yield from json_lines_in(file, name_of(path))


def name_of(path: Path) -> str:
    """Returns what to call a file in a message."""
    return "standard input" if path == STANDARD_INPUT else str(path)


def json_lines_in(file: IO[str], source: object) -> Iterator[tuple[str, dict[str, Any]]]:
    """Works as `json_lines`, on a file that is open."""
    return ((place, json_object(place, line)) for place, line in lines_in(file, source))


def lines_in(file: IO[str], source: object) -> Iterator[tuple[str, str]]:
    """Yields the place and the text of each line that is not blank."""
    for number, line in enumerate(iter(lambda: file.readline(_MAX_LINE_CHARACTERS + 1), ""), 1):
        place = f"{source}, line {number}"
        if len(line) > _MAX_LINE_CHARACTERS:
            raise MentionaryError(f"{place}: longer than the limit of {_MAX_LINE_CHARACTERS:,} characters. Split it.")
        if not line.isspace():
            yield place, line


def json_object(place: str, line: str) -> dict[str, Any]:
    """Returns the object on a line, with its keys in lower case."""
    try:
        row = json.loads(line, object_pairs_hook=lambda pairs: {key.lower(): value for key, value in pairs})
    except (ValueError, RecursionError) as error:
        cause = f"{error.msg}, at column {error.colno}" if isinstance(error, json.JSONDecodeError) else error
        raise MentionaryError(f"{place}: not valid JSON ({cause}). Write one JSON object on each line.") from error
    if not isinstance(row, dict):
        raise MentionaryError(f"{place}: not a JSON object. Write one JSON object on each line.")
    return row


def document_from(source: Document | Mapping[str, Any] | str) -> Document:
    """Returns a checked document, from any of the forms that `link_many` takes."""
    if isinstance(source, Document):
        return checked(source.id, source.text, source.spans)
    if isinstance(source, Mapping):
        return checked(source.get("id"), source.get("text"), source.get("spans"))
    return checked(None, source, None)


def checked(document_id: Any, text: Any, spans: Any) -> Document:
    """Returns a document, or raises an error that says what is wrong with its id, text or spans."""
    if isinstance(document_id, Integral) and not isinstance(document_id, bool):
        document_id = int(document_id)
    elif not isinstance(document_id, str | None):
        raise MentionaryError('"id" must be a string or a whole number.')
    name = "the document" if document_id is None else f"document {document_id!r}"
    if not isinstance(text, str):
        raise MentionaryError(f'{name} needs a "text" that is a string.')
    if len(text) > MAX_CHARACTERS:
        raise MentionaryError(f"{name} has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}. Split it.")
    if spans is None:
        return Document(document_id, text)
    if not isinstance(spans, Iterable) or isinstance(spans, str | Mapping):
        raise MentionaryError(f'the "spans" of {name} must be a list of [start, end] pairs.')
    pairs = tuple(_checked_span(name, text, span) for span in spans)
    if sum(end - start for start, end in pairs) > MAX_CHARACTERS:
        raise MentionaryError(f"the spans of {name} add up to more than the limit of {MAX_CHARACTERS:,} characters.")
    return Document(document_id, text, pairs)


def is_offset(value: Any) -> bool:
    """Tells whether a value is a whole number, and no boolean."""
    return type(value) is int or (isinstance(value, Integral) and not isinstance(value, bool))


def _checked_span(name: str, text: str, span: Any) -> tuple[int, int]:
    try:
        start, end = span
    except (TypeError, ValueError):
        start = end = None
    if not (is_offset(start) and is_offset(end)):
        raise MentionaryError(f"span {span!r:.80} of {name} must be [start, end], two whole numbers.")
    if not 0 <= start < end <= len(text):
        fault = "is reversed" if start > end else "is empty" if start == end else "is out of range"
        raise MentionaryError(
            f"span [{start}, {end}] of {name} {fault}. Offsets count code points: 0 <= start < end <= {len(text)}."
        )
    return int(start), int(end)
