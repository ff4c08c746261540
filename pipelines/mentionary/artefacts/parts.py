"""A stage is cut into parts, which workers run. Parts pass rows on through files in its scratch folder."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from mentionary.arrays import bucket_slice, power_of_two
from mentionary.storage.layout import numbered
from mentionary.storage.packs import merge_packs, read_pack, write_pack
from mentionary.tables import Table, concatenate, sort_by, take

# With thousands of senders and of buckets, every bucket reading every sender would open millions of files.
_SENDERS_COMBINED, _BYTES_AT_ONCE = 64, 48 << 20


class PartResult(NamedTuple):
    """A part returns the files that it wrote, and the counts that go into the stage's report."""

    files: Sequence[Path]
    counts: Mapping[str, int] = {}


def scratch(folder: Path) -> Path:
    """Returns the folder for files that only later steps of the same stage read."""
    return folder / "scratch"


def merge_parts(folder: Path, name: str, parts: int, path: Path) -> PartResult:
    """Joins, end to end, the numbered packs that a step's parts have left in the stage's scratch folder."""
    merge_packs(path, [numbered(scratch(folder), name, part) for part in range(parts)])
    return PartResult([path] if path.is_relative_to(folder) else [])  # the basis has no manifest


@contextmanager
def mapped_parts(folder: Path, name: str, parts: int) -> Iterator[Table]:
    """Gives the rows that a step's parts have left in the scratch folder, as one table that is mapped, not loaded."""
    with TemporaryDirectory(prefix="mentionary-") as own:
        merge_packs(path := Path(own, "rows.pack"), [numbered(scratch(folder), name, part) for part in range(parts)])
        yield read_pack(path)


def send_rows(folder: Path, name: str, number: int, table: Table, key: str) -> Path:
    """Stores one sender's share of a shuffle, sorted so that each bucket is a slice of it, and returns the file."""
    path = numbered(scratch(folder), name, number)
    write_pack(path, sort_by(table, table[key]))
    return path


def combining_parts(senders: int, buckets: int) -> int:
    """Returns the number of parts of `combine_rows` that a shuffle needs. A small one needs none."""
    return -(-senders // _SENDERS_COMBINED) if min(senders, buckets) > _SENDERS_COMBINED else 0


def combine_rows(folder: Path, name: str, senders: int, key: str, part: int) -> PartResult:
    """Joins the shares of some neighbouring senders. Rows with one key keep the order of their senders."""
    numbers = range(part * _SENDERS_COMBINED, min(senders, (part + 1) * _SENDERS_COMBINED))
    sent, name = [read_pack(numbered(scratch(folder), name, number)) for number in numbers], f"combined-{name}"
    # A range of keys at a time, so that it never holds all that the senders sent.
    ranges = power_of_two(sum(each.nbytes for table in sent for each in table.values()) // _BYTES_AT_ONCE)
    with TemporaryDirectory(prefix="mentionary-") as own:
        pieces = [Path(own, f"{bucket}.pack") for bucket in range(ranges)]
        for bucket, piece in enumerate(pieces):
            rows = concatenate([_rows_in(table, key, bucket, ranges) for table in sent])
            write_pack(piece, sort_by(rows, rows[key]))
        merge_packs(path := numbered(scratch(folder), name, part), pieces)
    return PartResult([path])


def receive_rows(folder: Path, name: str, senders: int, key: str, bucket: int, buckets: int) -> Table:
    """Returns the rows of one bucket from every sender of a shuffle."""
    if combined := combining_parts(senders, buckets):
        name, senders = f"combined-{name}", combined
    sent = (read_pack(numbered(scratch(folder), name, number)) for number in range(senders))
    return concatenate([_rows_in(table, key, bucket, buckets) for table in sent])


def _rows_in(sent: Table, key: str, bucket: int, buckets: int) -> Table:
    rows = bucket_slice(sent[key], bucket, buckets)
    return take(sent, np.arange(rows.start, rows.stop))
