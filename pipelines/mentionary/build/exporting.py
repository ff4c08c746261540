"""A release is handed over: cut to a size if one is given, measured, described and written."""

import json
import re
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from mentionary.build.gate import Contender, judge
from mentionary.errors import MentionaryError
from mentionary.linking.exports import expect_room, export_folder, export_release, is_export
from mentionary.linking.opening import open_home, open_release
from mentionary.linking.sharing.card import card_of
from mentionary.linking.sharing.cutting import cut_to_size
from mentionary.linking.sharing.manifests import MANIFEST_NAME, manifest_of, read_manifest
from mentionary.linking.sharing.uploading import upload_release
from mentionary.linking.snapshot import Snapshot
from mentionary.registry.rule_sets import active_rules
from mentionary.settings import Settings, load_settings

_UNITS = {"kb": 10**3, "mb": 10**6, "gb": 10**9, "kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30}


class Exported(NamedTuple):
    """What an export holds."""

    release: int
    bytes: int
    counts: dict[str, tuple[int, int]]  # of entities and of phrases: the release's, and the export's
    accuracy: dict[str, tuple[float, float]]  # likewise, by what was measured on. It is empty unless it was cut.


class _Records(NamedTuple):
    """What the registry knows of a release, beyond its snapshot."""

    for_adopting: dict[str, Any]
    checks: list[dict[str, Any]]  # the gate's, on its build
    report: dict[str, Any] | None


def export(settings: Settings, destination: str, number: int | None = None, size: str | None = None) -> Exported:
    """Writes a release of a home, or of another export, to a folder or an address."""
    most, url = None if size is None else _bytes_in(size), load_settings(home=destination).export_url
    if not url:
        expect_room(Path(destination))
    number, whole = open_release(settings, number)
    for_adopting, checks, report = _records(settings, number)
    with TemporaryDirectory(prefix="mentionary-") as folder:
        snapshot = whole
        if most is not None:
            listed = len(json.dumps([whole.to_json(), for_adopting], indent=2)) + 400 * len(whole.files())
            snapshot = cut_to_size(whole, most, Path(folder), listed)
        if snapshot is not whole:
            checks = _measured(settings, whole, snapshot, report) if report else []
        manifest, card = manifest_of(number, snapshot) | for_adopting, card_of(number, snapshot, checks, url)
        if url:
            upload_release(manifest, snapshot.build.home, url, card)
        else:
            export_release(manifest, snapshot.build.home, Path(destination), card)
    before, after = whole.kb.counts(), snapshot.kb.counts()
    return Exported(
        number,
        sum(manifest["sizes"].values()),
        {"entities": (before["entities"], after["entities"]), "phrases": (before["mentions"], after["mentions"])},
        {each["name"]: (each["current"], each["candidate"]) for each in checks if snapshot is not whole},
    )


def _bytes_in(size: str) -> int:
    match = re.fullmatch(r"(\d+(?:\.\d+)?) *([kmg])(i?)b?", size.strip().lower())
    if not match:
        raise MentionaryError(f"{size!r:.40} is no size. Give a number and a unit, such as 100MB or 1.5GB.")
    return int(float(match[1]) * _UNITS[f"{match[2]}{match[3]}b"])


def _records(settings: Settings, number: int) -> _Records:
    if is_export(settings):
        manifest = read_manifest(export_folder(settings) / MANIFEST_NAME)
        return _Records({name: manifest[name] for name in ("rules", "position") if name in manifest}, [], None)
    release = (registry := open_home(settings)).release(number)
    builds = (each for each in registry.releases() if each.kind == "build" and each.base == release.base)
    rules = [
        {name: value for name, value in asdict(rule).items() if name not in ("id", "source")}
        for rule in active_rules(registry, release)
    ]
    checks: list[dict[str, Any]] = next((each.gate["checks"] for each in builds if each.gate), [])
    return _Records({"rules": rules, "position": release.position}, checks, registry.base(release.base).report)


def _measured(settings: Settings, whole: Snapshot, cut: Snapshot, report: dict[str, Any]) -> list[dict[str, Any]]:
    """Both are measured as the gate would, and so without the rules."""
    both = (Snapshot.from_json(each.build.home, each.to_json() | {"rules": None}) for each in (cut, whole))
    candidate, current = (Contender(each, report) for each in both)
    return [each for each in judge(settings, candidate, current, None, []).checks if each["size"]]
