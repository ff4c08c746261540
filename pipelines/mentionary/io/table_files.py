"""This is the one reader of users' tables: CSV, TSV, XLSX, Parquet, JSON lines and JSON arrays."""

import json
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from mentionary.errors import MentionaryError
from mentionary.io.delimited import Records, delimited_records
from mentionary.io.json_rows import Rows, json_rows
from mentionary.io.text_files import name_of, text_lines

SUFFIXES = {
    ".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "json", ".parquet": "parquet", ".csv": "csv", ".tsv": "tsv",
    ".xlsx": "xlsx", ".txt": "text",
}  # fmt: skip
COLUMN_FORMS = "csv", "tsv", "xlsx", "parquet"


class MissingColumn(MentionaryError):
    """A table lacks a column that is needed."""


def suffix_of(path: Path) -> str:
    """Returns the ending of a file's name, in lower case and without `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def form_of(path: Path) -> str | None:
    """Returns the format that a file's name says, if any."""
    return SUFFIXES.get(suffix_of(path))


def table_rows(
    path: Path,
    needed: Sequence[str],
    optional: Sequence[str],
    encoding: str | None = None,
    form: str | None = None,
    keeps_empty: bool = False,
) -> Rows:
    """Yields the place and the cells of each row of a table. JSON keeps all its keys, and needs none."""
    match form := form or form_of(path):
        case "parquet":
            return _parquet_rows(path, needed, optional)
        case "xlsx":
            records = _sheet_records(path)
        case "csv" | "tsv":
            records = delimited_records(text_lines(path, encoding), name_of(path), "," if form == "csv" else "\t")
        case _:
            return json_rows(text_lines(path, encoding), name_of(path))
    return _by_column(records, name_of(path), needed, optional, keeps_empty)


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
    """Returns a cell as one line of text. A column of whole numbers with a gap is often stored as floats."""
    if isinstance(cell, float):
        return "" if cell != cell else str(cell).removesuffix(".0")
    return "" if cell is None else " ".join(str(cell).split())


def _parquet_rows(path: Path, needed: Sequence[str], optional: Sequence[str]) -> Rows:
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


def _sheet_records(path: Path) -> Records:
    """Reads the first sheet of a workbook."""
    from openpyxl import load_workbook

    try:
        with closing(load_workbook(path, read_only=True, data_only=True)) as book:
            sheet = book.worksheets[0]
            sheet.reset_dimensions()  # some programs state them wrongly
            rows = [(number, list(map(_shown, cells))) for number, cells in enumerate(sheet.rows, 1)]
    except Exception as error:  # a damaged workbook raises many kinds
        raise MentionaryError(f"{path} cannot be read as an Excel workbook: {error}.") from error
    for number, cells in rows:
        yield f"{path}, row {number}", cells if any(cells) else []


def _shown(cell: Any) -> str:
    """Excel keeps an id such as 007 as the number 7 with the format 000."""
    if isinstance(cell.value, str):
        return cell.value
    is_padded = cell.value is not None and not cell.number_format.strip("0")
    return cell_text(cell.value).zfill(len(cell.number_format) if is_padded else 0)


def _by_column(
    records: Records, source: str, needed: Sequence[str], optional: Sequence[str], keeps_empty: bool
) -> Rows:
    """Records with no cells at all are rows only if another follows them."""
    header = next((cells for _, cells in records if _is_filled(cells)), [])
    places = {key: header.index(name) for key, name in _columns(source, header, needed, optional).items()}
    blank_places = []
    for place, cells in records:
        if not (keeps_empty or _is_filled(cells)):
            continue
        if not cells:
            blank_places.append(place)
            continue
        yield from ((each, dict.fromkeys(places, "")) for each in blank_places)
        blank_places.clear()
        yield place, {key: cells[at] if at < len(cells) else "" for key, at in places.items()}


def _is_filled(cells: Iterable[str]) -> bool:
    return any(map(str.strip, cells))


def _columns(source: object, names: Sequence[str], needed: Sequence[str], optional: Sequence[str]) -> dict[str, str]:
    """Returns the names of some columns as the file spells them."""
    spelt = {name.strip().lower(): name for name in reversed(names)}
    if missing := [name for name in needed if name not in spelt]:
        raise MissingColumn(f"{source} has no column named {missing[0]}. Its columns are {list(names)!r:.200}.")
    return {name: spelt[name] for name in (*needed, *optional) if name in spelt}
