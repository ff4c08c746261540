"""Locks between the processes that share a home. Each ends with its process, however that ends."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def locked(folder: Path, mode: int = fcntl.LOCK_EX) -> Iterator[None]:
    """Holds the lock of a folder, waiting for it if need be."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / "lock"
    is_read_only = mode == fcntl.LOCK_SH and not os.access(path if path.exists() else folder, os.W_OK)
    if is_read_only and not path.exists():  # as in a backup, which no cleanup has been near
        yield
        return
    with path.open("r" if is_read_only else "a+") as lock:
        fcntl.flock(lock, mode)
        yield


def is_locked(folder: Path) -> bool:
    """Tells whether some process holds the lock of a folder."""
    try:
        with locked(folder, fcntl.LOCK_EX | fcntl.LOCK_NB):
            return False
    except BlockingIOError:
        return True
