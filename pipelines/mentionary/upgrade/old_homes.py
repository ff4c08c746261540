"""A home is upgraded in one transaction of its registry, which ends once all the new files are stored.

So today's schema stands for today's files, and after a kill the earlier release still finds all as it left it.
"""

import os
import sys
from functools import partial
from pathlib import Path
from typing import Any

from mentionary.arrays import digest
from mentionary.errors import Damaged
from mentionary.registry.database import Database, OldSchema
from mentionary.registry.ownership import claim
from mentionary.registry.queries import Registry
from mentionary.registry.retention import override_fingerprints
from mentionary.registry.rewriting import base_descriptions, replace_base, replace_fingerprints, replace_plan
from mentionary.registry.runs import read_runs
from mentionary.registry.transfer import copy_as_it_is, state_of
from mentionary.settings import Settings
from mentionary.storage.files import FORMAT_VERSION
from mentionary.storage.layout import REGISTRY, REGISTRY_BEFORE_UPGRADE
from mentionary.storage.locks import locked
from mentionary.storage.object_store import attach
from mentionary.upgrade.conversion import Conversion
from mentionary.upgrade.mirrors import mirror_of
from mentionary.upgrade.old_builds import is_old, old_build, upgraded_build


def open_upgraded(settings: Settings, create: bool = False, skips_damage: bool = False) -> Registry:
    """Works as `Registry.open`, but upgrades an old home first. A read-only one opens through its mirror."""
    try:
        return Registry.open(settings, create)
    except OldSchema:
        database = Database(settings)
    is_writable = all(os.access(path, os.W_OK) for path in (settings.home, database.file) if path and path.exists())
    if is_writable or settings.storage_url:
        _upgrade_in_place(settings, database, skips_damage)
        return Registry.open(settings, create)
    state = digest(state_of(database), FORMAT_VERSION)
    mirrored = _in_mirror(settings, mirror_of(settings.home, state, partial(_upgrade_mirror, settings, skips_damage)))
    refusal = f"{settings.home} is read-only, and from an earlier Mentionary. To change it, work on a copy."
    return Registry(mirrored, Database(mirrored, refusal))


def _upgrade_in_place(settings: Settings, database: Database, skips_damage: bool) -> None:
    with locked(settings.home):  # also waits for what an earlier release is still writing
        if database.is_old():
            print(f"Upgrading {settings.home}. Its old files stay until a cleanup.", file=sys.stderr, flush=True)
            if database.file:
                copy_as_it_is(database, settings.home / REGISTRY_BEFORE_UPGRADE)
            _upgrade(Registry(settings, database), skips_damage)


def _upgrade_mirror(settings: Settings, skips_damage: bool, mirror: Path) -> None:
    copy_as_it_is(Database(settings), mirror / REGISTRY)
    _upgrade(Registry(mirrored := _in_mirror(settings, mirror), Database(mirrored)), skips_damage)


def _in_mirror(settings: Settings, mirror: Path) -> Settings:
    return settings.model_copy(update={"home": mirror, "database_url": None})


def _upgrade(registry: Registry, skips_damage: bool) -> None:
    home = registry.settings.home
    attach(home, registry.settings.storage_url)
    with registry.database.migrating() as was_old:
        if not was_old:  # another machine was first
            return
        bases, runs = base_descriptions(registry), read_runs(registry)
        if bases or runs:
            claim(registry.database, home)  # while the registry still knows the old folders as its own
        try:
            _upgrade_releases(registry, bases, Conversion(home, skips_damage))
        except Damaged as error:
            raise Damaged(
                f"{error} Nothing was upgraded. Check MENTIONARY_HOME and MENTIONARY_STORAGE_URL, or go on without "
                "the file by `mentionary upgrade --skip-damaged`."
            ) from error
        for run in runs:
            builds = {name: _described_anew(home, run.plan[name]) for name in ("build", "previous")}
            replace_plan(registry, run.id, {"inherits_qids": False} | run.plan | builds)


def _upgrade_releases(registry: Registry, bases: dict[str, dict[str, Any]], conversion: Conversion) -> None:
    old_bases = {name: old_build(registry.settings.home, stored) for name, stored in bases.items() if is_old(stored)}
    kept = [release for release in registry.releases() if release.status != "removed" and release.base in old_bases]
    for name in dict.fromkeys(release.base for release in kept):
        conversion.convert_base(old_bases[name], upgraded_build(old_bases[name]))
    replace_fingerprints(registry, conversion.convert_overrides(override_fingerprints(registry, kept)))
    for name, old in old_bases.items():
        replace_base(registry, name, (new := upgraded_build(old)).base_id, new.to_json())


def _described_anew(home: Path, stored: dict[str, Any] | None) -> dict[str, Any] | None:
    return upgraded_build(old_build(home, stored)).to_json() if stored and is_old(stored) else stored
