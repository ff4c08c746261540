"""People give examples as lines of wiki markup, or as JSON with offsets."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any, NamedTuple

from mentionary.errors import MentionaryError
from mentionary.io.documents import checked, naming
from mentionary.io.json_rows import holds_one_value, json_object, json_rows
from mentionary.io.labelled import Label, Labelled, labelled_from
from mentionary.io.table_files import COLUMN_FORMS, cell_list, form_of, rows_in, table_rows
from mentionary.io.tabular.columns import Columns
from mentionary.io.tabular.delimited import peek_at_header
from mentionary.io.text_files import filled_lines, name_of, text_lines
from mentionary.records import Link

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
# As on a wiki, letters right after a link belong to it.
_LINK = re.compile(r"\[\[([^\[\]|]*)(?:\|([^\[\]]*))?\]\]([a-z]*)")
_NO_ENTITY = "-"
# Beside the fields that teach, those that `suggest` and `link` write are expected.
_FIELDS = {"text", "links", "id", "release", "entities"}
_LINK_FIELDS = {each.name for each in fields(Link)}


class ExampleLine(NamedTuple):
    """A labelled text, with its place in the file for messages."""

    place: str
    labelled: Labelled
    unknown_fields: Collection[str] = ()


def read_example_file(path: Path, encoding: str | None = None) -> list[ExampleLine]:
    """Returns the examples of a file, checked. A table has a column `text`, and maybe `links`."""
    columns = Columns(["text"], ["links"], expected=_FIELDS)
    if form_of(path) in COLUMN_FORMS:
        rows = table_rows(path, columns, encoding)
    else:
        header, lines = peek_at_header(text_lines(path, encoding), columns)
        if not header or "[[" in "".join(header.cells):  # a sentence may have the word between commas
            return examples_in(lines, name_of(path))
        rows = rows_in(lines, name_of(path), columns)
    first, *rest = example_lines(map(_with_links, rows), name_of(path))
    return [first._replace(unknown_fields={*first.unknown_fields, *columns.unused}), *rest]


def examples_in(lines: Iterable[str], source: object) -> list[ExampleLine]:
    """Returns the examples of a JSON array, or of lines that are each a JSON object or wiki markup."""

    def row_of(place: str, line: str) -> dict[str, Any]:
        return json_object(place, line) if line.lstrip().startswith("{") else {"text": line.strip()}

    is_one_value, lines = holds_one_value(lines)
    rows = ((place, row_of(place, line)) for place, line in filled_lines(lines, source))
    return example_lines(json_rows(lines, source) if is_one_value else rows, source)


def example_lines(rows: Iterable[tuple[str, Mapping[str, Any]]], source: object) -> list[ExampleLine]:
    """Returns some objects as lines of examples, checked. The text of one that has no `links` is wiki markup."""
    lines = []
    for place, row in rows:
        with naming(place):
            is_markup = row.get("links") is None and isinstance(row.get("text"), str)
            labelled = _from_markup(row["text"]) if is_markup else labelled_from(dict(row))
            expect_storable(labelled.text)
        unknown = (row.keys() - _FIELDS).union(*(link.keys() - _LINK_FIELDS for link in row.get("links") or ()))
        lines.append(ExampleLine(place, labelled, unknown))
    if not any(line.labelled.labels for line in lines):
        raise MentionaryError(f"{source} holds no examples. Write lines such as: The [[Monty Python|Python]] troupe")
    return lines


def expect_storable(text: str) -> None:
    """Refuses a user's text that the registry could not hold."""
    if bad := _UNSTORABLE.search(text):
        raise MentionaryError(f"the text holds U+{ord(bad[0]):04X}, which cannot be stored. Take it out.")


def _with_links(placed: tuple[str, dict[str, Any]]) -> tuple[str, dict[str, Any]]:
    place, row = placed
    with naming(place):
        return place, row | {"links": cell_list(row, "links")}


def _from_markup(markup: str) -> Labelled:
    pieces, labels, length, position = [], [], 0, 0
    for link in _LINK.finditer(markup):
        before, title = markup[position : link.start()], link[1].strip()
        anchor = (title if link[2] is None else link[2].strip()) + link[3]
        if not (title and anchor) or anchor == _NO_ENTITY:
            raise MentionaryError(f"{link[0]!r:.80} needs a title and words: [[Title|words]], or [[-|words]] for NIL.")
        start, position = length + len(before), link.end()
        length = start + len(anchor)
        pieces += [before, anchor]
        labels.append(Label(start, length, None if title == _NO_ENTITY else title))
    text = checked(None, "".join([*pieces, markup[position:]]), None).text
    if "[[" in text or "]]" in text:
        raise MentionaryError("a link is not closed, or has brackets inside it. Write [[Title|words]].")
    if not labels:
        raise MentionaryError('nothing is marked, and "links" is missing. Mark a link as [[Title|words]].')
    return Labelled(None, text, labels)
