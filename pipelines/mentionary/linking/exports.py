"""An export is a release as a folder that needs no registry: the files that linking reads, and `release.json`."""

import fcntl
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from mentionary.arrays import digest
from mentionary.errors import Damaged, MentionaryError
from mentionary.linking.sharing.fetching import fetched_export
from mentionary.linking.sharing.manifests import (
    CARD_NAME,
    MANIFEST_NAME,
    MARKER_NAME,
    MARKER_TEXT,
    read_manifest,
    sealed,
)
from mentionary.linking.snapshot import Snapshot
from mentionary.settings import Settings
from mentionary.storage.checked_files import checked_checksum
from mentionary.storage.files import checksum, damaged
from mentionary.storage.integrity import faults_listed
from mentionary.storage.json_files import write_json
from mentionary.storage.layout import Folder
from mentionary.upgrade.old_exports import upgraded_export


def is_export(settings: Settings) -> bool:
    """Tells whether the home is an export, even one that has lost its manifest or was not finished."""
    return bool(settings.export_url) or any((settings.home / name).exists() for name in (MANIFEST_NAME, MARKER_NAME))


def export_folder(settings: Settings) -> Path:
    """Returns the folder of the export that some settings name. One with an address is brought up to date first."""
    return fetched_export(settings.export_url, settings.home) if settings.export_url else settings.home


def export_release(manifest: dict[str, Any], home: Path, folder: Path, card: str) -> None:
    """Copies a manifest's files to a new folder, or goes on with an export that was stopped."""
    expect_room(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / MARKER_NAME).open("w") as marker:
        fcntl.flock(marker, fcntl.LOCK_EX)
        print(MARKER_TEXT, end="", file=marker, flush=True)
        expect_room(folder)  # another export may have had the lock
        try:
            checksums = manifest["files"]
            _remove_copies(
                folder, {name for name, expected in checksums.items() if _is_copied(folder / name, expected)}
            )
            for name, expected in checksums.items():
                if not (copy := folder / name).exists():
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    if not _is_copied(shutil.copyfile(home / name, copy), expected):
                        raise damaged(home / name, "it changed while it was copied")
            (folder / CARD_NAME).write_text(card, "utf-8")
            write_json(folder / MANIFEST_NAME, sealed(manifest))
        except Exception:
            _remove_copies(folder, set())
            (folder / MARKER_NAME).unlink()
            with suppress(OSError):
                folder.rmdir()
            raise


def open_export(folder: Path, verify: bool) -> tuple[int, Snapshot]:
    """Returns an export's release and snapshot. Unless it is to verify them, its files only have to be there."""
    manifest = read_manifest(folder / MANIFEST_NAME)
    for name, expected in manifest["files"].items():
        if not (_is_as_exported(folder / name, expected) if verify else (folder / name).is_file()):
            raise Damaged(f"{folder / name} is missing or damaged. Copy the export again.")
    snapshot = Snapshot.from_json(*upgraded_export(folder / MANIFEST_NAME, manifest["snapshot"]), verify)
    return manifest["release"], snapshot


def export_identity(folder: Path) -> str:
    """Returns what tells an export from all others, whatever the numbers of their releases."""
    return digest(read_manifest(folder / MANIFEST_NAME))


def faults_in_export(folder: Path) -> Iterator[Path]:
    """Yields the files of an export that are missing or damaged."""
    read_manifest(folder / MANIFEST_NAME)
    return faults_listed(folder, folder / MANIFEST_NAME)


def expect_room(folder: Path) -> None:
    """Refuses a folder that holds anything but an unfinished export."""
    is_unfinished = (folder / MARKER_NAME).is_file() and not (folder / MANIFEST_NAME).exists()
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
    for draft in folder.glob(f".{MANIFEST_NAME}.*"):
        draft.unlink()
    for top in (folder / name for name in Folder):
        for path in sorted([top, *top.rglob("*")], reverse=True):
            if path.suffix in (".pack", ".json") and path.relative_to(folder).as_posix() not in kept:
                path.unlink()
            else:
                with suppress(OSError):
                    path.rmdir()
