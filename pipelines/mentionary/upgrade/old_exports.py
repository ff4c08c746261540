"""An export is only ever read, so an old one opens through its mirror."""

import json
from functools import partial
from pathlib import Path
from typing import Any

from mentionary.arrays import digest
from mentionary.storage.files import FORMAT_VERSION
from mentionary.storage.json_files import read_json, write_json
from mentionary.upgrade.conversion import Conversion
from mentionary.upgrade.mirrors import mirror_of
from mentionary.upgrade.old_builds import old_build, upgraded_build

_SNAPSHOT = "snapshot.json"


def upgraded_export(manifest: Path, snapshot: dict[str, Any]) -> tuple[Path, dict[str, Any]]:
    """Returns the folder with an export's files in today's format, and the snapshot's description that names them."""
    if json.loads(manifest.read_bytes())["format"] == FORMAT_VERSION:
        return manifest.parent, snapshot
    mirror = mirror_of(manifest.parent, digest(snapshot, FORMAT_VERSION), partial(_upgrade, snapshot))
    return mirror, read_json(mirror / _SNAPSHOT)


def _upgrade(snapshot: dict[str, Any], mirror: Path) -> None:
    conversion, old = Conversion(mirror), old_build(mirror, snapshot["build"])
    conversion.convert_base(old, new := upgraded_build(old), has_manifests=False)
    overrides, catalogue = snapshot["overrides"], snapshot.get("catalogue")
    renamed = conversion.convert_overrides(filter(None, {catalogue, *(row[1] for row in overrides)}))
    parts = {
        "build": new.to_json(),
        "overrides": [[mention, renamed.get(name, name), *rest] for mention, name, *rest in overrides],
        "rules": snapshot.get("rules"),
        "catalogue": renamed.get(catalogue or ""),
    }
    write_json(mirror / _SNAPSHOT, snapshot | parts)
