"""This module reads documents from the files that users have: JSON lines, Parquet, CSV, text, and folders."""

import csv
import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from mentionary.errors import MentionaryError
from mentionary.io.documents import MAX_CHARACTERS, checked, json_lines, name_of, naming, open_text
from mentionary.records import Document

_FORMS = {".jsonl": "jsonl", ".ndjson": "jsonl", ".parquet": "parquet", ".csv": "csv", ".tsv": "tsv", ".txt": "text"}
FORMS = tuple(dict.fromkeys(_FORMS.values()))

Rows = Iterator[tuple[str, dict[str, Any]]]  # each with its place, and its keys in lower case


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
    names = (path.relative_to(source.path) for path in source.path.rglob("*") if path.is_file() and _form_of(path))
    if not (visible := sorted(name for name in names if not any(part.startswith(".") for part in name.parts))):
        raise MentionaryError(f"{source.path} holds no file that ends in {', '.join(_FORMS)}.")
    for name in visible:
        yield from _read_file(source._replace(path=source.path / name), name.as_posix())


def table_rows(path: Path, needed: Sequence[str], optional: Sequence[str], form: str | None = None) -> Rows:
    """Yields the place and the cells of each row of a table. JSON lines keep all their keys, and need none."""
    form = form or _form_of(path)
    if form in ("csv", "tsv"):
        return _csv_rows(path, "," if form == "csv" else "\t", needed, optional)
    return parquet_rows(path, needed, optional) if form == "parquet" else json_lines(path)


def parquet_rows(path: Path, needed: Sequence[str], optional: Sequence[str] = ()) -> Rows:
    """Yields the place and some cells of each row. Columns are named in lower case."""
    import pyarrow as pa  # slow to import, and most linking needs none of it
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path, pre_buffer=False, buffer_size=1 << 20) as file:
            names = _columns(path, file.schema_arrow.names, needed, optional)
            batches = file.iter_batches(256, columns=list(names.values()), use_threads=False)
            for number, row in enumerate((row for batch in batches for row in batch.to_pylist()), 1):
                yield f"{path}, row {number}", {key: row[name] for key, name in names.items()}
    except (OSError, pa.ArrowException) as error:
        raise MentionaryError(f"{path} cannot be read as Parquet: {error}") from error


def _form_of(path: Path) -> str | None:
    return _FORMS.get(Path(path.name.lower().removesuffix(".gz")).suffix)


def _read_file(source: DocumentFile, name: str) -> Iterator[Document]:
    path, text, named_id = source.path, source.text_column.lower(), source.id_column and source.id_column.lower()
    form, needed = source.form or _form_of(path) or "jsonl", [text, *filter(None, [named_id])]
    if form == "text" and (source.form or not _holds_documents(path)):
        with open_text(path, newline="") as file:
            yield checked(name, file.read(MAX_CHARACTERS + 1), None)
        return
    # A cell of CSV cannot hold spans.
    for place, row in table_rows(path, needed, ("id",) if form in ("csv", "tsv") else ("id", "spans"), form):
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


def _csv_rows(path: Path, default: str, needed: Sequence[str], optional: Sequence[str]) -> Rows:
    """Spreadsheets write commas, semicolons or tabs, and the header shows which."""
    csv.field_size_limit(MAX_CHARACTERS)
    with open_text(path, newline="") as file:
        lines = [file.readline()]
        while lines[-1].isspace():
            lines.append(file.readline())
        reader = csv.reader(chain(lines, file), delimiter=max(default + ",;\t", key=lines[-1].count), strict=True)
        rows = (cells for cells in reader if any(map(str.strip, cells)))
        try:
            header = next(rows, [])
            names = _columns(name_of(path), header, needed, optional)
            for cells in rows:
                place = f"{name_of(path)}, line {reader.line_num}"
                if len(cells) != len(header):
                    raise MentionaryError(
                        f"{place}: {len(cells)} cells, but the header has {len(header)}. Check the quotes."
                    )
                yield place, {key: cells[header.index(name)] for key, name in names.items()}
        except csv.Error as error:
            raise MentionaryError(f"{name_of(path)}, line {reader.line_num}: not valid CSV ({error}).") from error


def _columns(source: object, names: Sequence[str], needed: Sequence[str], optional: Sequence[str]) -> dict[str, str]:
    """Returns the names of some columns as the file spells them."""
    spelt = {name.strip().lower(): name for name in reversed(names)}
    if missing := [name for name in needed if name not in spelt]:
        raise MentionaryError(f"{source} has no column named {missing[0]}. Its columns are {list(names)!r:.200}.")
    return {name: spelt[name] for name in (*needed, *optional) if name in spelt}
