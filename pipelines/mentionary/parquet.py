"""Tables as Parquet, without ragged columns. Apart from `storage`, so that linking does not import PyArrow."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from mentionary.arrays import Array
from mentionary.storage import FORMAT_VERSION, damaged, writing
from mentionary.store import fetched
from mentionary.tables import Table, where

_ROW_GROUP = 1 << 16


def write_parquet(path: Path, columns: Mapping[str, Array | list[str]]) -> None:
    arrays = {name: _column(data) for name, data in columns.items()}
    table = pa.table(arrays, metadata={"format": str(FORMAT_VERSION)})
    with writing(path) as file:
        pq.write_table(table, file, _ROW_GROUP, compression="zstd", use_dictionary=False, write_page_checksum=True)


def read_parquet(path: Path, columns: list[str] | None = None, skipping: str | None = None) -> Table:
    """Strings come as arrays of objects."""
    try:
        with pq.ParquetFile(fetched(path), page_checksum_verification=True) as file:
            wanted = [name for name in columns or file.schema_arrow.names if name != skipping]
            return _arrays(file.read(wanted, use_threads=False))
    except (OSError, pa.ArrowException) as error:
        raise damaged(path, error) from error


def read_matching(path: Path, column: str, key: int) -> Table:
    """The rows with a key, read from just the row groups that can hold it."""
    try:
        with pq.ParquetFile(fetched(path), page_checksum_verification=True) as file:
            index = file.schema_arrow.get_field_index(column)
            ranges = [file.metadata.row_group(group).column(index).statistics for group in range(file.num_row_groups)]
            groups = [group for group, span in enumerate(ranges) if span and span.min <= key <= span.max]
            table = _arrays(file.read_row_groups(groups, use_threads=False))
    except (OSError, pa.ArrowException) as error:
        raise damaged(path, error) from error
    return where(table, table[column] == key)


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
