"""This module reads documents from the files that users have: JSON lines, Parquet, CSV, XLSX, text, and folders."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from mentionary.errors import MentionaryError
from mentionary.io.documents import MAX_CHARACTERS, checked, naming, open_text
from mentionary.io.table_files import SUFFIXES, form_of, table_rows
from mentionary.records import Document

FORMS = tuple(dict.fromkeys(SUFFIXES.values()))


class DocumentFile(NamedTuple):
    """This names a file or a folder of documents, and says how to read it."""

    path: Path
    form: str | None = None  # by default, as the name says
    text_column: str = "text"
    id_column: str | None = None  # by default `id`, if there is one


def read_documents(source: DocumentFile) -> Iterator[Document]:
    """Yields each document of a file or a folder, checked."""
    if source.form not in (None, *FORMS):
        raise MentionaryError(f"There is no input format {source.form!r}. Use {', '.join(FORMS)}.")
    if not source.path.is_dir():
        yield from _read_file(source, source.path.name)
        return
    names = (path.relative_to(source.path) for path in source.path.rglob("*") if path.is_file() and form_of(path))
    if not (visible := sorted(name for name in names if not any(part.startswith(".") for part in name.parts))):
        raise MentionaryError(f"{source.path} holds no file that ends in {', '.join(SUFFIXES)}.")
    for name in visible:
        yield from _read_file(source._replace(path=source.path / name), name.as_posix())


def _read_file(source: DocumentFile, name: str) -> Iterator[Document]:
    path, text, named_id = source.path, source.text_column.lower(), source.id_column and source.id_column.lower()
    form, needed = source.form or form_of(path) or "jsonl", [text, *filter(None, [named_id])]
    if form == "text" and (source.form or not _holds_documents(path)):
        with open_text(path, newline="") as file:
            yield checked(name, file.read(MAX_CHARACTERS + 1), None)
        return
    # A cell of a sheet cannot hold spans.
    for place, row in table_rows(path, needed, ("id",) if form in ("csv", "tsv", "xlsx") else ("id", "spans"), form):
        with naming(place):
            if missing := [column for column in needed if column not in row and column != "text"]:
                raise MentionaryError(f'no "{missing[0]}". It has {", ".join(row):.200}.')
            is_null_cell = form == "parquet" and row[text] is None
            document = checked(row.get(named_id or "id"), "" if is_null_cell else row.get(text), row.get("spans"))
        yield document


def _holds_documents(path: Path) -> bool:
    """JSON lines have always been read from a file of any name."""
    with open_text(path) as file, suppress(ValueError, RecursionError):
        first = next((line for line in iter(lambda: file.readline(MAX_CHARACTERS), "") if line.strip()), "")
        return first.lstrip().startswith("{") and "text" in map(str.lower, json.loads(first))
    return False
