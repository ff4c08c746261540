"""An export that is opened by its address is kept in the user's cache.

Each file is stored once, under its checksum, and each version of the export is a folder of links to those. So a newer
version costs only its new files, and the one in use stays whole until the next one is.
"""

import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from mentionary.arrays import digest
from mentionary.errors import Damaged, MentionaryError, Unavailable
from mentionary.linking.sharing.manifests import MANIFEST_NAME, read_manifest
from mentionary.linking.sharing.remote_files import reading_from
from mentionary.progress import showing_progress
from mentionary.storage.checked_files import checked_checksum
from mentionary.storage.files import checksum
from mentionary.storage.locks import locked

_FILES, _CURRENT, _OFFERED = "files", "current", "offered.json"
_BLOCK, _MEGABYTE, _TRIES = 1 << 18, 10**6, 3
_MAX_MANIFEST_BYTES = 256 << 20
_MAX_UNSTATED_BYTES = 1 << 40  # exports of earlier releases have no sizes


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def fetched_export(url: str, cache: Path, on_fault: Callable[[str], None] = _say) -> Path:
    """Returns the folder of the export at an address. If that cannot be had, it is the one that was fetched last."""
    try:
        with locked(cache):
            _update(url, cache)
    except (MentionaryError, OSError) as error:
        if not (cache / _CURRENT).exists():
            raise
        on_fault(f"{error} The release that was fetched before stays in use.")
    return (cache / _CURRENT).resolve()


def _update(url: str, cache: Path) -> None:
    manifest = _offered(url, cache / _OFFERED)
    stored = {name: cache / _FILES / f"{expected}{Path(name).suffix}" for name, expected in manifest["files"].items()}
    if lacking := {path: name for name, path in stored.items() if not _is_whole(path)}:
        _download(url, lacking, manifest.get("sizes", {}))
    folder, before = cache / digest(manifest), (cache / _CURRENT).resolve()
    if folder == before:
        return
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for name, path in stored.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).symlink_to(Path(*[".."] * len(Path(name).parts), _FILES, path.name))
    shutil.copyfile(cache / _OFFERED, folder / MANIFEST_NAME)
    (link := cache / f".{_CURRENT}").unlink(missing_ok=True)
    link.symlink_to(folder.name)
    link.replace(cache / _CURRENT)
    _remove_all_but(cache, {folder, before})


def _offered(url: str, path: Path) -> dict[str, Any]:
    try:
        with reading_from(url, MANIFEST_NAME, 0) as (source, _):
            path.write_bytes(source.read(_MAX_MANIFEST_BYTES))
        return read_manifest(path)
    except FileNotFoundError:
        raise MentionaryError(f"{url} is no export: it has no {MANIFEST_NAME}. Check the address.") from None
    except Damaged as error:
        raise Damaged(f"{url} is no export, or its {MANIFEST_NAME} is damaged. Check the address.") from error


def _is_whole(path: Path) -> bool:
    try:
        return path.exists() and checked_checksum(path) == path.stem
    except Damaged:
        return False


def _download(url: str, names: dict[Path, str], sizes: dict[str, int]) -> None:
    total, done = sum(sizes.get(name, 0) for name in names.values()), 0
    with showing_progress("download") as progress:

        def show(received: int) -> None:
            progress("MB", -(-(done + received) // _MEGABYTE), -(-total // _MEGABYTE))

        for path, name in names.items():
            path.parent.mkdir(exist_ok=True)
            _download_one(url, name, path, sizes.get(name, _MAX_UNSTATED_BYTES), show)
            done += path.stat().st_size


def _download_one(url: str, name: str, path: Path, size: int, show: Callable[[int], None]) -> None:
    """What an earlier try left may be the damaged part, so a file with another checksum is fetched anew."""
    part = path.with_suffix(".part")
    for tries_left in reversed(range(_TRIES)):
        try:
            with part.open("ab") as file:
                if file.tell() < size:
                    with reading_from(url, name, file.tell()) as (source, offset):
                        file.seek(file.truncate(offset))
                        while block := source.read(min(_BLOCK, size - file.tell())):
                            file.write(block)
                            show(file.tell())
        except FileNotFoundError:
            raise Damaged(f"{url}/{name} is missing. Export it again.") from None
        except Unavailable:
            if not tries_left:
                raise
            continue
        if checksum(part) == path.stem:
            part.replace(path)
            return
        part.unlink()
    raise Damaged(f"{url}/{name} is damaged: its checksum does not match. Export it again.")


def _remove_all_but(cache: Path, kept: set[Path]) -> None:
    """The version before stays, since a process may still have it open."""
    for folder in cache.iterdir():
        if folder.is_dir() and not folder.is_symlink() and folder.name != _FILES and folder not in kept:
            shutil.rmtree(folder)
    used = {link.readlink().name for folder in kept for link in folder.rglob("*") if link.is_symlink()}
    for path in (cache / _FILES).glob("*"):
        if path.name not in used:
            path.unlink()
