"""An archive stands wherever a file of documents may."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from mentionary.errors import MentionaryError
from mentionary.extras import need
from mentionary.records import Document
from mentionary.storage.layout import ARCHIVE_FORMAT
from mentionary.text.plain.markup import without_markup

if TYPE_CHECKING:
    from mentionary.storage.delta_table import DeltaFolder, TableVersion


def open_table(location: str) -> "DeltaFolder":
    """Returns the table of an archive, which need not be there yet."""
    need("archive")
    from mentionary.storage.delta_table import DeltaFolder

    return DeltaFolder(location, ARCHIVE_FORMAT)


def existing(table: "DeltaFolder") -> "TableVersion":
    """Returns an archive's latest version, or raises an error that says how to start one."""
    if not (version := table.latest()):
        raise MentionaryError(f"There is no archive in {table.location}. Start one with `mentionary archive add FILE`.")
    return version


def given_id(id: str, is_number: bool) -> str | int:
    """Returns a document's id as it was given."""
    return int(id) if is_number else id


def plain_documents(location: str, newest_first: bool = False) -> Iterator[Document]:
    """Yields an archive's documents. One with markup comes as a reader sees it, and so without its spans."""
    table, step = open_table(location), -1 if newest_first else 1
    for name in existing(table).files[::step]:
        for row in table.read(name, ["id", "id_is_number", "text", "spans", "context", "markup"]).to_pylist()[::step]:
            text, context, spans = row["text"], row["context"], row["spans"]
            if markup := row["markup"]:
                text, spans = without_markup(text, markup).text, None
                context = context and without_markup(context, markup).text
            pairs = None if spans is None else tuple(map(tuple, spans))
            yield Document(given_id(row["id"], row["id_is_number"]), text, pairs, context)
