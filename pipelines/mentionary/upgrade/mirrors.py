"""What must not be written to is upgraded in a mirror: a folder in the user's cache, with a link to each old file."""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from mentionary.arrays import digest
from mentionary.settings import cache_folder
from mentionary.storage.layout import Folder
from mentionary.storage.locks import locked
from mentionary.storage.object_store import local_sizes_in

_FINISHED = "UPGRADED"


def mirror_of(home: Path, state: str, upgrade: Callable[[Path], None]) -> Path:
    """Returns the mirror of a home or an export, which `upgrade` is given first if it is new.

    `state` changes whenever the home does. The mirrors of its other states are then removed.
    """
    mirror = (folder := _mirrors() / digest(os.fsencode(home).hex())) / state
    if not (mirror / _FINISHED).exists():
        with locked(folder):
            if not (mirror / _FINISHED).exists():
                for other in filter(Path.is_dir, folder.iterdir()):
                    shutil.rmtree(other)
                mirror.mkdir()
                for path in (path for kind in Folder for path in local_sizes_in(home / kind)):
                    (link := mirror / path.relative_to(home)).parent.mkdir(parents=True, exist_ok=True)
                    link.symlink_to(path)
                upgrade(mirror)
                (mirror / _FINISHED).touch()
    return mirror


def _mirrors() -> Path:
    with suppress(OSError, RuntimeError):  # the last is for a user with no home
        (folder := cache_folder("upgraded")).mkdir(0o700, parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder
    return Path(_for_this_process().name)


@cache
def _for_this_process() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="mentionary-")
