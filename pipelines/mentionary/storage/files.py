"""Every stored file appears whole or not at all, and has a format version."""

import os
import shutil
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import xxhash

from mentionary.errors import Damaged, shortage
from mentionary.storage.object_store import fetched, store_of, upload, where

FORMAT_VERSION = 4


@contextmanager
def writing(path: Path) -> Iterator[IO[bytes]]:
    """Gives a file to write, which takes its name, here and in the object store, only once it is complete."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    try:
        with temporary.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        upload(temporary, path)
        temporary.replace(path)
    except OSError as error:
        if lack := shortage(error, path):
            raise lack from error
        raise
    finally:
        temporary.unlink(missing_ok=True)


def duplicate(source: Path, target: Path) -> None:
    """Stores a file under a second name. That takes no room if the file system has hard links."""
    if store := store_of(source):
        store.call("cp_file", store.url_of(source), store.url_of(target))
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(source, target, follow_symlinks=False)
    except OSError:
        with source.open("rb") as original, writing(target) as copy:
            shutil.copyfileobj(original, copy)


def copy_file(source: Path, target: Path) -> None:
    """Stores a copy of a file in another home. Unlike `duplicate`, the two need not share a store or a disk."""
    with fetched(source).open("rb") as original, writing(target) as copy:
        shutil.copyfileobj(original, copy)


def checksum(path: Path) -> str:
    """Returns the checksum of a local file."""
    with path.open("rb") as file:
        return checksum_of(file)


def checksum_of(file: IO[bytes], size: int = sys.maxsize) -> str:
    """Returns the checksum of the rest of an open file, or of its next `size` bytes."""
    state = xxhash.xxh3_64()
    while block := file.read(min(size, 1 << 22)):
        state.update(block)
        size -= len(block)
    return state.hexdigest()


def damaged(path: Path, cause: object) -> Exception:
    """Returns the error to raise for a stored file that could not be read."""
    if lack := shortage(cause, path):
        return lack
    return Damaged(f"{where(path)} is missing or damaged ({cause}). Restore it from a backup, or build again.")


def check_format(path: Path, version: int) -> None:
    """Raises an error if a file is from a newer version."""
    if version > FORMAT_VERSION:
        raise Damaged(f"{where(path)} has format {version}, from a newer Mentionary. Upgrade the package to open it.")
