"""A change of the archive links its documents into parts, and then commits all at once. A kill loses no part."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
from deltalake.transaction import AddAction

from mentionary.archive.archive_rows import SCHEMA, GivenDocument, link_rows
from mentionary.arrays import Array, array_digest, digest, text_key
from mentionary.build.executor.batch_linking import Chunk, in_chunks, link_into_parts
from mentionary.core.options import Options
from mentionary.linking.snapshot import Snapshot
from mentionary.settings import Settings, cache_folder
from mentionary.storage.delta_table import DeltaFolder, Overtaken, TableVersion
from mentionary.storage.locks import locked

_SECONDS_PARTS_WAIT = 7 * 24 * 3600
Done = TypeVar("Done")


class ReleaseStamp(NamedTuple):
    """Tells a release from any other, also from that of another home or of another Mentionary."""

    number: int
    digest: int

    @classmethod
    def of(cls, number: int, snapshot: Snapshot) -> "ReleaseStamp":
        return cls(number, text_key(digest(_code_digest(), snapshot.to_json() | {"as_of": None})))


class LastRelink(NamedTuple):
    """Every row up to a version of the table has the links that one release gives, whichever release linked it."""

    version: int
    release: int
    release_digest: int

    @classmethod
    def of(cls, table: DeltaFolder) -> "LastRelink":
        return cls(*(table.mark(f"mentionary-relink-{name}") or 0 for name in cls._fields))

    def marks(self) -> dict[str, int]:
        return {f"mentionary-relink-{name}": value for name, value in self._asdict().items()}

    def releases_of(self, rows: pa.Table) -> Array:
        """Returns the newest `ReleaseStamp` that each row is known to hold for, as (rows, 2)."""
        own = np.column_stack([rows[name].to_numpy() for name in ("release", "release_digest")])
        return np.where(rows["version"].to_numpy()[:, None] <= self.version, self[1:], own)


@dataclass
class ArchiveWriter:
    """Does one change. Writers on one machine take turns. One that a writer elsewhere overtakes starts again."""

    table: DeltaFolder
    settings: Settings
    log: Callable[[str], None]
    progress: Callable[[int], None]
    _parts: list[Path] = field(default_factory=list)

    @cached_property
    def folder(self) -> Path:
        """Where its parts wait."""
        return self.table.path / "_work" if self.table.path else cache_folder("archives") / digest(self.table.location)

    def run(self, change: Callable[[TableVersion], Done]) -> Done:
        """Calls a function with the latest version, until it is not overtaken."""
        self.table.latest_or_new(SCHEMA)
        with locked(self.folder):
            while True:
                with suppress(Overtaken):
                    return change(self.table.latest_or_new(SCHEMA))

    def link(
        self, stamp: ReleaseStamp, snapshot: Snapshot, options: Mapping[str, Options], given: Iterable[GivenDocument]
    ) -> Iterator[pa.Table]:
        """Links all the documents now, and returns their rows in order, some at a time."""
        chunks = (
            Chunk(digest(stamp.digest, [each.digest for each in own]), len(own), (snapshot, options, own))
            for own in in_chunks(given, lambda each: len(each.text))
        )
        parts, _ = link_into_parts(link_rows, chunks, self.folder / "parts", self.settings, self.progress, self.log)
        self._parts += parts
        tables = (pa.ipc.open_stream(part.read_bytes()).read_all() for part in parts)
        return (with_columns(rows, release=stamp.number, release_digest=stamp.digest) for rows in tables)

    def write(self, rows: pa.Table, in_place_of: str | None = None) -> AddAction:
        """Stores a file of rows. Footprints are hashes, which do not compress."""
        leaves = [name for name in _leaves() if name != "footprint"]
        repeated = [name for name in leaves if name.rpartition(".")[2] in ("title", "url", "type", "options")]
        options = {"compression": dict.fromkeys(leaves, "zstd"), "use_dictionary": repeated}
        return self.table.write(rows.select(SCHEMA.names), in_place_of, **options)

    def commit(self, added: Sequence[AddAction], removed: Sequence[str], marks: Mapping[str, int]) -> None:
        self.table.commit(added, removed, marks)
        for part in self._parts:
            part.unlink(missing_ok=True)
        self.drop_parts(_SECONDS_PARTS_WAIT)
        self.table.drop_old_files()

    def drop_parts(self, older_than: float = 0) -> None:
        """Deletes what jobs that were stopped have left, so many seconds ago or more."""
        for part in (self.folder / "parts").glob("*"):
            if not older_than or part.stat().st_mtime < time.time() - older_than:
                part.unlink()


def with_columns(rows: pa.Table, **columns: Array | int) -> pa.Table:
    """Returns some rows with more columns of whole numbers."""
    for name, values in columns.items():
        rows = rows.append_column(name, pa.array(np.broadcast_to(values, len(rows)), pa.int64()))
    return rows


@cache
def _leaves() -> list[str]:
    def below(name: str, kind: pa.DataType) -> Iterator[str]:
        if pa.types.is_list(kind):
            yield from below(f"{name}.list.element", kind.value_type)
        elif pa.types.is_struct(kind):
            yield from (leaf for field in kind for leaf in below(f"{name}.{field.name}", field.type))
        else:
            yield name

    return [leaf for field in SCHEMA for leaf in below(field.name, field.type)]


@cache
def _code_digest() -> int:
    """Another Mentionary may link the same release differently, and an install from git has no version of its own."""
    package = Path(__file__).parents[1]
    paths = sorted(path for pattern in ("*.py", "*.toml") for path in package.rglob(pattern))
    return array_digest(
        *(np.fromfile(path, np.uint8) for path in paths if "bundled" not in path.relative_to(package).parts)
    )
