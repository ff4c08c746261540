"""The one reader of users' tables: CSV, TSV, XLSX, Parquet, JSON lines and JSON arrays."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from itertools import chain, islice, tee
from pathlib import Path
from typing import Any
from unicodedata import is_normalized, normalize

from mentionary.errors import MentionaryError
from mentionary.io.json_rows import Rows, json_rows
from mentionary.io.tabular.columns import Columns, Records, is_filled, note_title
from mentionary.io.tabular.delimited import delimited_records, peek_at_header
from mentionary.io.tabular.workbooks import SheetCell, sheet_records
from mentionary.io.text_files import name_of, text_lines

SUFFIXES = {
    ".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "json", ".parquet": "parquet", ".csv": "csv", ".tsv": "tsv",
    ".xlsx": "xlsx", ".txt": "text",
}  # fmt: skip
COLUMN_FORMS = "csv", "tsv", "xlsx", "parquet"
CELLS = "cells"  # the one key of a row with no header

# A spreadsheet saves its errors as text.
_ERRORS = {"#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!"}


def suffix_of(path: Path) -> str:
    """Returns the ending of a file's name, in lower case and without `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def form_of(path: Path) -> str | None:
    """Returns the format that a file's name says, if any."""
    return SUFFIXES.get(suffix_of(path))


def table_rows(
    path: Path,
    columns: Columns,
    encoding: str | None = None,
    form: str | None = None,
    keeps_empty: bool = False,
    sheet: str | None = None,
) -> Rows:
    """Yields the place and the cells of each row of a table. JSON keeps all its keys, and needs none.

    Where no column is needed, a table may have no header. Each row then has a list, under `CELLS`.
    """
    source, lines = name_of(path), text_lines(path, encoding)
    match form := form or form_of(path):
        case "parquet":
            return _parquet_rows(path, columns)
        case "xlsx":
            source = f"the {f'sheet {sheet!r:.80}' if sheet else 'first visible sheet'} of {path}"
            records = _from_header(sheet_records(path, sheet), columns)
        case "csv" | "tsv":
            records = delimited_records(lines, source, columns, "," if form == "csv" else "\t")
        case "json" | "jsonl":
            return _by_key(json_rows(lines, source), source, columns)
        case _:
            return rows_in(lines, source, columns, keeps_empty)
    return _by_column(records, source, columns, keeps_empty, form == "xlsx")


def rows_in(
    lines: Iterator[str], source: str, columns: Columns, keeps_empty: bool = False, is_delimited: bool = False
) -> Rows:
    """Works as `table_rows`, where no name says the format: it is JSON unless there is a header, or must be one."""
    header, lines = peek_at_header(lines, columns)
    if header or is_delimited:
        yield from _by_column(delimited_records(lines, source, columns, "\t"), source, columns, keeps_empty)
    else:
        yield from _by_key(json_rows(lines, source), source, columns)


def cell_list(row: dict[str, Any], column: str) -> Any:
    """Returns a cell that should hold a list. A sheet holds one as JSON."""
    if not isinstance(cell := row.get(column), str):
        return cell
    try:
        # pandas writes pairs with round brackets.
        return json.loads(cell if "{" in cell else cell.replace("(", "[").replace(")", "]")) if cell.strip() else None
    except (ValueError, RecursionError) as error:
        raise MentionaryError(f'"{column}" must be a list in JSON, not {cell!r:.80}.') from error


def cell_text(cell: Any) -> str:
    """Returns a cell as one line of text, with its accents composed. Whole numbers with a gap are often floats."""
    if isinstance(cell, float):
        return "" if cell != cell else str(cell).removesuffix(".0")
    return "" if cell is None else normalize("NFC", " ".join(str(cell).split()))


def cell_texts(cells: Sequence[Any]) -> list[str]:
    """Gives what `cell_text` would for each, but faster: most columns are clean as they are."""
    with suppress(TypeError):
        if is_clean("|".join(cells)):
            return list(cells)
    return list(map(cell_text, cells))


def is_clean(text: str) -> bool:
    """Tells whether `cell_text` would leave each part of a text between bars as it is."""
    has_stray_spaces = "  " in text or " |" in text or "| " in text or text.startswith(" ") or text.endswith(" ")
    return not has_stray_spaces and text.isprintable() and is_normalized("NFC", text)


def _parquet_rows(path: Path, columns: Columns) -> Rows:
    import pyarrow as pa  # slow to import, and most linking needs none of it
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path, pre_buffer=False, buffer_size=1 << 20) as file:
            header = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]  # of pandas
            names = {key: header[at] for key, at in columns.in_header(str(path), header).items()}
            batches = file.iter_batches(256, columns=list(names.values()), use_threads=False)
            for number, row in enumerate((row for batch in batches for row in batch.to_pylist()), 1):
                yield f"{path}, row {number}", {key: row[name] for key, name in names.items()}
    except (OSError, pa.ArrowException) as error:
        raise MentionaryError(f"{path} cannot be read as Parquet: {error}") from error


def _by_key(rows: Rows, source: str, columns: Columns) -> Rows:
    keys, renamed = list[str](), dict[str, str]()
    for place, row in rows:
        if keys != (keys := list(row)):
            renamed = {name: keys[at] for name, at in columns.in_row(source, keys).items()}
        yield place, row | {name: row[key] for name, key in renamed.items()}


def _from_header(records: Records, columns: Columns) -> Records:
    searched, rows = tee(records)
    at = columns.header_among(cells for _, cells in searched) or 0
    note_title(islice(rows, at), columns)
    return rows


def _by_column(records: Records, source: str, columns: Columns, keeps_empty: bool, is_a_sheet: bool = False) -> Rows:
    """Records with no cells at all are rows only if another follows them."""
    first, header = next(((place, cells) for place, cells in records if is_filled(cells)), (source, []))
    if not (columns.needed or columns.matched(header)):
        for place, cells in chain([(first, header)], records):
            yield place, {CELLS: [_value(place, cell) for cell in cells]}
        return
    places, blank_places = columns.in_header(source, header), list[str]()
    unnamed = [at for at, name in enumerate(header) if not name.strip()]
    for place, cells in records:
        # Most rows are plain text, with a cell for each column.
        is_regular = len(cells) == len(header) and cells != header and not (is_a_sheet or unnamed or blank_places)
        if is_regular and "#" not in (text := "".join(cells)) and text.strip():
            yield place, {key: cells[at] for key, at in places.items()}
            continue
        # Files that were joined have their header again.
        if not (keeps_empty or is_filled(set(cells) - _ERRORS)) or (cells == header and len(header) > 1):
            continue
        if not cells:
            blank_places.append(place)
            continue
        yield from ((each, dict.fromkeys(places, "")) for each in blank_places)
        blank_places.clear()
        cells = cells + [""] * (len(header) - len(cells))
        if strays := [at for at in (*unnamed, *range(len(header), len(cells))) if cells[at].strip()]:
            columns.pass_over(source, (f"no. {at + 1}" for at in strays))
        yield (
            place,
            {key: _value(place, cells[at], key in columns.numeric, key in columns.dates) for key, at in places.items()},
        )


def _value(place: str, cell: str, is_numeric: bool = False, is_date: bool = False) -> str | float | date:
    if isinstance(cell, SheetCell):
        if cell.value is not None and (is_date if isinstance(cell.value, date) else is_numeric):
            return cell.value
        if cell.fault:
            raise MentionaryError(f"{place}: {cell.fault}")
    return "" if cell.strip() in _ERRORS else str(cell)
