"""Every text and span passes these checks."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from numbers import Integral
from typing import Any

from mentionary.errors import MentionaryError
from mentionary.records import Document

# Three times "War and Peace".
MAX_CHARACTERS = 10_000_000
MAX_SPANS = 200_000
# What is known of a batch stays in memory together. A document or a span counts as so many more characters.
_BATCH_CHARACTERS, _OVERHEAD_CHARACTERS = 1 << 16, 100
# A longer document is a batch by itself, so the limits that only such a one can reach are its own.
_SHARED_CHARACTERS = 1 << 14


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Puts the place of a mistake in front of its message."""
    try:
        yield
    except MentionaryError as error:
        raise MentionaryError(f"{place}: {error}") from error


def document_from(source: Document | Mapping[str, Any] | str) -> Document:
    """Returns a checked document, from any of the forms that `link_many` takes."""
    if isinstance(source, Document):
        return checked(source.id, source.text, source.spans, source.context)
    if isinstance(source, Mapping):
        is_null = "text" in source and _is_null(source["text"])
        return checked(
            source.get("id"), "" if is_null else source.get("text"), source.get("spans"), source.get("context")
        )
    return checked(None, source, None)


def checked(document_id: Any, text: Any, spans: Any, context: Any = None) -> Document:
    """Returns a document, or raises an error that says what is wrong with its id, text, spans or context."""
    if _is_null(document_id):
        document_id = None
    elif is_offset(document_id := whole(document_id)):
        document_id = int(document_id)
    elif not isinstance(document_id, str | None):
        raise MentionaryError('"id" must be a string or a whole number.')
    name = "the document" if document_id is None else f"document {document_id!r}"
    if not isinstance(text, str):
        raise MentionaryError(f'{name} needs a "text" that is a string.')
    if not isinstance(context := None if _is_null(context) else context, str | None):
        raise MentionaryError(f'the "context" of {name} must be a string.')
    if (size := len(text) + len(context or "")) > MAX_CHARACTERS:
        raise MentionaryError(f"{name} has {size:,} characters, and the limit is {MAX_CHARACTERS:,}. Split it.")
    if _is_null(spans):
        return Document(document_id, text, None, context or None)
    if not isinstance(spans, Iterable) or isinstance(spans, str | Mapping):
        raise MentionaryError(f'the "spans" of {name} must be a list of [start, end] pairs.')
    pairs = tuple(_checked_span(name, text, span) for span in islice(spans, MAX_SPANS + 1))
    if len(pairs) > MAX_SPANS:
        raise MentionaryError(f"{name} has more than the limit of {MAX_SPANS:,} spans. Split it.")
    if sum(end - start for start, end in pairs) > MAX_CHARACTERS:
        raise MentionaryError(f"the spans of {name} add up to more than the limit of {MAX_CHARACTERS:,} characters.")
    return Document(document_id, text, pairs, context or None)


def in_batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    """Yields some documents at a time, all with spans or all without. Those before a bad one come before its error."""
    batch, room = list[Document](), _BATCH_CHARACTERS
    try:
        for document in documents:
            size = len(document.text) + len(document.context or "")
            size += _OVERHEAD_CHARACTERS * (1 + len(document.spans or ()))
            size = _BATCH_CHARACTERS if size > _SHARED_CHARACTERS else size
            if batch and (size > room or (document.spans is None) != (batch[0].spans is None)):
                yield batch
                batch, room = [], _BATCH_CHARACTERS
            batch.append(document)
            room -= size
    except MentionaryError:
        yield from filter(None, [batch])
        raise
    yield from filter(None, [batch])


def is_offset(value: Any) -> bool:
    """Tells whether a value is a whole number, and no boolean."""
    return type(value) is int or (isinstance(value, Integral) and not isinstance(value, bool))


def whole(value: Any) -> Any:
    """Returns a float such as 7.0 as an int, and all else as it is. A column with a gap is often stored as floats."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _is_null(value: Any) -> bool:
    return value is None or (isinstance(value, float) and value != value)


def _checked_span(name: str, text: str, span: Any) -> tuple[int, int]:
    try:
        start, end = map(whole, span)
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
