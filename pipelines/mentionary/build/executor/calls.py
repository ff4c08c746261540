"""A call travels to a Dask worker, which may have another version of the package and none of our folders."""

import io
import pickle
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from distributed import get_worker

from mentionary.arrays import digest
from mentionary.errors import MentionaryError
from mentionary.storage.object_store import attach

# Installs from two commits may have one number, so the code counts too.
_PACKAGE = Path(__file__).parents[2]
_SOURCES = sorted(path for kind in ("*.py", "*.pxd") for path in _PACKAGE.rglob(kind) if "bundled" not in path.parts)
VERSION = f"{version('mentionary')}+{digest([path.read_text('utf-8') for path in _SOURCES])[:8]}"
_ABANDONED_SECONDS = 24 * 3600


class Place(NamedTuple):
    """A place says where a call finds the artefacts."""

    home: Path
    storage_url: str | None
    cache: str | None  # the name of a folder on the worker's machine, which then stands in for the home


def packed(place: Place, function: Callable[..., Any], arguments: tuple[Any, ...]) -> bytes:
    """Returns a call as bytes. Dask would otherwise search the arguments for tasks, and rebuild the dataclasses."""

    class Pickler(pickle.Pickler):
        def persistent_id(self, value: Any) -> str | None:
            is_ours = isinstance(value, Path) and value.is_relative_to(place.home)
            return str(value.relative_to(place.home)) if is_ours else None

    pickle.dump(place, file := io.BytesIO())
    Pickler(file).dump((function, arguments))
    return file.getvalue()


def checking_caller() -> Callable[[bytes], tuple[str | None, Any]]:
    """Returns what workers run. It travels as code, so any install can run it, and gives a refusal or a result."""
    expected = VERSION

    def run(call: bytes) -> tuple[str | None, Any]:
        from importlib import import_module

        try:
            calls = import_module("mentionary.build.executor.calls")
        except ImportError as error:
            found = f"an older Mentionary, or none ({error})"
        else:
            if expected == calls.VERSION:
                return None, calls.unpack_and_run(call)
            found = f"Mentionary {calls.VERSION}"
        worker = import_module("distributed").get_worker()
        return f"The Dask worker {worker.name} at {worker.address} has {found}, but this is {expected}.", None

    return run


def unpack_and_run(call: bytes) -> Any:
    """Runs a packed call. A user's mistake travels back as a value, so that no worker logs a traceback for it."""
    place = pickle.load(file := io.BytesIO(call))
    try:
        home = _home_here(place)

        class Unpickler(pickle.Unpickler):
            def persistent_load(self, name: str) -> Path:
                return home / name

        attach(home, place.storage_url)
        function, arguments = Unpickler(file).load()
        return function(*arguments)
    except (MentionaryError, OSError) as error:
        return error


def drop_caches(name: str, dask_worker: Any) -> None:
    """Drops this cache, and those that killed clients have left."""
    for folder in _caches(dask_worker).glob("*"):
        with suppress(FileNotFoundError):  # the workers of one machine all do this
            if folder.name == name or time.time() - folder.stat().st_mtime > _ABANDONED_SECONDS:
                attach(folder, None)
                shutil.rmtree(folder, ignore_errors=True)


def _home_here(place: Place) -> Path:
    if place.cache:
        (folder := _caches(get_worker()) / place.cache).mkdir(parents=True, exist_ok=True)
        folder.touch()
        return folder
    if not place.home.is_dir():
        raise MentionaryError(
            f"The Dask worker {get_worker().name} does not see {place.home}. "
            "Mount the home there at the same path, or set MENTIONARY_STORAGE_URL."
        )
    return place.home


def _caches(worker: Any) -> Path:
    """Returns a folder beside the worker's own, so that the workers of one machine share it."""
    return Path(worker.local_directory).parent / "mentionary"
