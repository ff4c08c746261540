"""A Delta table in a folder or an object store. Delta Lake keeps its log, and each change replaces whole files."""

import json
import os
import time
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import DeltaTable
from deltalake.exceptions import CommitFailedError, DeltaError, TableNotFoundError
from deltalake.transaction import AddAction, CommitProperties, RemoveAction, Transaction

from mentionary.errors import Damaged, MentionaryError, Unavailable, shortage
from mentionary.storage.files import writing
from mentionary.storage.layout import DELTA_LOG
from mentionary.storage.object_store import ObjectStore

_FORMAT_PROPERTY = "mentionary.format"
# So long a reader has to finish with a version that is no longer the latest.
_HOURS_KEPT = 1


class Overtaken(MentionaryError):
    """Another writer has changed the table since it was read. The same work can be done again."""


class TableVersion(NamedTuple):
    """One state of a table."""

    number: int
    files: tuple[str, ...]  # in the order in which their first rows were added


class DeltaFolder:
    """Reads and changes one table. It is at the version that `latest` last gave, so threads cannot share that call."""

    def __init__(self, location: str, format_version: int) -> None:
        self.location, self._format = location, format_version
        self.path = None if "://" in location else Path(location)
        self._store = ObjectStore(Path(), location)
        self._delta: DeltaTable | None = None
        self._held: tuple[object, TableVersion] | None = None

    def latest(self) -> TableVersion | None:
        """Returns the newest version, or None if there is no table."""
        with self._naming_faults():
            # A table that was deleted and made anew may have as many versions.
            if self._delta and self._held and self._held[0] == self._stamp(self._held[1].number):
                self._delta.update_incremental()
                if self._delta.version() == self._held[1].number:
                    return self._held[1]
            elif not self._load():
                return None
            assert self._delta
            files = tuple(sorted(self._delta.get_add_actions().column("path").to_pylist()))
            self._held = self._stamp(self._delta.version()), TableVersion(self._delta.version(), files)
        return self._held[1]

    def latest_or_new(self, schema: pa.Schema) -> TableVersion:
        """Works as `latest`, but makes an empty table if there is none."""
        while not (version := self.latest()):
            if any(not name.startswith(("_", ".")) for name in self._names()) and not self.latest():
                raise MentionaryError(f"{self.location} has other files in it. Give an empty folder.")
            with self._naming_faults(), suppress(CommitFailedError):
                DeltaTable.create(
                    self.location,
                    schema,
                    "ignore",
                    configuration={_FORMAT_PROPERTY: str(self._format)},
                    storage_options=_storage_options(),
                    raise_if_key_not_exists=False,
                )
        return version

    def mark(self, name: str) -> int | None:
        """Returns the number that a commit last stored under a name."""
        assert self._delta
        with self._naming_faults():
            return self._delta.transaction_version(name)

    def read(self, name: str, columns: Sequence[str] | None = None) -> pa.Table:
        """Returns some columns of a file. A nested one is named as `links.list.element.score`."""
        try:
            with self._opened(name) as source:
                return pq.ParquetFile(source, page_checksum_verification=True).read(columns)
        except (OSError, pa.ArrowException) as error:
            if lack := shortage(error, self.location):
                raise lack from error
            newest = DeltaFolder(self.location, self._format).latest()
            if not (newest and name in newest.files):
                raise Overtaken(f"{self.location} changed while it was read. Run the same command again.") from error
            raise Damaged(
                f"{self.location}/{name} is missing or damaged ({error}). Restore it from a backup."
            ) from error

    def write(self, rows: pa.Table, in_place_of: str | None = None, **options: Any) -> AddAction:
        """Stores a file, which counts once it is committed. The log gets no value of a row, so nothing to erase."""
        place = in_place_of.partition("-")[0] if in_place_of else f"{time.time_ns():016x}"
        name, content = f"{place}-{uuid.uuid4().hex}.parquet", pa.BufferOutputStream()
        pq.write_table(rows, content, write_statistics=False, write_page_checksum=True, **options)
        self.put(name, memoryview(stored := content.getvalue()))
        return AddAction(name, stored.size, {}, _milliseconds(), True, json.dumps({"numRecords": len(rows)}))

    def commit(self, added: Sequence[AddAction], removed: Sequence[str], marks: Mapping[str, int]) -> None:
        """Makes the next version, all at once. Raises `Overtaken` if another writer has made it."""
        assert self._delta
        actions: list[AddAction | RemoveAction] = [*added, *(RemoveAction(n, True, _milliseconds()) for n in removed)]
        properties = CommitProperties(None, 0, [Transaction(*each) for each in marks.items()])
        with self._naming_faults():
            try:
                self._delta.create_write_transaction(
                    actions, "append", self._delta.schema(), commit_properties=properties
                )
            except CommitFailedError as error:
                if (self._held and self._held[1]) == self.latest():
                    raise
                raise Overtaken(f"Another writer has changed {self.location}.") from error

    def drop_old_files(self) -> None:
        """Deletes the files that no version of the last hour has."""
        self.latest()
        assert self._delta
        with self._naming_faults(), suppress(CommitFailedError):
            self._delta.vacuum(_HOURS_KEPT, dry_run=False, enforce_retention_duration=False, full=True)

    def commit_and_erase(self, added: Sequence[AddAction], removed: Sequence[str]) -> None:
        """Works as `commit`, and deletes all files that the new version lacks, with those of writers that died.

        They are listed first. Any other writer that had stored one by then is overtaken by this commit.
        """
        assert self._held
        kept = {*self._held[1].files, *(each.path for each in added)}.difference(removed)
        stale = [name for name in self._names() if ".parquet" in name and name not in kept]
        self.commit(added, removed, {})
        for name in stale:
            with suppress(FileNotFoundError):
                (self.path / name).unlink() if self.path else self._store.call("rm_file", self._url(name))

    def get(self, name: str) -> bytes | None:
        """Returns a file of the folder that is no part of the table. Its name starts with `_`."""
        with suppress(FileNotFoundError):
            return (self.path / name).read_bytes() if self.path else self._store.call("cat_file", self._url(name))
        return None

    def put(self, name: str, content: bytes | memoryview) -> None:
        """Stores a file in the folder."""
        if self.path:
            with writing(self.path / name) as file:
                file.write(content)
        else:
            self._store.call("pipe_file", self._url(name), bytes(content))

    def _load(self) -> bool:
        self._delta = self._held = None
        if DELTA_LOG not in self._names():
            return False
        try:
            delta = DeltaTable(self.location, storage_options=_storage_options())
        except TableNotFoundError:  # its first commit is under way
            return False
        if not (found := delta.metadata().configuration.get(_FORMAT_PROPERTY)):
            raise MentionaryError(f"{self.location} is a Delta table that Mentionary did not write.")
        if int(found) > self._format:
            raise Damaged(f"{self.location} is from a newer Mentionary. Upgrade the package to open it.")
        self._delta = delta
        return True

    def _names(self) -> list[str]:
        with suppress(FileNotFoundError):
            listed = self.path.iterdir() if self.path else self._store.call("ls", self.location, detail=False)
            return [Path(each).name for each in listed]
        return []

    def _stamp(self, version: int) -> object:
        name = f"{DELTA_LOG}/{version:020d}.json"
        with suppress(FileNotFoundError):
            return (self.path / name).stat().st_mtime_ns if self.path else self._store.call("ukey", self._url(name))
        return object()

    def _url(self, name: str) -> str:
        return f"{self.location}/{name}"

    @contextmanager
    def _opened(self, name: str) -> Iterator[IO[bytes]]:
        with pa.memory_map(str(self.path / name)) if self.path else self._store.call("open", self._url(name)) as file:
            yield file

    @contextmanager
    def _naming_faults(self) -> Iterator[None]:
        try:
            yield
        except (DeltaError, OSError) as error:
            kind = Damaged if self.path else Unavailable
            raise shortage(error, self.location) or kind(f"{self.location} cannot be used: {error}") from error


def _storage_options() -> dict[str, str]:
    """Delta Lake reads the usual variables, but has to be told that an address without TLS is meant."""
    return {"allow_http": "true"} if os.environ.get("AWS_ENDPOINT_URL", "").startswith("http://") else {}


def _milliseconds() -> int:
    return time.time_ns() // 10**6
