"""An object store can stand behind a home, through fsspec. The home's own folder is then a cache of it.

Code names an artefact by its path in the home, wherever it is kept. Each function here takes any path.
"""

import fcntl
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from mentionary.errors import MentionaryError, Unavailable, shortage
from mentionary.storage.layout import EXPERIMENTS, Folder

_READ_AHEAD = 1 << 16  # large reads are fetched as they are asked for


class ObjectStore:
    """Maps one home's paths to addresses, and its backend's faults to plain messages."""

    def __init__(self, home: Path, url: str) -> None:
        self.home, self.url = home, url.rstrip("/")

    def url_of(self, path: Path) -> str:
        """Returns where the store keeps a path of the home."""
        return "/".join((self.url, *path.relative_to(self.home).parts))

    def call(self, method: str, *arguments: object, **options: object) -> Any:
        """Calls a method of fsspec's file system."""
        with self.naming_faults():
            return getattr(self._system, method)(*arguments, **options)

    def sizes(self, folder: Path) -> dict[Path, int]:
        """Returns the size of every file below a folder."""
        found, root = self.call("find", self.url_of(folder), detail=True), self.call("_strip_protocol", self.url)
        return {self.home / Path(name).relative_to(root): each["size"] for name, each in found.items()}

    @contextmanager
    def naming_faults(self) -> Iterator[None]:
        """Turns the store's faults into plain messages."""
        try:
            yield
        except (FileNotFoundError, MentionaryError):
            raise
        except Exception as error:  # each of fsspec's backends has its own kinds
            if shortage(error, self.url):
                raise
            if isinstance(error, PermissionError) or "Credentials" in type(error).__name__:
                raise MentionaryError(f"The store at {self.url} refuses: {error}. Check its credentials.") from error
            raise Unavailable(
                f"The store at {self.url} does not answer: {error}. Check it, and run the same command again."
            ) from error

    @cached_property
    def _system(self) -> Any:
        try:
            import fsspec

            return fsspec.url_to_fs(self.url, use_listings_cache=False)[0]
        except (ImportError, ValueError) as error:
            raise MentionaryError(
                f"{self.url} cannot be opened: {error}. For S3: pip install 'mentionary[s3]'"
            ) from error


_stores: dict[Path, ObjectStore] = {}


def attach(home: Path, url: str | None) -> None:
    """Puts a store behind a home for this process, or with no address takes it away."""
    if url is None:
        _stores.pop(home, None)
    elif url_behind(home) != url.rstrip("/"):
        _stores[home] = ObjectStore(home, url)


def url_behind(home: Path) -> str | None:
    """Returns the address of the store behind a home, if there is one."""
    return _stores[home].url if home in _stores else None


def store_of(path: Path) -> ObjectStore | None:
    """Returns the store that keeps a path, or None for a file that is only local, such as a user's own."""
    for home, store in tuple(_stores.items()):
        if path != home and path.is_relative_to(home) and path.relative_to(home).parts[0] in (*Folder, EXPERIMENTS):
            return store
    return None


def where(path: Path) -> str:
    """Returns what to call a path in a message."""
    return store.url_of(path) if (store := store_of(path)) else str(path)


def upload(source: Path, path: Path) -> None:
    """Copies a local file to a path's place in the store. It does nothing for a path that is only local."""
    if store := store_of(path):
        try:
            store.call("put_file", str(source), store.url_of(path))
        except FileNotFoundError as error:
            raise MentionaryError(f"{store.url} cannot be written to: {error}. Create the bucket.") from error


def fetched(path: Path) -> Path:
    """Returns the same path, with the file in the cache."""
    if _stores and not path.exists() and (store := store_of(path)):
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f".{path.name}.fetching")
        with partial.open("ab") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)  # the workers of one machine download it once
            if not path.exists():
                store.call("get_file", store.url_of(path), str(partial))
                partial.replace(path)
    return path


def evict(path: Path) -> None:
    """Drops the cached copy of a file, or of a folder's files."""
    if store_of(path):
        for each in path.rglob("*.*") if path.is_dir() else [path]:
            each.unlink(missing_ok=True)


@contextmanager
def streamed(path: Path) -> Iterator[IO[bytes]]:
    """Opens the stored file itself, never a cached copy. Only what is read is downloaded."""
    if store := store_of(path):
        with store.call("open", store.url_of(path), "rb", block_size=_READ_AHEAD) as file:
            file.read = store.naming_faults()(file.read)
            yield file
    else:
        with path.open("rb") as file:
            yield file


def read_ranges(paths: Sequence[Path], starts: Sequence[int], ends: Sequence[int]) -> list[bytes]:
    """Returns a range of bytes from each of some files of one store, fetched side by side and not cached."""
    if not paths or not (store := store_of(paths[0])):
        return []
    pieces = store.call("cat_ranges", list(map(store.url_of, paths)), list(starts), list(ends))
    with store.naming_faults():
        for piece in pieces:
            if isinstance(piece, Exception):
                raise piece
    return pieces


def size_of(path: Path) -> int:
    """Returns the size of a stored file."""
    return store.call("size", store.url_of(path)) if (store := store_of(path)) else path.stat().st_size


def exists(path: Path) -> bool:
    """Tells whether a file is stored."""
    with suppress(FileNotFoundError):
        return size_of(path) >= 0
    return False


def sizes_in(folder: Path) -> dict[Path, int]:
    """Returns the size of every stored file below a folder."""
    return store.sizes(folder) if (store := store_of(folder)) else local_sizes_in(folder)


def local_sizes_in(folder: Path) -> dict[Path, int]:
    """Returns the size of every file below a folder on this machine."""
    sizes = {}
    for path in folder.rglob("*"):
        with suppress(FileNotFoundError):  # a running build's temporary file
            if path.is_file():
                sizes[path] = path.stat().st_size
    return sizes


def matching(folder: Path, pattern: str) -> list[Path]:
    """Returns the stored files in a folder whose names match a pattern, sorted."""
    return sorted(path for path in sizes_in(folder) if path.parent == folder and path.match(pattern))


def remove(path: Path) -> None:
    """Removes a file or a folder, from the store and from this machine."""
    if store := store_of(path):
        with suppress(FileNotFoundError):
            store.call("rm", store.url_of(path), recursive=True)
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
