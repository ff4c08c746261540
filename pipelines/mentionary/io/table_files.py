"""This module reads the rows of users' tables: CSV, TSV, XLSX, Parquet and JSON lines."""

import csv
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import Any

from mentionary.errors import MentionaryError
from mentionary.io.documents import MAX_CHARACTERS, json_lines, name_of, open_text

SUFFIXES = {
    ".jsonl": "jsonl", ".ndjson": "jsonl", ".parquet": "parquet", ".csv": "csv", ".tsv": "tsv", ".xlsx": "xlsx",
    ".txt": "text",
}  # fmt: skip

Rows = Iterator[tuple[str, dict[str, Any]]]  # each with its place, and its keys in lower case


def form_of(path: Path) -> str | None:
    """Returns the format that a file's name says, if any."""
    return SUFFIXES.get(Path(path.name.lower().removesuffix(".gz")).suffix)


def table_rows(path: Path, needed: Sequence[str], optional: Sequence[str], form: str | None = None) -> Rows:
    """Yields the place and the cells of each row of a table. JSON lines keep all their keys, and need none."""
    match form or form_of(path):
        case "csv":
            return _csv_rows(path, ",", needed, optional)
        case "tsv":
            return _csv_rows(path, "\t", needed, optional)
        case "xlsx":
            return _sheet_rows(path, needed, optional)
        case "parquet":
            return parquet_rows(path, needed, optional)
    return json_lines(path)


def cell_text(cell: Any) -> str:
    """Returns a cell as one line of text. A column of whole numbers with a gap is often stored as floats."""
    if isinstance(cell, float):
        return "" if cell != cell else str(cell).removesuffix(".0")
    return "" if cell is None else " ".join(str(cell).split())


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


def _sheet_rows(path: Path, needed: Sequence[str], optional: Sequence[str]) -> Rows:
    """Reads the first sheet of a workbook."""
    from openpyxl import load_workbook

    try:
        with closing(load_workbook(path, read_only=True, data_only=True)) as book:
            sheet = book.worksheets[0]
            sheet.reset_dimensions()  # some programs state them wrongly
            rows = [(number, list(map(_shown, cells))) for number, cells in enumerate(sheet.rows, 1)]
    except Exception as error:  # a damaged workbook raises many kinds
        raise MentionaryError(f"{path} cannot be read as an Excel workbook: {error}.") from error
    (_, header), *body = [(number, cells) for number, cells in rows if any(map(str.strip, cells))] or [(0, [])]
    places = {key: header.index(name) for key, name in _columns(path, header, needed, optional).items()}
    for number, cells in body:
        yield f"{path}, row {number}", {key: cells[at] if at < len(cells) else "" for key, at in places.items()}


def _shown(cell: Any) -> str:
    """Excel keeps an id such as 007 as the number 7 with the format 000."""
    if isinstance(cell.value, str):
        return cell.value
    is_padded = cell.value is not None and not cell.number_format.strip("0")
    return cell_text(cell.value).zfill(len(cell.number_format) if is_padded else 0)


def _csv_rows(path: Path, default: str, needed: Sequence[str], optional: Sequence[str]) -> Rows:
    """Spreadsheets write commas, semicolons or tabs, and the header shows which."""
    csv.field_size_limit(MAX_CHARACTERS)
    source = name_of(path)
    with open_text(path, newline="") as file:
        lines = [file.readline()]
        while lines[-1].isspace() or lines[-1].lower().startswith("sep="):  # a hint to Excel
            lines[-1] = "\n"
            lines.append(file.readline())
        reader = csv.reader(chain(lines, file), delimiter=max(default + ",;\t", key=lines[-1].count), strict=True)
        rows = (cells for cells in reader if any(map(str.strip, cells)))
        try:
            header = next(rows, [])
            places = {key: header.index(name) for key, name in _columns(source, header, needed, optional).items()}
            for cells in rows:
                place = f"{source}, line {reader.line_num}"
                if len(cells) != len(header):
                    raise MentionaryError(
                        f"{place}: {len(cells)} cells, but the header has {len(header)}. Check the quotes."
                    )
                yield place, {key: cells[at] for key, at in places.items()}
        except csv.Error as error:
            raise MentionaryError(f"{source}, line {reader.line_num}: not valid CSV ({error}).") from error


def _columns(source: object, names: Sequence[str], needed: Sequence[str], optional: Sequence[str]) -> dict[str, str]:
    """Returns the names of some columns as the file spells them."""
    spelt = {name.strip().lower(): name for name in reversed(names)}
    if missing := [name for name in needed if name not in spelt]:
        raise MentionaryError(f"{source} has no column named {missing[0]}. Its columns are {list(names)!r:.200}.")
    return {name: spelt[name] for name in (*needed, *optional) if name in spelt}
