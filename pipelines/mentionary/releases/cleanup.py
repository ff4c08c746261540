"""A cleanup removes the files that no kept release and no unfinished build needs. Examples stay in the registry."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import groupby, islice
from pathlib import Path
from typing import Any, NamedTuple

from mentionary.arrays import digest
from mentionary.artefacts.builds import Build, CaughtUp
from mentionary.errors import Damaged, MentionaryError
from mentionary.kb.catalogue.catalogue_layer import Catalogue
from mentionary.kb.changed.adopted import Adopted
from mentionary.linking.inventory import expect_files
from mentionary.linking.opening import build_of
from mentionary.registry.ownership import claim
from mentionary.registry.queries import Registry
from mentionary.registry.retention import forget_packed_overrides, mark_removed, override_fingerprints
from mentionary.registry.rows import DOCUMENT_MODEL_ALONE, Release
from mentionary.registry.runs import read_runs
from mentionary.storage.layout import (
    DOWNLOADS,
    REGISTRY_BEFORE_UPGRADE,
    Folder,
    changes_path,
    download_folder,
    input_path,
    override_path,
)
from mentionary.storage.locks import is_locked
from mentionary.storage.object_store import local_sizes_in, remove, sizes_in, store_of, where

RESUMABLE_FOR = timedelta(days=7)
# Whatever else a user keeps in the home is not ours to remove.
_OUR_NAME = re.compile(r"[0-9a-f]{16}(\.pack|\.parquet|\.json)?")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


class RemovedBuild(NamedTuple):
    """The removed releases of one build. Files that two builds share count for the newer."""

    releases: list[int]
    bytes: int


class Cleaned(NamedTuple):
    """What a cleanup has removed, or in a dry run would."""

    releases: list[int]
    sizes: dict[str, int]  # in bytes, by path within the home
    builds: list[RemovedBuild]


def clean_up(registry: Registry, keep: int, dry_run: bool) -> Cleaned:
    """Keeps the newest few builds, catalogues and catch-ups, and what is current or pinned. Returns what goes."""
    home = registry.settings.home
    with registry.locked(home):
        if strangers := claim(registry.database, home):
            raise MentionaryError(
                f"{strangers[0]} is a build of another registry, which shares this home, so nothing was removed. "
                "Give each registry a copy of the home, and delete the other's folders under models/ in each."
            )
        expect_files(build_of(registry, registry.release()))  # or the releases that go may be the only whole ones
        releases = [release for release in registry.releases() if release.status != "removed"]
        bases = _kept_bases(registry, releases, keep)
        kept = _with_kept_catalogues(registry, [release for release in releases if release.base in bases], keep)
        kept = _with_kept_changes(registry, kept, keep)
        needed = {override_path(home, fingerprint) for fingerprint in override_fingerprints(registry, kept)}
        needed.update(path for release in kept for path in changed_page_files(home, release))
        in_use = [registry.release(), *(release for release in kept if release.pinned)]
        needed.update(path for release in in_use for path in packed_override_files(home, release))
        for base in bases:
            needed.update(_files_of(Build.from_json(home, registry.base(base).build)))
        needed.update(_for_unfinished_runs(registry))
        needed.update(_corpora_of_catalogues(home, kept))
        unused = {path: size for path, size in _removable(home).items() if path not in needed}
        numbers = {release.id for release in kept}
        removed = [release for release in releases if release.id not in numbers]
        cleaned = Cleaned(
            sorted(release.id for release in removed),
            {path.relative_to(home).as_posix(): size for path, size in unused.items()},
            list(_removed_builds(registry, removed, unused)),
        )
        if not dry_run:
            mark_removed(registry, removed)  # first, so that a kill leaves no release with half its files
            forget_packed_overrides(registry, in_use)
            for path in unused:
                remove(path)
            _expect_gone(unused)
    return cleaned


def _expect_gone(paths: Collection[Path]) -> None:
    """S3 answers a bulk delete with success even if it refuses every key."""
    folders = {path.parent for path in paths if store_of(path)}
    stored = {file: size for folder in folders for file, size in sizes_in(folder).items()}
    if left := {file: size for file, size in stored.items() if any(each in paths for each in (file, *file.parents))}:
        raise MentionaryError(
            f"The store did not delete {len(left):,} files, such as {where(min(left))}, so "
            f"{sum(left.values()) / 10**6:,.1f} MB were not freed. Allow s3:DeleteObject, and run the cleanup again."
        )


def _removed_builds(registry: Registry, releases: list[Release], unused: dict[Path, int]) -> Iterator[RemovedBuild]:
    home, left = registry.settings.home, dict(unused)
    for base in dict.fromkeys(release.base for release in releases):
        files = _files_of(Build.from_json(home, registry.base(base).build))
        own = [release for release in releases if release.base == base]
        files += [override_path(home, fingerprint) for fingerprint in override_fingerprints(registry, own)]
        files += [path for release in own for path in changed_page_files(home, release)]
        yield RemovedBuild(sorted(release.id for release in own), sum(left.pop(path, 0) for path in files))


def _kept_bases(registry: Registry, releases: list[Release], keep: int) -> set[str]:
    """`releases` come newest first. A refused build is kept until a later one from a dump has been published."""
    published = [release for release in releases if release.kind == "build" and release.status == "published"]
    last = next((release.id for release in published if release.note != DOCUMENT_MODEL_ALONE), 0)
    waiting = [
        release for release in releases if release.kind == "build" and release.status == "refused" and release.id > last
    ]
    newest = list(dict.fromkeys(release.base for release in published))[:keep]
    return {
        registry.release().base,
        *newest,
        *(each.base for each in waiting[:keep]),
        *(each.base for each in releases if each.pinned),
    }


def _with_kept_catalogues(registry: Registry, releases: list[Release], keep: int) -> list[Release]:
    """Returns the releases, newest first, but for those with an old version of the catalogue. Each is a whole copy."""
    current, versions = registry.release(), defaultdict[str, dict[str, None]](dict)
    for release in releases:
        if release.catalogue:
            versions[release.base][release.catalogue] = None
    kept = {None, *(version for own in versions.values() for version in islice(own, keep))}
    kept |= {each.catalogue for each in releases if each.pinned or each.kind == "build" or each.id == current.id}
    return [release for release in releases if release.catalogue in kept]


def _with_kept_changes(registry: Registry, releases: list[Release], keep: int) -> list[Release]:
    """Works likewise on the versions of the changed pages. `rollback --build` needs the last one before each build."""
    current, versions = registry.release(), defaultdict[tuple[str, str], dict[str, None]](dict)
    for release in releases:
        if release.caught_up:
            versions[release.base, release.status][digest(release.caught_up)] = None
    kept = {version for (base, _), own in versions.items() if base == current.base for version in islice(own, keep)}
    before_builds = {each.parent for each in releases if each.kind == "build"}
    wanted = (
        each for each in releases if each.pinned or each.kind == "build" or each.id in (current.id, *before_builds)
    )
    kept |= {digest(None), *(digest(each.caught_up) for each in wanted)}
    return [release for release in releases if digest(release.caught_up) in kept]


def packed_override_files(home: Path, release: Release) -> list[Path]:
    """Returns the files with a copy of a release's overrides. Every version has its own, so only some are kept."""
    return [changes_path(home, each) for each in release.packed_overrides or ()]


