"""This module cuts CSV and TSV into cells.

There are two kinds of TSV. Spreadsheets and pandas quote a cell as in CSV. Other programs write each row as one line,
and there a quotation mark is just text. The lines from the first such mark on show which kind a file is.
"""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice

from mentionary.errors import MentionaryError
from mentionary.io.documents import MAX_CHARACTERS

Records = Iterator[tuple[str, list[str]]]  # each with its place; a blank line has no cells

_QUOTED_CELL = re.compile(r'(?<![^\t])"(?:[^"]|"")*+"(?![^\t\r\n])')
_LINES_AHEAD = 2000


def delimited_records(lines: Iterator[str], source: str, usual_delimiter: str) -> Records:
    """Yields the header and then each row. The header shows whether commas, semicolons or tabs part the cells."""
    csv.field_size_limit(MAX_CHARACTERS)
    numbered = enumerate(lines, 1)
    is_a_hint = re.compile(r"sep=", re.IGNORECASE).match  # to Excel
    first, header = next(((n, line) for n, line in numbered if line.strip() and not is_a_hint(line)), (1, ""))
    delimiter, lines = max(usual_delimiter + ",;\t", key=header.count), chain([header], lines)
    records = _tabbed(lines, source, first) if delimiter == "\t" else _quoted(lines, source, first, delimiter)
    width = 0
    for place, cells in records:
        is_empty = not any(map(str.strip, cells))
        width = width or (0 if is_empty else len(cells))
        if len(cells) == width or (is_empty and width == 1):
            yield place, cells
        elif not is_empty:
            raise MentionaryError(f"{place}: {len(cells)} cells, but the header has {width}. Check the quotes.")


def _quoted(lines: Iterator[str], source: str, first: int, delimiter: str) -> Records:
    reader = csv.reader(lines, delimiter=delimiter, strict=True)
    try:
        for cells in reader:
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
