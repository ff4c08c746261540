"""Gold files, example files and stored results all have one form: texts with their links."""

from typing import Any, NamedTuple

from mentionary.errors import MentionaryError
from mentionary.io.documents import checked


class Label(NamedTuple):
    """A label is a span with its title."""

    start: int
    end: int
    title: str | None  # None is NIL


class Labelled(NamedTuple):
    """This is a text with its labels."""

    id: str | int | None
    text: str
    labels: list[Label]


def labelled_from(row: dict[str, Any]) -> Labelled:
    """Returns the text and the labels of a line, checked against each other."""
    labels = labels_from(row)
    document = checked(row.get("id"), row.get("text"), [label[:2] for label in labels])
    return Labelled(document.id, document.text, labels)


def labels_from(row: dict[str, Any]) -> list[Label]:
    """Returns the labels in a line's `links`."""
    links = row.get("links")
    if not isinstance(links, list):
        raise MentionaryError('"links" is missing. Give a list of {"start", "end", "title"}.')
    for link in links:
        # A missing title may be a slip, so it does not count as NIL.
        if not isinstance(link, dict) or not link.keys() >= set(Label._fields):
            raise MentionaryError(
                f'the link {link!r:.80} needs "start", "end" and "title". For NIL, the title is null.'
            )
        if type(link["start"]) is not int or type(link["end"]) is not int:
            raise MentionaryError(f'the "start" and "end" of the link {link!r:.80} must be whole numbers.')
        if link["title"] is not None and not (isinstance(link["title"], str) and link["title"].strip()):
            raise MentionaryError(f'the "title" of the link {link!r:.80} must be a title, or null for NIL.')
    return [Label(link["start"], link["end"], link["title"]) for link in links]