def changed_page_files(home: Path, release: Release) -> list[Path]:
    """Returns the segments and the sources of the pages that a release has caught up with."""
    return CaughtUp(**release.caught_up).paths(home) if release.caught_up else []


def _corpora_of_catalogues(home: Path, releases: list[Release]) -> Iterator[Path]:
    for fingerprint in filter(None, {release.catalogue for release in releases}):
        with suppress(Damaged):
            if corpus := Catalogue(home, fingerprint).corpus:
                yield input_path(home, corpus, "parquet")


def _files_of(build: Build) -> list[Path]:
    changed_pages = build.caught_up.paths(build.home) if build.caught_up else []
    inherited = Adopted.of(build).files(build.home)
    return [build.basis, *build.stage_folders.values(), *build.input_files, *changed_pages, *inherited]


def _for_unfinished_runs(registry: Registry) -> Iterator[Path]:
    home = registry.settings.home
    for run in read_runs(registry):
        if run.release is None and datetime.now(UTC) - run.updated < RESUMABLE_FOR:
            for stored in filter(None, (run.plan["build"], run.plan["previous"])):
                yield from _files_of(Build.from_json(home, stored))
            yield from (Path(file).parent for file in run.plan["files"])


def _removable(home: Path) -> dict[Path, int]:
    """Returns all that could go, with sizes. What is only in this machine's cache of a store counts too."""
    sizes = Counter[Path]()
    for kind in Folder:
        sizes.update(dict.fromkeys(sorted((home / kind).glob("*")), 0))
        for file, size in (local_sizes_in(home / kind) | sizes_in(home / kind)).items():
            sizes[home / kind / file.relative_to(home / kind).parts[0]] += 0 if _has_other_names(file) else size
    found = {path: size for path, size in sizes.items() if _OUR_NAME.fullmatch(path.name)}
    found |= {path: path.stat().st_size for path in home.glob(REGISTRY_BEFORE_UPGRADE)}
    # The newest dump serves a --rebase. An older one may be on its way to a build that was given its date.
    days = sorted(path.name for path in (home / DOWNLOADS).glob("*") if _DATE.fullmatch(path.name))
    old = (download_folder(home, day) for day in days[:-1])
    return found | {folder: sum(local_sizes_in(folder).values()) for folder in old if not is_locked(folder)}


def _has_other_names(file: Path) -> bool:
    """Removing such a file frees nothing. An upgrade makes them."""
    with suppress(FileNotFoundError):
        return file.stat().st_nlink > 1
    return False


def freed_lines(report: Mapping[str, Any]) -> Iterator[str]:
    """Yields what the document of `cleanup --format json` says, in words."""
    verb, left = "Would remove" if report["dry_run"] else "Removed", sum(report["bytes"].values())
    for build in report["builds"]:
        left -= build["bytes"]
        yield f"{verb} {_numbered(build['releases'])}: {build['bytes'] / 10**6:,.1f} MB"
    if left:
        yield f"{verb} old downloads and files of no release: {left / 10**6:,.1f} MB"


def _numbered(releases: list[int]) -> str:
    runs = ([number for _, number in run] for _, run in groupby(enumerate(releases), lambda pair: pair[1] - pair[0]))
    ranges = (f"{run[0]} to {run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"{'releases' if len(releases) > 1 else 'release'} {', '.join(ranges)}"
