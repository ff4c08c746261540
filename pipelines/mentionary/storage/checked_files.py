"""Linking reads only files that have been checked since they last changed.

A large file is read whole just once. A note in the user's cache then holds its checksum, for as long as the file system
says the same of the file. So a home or an export that cannot be written to is treated like any other.
"""

import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import xxhash

from mentionary.settings import cache_folder
from mentionary.storage.files import damaged
from mentionary.storage.object_store import fetched

_NOTED_BYTES = 1 << 20  # a smaller file is read about as quickly as a note
_SECONDS_BETWEEN_LOOKS = 0.02
# A second change within one tick of the file system's clock leaves no trace. Some clocks count in whole seconds.
_FINE_TICK_NS, _COARSE_TICK_NS = 50_000_000, 2_000_000_000


class _Stamp(NamedTuple):
    inode: int
    size: int
    modified: int
    changed: int  # unlike `modified`, no program can set it back

    @classmethod
    def of(cls, path: Path) -> "_Stamp":
        found = path.stat()
        return cls(found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns)

    def is_settled(self) -> bool:
        return time.time_ns() - self.changed > (_FINE_TICK_NS if self.changed % 10**9 else _COARSE_TICK_NS)


class CheckedFiles:
    """Checks the packs that one reader maps into memory, and notices if one is then changed under it."""

    def __init__(self, is_trusting: bool = False) -> None:
        self.is_trusting = is_trusting
        self._seen: dict[Path, tuple[_Stamp, str]] = {}
        self._changed: set[Path] = set()
        self._next_look = 0.0

    def checked(self, path: Path) -> Path:
        """Returns the same path, or raises `Damaged`."""
        if path.suffix == ".pack" and not self.is_trusting:
            self._seen[path] = _check(path)
        return path

    def expect_unchanged(self) -> None:
        """Raises `Damaged` while a file has other bytes than were checked. Removing or replacing one does no harm."""
        if time.monotonic() >= self._next_look:
            for path, (stamp, checksum) in tuple(self._seen.items()):
                with suppress(OSError):
                    if (now := _Stamp.of(path)).inode == stamp.inode and now != stamp:
                        self._changed.add(path)
                        if _read(path)[0] == checksum:
                            self._changed.discard(path)
                        self._seen[path] = now, checksum
            self._next_look = time.monotonic() + _SECONDS_BETWEEN_LOOKS
        for path in tuple(self._changed):
            raise damaged(path, "it has changed since it was opened")


def checked_checksum(path: Path) -> str:
    """Returns the checksum of a file. Raises `Damaged` if it is missing, or is a pack that fails its own."""
    return _check(path)[1]


def _check(path: Path) -> tuple[_Stamp, str]:
    try:
        stamp = _Stamp.of(fetched(path))
        if stamp.size >= _NOTED_BYTES and (noted := _noted(path, stamp)):
            return stamp, noted
        is_settled, (checksum, vouches_for_itself) = stamp.is_settled(), _read(path)
    except OSError as error:
        raise damaged(path, error) from error
    if path.suffix == ".pack" and not vouches_for_itself:
        raise damaged(path, "its checksum does not match")
    if stamp.size >= _NOTED_BYTES and is_settled:
        _write_note(path, stamp, checksum)
    return stamp, checksum


def _read(path: Path) -> tuple[str, bool]:
    """Returns a file's checksum, and whether it ends in the checksum of what comes before, as a pack does."""
    state = xxhash.xxh3_64()
    with path.open("rb") as file:
        left = max(0, os.fstat(file.fileno()).st_size - state.digest_size)
        while block := file.read(min(left, 1 << 20)):
            state.update(block)
            left -= len(block)
        expected = state.digest()
        state.update(ending := file.read())
    return state.hexdigest(), ending == expected


def _note_path(path: Path) -> Path:
    return cache_folder("checked") / xxhash.xxh3_128_hexdigest(os.fsencode(path.resolve()))


def _noted(path: Path, stamp: _Stamp) -> str | None:
    with suppress(OSError, ValueError, RuntimeError):  # the last is for a user with no home
        _, noted, checksum = json.loads(_note_path(path).read_bytes())
        return checksum if noted == list(stamp) else None
    return None


def _write_note(path: Path, stamp: _Stamp, checksum: str) -> None:
    """A note that is lost or cut short only costs another reading."""
    with suppress(OSError, RuntimeError):
        (note := _note_path(path)).parent.mkdir(0o700, parents=True, exist_ok=True)
        for other in note.parent.iterdir():
            with suppress(OSError, ValueError):
                if not Path(json.loads(other.read_bytes())[0]).exists():
                    other.unlink()
        note.write_text(json.dumps([str(path.resolve()), stamp, checksum]))
