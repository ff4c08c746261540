"""Opening a release, from a registry or an export. What an earlier Mentionary stored is upgraded first."""

from collections.abc import Mapping
from contextlib import suppress

from mentionary.artefacts.builds import Build
from mentionary.errors import Damaged, MentionaryError
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.linking.exports import export_folder, is_export, open_export
from mentionary.linking.snapshot import Snapshot
from mentionary.registry.packing.packed_overrides import PackedOverrides
from mentionary.registry.queries import Registry
from mentionary.registry.rows import OverrideRef, Release
from mentionary.settings import Settings
from mentionary.storage.object_store import attach
from mentionary.upgrade.old_homes import open_upgraded


def open_release(settings: Settings, number: int | None) -> tuple[int, Snapshot]:
    """Returns the number and the snapshot of a release of a home or an export; by default, the current one."""
    if not is_export(settings):
        return hold_release(open_upgraded(settings), number)
    attach(settings.home, None)
    held, snapshot = open_export(export_folder(settings), settings.verify_export)
    if number not in (None, held):
        raise MentionaryError(
            f"{settings.export_url or settings.home} is an export of release {held}, and holds no release {number}."
        )
    return held, snapshot


def hold_release(registry: Registry, number: int | None) -> tuple[int, Snapshot]:
    """Returns the number and the snapshot of a release, with its files open.

    A cleanup marks a release before it removes a file. So one that is unmarked after opening was opened whole.
    """
    while True:
        release = registry.release(number)
        try:
            snapshot = open_snapshot(registry, release).held()
        except Damaged:
            if registry.release(release.id).status != "removed":
                raise
        else:
            if registry.release(release.id).status != "removed":
                return release.id, snapshot


def build_of(registry: Registry, release: Release) -> Build:
    """Returns the build of a release that has not been removed, with the pages that it has caught up with."""
    if release.status == "removed":
        raise MentionaryError(f"Release {release.id} was removed by a cleanup. `mentionary pin` keeps a release.")
    return Build.from_json(registry.settings.home, registry.base(release.base).build | {"caught_up": release.caught_up})


def open_snapshot(registry: Registry, release: Release) -> Snapshot:
    """Returns the snapshot of a release, which opens its files as it needs them."""
    return Snapshot(
        build_of(registry, release),
        _overrides_of(registry, release),
        release.adapted,
        release.rules,
        release.catalogue,
        as_of=release.as_of,
    )


def _overrides_of(registry: Registry, release: Release) -> Mapping[int, OverrideRef]:
    with suppress(Damaged):
        if release.packed_overrides:
            return PackedOverrides(registry.settings.home, release.packed_overrides)
    return registry.overrides(release)


def open_entities(registry: Registry, release: Release) -> KnowledgeBase:
    """Returns a release's base with its catalogue. Examples and rules are read and compiled against that."""
    return KnowledgeBase(build_of(registry, release), catalogue=release.catalogue)


def open_home(settings: Settings, create: bool = False) -> Registry:
    """Returns the registry of a home that is to be changed, which an export cannot be."""
    if is_export(settings):
        raise MentionaryError(
            f"{settings.export_url or settings.home} is an export, which can only link. Use the home that it came "
            "from, or set MENTIONARY_HOME to a folder of your own and `mentionary adopt` it."
        )
    return open_upgraded(settings, create)
