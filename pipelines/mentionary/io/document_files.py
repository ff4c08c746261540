"""Documents come from the files that users have: tables, texts, and folders of them."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from mentionary.errors import MentionaryError
from mentionary.io.documents import MAX_CHARACTERS, checked, document_from, naming
from mentionary.io.table_files import SUFFIXES, cell_list, form_of, suffix_of, table_rows
from mentionary.io.tabular.columns import Columns, Log, MissingColumn
from mentionary.io.tabular.delimited import peek_at_header
from mentionary.io.text_files import STANDARD_INPUT, joined, text_lines
from mentionary.records import Document, Markup
from mentionary.settings import load_settings
from mentionary.storage.layout import ARCHIVE, DELTA_LOG

FORMS = tuple(dict.fromkeys(SUFFIXES.values()))
MARKUP_SUFFIXES: dict[str, Markup] = {".html": "html", ".htm": "html", ".md": "markdown", ".markdown": "markdown"}


class DocumentFile(NamedTuple):
    """A file or a folder of documents, and how to read it."""

    path: Path
    form: str | None = None  # by default, as the name says
    text_column: str = "text"
    id_column: str | None = None  # by default `id`, if there is one
    encoding: str | None = None
    markup: str | None = None  # a folder's files with this markup are read too
    wants_only_texts: bool = False  # then ids and spans are not looked at, and a long text is cut
    date_column: str | None = None  # empty for `date`, if there is one. With None, dates are not looked at
    is_wanted: Callable[[Path], bool] = lambda _: True  # of a folder's files


class PlacedDocument(NamedTuple):
    """A document, with where it was found and the cell of its date."""

    file: Path
    place: str
    document: Document
    date: Any = None


def read_documents(source: DocumentFile, log: Log) -> Iterator[Document]:
    """Yields each document of a file, a folder or an archive, checked. What is passed over goes to the log."""
    if location := archive_at(source.path):
        from mentionary.io.tabular.archived_texts import plain_documents

        return plain_documents(location)
    return (each.document for each in placed_documents(source, log))


def archive_at(path: Path) -> str | None:
    """Returns the archive that a path is the folder of. The word `archive` is the home's, unless it names a file."""
    if path == Path(ARCHIVE) and not path.exists():
        return load_settings().archive_location()
    return str(path.absolute()) if (path / DELTA_LOG).is_dir() else None


def placed_documents(source: DocumentFile, log: Log) -> Iterator[PlacedDocument]:
    """Works as `read_documents` on files, and says more of each."""
    if source.form not in (None, *FORMS):
        raise MentionaryError(f"There is no input format {source.form!r}. Use {', '.join(FORMS)}.")
    if source.path.is_dir():
        yield from _read_folder(source, log)
    elif is_one_text(source):
        _note_unused_columns(source, "is one text", log)
        yield _read_text(source, source.path.name)
    else:
        yield from _read_table(source, _columns(source, log))


def markup_of(path: Path) -> Markup | None:
    """Returns the markup that a file's name says, if any."""
    return MARKUP_SUFFIXES.get(suffix_of(path))


def _read_folder(source: DocumentFile, log: Log) -> Iterator[PlacedDocument]:
    """A table with no texts is passed over where it is likely a list that describes the other files."""
    names = (path.relative_to(source.path) for path in source.path.rglob("*") if path.is_file())
    visible = sorted(name for name in names if not any(part.startswith(".") for part in name.parts))
    wanted = [name for name in visible if form_of(name) or (source.markup and markup_of(name) == source.markup)]
    skipped = Counter(map(suffix_of, set(visible).difference(wanted)))
    if not wanted:
        raise MentionaryError(
            f"{source.path} holds no file that ends in {', '.join(SUFFIXES)}."
            + (f" It has {_counted(skipped)}." if skipped else "")
        )
    forms = {form_of(name) or "text" for name in wanted}
    if forms == {"text"} and not any(_holds_documents(source._replace(path=source.path / name)) for name in wanted[:1]):
        _note_unused_columns(source, "holds texts", log)
    columns = _columns(source, log)
    for name in wanted:
        if not source.is_wanted((file := source._replace(path=source.path / name)).path):
            continue
        try:
            yield from [_read_text(file, name.as_posix())] if is_one_text(file) else _read_table(file, columns)
        except MissingColumn:
            if not ("text" in forms or (form_of(name) == "json" and len(forms) > 1)):
                raise
            skipped[f"{suffix_of(name)} without texts"] += 1
    if skipped:
        cure = " --markup reads HTML and Markdown." if skipped.keys() & MARKUP_SUFFIXES.keys() else ""
        log(f"Skipped {skipped.total():,} of {len(visible):,} files in {source.path}: {_counted(skipped)}.{cure}")


