"""This module reads a watch list: the entities whose links a user wants."""

from pathlib import Path

from mentionary.errors import MentionaryError
from mentionary.io.table_files import cell_text, form_of, table_rows
from mentionary.io.text_files import filled_lines, name_of, text_lines

# A catalogue's own table will do, and so will the rows that `search` gives.
_COLUMNS = "catalogue_id", "wikipedia", "entity", "title", "id", "name"


def read_watch_list(path: Path, encoding: str | None = None) -> dict[str, str]:
    """Returns a title or a catalogue id by its place, from a file with one on each line or from a table."""
    if form_of(path) in (None, "text"):
        names = {place: line.strip() for place, line in filled_lines(text_lines(path, encoding), name_of(path))}
    else:
        rows = table_rows(path, (), _COLUMNS, encoding)
        cells = ((place, map(cell_text, map(row.get, _COLUMNS))) for place, row in rows)
        names = {place: name for place, own in cells if (name := next(filter(None, own), None))}
    if not names:
        raise MentionaryError(
            f"{name_of(path)} names no entity. Give one on each line of a .txt, or a table with a column title or id."
        )
    return names
