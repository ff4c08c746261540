"""Verifying reads every byte of the kept releases, so it finds damage that the file system has not recorded."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from mentionary.errors import Damaged
from mentionary.kb.changed.adopted import Adopted
from mentionary.linking.inventory import basis_files
from mentionary.linking.opening import build_of
from mentionary.registry.queries import Registry
from mentionary.registry.retention import override_fingerprints
from mentionary.registry.rows import Release
from mentionary.releases.cleanup import changed_page_files, packed_override_files
from mentionary.storage.integrity import MANIFEST, faults_listed, faults_of
from mentionary.storage.layout import override_path
from mentionary.storage.object_store import exists, where


class Fault(NamedTuple):
    path: str
    fault: str
    in_current_release: bool


def verify(registry: Registry, number: int | None) -> list[Fault]:
    """Returns the faults of one release, or of all that are kept."""
    with registry.no_cleanup():
        current, found = registry.release(), list[Fault]()
        if number is None:
            kept = [each for each in registry.releases() if each.status != "removed"]
            paths = {path for each in {each.base: each for each in kept}.values() for path in _of_base(registry, each)}
            paths |= {override_path(registry.settings.home, each) for each in override_fingerprints(registry, kept)}
            paths |= {path for each in kept for path in _layer_files(registry, each)}
        else:
            paths = _of_release(registry, registry.release(number))
        build_of(registry, current).expect_readable()
        needed = _of_release(registry, current)
        for path in sorted(paths):
            faulty = faults_listed(path.parent, path) if path.name == MANIFEST else faults_of(path)
            found += [fault_at(each, path in needed) for each in faulty]
    return found


def fault_at(path: Path, is_needed: bool) -> Fault:
    """Returns the fault of a file that is not whole."""
    return Fault(where(path), "damaged" if exists(path) else "missing", is_needed)


def _of_release(registry: Registry, release: Release) -> set[Path]:
    fingerprints = [each.fingerprint for each in registry.overrides(release).values()]
    layers = (
        override_path(registry.settings.home, each)
        for each in (*fingerprints, release.rules, release.catalogue)
        if each
    )
    return {*_of_base(registry, release), *layers, *_layer_files(registry, release)}


def _layer_files(registry: Registry, release: Release) -> list[Path]:
    home = registry.settings.home
    return [*changed_page_files(home, release), *packed_override_files(home, release)]


def _of_base(registry: Registry, release: Release) -> Iterator[Path]:
    build = build_of(registry, release)
    yield from (folder / MANIFEST for folder in build.stage_folders.values())
    yield from build.input_files
    with suppress(Damaged):
        yield from Adopted.of(build).files(build.home)
    if not build.is_outdated:
        yield from basis_files(build)
