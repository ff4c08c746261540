"""Telling which kind of source a catalogue is given in, and reading it as it was read last time."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path

from mentionary.errors import MentionaryError
from mentionary.io.catalogue_files import entries_in
from mentionary.io.json_rows import Rows
from mentionary.io.lists.column_mapping import ColumnMapping, MappedColumns, MissingKeyColumn
from mentionary.io.lists.listings import Listing, Origin
from mentionary.io.lists.ontology_terms import Ontology, entries_of
from mentionary.io.table_files import SUFFIXES, rows_in, suffix_of, table_rows
from mentionary.io.tabular.columns import Columns, Log, MissingColumn, names_in
from mentionary.io.tabular.workbooks import sheet_names
from mentionary.io.text_files import STANDARD_INPUT, file_bytes, name_of, text_lines

_KINDS_READ = (
    "A catalogue is read from a table (CSV, TSV, XLSX, Parquet, JSON), an ontology (OBO, or SKOS or OWL in Turtle or "
    "RDF/XML), or a database (an SQLite file or a SQLAlchemy URL)."
)
_BY_SUFFIX = {suffix: form for suffix, form in SUFFIXES.items() if form != "text"}
_BY_SUFFIX |= {".obo": "obo", ".ttl": "turtle", ".nt": "turtle"}
_ONTOLOGIES = "obo", "turtle", "rdf/xml"
# What a file is, where its name does not say. The first match counts.
_BY_START = {
    rb"SQLite format 3\0": "sqlite",
    rb"%PDF-": "a PDF",
    rb"PK\x03\x04": "a ZIP archive, such as Word's, OpenDocument's, or a workbook not named .xlsx",
    rb"\xd0\xcf\x11\xe0": "in an old format of Excel or Word",
    rb"(?i)\s*<(!doctype html|html)": "a web page",
    rb"\s*+(#.*+\s++)*+(Prefix|Ontology)\s*[(:]": "OWL in its functional or Manchester syntax",
    rb"(?i)\s*+(#.*+\s++)*+(@?(prefix\s+\S*:|base)\s*<|(<\w+:[^ >]*>|_:\w+)\s+(a\s|<\w+:))": "turtle",
    rb"\s*<[?!\w]": "rdf/xml",
    rb"(?m)(?s:.*?)^(format-version:|\[(Term|Typedef)\]\s*$)": "obo",
    rb'\s*(\[\s*)?\{\s*"@(context|id|graph)"': "JSON-LD",
    rb'\s*\{\s*"graphs"\s*:\s*\[': "OBO Graphs JSON",
}
_IS_BINARY = re.compile(rb"(?!\x1f\x8b|PAR1|\xff\xfe|\0\0\xfe)(?s:.*?)\0\0\0").match  # the reader of text names those
_START_BYTES, _LINES_SEEN = 1 << 14, 30
_AS_A_URL = re.compile(r"(\w[\w+.-]+):/").match  # a `Path` drops one of the two slashes
_ON_THE_WEB = "http", "https", "ftp", "s3", "gs", "file"


@dataclass(frozen=True)
class ListSource:
    """Where a catalogue is to be read from. What is left out is as in its last load."""

    location: str = field(repr=False)  # a path, or a database's URL with its password
    columns: ColumnMapping = field(default_factory=dict)
    sheet: str | None = None
    table: str | None = None
    encoding: str | None = None
    connection: str | None = None


def read_listing(source: ListSource, last: Origin, language: str, log: Log) -> Listing:
    """Returns the rows of a source. An ontology's names are taken in a language."""
    path, kind = Path(source.location), _kind_of(source)
    for flag, given, kinds, subject in (
        ("--sheet", source.sheet, ["xlsx"], "an XLSX workbook"),
        ("--table", source.table, ["sqlite", "url"], "a database"),
        ("--column", source.columns, [kind] * (kind not in _ONTOLOGIES), "a table"),
    ):
        if given and kind not in kinds:
            raise MentionaryError(f"{flag} is for {subject}, which this source is not. Leave it out.")
    if kind in _ONTOLOGIES:
        ontology = _ontology(path, kind, source.encoding, language)
        return Listing(Origin(last.name, path.name), *entries_of(ontology, name_of(path), language, log))
    if kind in ("sqlite", "url"):
        from mentionary.io.lists.database_tables import SourceDatabase

        database = SourceDatabase(source.location if kind == "url" else path)
        origin = Origin(last.name, database.shown, table=source.table or last.table, connection=source.connection)
        return _table(lambda wanted: database.rows(origin.table, wanted), origin, source, last, log)
    origin = Origin(last.name, path.name, sheet=(source.sheet or last.sheet) if kind == "xlsx" else None)
    try:
        return _table(partial(_file_rows, path, kind, source.encoding, origin.sheet), origin, source, last, log)
    except MissingColumn:
        if kind == "xlsx" and not origin.sheet and len(sheets := sheet_names(path)) > 1:
            log(f"{path} has several sheets. For another, give --sheet, with one of {names_in(sheets)}.")
        raise


