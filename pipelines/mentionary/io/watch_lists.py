"""A watch list names the entities whose links a user wants."""

from pathlib import Path
from typing import NamedTuple

from mentionary.errors import MentionaryError
from mentionary.io.table_files import CELLS, cell_text, form_of, rows_in, table_rows
from mentionary.io.tabular.columns import Columns, Log
from mentionary.io.tabular.delimited import peek_at_header
from mentionary.io.text_files import filled_lines, name_of, text_lines

# A catalogue's own table will do, and so will the rows that `search` gives.
_ID_COLUMNS, _NAME_COLUMNS = ("catalogue_id", "id"), ("wikipedia", "entity", "title", "name")


class Watched(NamedTuple):
    """One row of a watch list. Only a release can tell which entity it means."""

    place: str
    id: str = ""
    names: tuple[str, ...] = ()  # the surest first
    cells: tuple[str, ...] = ()  # in place of those two, where no header says what is what


def read_watch_list(path: Path, encoding: str | None = None, log: Log = print) -> list[Watched]:
    """Returns the rows of a table, with or without a header, or of a file with a title or an id on each line."""
    columns = Columns((), (*_ID_COLUMNS, *_NAME_COLUMNS), log, like_values=["wikipedia"])
    if form_of(path) not in (None, "text"):
        rows = table_rows(path, columns, encoding)
    else:
        header, lines = peek_at_header(text_lines(path, encoding), columns)
        # In a list of titles, Wikipedia is one of them.
        if header and (
            len(header.cells) > 1 or (header.line == 0 and "wikipedia" not in columns.matched(header.cells))
        ):
            rows = rows_in(lines, name_of(path), columns)
        else:
            rows = ((place, {CELLS: line.split("\t")}) for place, line in filled_lines(lines, name_of(path)))
    watched = []
    for place, row in rows:
        id = cell_text(next((row[name] for name in _ID_COLUMNS if name in row), None))
        names = tuple(filter(None, (cell_text(row.get(name)) for name in _NAME_COLUMNS)))
        cells = tuple(map(cell_text, row.get(CELLS) or ()))
        if id or names or any(cells):
            watched.append(Watched(place, id, names, cells))
    if not watched:
        raise MentionaryError(
            f"{name_of(path)} names no entity. Give one on each line, or a table with a column title or id."
        )
    return watched
