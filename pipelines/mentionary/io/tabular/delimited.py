"""The cells of CSV and TSV, whose separator and quoting are told from the file itself.

There are two kinds of TSV. Spreadsheets and pandas quote a cell as in CSV. Other programs write each row as one line,
and there a quotation mark is just text. The lines from the first such mark on show which kind a file is.
"""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from mentionary.errors import MentionaryError
from mentionary.io.documents import MAX_CHARACTERS
from mentionary.io.tabular.columns import Columns, Records, is_filled, note_title

_QUOTED_CELL = re.compile(r'(?<![^\t])"(?:[^"]|"")*+"(?![^\t\r\n])')
_LINES_AHEAD = 2000
_HINT = re.compile(r"sep=.\s*$", re.IGNORECASE)  # to Excel
_JSON = re.compile(r'\s*(?:\[\s*)?(?:\{\s*"|[{\[]\s*$|\[\s*")')
_HEADER_CHARACTERS = 100_000


class Header(NamedTuple):
    """The line that names a table's columns."""

    line: int  # from 0
    cells: list[str]


def peek_at_header(lines: Iterator[str], columns: Columns) -> tuple[Header | None, Iterator[str]]:
    """Returns the header, if one of the first lines has the needed columns. It also returns all the lines."""
    at, seen = _header_line(lines, columns, "\t")
    cells = [] if at is None else _parted(seen[at], columns, "\t")[1]
    is_found = at is not None and columns.matched(cells).keys() >= set(columns.needed)
    return Header(at or 0, cells) if is_found else None, chain(seen, lines)


def delimited_records(lines: Iterator[str], source: str, columns: Columns, usual_delimiter: str) -> Records:
    """Yields the header and then each row. The header shows whether commas, semicolons or tabs part the cells."""
    at, seen = _header_line(lines, columns, usual_delimiter)
    has_header = at is not None or bool(columns.needed)
    if at is None:
        at = next((at for at, line in enumerate(seen) if is_filled(_parted(line, columns, usual_delimiter)[1])), 0)
    above = ((f"{source}, line {n}", _parted(line, columns, usual_delimiter)[1]) for n, line in enumerate(seen, 1))
    note_title(islice(above, at), columns)
    header = "".join(seen[at : at + 1])
    delimiter, lines = _parted(header, columns, usual_delimiter)[0], chain(seen[at:], lines)
    # Elsewhere a space at the start of a text is part of it, and offsets count it.
    is_spaced = 0 < header.count(delimiter) == header.count(delimiter + " ")
    tabbed = delimiter == "\t"
    records = _tabbed(lines, source, at + 1) if tabbed else _quoted(lines, source, at + 1, delimiter, is_spaced)
    return _of_one_width(records) if has_header else records


def _header_line(lines: Iterator[str], columns: Columns, usual_delimiter: str) -> tuple[int | None, list[str]]:
    """Also returns the lines that it has read."""
    csv.field_size_limit(MAX_CHARACTERS)
    seen = []

    def rows() -> Iterator[list[str]]:
        for line in lines:
            seen.append(line)
            if _JSON.match(line):  # and a pipe's writer may wait for this line's result
                return
            yield _parted(line, columns, usual_delimiter)[1]

    return columns.header_among(rows()), seen


def _parted(line: str, columns: Columns, usual_delimiter: str) -> tuple[str, list[str]]:
    """Returns the delimiter that gives a line the most wanted columns, or else the most cells; and those cells."""
    line = "" if _HINT.match(line) else line[:_HEADER_CHARACTERS].rstrip("\r\n")
    ways = {each: next(csv.reader([line], delimiter=each, skipinitialspace=True)) for each in usual_delimiter + ",;\t"}
    return max(ways.items(), key=lambda way: (len(columns.matched(way[1])), len(way[1])))


def _of_one_width(records: Records) -> Records:
    """Empty cells at the end of a row or of the header do not count."""
    width = named = 0
    for place, cells in records:
        if width and len(cells) == width:
            yield place, cells
            continue
        if not is_filled(cells):
            if len(cells) == width or width == 1:
                yield place, cells
            continue
        used = max(at for at, cell in enumerate(cells, 1) if cell.strip())
        width, named = width or len(cells), named or used
        if len(cells) < named or used > width:
            cure = "Check the quotes" if len(cells) > width else "Give each row all its cells, and check the quotes"
            raise MentionaryError(f"{place}: {len(cells)} cells, but the header has {width}. {cure}.")
        yield place, cells


def _quoted(lines: Iterator[str], source: str, first: int, delimiter: str, is_spaced: bool = False) -> Records:
    # A quoted cell with the spaces that were typed around it, or one that goes on in the next line.
    padded = re.compile(rf"""(?<![^{delimiter}]) *+("(?:[^"]|"")*+)(?:(") *+(?![^{delimiter}\r\n])|\Z)""")
    is_in_a_cell = False

    def unpadded() -> Iterator[str]:
        nonlocal is_in_a_cell
        for line in lines:
            opening, is_in_a_cell = '"' * is_in_a_cell, True
            if ' "' in line or '" ' in line:
                line = padded.sub(lambda cell: cell[1] + '"' if cell[2] else cell[0], opening + line)[len(opening) :]
            yield line

    reader = csv.reader(unpadded(), delimiter=delimiter, skipinitialspace=is_spaced, strict=True)
    try:
        for cells in reader:
            is_in_a_cell = False
            yield f"{source}, line {first - 1 + reader.line_num}", cells
    except csv.Error as error:
        raise MentionaryError(f"{source}, line {first - 1 + reader.line_num}: not valid CSV ({error}).") from error


def _tabbed(lines: Iterator[str], source: str, first: int) -> Records:
    tabs = -1
    for number, line in enumerate(lines, first):
        tabs = line.count("\t") if tabs < 0 else tabs
        if '"' not in line:
            yield f"{source}, line {number}", _split(line)
            continue
        ahead = [line, *islice(lines, _LINES_AHEAD)]
        if _are_whole_rows(ahead, tabs) and _are_marks_text(ahead):
            yield from ((f"{source}, line {n}", _split(each)) for n, each in enumerate(chain(ahead, lines), number))
            return
        for place, cells in _quoted(chain(ahead, lines), source, number, "\t"):
            if len(merged := "\t".join(cells).split("\n")) > 1 and tabs and _are_whole_rows(merged, tabs):
                raise MentionaryError(f"{place}: quotation marks join this row to the one before. Save it as CSV.")
            yield place, cells


def _are_marks_text(lines: list[str]) -> bool:
    """A writer that quotes cells leaves no stray mark on a line, and doubles those inside a cell."""
    doubles = any('""' in cell[1:-1] for line in lines for cell in _QUOTED_CELL.findall(line))
    return not doubles and any('"' in _QUOTED_CELL.sub("", line) for line in lines)


def _are_whole_rows(lines: list[str], tabs: int) -> bool:
    return all(line.count("\t") == tabs for line in lines if line.strip())


def _split(line: str) -> list[str]:
    return cells.split("\t") if (cells := line.rstrip("\r\n")) else []