def _kind_of(source: ListSource) -> str:
    if (url := _AS_A_URL(source.location)) and url[1].lower() in _ON_THE_WEB:
        raise MentionaryError(f"A catalogue is not fetched by {url[1]}. Save it as a file first. {_KINDS_READ}")
    if url:
        return "url"
    path = Path(source.location)
    if not path.exists() and re.search(r":.*@|(?i:password|pwd)=", source.location):  # which must not be shown
        raise MentionaryError(f"The source is no file, nor a URL such as postgresql://HOST/DATABASE. {_KINDS_READ}")
    kind = _BY_SUFFIX.get(suffix_of(path), "text")
    if kind in ("text", "json") and path.is_file():
        start = file_bytes(path, _START_BYTES).removeprefix(b"\xef\xbb\xbf")
        kind = next((found for pattern, found in _BY_START.items() if re.match(pattern, start)), kind)
        kind = "not text" if kind == "text" and _IS_BINARY(start) and not source.encoding else kind
    if kind not in (*SUFFIXES.values(), *_ONTOLOGIES, "sqlite"):
        raise _not_read(path, kind)
    return kind


def _not_read(path: Path, kind: object) -> MentionaryError:
    return MentionaryError(f"{name_of(path)} is {kind}, and that kind of file is not read. {_KINDS_READ}")


def _ontology(path: Path, kind: str, encoding: str | None, language: str) -> Ontology:
    """The libraries are slow to import."""
    if kind == "obo":
        from mentionary.io.lists.obo_files import read_obo

        return read_obo(text_lines(path, encoding), str(path))
    from mentionary.io.lists.rdf_files import read_rdf_xml, read_turtle
    from mentionary.io.lists.xml_entities import NotRdfXml, in_plain_xml

    if kind == "turtle":
        return read_turtle("".join(text_lines(path, encoding)), str(path), language)
    try:
        return read_rdf_xml(in_plain_xml(file_bytes(path), str(path), encoding), str(path), language)
    except NotRdfXml as other:
        raise _not_read(path, other) from None


def _file_rows(path: Path, kind: str, encoding: str | None, sheet: str | None, columns: Columns) -> Rows:
    if kind != "text":
        return table_rows(path, columns, encoding, kind, sheet=sheet)
    lines: Iterator[str] = text_lines(path, encoding)
    first = list(islice(lines, _LINES_SEEN))
    filled, lines = [line for line in first if line.strip()], chain(first, lines)
    if not filled or filled[0].lstrip().startswith(("{", "[")):
        return rows_in(lines, name_of(path), columns)
    # The lines of a table have its separator, but for a title.
    is_a_table = any(2 * sum(mark in line for line in filled) > len(filled) for mark in "\t;,")
    if not (is_a_table or columns.matched([filled[0].strip()])):
        raise _not_read(path, "text with no columns")
    return rows_in(lines, name_of(path), columns, is_delimited=True)


def _table(rows_for: Callable[[Columns], Rows], origin: Origin, source: ListSource, last: Origin, log: Log) -> Listing:
    """The last mapping holds, unless the ids and names are mapped anew, or are no longer where they were."""

    def listing(mapping: ColumnMapping) -> Listing:
        columns = MappedColumns(mapping, log)
        described = f"{origin.source}, table {origin.table}" if origin.table else name_of(Path(source.location))
        return Listing(replace(origin, columns=mapping), entries_in(rows_for(columns), columns, described))

    if source.columns.keys() >= {"id", "name"} or last.columns.keys() <= source.columns.keys():
        return listing(source.columns)
    try:
        return listing({**last.columns, **source.columns})
    except MissingKeyColumn:
        if origin.table or (Path(source.location) != STANDARD_INPUT and Path(source.location).is_file()):
            with suppress(MissingKeyColumn):
                found = listing(source.columns)
                log("The table lacks the columns that were mapped in the last load, so those are forgotten.")
                return found
        raise
