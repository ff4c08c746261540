"""An export is a release as a folder that needs no registry: the files that linking reads, and `release.json`."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mentionary.arrays import digest
from mentionary.errors import MentionaryError
from mentionary.linking.snapshot import Snapshot
from mentionary.storage.files import checksum, damaged
from mentionary.storage.integrity import faults_listed
from mentionary.storage.json_files import read_json, write_json
from mentionary.storage.packs import read_pack

_MANIFEST = "release.json"


def is_export(folder: Path) -> bool:
    """Tells whether a folder is an export, even one that has lost its manifest or was not finished."""
    return (folder / _MANIFEST).exists() or (folder / "EXPORT").exists()


def export_release(release: int, snapshot: Snapshot, folder: Path) -> int:
    """Writes a release to a new folder, and returns its size in bytes."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise MentionaryError(f"{folder} exists already. Give a new or empty folder.")
    home, checksums = snapshot.build.home, {}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "EXPORT").write_text(
            "A release of Mentionary. Point MENTIONARY_HOME or Linker.open at this folder.\n"
        )
        for path in snapshot.files():
            if path.suffix == ".pack":  # or the export's checksum would vouch for a file that was damaged before
                read_pack(path, verify=True)
            (copy := folder / path.relative_to(home)).parent.mkdir(parents=True, exist_ok=True)
            checksums[path.relative_to(home).as_posix()] = checksum(Path(shutil.copyfile(path, copy)))
        manifest = {"release": release, "snapshot": snapshot.to_json(), "files": checksums}
        write_json(folder / _MANIFEST, manifest | {"checksum": digest(manifest)})
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    return sum((folder / name).stat().st_size for name in checksums)


def open_export(folder: Path, verify: bool) -> tuple[int, Snapshot]:
    """Returns an export's release and snapshot. To verify it reads every file; otherwise each only has to be there."""
    manifest = _manifest(folder)
    missing = (folder / name for name in manifest["files"] if not (folder / name).is_file())
    for path in faults_in_export(folder) if verify else missing:
        raise MentionaryError(f"{path} is missing or damaged. Copy the export again.")
    return manifest["release"], Snapshot.from_json(folder, manifest["snapshot"])


def faults_in_export(folder: Path) -> Iterator[Path]:
    """Yields the files of an export that are missing or damaged."""
    _manifest(folder)
    return faults_listed(folder, folder / _MANIFEST)


def _manifest(folder: Path) -> dict[str, Any]:
    manifest = read_json(folder / _MANIFEST)
    if manifest.pop("checksum", None) != digest(manifest):
        raise damaged(folder / _MANIFEST, "its checksum does not match")
    return manifest
