"""Documents are added at the archive's end. One that is replaced or removed leaves its file."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from deltalake.transaction import AddAction

from mentionary.archive.archive_rows import GivenDocument
from mentionary.archive.intake import Intake
from mentionary.archive.remembered_options import RememberedOptions
from mentionary.archive.transactions import ArchiveWriter, ReleaseStamp, with_columns
from mentionary.arrays import NO_ROWS, Array, find, find_all, pick, text_keys
from mentionary.errors import MentionaryError
from mentionary.linking.snapshot import Snapshot
from mentionary.storage.delta_table import DeltaFolder, TableVersion

# In memory. A file is written anew whenever one of its rows changes.
FILE_BYTES = 16 << 20


class Added(NamedTuple):
    """How many of some documents were new to the archive, how many took another's place, and how many it had."""

    added: int
    replaced: int
    unchanged: int


class _Stored(NamedTuple):
    """The documents that an archive has, sorted by the keys of their ids."""

    keys: Array
    digests: Array
    sequences: Array
    files: Array

    @classmethod
    def of(cls, table: DeltaFolder, version: TableVersion) -> "_Stored":
        parts = [[NO_ROWS] * len(cls._fields)]
        for number, name in enumerate(version.files):
            rows = table.read(name, ["id", "digest", "sequence"])
            parts.append(
                [_keys_of(rows), rows["digest"].to_numpy(), rows["sequence"].to_numpy(), np.full(len(rows), number)]
            )
        columns = np.hstack(parts)
        return cls(*np.ascontiguousarray(columns[:, columns[0].argsort()]))


def add_documents(
    writer: ArchiveWriter, release: tuple[int, Snapshot], intake: Intake, asked: RememberedOptions | None
) -> Added:
    """Links and stores the documents that are new or have changed. With no options, it goes by the last add's."""
    snapshot, table, stamp = release[1], writer.table, ReleaseStamp.of(*release)

    def add(version: TableVersion) -> Added:
        options, stored = asked or _last_options(writer, version), _Stored.of(table, version)
        is_replaced, added = np.zeros(len(stored.keys), bool), 0

        def changed() -> Iterator[GivenDocument]:
            nonlocal added
            for key, document in intake.documents(options.name):
                if (row := find(stored.keys, key)) < 0:
                    added += 1
                elif stored.digests[row] == document.digest:
                    continue
                else:
                    is_replaced[row] = True
                yield document

        parts = writer.link(stamp, snapshot, {options.name: options.applied_to(snapshot)}, changed())
        if added or is_replaced.any():
            options.save(table)
            last = version.files[-1] if version.files else None
            touched = [version.files[number] for number in np.unique(stored.files[is_replaced]).tolist()]
            gone = stored.keys[is_replaced]
            files = _without(writer, [name for name in touched if name != last], gone)
            # The last file fills up first, so that many small adds make no small files.
            tail = [_kept(table.read(last), gone)] if last else []
            files += _in_files(writer, tail, _numbered(parts, stored, version.number + 1))
            writer.commit(files, list(filter(None, {*touched, last})), {})
        replaced = int(is_replaced.sum())
        return Added(added, replaced, len(intake) - added - replaced)

    return writer.run(add)


def remove_documents(writer: ArchiveWriter, ids: Collection[str]) -> int:
    """Erases some documents, and every earlier version of the table. An id that it lacks refuses them all."""

    def remove(version: TableVersion) -> list[str]:
        stored, wanted = _Stored.of(writer.table, version), sorted(set(ids))
        rows = find_all(stored.keys, text_keys(wanted))
        missing = [id for id, row in zip(wanted, rows.tolist(), strict=True) if row < 0]
        # Even then it erases, which finishes a removal that was killed after its commit.
        rows = rows[:0] if missing else np.sort(rows)
        touched = [version.files[number] for number in np.unique(stored.files[rows]).tolist()]
        writer.drop_parts()
        writer.table.commit_and_erase(_without(writer, touched, stored.keys[rows]), touched)
        return missing

    if missing := writer.run(remove):
        raise MentionaryError(f"The archive has no document {missing[0]!r:.80}, so none was removed.")
    return len(set(ids))


def _last_options(writer: ArchiveWriter, version: TableVersion) -> RememberedOptions:
    if not version.files:
        return RememberedOptions()
    options = RememberedOptions.load(writer.table, writer.table.read(version.files[-1], ["options"])[0][-1].as_py())
    if own := [name for name, value in options._asdict().items() if value != options._field_defaults[name]]:
        writer.log(f"Linking with the options of the last add: {', '.join(own)}. Giving any option replaces them all.")
    return options


def _numbered(parts: Iterator[pa.Table], stored: _Stored, version: int) -> Iterator[pa.Table]:
    """A document keeps its place in the sequence when it is replaced, since an unknown name's id goes by that."""
    following = int(stored.sequences.max(initial=0)) + 1
    for rows in parts:
        places = find_all(stored.keys, _keys_of(rows))
        sequences = np.where(places < 0, following + np.arange(len(rows)), pick(stored.sequences, places))
        following += len(rows)
        yield with_columns(rows, version=version, sequence=sequences)


def _in_files(writer: ArchiveWriter, waiting: list[pa.Table], parts: Iterator[pa.Table]) -> list[AddAction]:
    files = []
    for rows in parts:
        if sum(each.nbytes for each in waiting) >= FILE_BYTES:
            files.append(writer.write(pa.concat_tables(waiting)))
            waiting = []
        waiting.append(rows)
    return [*files, writer.write(pa.concat_tables(waiting))]


def _without(writer: ArchiveWriter, names: Sequence[str], keys: Array) -> list[AddAction]:
    kept = ((_kept(writer.table.read(name), keys), name) for name in names)
    return [writer.write(rows, name) for rows, name in kept if len(rows)]


def _kept(rows: pa.Table, gone: Array) -> pa.Table:
    return rows.filter(find_all(gone, _keys_of(rows)) < 0)


def _keys_of(rows: pa.Table) -> Array:
    return text_keys(rows["id"].to_pylist())
