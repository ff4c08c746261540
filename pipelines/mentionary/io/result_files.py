"""Results are stored as parts of JSON lines, which this module joins into one file of JSON lines, Parquet or CSV."""

import codecs
import csv
import json
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import IO, Any

from mentionary.records import DocumentEntity
from mentionary.storage.files import writing

# The writer holds a description of every row group until the end, so one for each part would add up.
_ROW_GROUP_BYTES = 8 << 20
_LINK_COLUMNS = (
    "start",
    "end",
    "mention",
    "title",
    "page_id",
    "qid",
    "url",
    "score",
    "type",
    "catalogue_id",
    "catalogue",
)
_ENTITY_COLUMNS = tuple(each.name for each in fields(DocumentEntity))


def join_parts(parts: Sequence[Path], output: Path, options: Mapping[str, Any]) -> None:
    """Writes the results of all parts to a file, in the format that its name says. `options` are the linker's."""
    with writing(output) as file:
        if output.suffix.lower() == ".csv":
            _write_csv(file, (row for part in parts for row in _rows(part)), options)
            return
        if output.suffix.lower() != ".parquet":
            for part in parts:
                with part.open("rb") as lines:
                    shutil.copyfileobj(lines, file)
            return
        import pyarrow as pa
        import pyarrow.parquet as pq

        ids = (row["id"] for part in parts for row in _rows(part) if row["id"] is not None)
        has_numbers = {type(each) is int and abs(each) < 2**63 for each in ids} == {True}
        schema = result_schema(
            has_numbers, options["top_k"], options["explain"], options["entities"], bool(options["render"])
        )
        with pq.ParquetWriter(file, schema, compression="zstd") as writer:
            tables = []
            for number, part in enumerate(parts, 1):
                tables.append(pa.Table.from_pylist([fitted(row, has_numbers) for row in _rows(part)], schema))
                if number == len(parts) or sum(table.nbytes for table in tables) >= _ROW_GROUP_BYTES:
                    writer.write_table(pa.concat_tables(tables))
                    tables.clear()


def _write_csv(file: IO[bytes], results: Iterator[dict[str, Any]], options: Mapping[str, Any]) -> None:
    """Writes a row for each link, entity or rendered text. The byte-order mark tells Excel that the file is UTF-8."""
    name, columns = ("entities", _ENTITY_COLUMNS) if options["entities"] else ("links", _LINK_COLUMNS)
    columns = ("rendered",) if options["render"] else columns
    writer = csv.writer(codecs.getwriter("utf-8-sig")(file, "replace"))
    writer.writerow(["id", *columns])
    for number, result in enumerate(results, 1):
        for row in [result] if options["render"] else result[name]:
            writer.writerow(map(_as_text, [number if result["id"] is None else result["id"], *map(row.get, columns)]))


def _as_text(cell: Any) -> Any:
    """A spreadsheet would run text that starts as a formula does."""
    return "'" + cell if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def _rows(part: Path) -> Iterator[dict[str, Any]]:
    with part.open("rb") as lines:
        yield from map(json.loads, lines)


def result_schema(has_whole_ids: bool, top_k: int, explain: bool, entities: bool, rendered: bool) -> Any:
    """Returns the Arrow schema of the results that the linker gives with these options."""
    import pyarrow as pa

    text, whole, real = pa.string(), pa.int64(), pa.float64()
    entity = {"title": text, "page_id": whole, "qid": text, "url": text, "score": real}
    later = {"type": text, "catalogue_id": text, "catalogue": text}
    link = {"start": whole, "end": whole, "mention": text} | entity
    if top_k:
        link["candidates"] = pa.list_(pa.struct(entity | later))
    if explain:
        words = pa.list_(pa.struct({"word": text, "weight": real}))
        counts = dict.fromkeys(("links", "total_links", "examples"), whole)
        why = {
            "source": text,
            "title": text,
            **counts,
            "words": words,
            "via": text,
            "supporters": pa.list_(text),
            "rule": text,
        }
        link["explanation"] = pa.struct(why)
    columns = {"id": whole if has_whole_ids else text, "release": whole, "links": pa.list_(pa.struct(link | later))}
    if entities:
        numbers = {"page_id": whole, "count": whole, "salience": real}
        columns["entities"] = pa.list_(pa.struct(dict.fromkeys(_ENTITY_COLUMNS, text) | numbers))
    return pa.schema(columns | {"rendered": text} if rendered else columns)


def fitted(result: dict[str, Any], has_whole_ids: bool) -> dict[str, Any]:
    """Changes a result's JSON to fit the schema. Arrow has no list of mixed types, nor half of a surrogate pair."""
    if "rendered" in result:
        result["rendered"] = _encodable(result["rendered"])
    for entity in result.get("entities", ()):
        entity["name"] = _encodable(entity["name"])
    for link in result["links"]:
        link["mention"] = _encodable(link["mention"])
        if why := link.get("explanation"):
            why["words"] = [{"word": word, "weight": weight} for word, weight in why["words"]]
            why["via"] = why["via"] and _encodable(why["via"])
    return result if has_whole_ids or result["id"] is None else result | {"id": _encodable(str(result["id"]))}


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()
