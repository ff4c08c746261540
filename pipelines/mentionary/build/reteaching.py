"""A finished build is taught the current release's examples: on the workers if there are many, and only once."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, replace
from operator import attrgetter
from pathlib import Path
from typing import Any

from mentionary.arrays import digest
from mentionary.artefacts.builds import Build, CaughtUp
from mentionary.artefacts.parts import scratch
from mentionary.build.executor.cluster import Cluster
from mentionary.errors import Damaged
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.registry.queries import Registry
from mentionary.registry.rows import Change, ModelVersion, Release, Spotting
from mentionary.settings import Settings
from mentionary.storage.json_files import read_json, write_json
from mentionary.storage.layout import Folder, override_path
from mentionary.storage.object_store import evict, exists, remove, sizes_in
from mentionary.updates.carrying import teach_each
from mentionary.updates.catching_up.applying import caught_up_of
from mentionary.updates.catching_up.replaying import CarriedPages, carry_pages
from mentionary.updates.retrain import Replay

_MENTIONS_A_PART = 100
# Fewer are done before workers would have started.
_MENTIONS_FOR_DASK = 300


def reteach(settings: Settings, kb: KnowledgeBase, replays: list[Replay]) -> list[Change]:
    """Returns the change of each taught mention on a new base. What an earlier call has taught is not taught again."""
    earlier, changes = _taught_before(kb), dict[int, Change]()
    for each in replays:
        examples = [placed.example for placed in each.placed]
        if not each.chosen and (stored := earlier.get((each.mention, *(example.id for example in examples)))):
            changes[each.mention] = Change(
                each.mention, stored[0], Spotting(*stored[1]), examples, ModelVersion(*stored[2]), each.undo_to
            )
    if waiting := [each for each in replays if each.mention not in changes]:
        changes |= {change.mention: change for change in _teach_all(settings, kb, waiting)}
        _remember(kb, (change for change in changes.values() if change.version and not change.choice))
    return [changes[each.mention] for each in replays]


def forget_reteaching(build: Build) -> None:
    """Removes the note of what was taught, once the registry has it."""
    remove(scratch(build.models))


def _teach_all(settings: Settings, kb: KnowledgeBase, replays: list[Replay]) -> list[Change]:
    if len(replays) < _MENTIONS_FOR_DASK:
        return teach_each(kb, replays)
    # Neighbouring keys have their annotations in the same files.
    replays = sorted(replays, key=attrgetter("mention"))
    jobs = [
        (kb.build, kb.catalogue and kb.catalogue.fingerprint, replays[first : first + _MENTIONS_A_PART])
        for first in range(0, len(replays), _MENTIONS_A_PART)
    ]
    with Cluster(settings, log=lambda _: None) as cluster:
        return [change for part in cluster.map(_teach_part, jobs) for change in part]


def _teach_part(build: Build, catalogue: str | None, replays: list[Replay]) -> list[Change]:
    return teach_each(KnowledgeBase(build, catalogue=catalogue), replays)


def _note_path(kb: KnowledgeBase) -> Path:
    """The gate and the publishing may be two processes, on two machines."""
    return (
        scratch(kb.build.models)
        / f"taught-{digest(kb.build.to_json(), kb.catalogue and kb.catalogue.fingerprint)}.json"
    )


def _remember(kb: KnowledgeBase, changes: Iterable[Change]) -> None:
    rows = [
        [[each.mention, *(example.id for example in each.examples)], each.fingerprint, each.spotting, each.version]
        for each in changes
    ]
    write_json(_note_path(kb), {"taught": rows})


def _taught_before(kb: KnowledgeBase) -> dict[tuple[int | None, ...], list[Any]]:
    """Returns fingerprint, spotting and version by mention and example ids, unless a cleanup has taken the file."""
    evict(_note_path(kb))
    try:
        rows = read_json(_note_path(kb))["taught"]
    except Damaged:
        return {}
    files = sizes_in(kb.build.home / Folder.OVERRIDES)
    return {tuple(key): stored for key, *stored in rows if override_path(kb.build.home, stored[0]) in files}


def replay_pages(registry: Registry, current: Release | None, build: Build) -> CarriedPages:
    """Returns a new base with the current release's changed pages. What an earlier call has applied stays applied.

    So most are applied for the gate, while catch-ups still go on.
    """
    path, start, versions, notes = scratch(build.models) / f"pages-{build.base_id}.json", build, [], []
    with suppress(Damaged):
        evict(path)
        noted = read_json(path)
        earlier = replace(build, caught_up=CaughtUp(**noted["caught_up"]))
        is_stored = all(map(exists, caught_up_of(earlier).paths(build.home)))
        if current and is_stored and registry.descends_from(current, noted["release"]):
            start, versions, notes = earlier, [ModelVersion(*each) for each in noted["versions"]], noted["notes"]
    carried = carry_pages(registry, current, start)
    carried = carried._replace(versions=versions + carried.versions, notes=notes or carried.notes)
    if current and carried.build.caught_up:
        noted = {"caught_up": asdict(carried.build.caught_up), "versions": carried.versions, "notes": carried.notes}
        write_json(path, noted | {"release": current.id})
    return carried
