"""An export is a release as a folder that needs no registry: the files that linking reads, and `release.json`."""

import fcntl
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from mentionary.arrays import digest
from mentionary.errors import Damaged, MentionaryError
from mentionary.linking.snapshot import Snapshot
from mentionary.storage.checked_files import checked_checksum
from mentionary.storage.files import checksum, damaged
from mentionary.storage.integrity import faults_listed
from mentionary.storage.json_files import read_json, write_json
from mentionary.storage.layout import Folder
from mentionary.upgrade.old_exports import upgraded_export

_MANIFEST, _MARKER = "release.json", "EXPORT"


def is_export(folder: Path) -> bool:
    """Tells whether a folder is an export, even one that has lost its manifest or was not finished."""
    return (folder / _MANIFEST).exists() or (folder / _MARKER).exists()


def export_release(release: int, snapshot: Snapshot, folder: Path) -> int:
    """Writes a release to a new folder, or goes on with an export that was stopped. Returns its size in bytes."""
    _expect_room(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / _MARKER).open("w") as marker:
        fcntl.flock(marker, fcntl.LOCK_EX)
        print("A release of Mentionary. Point MENTIONARY_HOME or Linker.open at this folder.", file=marker, flush=True)
        _expect_room(folder)  # another export may have had the lock
        try:
            home = snapshot.build.home
            checksums = {path.relative_to(home).as_posix(): checked_checksum(path) for path in snapshot.files()}
            _remove_copies(
                folder, {name for name, expected in checksums.items() if _is_copied(folder / name, expected)}
            )
            for name, expected in checksums.items():
                if not (copy := folder / name).exists():
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    if not _is_copied(shutil.copyfile(home / name, copy), expected):
                        raise damaged(home / name, "it changed while it was copied")
            manifest = {"release": release, "snapshot": snapshot.to_json(), "files": checksums}
            write_json(folder / _MANIFEST, manifest | {"checksum": digest(manifest)})
        except Exception:
            _remove_copies(folder, set())
            (folder / _MARKER).unlink()
            with suppress(OSError):
                folder.rmdir()
            raise
    return sum((folder / name).stat().st_size for name in checksums)


def open_export(folder: Path, verify: bool) -> tuple[int, Snapshot]:
    """Returns an export's release and snapshot. Unless it is to verify them, its files only have to be there."""
    manifest = _manifest(folder)
    for name, expected in manifest["files"].items():
        if not (_is_as_exported(folder / name, expected) if verify else (folder / name).is_file()):
            raise Damaged(f"{folder / name} is missing or damaged. Copy the export again.")
    return manifest["release"], Snapshot.from_json(*upgraded_export(folder / _MANIFEST, manifest["snapshot"]), verify)


def export_identity(folder: Path) -> str:
    """Returns what tells an export from all others, whatever the numbers of their releases."""
    return digest(_manifest(folder))


def faults_in_export(folder: Path) -> Iterator[Path]:
    """Yields the files of an export that are missing or damaged."""
    _manifest(folder)
    return faults_listed(folder, folder / _MANIFEST)


def _manifest(folder: Path) -> dict[str, Any]:
    manifest = read_json(folder / _MANIFEST)
    if manifest.pop("checksum", None) != digest(manifest):
        raise damaged(folder / _MANIFEST, "its checksum does not match")
    return manifest


def _expect_room(folder: Path) -> None:
    is_unfinished = (folder / _MARKER).is_file() and not (folder / _MANIFEST).exists()
    if folder.exists() and not is_unfinished and (not folder.is_dir() or any(folder.iterdir())):
        raise MentionaryError(f"{folder} exists already. Give a new or empty folder.")


def _is_copied(copy: Path, expected: str) -> bool:
    return copy.is_file() and checksum(copy) == expected


def _is_as_exported(path: Path, expected: str) -> bool:
    with suppress(Damaged):
        return checked_checksum(path) == expected
    return False


def _remove_copies(folder: Path, kept: set[str]) -> None:
    """Removes what an unfinished export wrote, perhaps of another release, and nothing that a user put beside it."""
    for draft in folder.glob(f".{_MANIFEST}.*"):
        draft.unlink()
    for top in (folder / name for name in Folder):
        for path in sorted([top, *top.rglob("*")], reverse=True):
            if path.suffix in (".pack", ".json") and path.relative_to(folder).as_posix() not in kept:
                path.unlink()
            else:
                with suppress(OSError):
                    path.rmdir()
