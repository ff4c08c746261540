"""Tables with no ragged columns are stored as Parquet. Linking imports neither this module nor PyArrow."""

import io
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import xxhash

from mentionary.arrays import Array, find_all
from mentionary.storage.files import FORMAT_VERSION, damaged, writing
from mentionary.storage.object_store import fetched
from mentionary.tables import Table

_ROW_GROUP = 1 << 16
_ROW_GROUP_FOR_KEYS = 1 << 12  # so that the rows of one key cost little more than themselves
_SEAL_KEY, _SEAL_START = b"mentionary.seal", b"mentionary.xxh3:"
_BLANK_SEAL = _SEAL_START + b"0" * 16


def write_parquet(path: Path, columns: Mapping[str, Array | list[str]], sorted_by: str | None = None) -> None:
    """Stores some columns. A two-dimensional array has a list in each row. `read_matching` needs a sorted column."""
    arrays = {name: _column(data) for name, data in columns.items()}
    table = pa.table(arrays, metadata={"format": str(FORMAT_VERSION)})
    with writing(path) as file:
        pq.write_table(
            table,
            file,
            _ROW_GROUP_FOR_KEYS if sorted_by else _ROW_GROUP,
            compression="zstd",
            use_dictionary=False,
            write_statistics=[sorted_by] if sorted_by else True,
            write_page_checksum=True,
        )


def write_sealed(path: Path, texts: list[str]) -> None:
    """Stores a column of texts in a file that holds its own checksum, since no manifest lists it."""
    table = pa.table({"text": _column(texts)}, metadata={"format": str(FORMAT_VERSION), _SEAL_KEY: _BLANK_SEAL})
    pq.write_table(table, file := io.BytesIO(), _ROW_GROUP, compression="zstd", write_page_checksum=True)
    with writing(path) as stored:
        stored.write(_sealed(file.getvalue()))


def has_broken_seal(data: bytes) -> bool:
    """Tells whether a file from `write_sealed` has lost its seal, or no longer matches it."""
    return _SEAL_START not in data or data != _sealed(data)


def _sealed(data: bytes) -> bytes:
    before, _, rest = data.rpartition(_SEAL_START)
    after = rest[len(_BLANK_SEAL) - len(_SEAL_START) :]
    return before + _SEAL_START + xxhash.xxh3_64_hexdigest(before + after).encode() + after


def read_parquet(path: Path, columns: list[str] | None = None, skipping: Collection[str] = ()) -> Table:
    """Returns some columns of a file, or all but some. Strings come as arrays of objects."""
    try:
        with pq.ParquetFile(fetched(path), page_checksum_verification=True) as file:
            wanted = [name for name in columns or file.schema_arrow.names if name not in skipping]
            return _arrays(file.read(wanted, use_threads=False))
    except (OSError, pa.ArrowException) as error:
        raise damaged(path, error) from error


def read_rows(path: Path, rows: Array) -> Table:
    """Returns some rows of a file. Only their strings become objects."""
    try:
        with pq.ParquetFile(fetched(path), page_checksum_verification=True) as file:
            return _arrays(file.read(use_threads=False).take(rows))
    except (OSError, pa.ArrowException) as error:
        raise damaged(path, error) from error


def read_matching(path: Path, column: str, keys: Array | int) -> Table:
    """Returns the rows with one of some sorted keys, read from just the row groups that can hold them."""
    keys = np.atleast_1d(keys).astype(np.int64)
    try:
        with pq.ParquetFile(fetched(path), page_checksum_verification=True) as file:
            index, metadata = file.schema_arrow.get_field_index(column), file.metadata
            spans = (metadata.row_group(group).column(index).statistics for group in range(file.num_row_groups))
            bounds = np.array([(span.min, span.max) if span else (1, 0) for span in spans], np.int64).reshape(-1, 2)
            groups = np.flatnonzero(keys.searchsorted(bounds[:, 0]) < keys.searchsorted(bounds[:, 1], side="right"))
            table = file.read_row_groups(groups.tolist(), use_threads=False)
            return _arrays(table.filter(find_all(keys, _array(table[column])) >= 0))
    except (OSError, pa.ArrowException) as error:
        raise damaged(path, error) from error


def _column(data: Array | list[str]) -> Any:
    if isinstance(data, list):
        return pa.array(data, pa.string())
    return pa.FixedSizeListArray.from_arrays(data.ravel(), data.shape[1]) if data.ndim == 2 else pa.array(data)


def _arrays(table: Any) -> Table:
    return {name: _array(table[name]) for name in table.column_names}


def _array(column: Any) -> Array:
    if pa.types.is_fixed_size_list(column.type):
        return np.array(column.combine_chunks().flatten()).reshape(-1, column.type.list_size)
    return np.array(column)