def _counted(suffixes: Counter[str]) -> str:
    kinds = sorted(suffixes.items(), key=lambda pair: (-pair[1], pair[0]))
    return (
        f"{', '.join(f'{count:,} {suffix}' if suffix else f'{count:,} with no ending' for suffix, count in kinds):.300}"
    )


def _note_unused_columns(source: DocumentFile, reason: str, log: Log) -> None:
    given = {"--text-column": source.text_column != "text", "--id-column": source.id_column}
    given["--date-column"] = source.date_column
    for option in filter(given.get, given):
        log(f"Warning: {option} is ignored, since {source.path} {reason}. For a table, give --input-format.")


def is_one_text(source: DocumentFile) -> bool:
    """Tells whether a file is a single document, and no table of them."""
    if source.path.is_dir():
        return False
    if source.form:
        return source.form == "text"
    if source.path == STANDARD_INPUT:
        return False
    return bool(form_of(source.path) == "text" or markup_of(source.path)) and not _holds_documents(source)


def _holds_documents(source: DocumentFile) -> bool:
    """JSON lines are read from a file of any name, and so is a sheet that was saved as text, with tabs in each row."""
    first = next(filter(str.strip, text_lines(source.path, source.encoding)), "")
    if "\t" in first:
        header, _ = peek_at_header(text_lines(source.path, source.encoding), Columns([source.text_column], ["id"]))
        if header and len(header.cells) == first.count("\t") + 1:
            return True
    with suppress(ValueError, RecursionError):
        return first.lstrip().startswith("{") and source.text_column.lower() in map(str.lower, json.loads(first))
    return False


def _read_text(source: DocumentFile, name: str) -> PlacedDocument:
    text = joined(text_lines(source.path, source.encoding), MAX_CHARACTERS)
    document = checked(name, text[:MAX_CHARACTERS] if source.wants_only_texts else text, None)
    return PlacedDocument(source.path, str(source.path), document)


def _columns(source: DocumentFile, log: Log) -> Columns:
    needed = [name.lower() for name in (source.text_column, source.id_column, source.date_column) if name]
    if source.wants_only_texts:
        return Columns(needed, (), log, expected=("id", "spans", "context", "links"))
    optional = ["id"] * (not source.id_column) + ["date"] * (source.date_column == "") + ["spans", "context"]
    return Columns(needed, optional, log, dates=[] if source.date_column is None else [_date_key(source)])


def _date_key(source: DocumentFile) -> str:
    return (source.date_column or "date").lower()


def _read_table(source: DocumentFile, columns: Columns) -> Iterator[PlacedDocument]:
    text, named_id = source.text_column.lower(), source.id_column and source.id_column.lower()
    rows = table_rows(source.path, columns, source.encoding, source.form, keeps_empty=True)
    for number, (place, row) in enumerate(rows):
        if missing := [column for column in columns.needed if column not in row]:
            raise (MentionaryError if number else MissingColumn)(
                f'{place}: no "{missing[0]}". It has {", ".join(row) or "no field":.200}.'
            )
        # With no ids, only its place tells which row a result is for. With them, an empty row is just a gap.
        if row.get(named_id or "id") == row[text] == "":
            continue
        with naming(place):
            others = {}
            if columns.optional:
                context = None if text == "context" else row.get("context")
                others = {"id": row.get(named_id or "id"), "spans": cell_list(row, "spans"), "context": context}
            document = document_from({"text": row[text], **others})
        yield PlacedDocument(source.path, place, document, row.get(_date_key(source)))
