"""Gold files, example files and stored results all have one form: texts with their links."""

from typing import Any, NamedTuple

from mentionary.errors import MentionaryError
from mentionary.io.documents import checked, whole
from mentionary.io.table_files import cell_list, cell_text

_ANSWERS = {"title", "catalogue_id", "type"}


class Label(NamedTuple):
    """What a span of a text should link to, or what type it has."""

    start: int
    end: int
    title: str | None  # None is NIL, unless there is a catalogue id
    catalogue_id: str | None = None
    type: str | None = None
    is_only_typed: bool = False  # it says nothing of the entity, not even that there is none
    catalogue: str | None = None  # that the id is from, as a link says


class Labelled(NamedTuple):
    """A text whose spans have been given titles, as examples and gold files hold it."""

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
    links = cell_list(row, "links")
    if not isinstance(links, list):
        raise MentionaryError('"links" is missing. Give a list of {"start", "end", "title"}.')
    for link in links:
        # A missing title may be a slip, so it does not count as NIL.
        if not (isinstance(link, dict) and link.keys() >= {"start", "end"} and link.keys() & _ANSWERS):
            raise MentionaryError(
                f'the link {link!r:.80} needs "start", "end", and "title" or "catalogue_id". '
                "For NIL, the title is null."
            )
        if type(whole(link["start"])) is not int or type(whole(link["end"])) is not int:
            raise MentionaryError(f'the "start" and "end" of the link {link!r:.80} must be whole numbers.')
        if link.get("title") is not None and not (isinstance(link["title"], str) and link["title"].strip()):
            raise MentionaryError(f'the "title" of the link {link!r:.80} must be a title, or null for NIL.')
    return list(map(_label, links))


def _label(link: dict[str, Any]) -> Label:
    catalogue_id, type, catalogue = (
        cell_text(link.get(name)) or None for name in ("catalogue_id", "type", "catalogue")
    )
    is_only_typed = "title" not in link and "catalogue_id" not in link
    return Label(int(link["start"]), int(link["end"]), link.get("title"), catalogue_id, type, is_only_typed, catalogue)
