"""Results are stored as parts of JSON lines, which this module joins into one file of JSON lines or Parquet."""

import json
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from mentionary.records import ENTITY_FIELDS
from mentionary.storage.files import writing

# The writer holds a description of every row group until the end, so one for each part would add up.
_ROW_GROUP_BYTES = 8 << 20


def join_parts(parts: Sequence[Path], output: Path, with_candidates: bool, with_explanations: bool) -> None:
    """Writes the results of all parts to a file, in the format that its name says."""
    with writing(output) as file:
        if output.suffix.lower() != ".parquet":
            for part in parts:
                with part.open("rb") as lines:
                    shutil.copyfileobj(lines, file)
            return
        import pyarrow as pa
        import pyarrow.parquet as pq

        ids = (row["id"] for part in parts for row in _rows(part) if row["id"] is not None)
        has_numbers = {type(each) is int and abs(each) < 2**63 for each in ids} == {True}
        schema = _schema(has_numbers, with_candidates, with_explanations)
        with pq.ParquetWriter(file, schema, compression="zstd") as writer:
            tables = []
            for number, part in enumerate(parts, 1):
                tables.append(pa.Table.from_pylist([_for_parquet(row, has_numbers) for row in _rows(part)], schema))
                if number == len(parts) or sum(table.nbytes for table in tables) >= _ROW_GROUP_BYTES:
                    writer.write_table(pa.concat_tables(tables))
                    tables.clear()


def _rows(part: Path) -> Iterator[dict[str, Any]]:
    with part.open("rb") as lines:
        yield from map(json.loads, lines)


def _for_parquet(row: dict[str, Any], has_numbers: bool) -> dict[str, Any]:
    """Its strings cannot hold half of a surrogate pair."""
    for link in row["links"]:
        link["mention"] = link["mention"].encode(errors="replace").decode()
        if why := link.get("explanation"):
            why["words"] = [{"word": word, "weight": weight} for word, weight in why["words"]]
            why["via"] = why["via"] and why["via"].encode(errors="replace").decode()
    return row if has_numbers or row["id"] is None else row | {"id": str(row["id"]).encode(errors="replace").decode()}


def _schema(has_numbers: bool, with_candidates: bool, with_explanations: bool) -> Any:
    import pyarrow as pa

    text, whole, real = pa.string(), pa.int64(), pa.float64()
    entity = dict.fromkeys(ENTITY_FIELDS, text) | {"page_id": whole, "score": real}
    link = {"start": whole, "end": whole, "mention": text} | entity
    if with_candidates:
        link["candidates"] = pa.list_(pa.struct(entity))
    if with_explanations:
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
    return pa.schema({"id": whole if has_numbers else text, "release": whole, "links": pa.list_(pa.struct(link))})
