"""A stage is cut into parts, which workers run. These are what a part returns, and how parts pass on rows."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mentionary.arrays import bucket_slice
from mentionary.storage.layout import numbered
from mentionary.storage.packs import read_pack, write_pack
from mentionary.tables import Table, concatenate, sort_by, take


class PartResult(NamedTuple):
    """A part returns the files that it wrote, and the counts that go into the stage's report."""

    files: Sequence[Path]
    counts: Mapping[str, int] = {}


def scratch(folder: Path) -> Path:
    """Returns the folder for files that only later steps of the same stage read."""
    return folder / "scratch"


def send_rows(folder: Path, name: str, number: int, table: Table, key: str) -> Path:
    """Stores one sender's share of a shuffle, sorted so that each bucket is a slice of it, and returns the file."""
    path = numbered(scratch(folder), name, number)
    write_pack(path, sort_by(table, table[key]))
    return path


def receive_rows(folder: Path, name: str, senders: int, key: str, bucket: int, buckets: int) -> Table:
    """Returns the rows of one bucket from every sender of a shuffle."""
    parts = []
    for number in range(senders):
        run = read_pack(numbered(scratch(folder), name, number))
        rows = bucket_slice(run[key], bucket, buckets)
        parts.append(take(run, np.arange(rows.start, rows.stop)))
    return concatenate(parts)
