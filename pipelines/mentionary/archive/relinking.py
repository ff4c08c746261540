"""A relink brings the archive to one release. It links only the documents that the changes since can reach."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache, partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from deltalake.transaction import AddAction

from mentionary.archive.archive_rows import GIVEN_COLUMNS, LINKED_COLUMNS, GivenDocument
from mentionary.archive.footprints import KEY_TYPE
from mentionary.archive.reach import ChangeReach, reach_between
from mentionary.archive.remembered_options import RememberedOptions
from mentionary.archive.transactions import ArchiveWriter, LastRelink, ReleaseStamp, with_columns
from mentionary.arrays import Array
from mentionary.core.options import Options
from mentionary.errors import MentionaryError
from mentionary.io.tabular.archived_texts import given_id
from mentionary.linking.opening import open_release
from mentionary.linking.snapshot import Snapshot
from mentionary.settings import Settings
from mentionary.storage.delta_table import TableVersion

_FILES_AT_ONCE = 3  # Arrow reads and writes them without the interpreter


class Relinked(NamedTuple):
    """How many documents the archive has, how many were linked again, and the ids of those whose links changed."""

    documents: int
    relinked: int
    changed: list[str | int]


def relink_documents(writer: ArchiveWriter) -> Relinked:
    """Leaves the archive as if all its documents had been added with the release that is current at its turn."""
    return writer.run(lambda version: _Relink(writer, version, *open_release(writer.settings, None)).run())


class _Relink:
    def __init__(self, writer: ArchiveWriter, version: TableVersion, number: int, snapshot: Snapshot) -> None:
        self._writer, self._table, self._version = writer, writer.table, version
        self._snapshot, self._stamp, self._last = (
            snapshot,
            ReleaseStamp.of(number, snapshot),
            LastRelink.of(writer.table),
        )
        self._options = dict[str, Options]()
        self._remembered = cache(partial(RememberedOptions.load, writer.table))
        self._since = cache(partial(_since, writer.settings, snapshot))
        self._is_behind = False

    def run(self) -> Relinked:
        reached = {name: self._reached(name) for name in self._version.files}
        documents = sum(map(len, reached.values()))
        if not self._is_behind:
            return Relinked(documents, 0, [])
        reached = {name: np.flatnonzero(marks) for name, marks in reached.items() if marks.any()}
        with ThreadPoolExecutor(_FILES_AT_ONCE) as pool:
            given = chain.from_iterable(_in_order(pool, self._given, reached.items()))
            take = _taker(self._writer.link(self._stamp, self._snapshot, self._options, given))
            linked = ((name, rows, take(len(rows))) for name, rows in reached.items())
            done = dict(zip(reached, _in_order(pool, self._rewritten, linked), strict=True))
        files = {name: file for name, (file, _) in done.items() if file}
        self._writer.commit(
            list(files.values()), list(files), LastRelink(self._version.number + 1, *self._stamp).marks()
        )
        return Relinked(documents, sum(map(len, reached.values())), [id for _, ids in done.values() for id in ids])

    def _reached(self, name: str) -> Array:
        """Marks the rows of a file that have to be linked again."""
        rows = self._table.read(name, ["options", "release", "release_digest", "version"])
        options = rows["options"].combine_chunks().dictionary_encode()
        kinds = np.column_stack([self._last.releases_of(rows), options.indices.to_numpy()])
        distinct, numbers = np.unique(kinds, axis=0, return_inverse=True)
        is_reached, meets = np.zeros(len(rows), bool), cache(lambda reach: self._meets(name, reach))
        for number, (release, digest, own_options) in enumerate(distinct.tolist()):
            self._is_behind |= (release, digest) != self._stamp
            if digest != self._stamp.digest:
                reach = self._reach_for(ReleaseStamp(release, digest), options.dictionary[own_options].as_py())
                is_reached |= (numbers == number) & (meets(reach) if reach else True)
        return is_reached

    def _meets(self, name: str, reach: ChangeReach) -> Array:
        footprints = self._table.read(name, ["footprint"])[0].combine_chunks()
        _, offsets, content = footprints.buffers()
        bounds = np.frombuffer(offsets, np.int32)[: len(footprints) + 1] // KEY_TYPE.itemsize
        is_met = reach.meets(np.frombuffer(content, KEY_TYPE, bounds[-1]), bounds)
        if reach.names and len(others := np.flatnonzero(~is_met)):
            queries = self._table.read(name, ["queries"])[0].take(others).combine_chunks()
            flat = queries.flatten().dictionary_encode()
            is_like = reach.is_like(flat.dictionary.to_pylist())[flat.indices.to_numpy()]
            is_met[others[pc.list_parent_indices(queries).to_numpy()[is_like]]] = True
        return is_met

    def _reach_for(self, stamp: ReleaseStamp, name: str) -> ChangeReach | None:
        """Returns what has changed since a release, for documents with some options. None is everything."""
        if name not in self._options:
            self._options[name] = self._remembered(name).applied_to(self._snapshot)
        if not (since := self._since(stamp)):
            return None
        (older, reach), options = since, self._options[name]
        is_widened = options.under is not None and reach.has_other_merges
        return None if is_widened or self._remembered(name).applied_to(older) != options else reach

    def _given(self, name: str, rows: Array) -> list[GivenDocument]:
        return [GivenDocument(**row) for row in self._table.read(name, GIVEN_COLUMNS).take(rows).to_pylist()]

    def _rewritten(self, name: str, rows: Array, linked: pa.Table) -> tuple[AddAction | None, list[str | int]]:
        """Stores a file with some rows linked anew, unless all are as they were. Also returns the ids that changed."""
        whole = self._table.read(name)
        old = whole.take(rows)
        differs = {column: _differ(old[column], linked[column]) for column in LINKED_COLUMNS}
        if not np.any(list(differs.values())):
            return None, []
        has_entities = np.array([self._options[each].entities for each in old["options"].to_pylist()])
        is_changed = differs["links"] | differs["details"] | (differs["entities"] & has_entities)
        versions = np.where(is_changed, self._version.number + 1, old["version"].to_numpy())
        places = np.arange(len(whole))
        places[rows] = len(whole) + np.arange(len(rows))
        linked = with_columns(linked, version=versions, sequence=old["sequence"].to_numpy())
        changed = (old[column].filter(is_changed).to_pylist() for column in ("id", "id_is_number"))
        return self._writer.write(pa.concat_tables([whole, linked]).take(places), name), list(map(given_id, *changed))


def _since(settings: Settings, newer: Snapshot, stamp: ReleaseStamp) -> tuple[Snapshot, ChangeReach] | None:
    """Returns an earlier release and what has changed since, or None if that could be anything."""
    with suppress(MentionaryError):  # a cleanup has removed it, or it was another export's
        number, older = open_release(settings, stamp.number)
        if ReleaseStamp.of(number, older) == stamp and (reach := reach_between(older, newer)):
            return older, reach
    return None


def _in_order(pool: ThreadPoolExecutor, task: Callable[..., Any], jobs: Iterable[tuple[Any, ...]]) -> Iterator[Any]:
    """Works as `pool.map`, but starts only a few jobs ahead, so that only their files are in memory."""
    running = deque[Future[Any]]()
    for job in jobs:
        running.append(pool.submit(task, *job))
        if len(running) == _FILES_AT_ONCE:
            yield running.popleft().result()
    yield from map(Future.result, running)


def _differ(old: pa.ChunkedArray, new: pa.ChunkedArray) -> Array:
    return np.array([not one.equals(other) for one, other in zip(old, new, strict=True)])


def _taker(parts: Iterator[pa.Table]) -> Callable[[int], pa.Table]:
    """Returns a function that gives the next so many rows of some tables."""
    waiting = list[pa.Table]()

    def take(count: int) -> pa.Table:
        while sum(map(len, waiting)) < count:
            waiting.append(next(parts))
        rows = pa.concat_tables(waiting)
        waiting[:] = [rows.slice(count)]
        return rows.slice(0, count)

    return take
