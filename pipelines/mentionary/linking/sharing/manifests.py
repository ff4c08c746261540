"""An export's `release.json` describes its release and lists its files. It may come from anyone."""

import json
import re
from pathlib import Path
from typing import Any

from mentionary.arrays import digest
from mentionary.linking.snapshot import Snapshot
from mentionary.storage.checked_files import checked_checksum
from mentionary.storage.files import damaged
from mentionary.storage.json_files import read_json
from mentionary.storage.layout import Folder

MANIFEST_NAME, MARKER_NAME, CARD_NAME = "release.json", "EXPORT", "README.md"
MARKER_TEXT = "A release of Mentionary. Point MENTIONARY_HOME or Linker.open at this folder.\n"
# No such name leads out of a folder.
_NAME = re.compile(rf"({'|'.join(Folder)})(/[a-z0-9-]{{1,64}}){{1,2}}\.(pack|json)").fullmatch
_CHECKSUM = re.compile("[0-9a-f]{16}").fullmatch


def manifest_of(release: int, snapshot: Snapshot) -> dict[str, Any]:
    """Returns the manifest of a release, once its files have been checked."""
    paths = {path.relative_to(snapshot.build.home).as_posix(): path for path in snapshot.files()}
    files = {name: checked_checksum(path) for name, path in paths.items()}
    sizes = {name: path.stat().st_size for name, path in paths.items()}
    return {"release": release, "snapshot": snapshot.to_json(), "files": files, "sizes": sizes}


def sealed(manifest: dict[str, Any]) -> dict[str, Any]:
    """Returns a manifest as it is stored."""
    return manifest | {"checksum": digest(manifest)}


def read_manifest(path: Path) -> dict[str, Any]:
    """Returns a stored manifest, checked."""
    manifest = read_json(path)
    if manifest.pop("checksum", None) != digest(manifest) or not isinstance(manifest.get("files"), dict):
        raise damaged(path, "its checksum does not match")
    for name, checksum in manifest["files"].items():
        if not (_NAME(name) and _CHECKSUM(str(checksum))):
            raise damaged(path, f"{name!r:.80} is no file of a release")
    # The description names folders and files too, by the digests in it.
    if re.search(r"\.\.[/\"]|\"/", json.dumps(_without_the_site(manifest.get("snapshot", {})))):
        raise damaged(path, "it names a place outside the export")
    return manifest


def _without_the_site(snapshot: dict[str, Any]) -> dict[str, Any]:
    return snapshot | {"build": snapshot.get("build", {}) | {"site": None, "normaliser": None}}
