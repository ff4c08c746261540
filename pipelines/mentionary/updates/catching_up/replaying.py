"""The pages that a release has caught up with go along to another base, but for those that its dump covers."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mentionary.arrays import find_all, pick
from mentionary.artefacts.builds import Build
from mentionary.corpus.changed_corpus import ChangedCorpus
from mentionary.corpus.page_index import PAGE_INDEX, PageIndex
from mentionary.errors import Damaged
from mentionary.linking.opening import build_of
from mentionary.registry.publishing import Draft
from mentionary.registry.queries import Registry
from mentionary.registry.rows import ModelVersion, Release
from mentionary.sources.wikipedia.changes.page_changes import PageChange
from mentionary.storage.checked_files import checked_checksum
from mentionary.storage.integrity import are_whole
from mentionary.storage.layout import changes_path
from mentionary.tables import unprefixed
from mentionary.updates.catching_up.applying import apply_changes, as_accepted, with_namespaces_of
from mentionary.updates.catching_up.page_store import change_at, has_page_index


class CarriedPages(NamedTuple):
    """A build with a release's changed pages."""

    build: Build
    position: int | None
    versions: list[ModelVersion]
    notes: list[str]

    def into(self, draft: Draft) -> Draft:
        """Returns a draft of that base with them."""
        caught_up = self.build.to_json()["caught_up"]
        return replace(draft, caught_up=caught_up, position=self.position, versions=self.versions)


def carry_pages(registry: Registry, release: Release | None, build: Build, position: int | None = None) -> CarriedPages:
    """Applies a release's changed pages to a build, which may have some already, and be at a position."""
    old = build_of(registry, release) if release else None
    if not has_page_index(build):
        lost = ["That build is from an earlier Mentionary, and takes no changed pages."] * bool(old and old.caught_up)
        return CarriedPages(build, None, [], lost)
    index = PAGE_INDEX.read(build)
    position = position or index.position or None
    if not (release and old and (old.caught_up or release.position)):
        return CarriedPages(build, position, [], [])
    is_same_wiki = (old.id, old.vectors, bool(old.inputs)) == (build.id, build.vectors, bool(build.inputs))
    if is_same_wiki and not build.caught_up and are_whole(old.caught_up.paths(old.home) if old.caught_up else ()):
        return CarriedPages(replace(build, caught_up=old.caught_up), release.position, [], [])
    start = with_namespaces_of(build, old.caught_up.namespaces) if old.caught_up else build
    try:
        was, corpus = PAGE_INDEX.read(old), ChangedCorpus.of(old)
        for fingerprint in old.caught_up.sources if old.caught_up else ():
            checked_checksum(changes_path(old.home, fingerprint))
    except Damaged as error:
        lost = [f"The pages that had been caught up with are lost: {error}"] * bool(old.caught_up)
        return CarriedPages(build, position, [], lost)
    applied = apply_changes(start, _uncovered(corpus, was, index))
    # An older dump lacks changes that no segment has, so the wiki has to be asked for them again.
    if release.position and index.position >= was.position:
        position = max(release.position, index.position)
    if applied.build is start:
        return CarriedPages(build, position, [], [])
    kept = applied.pages.total() - applied.pages["relinked"]
    note = f"Pages that are newer than the dump, and were kept: {kept:,}."
    return CarriedPages(as_accepted(applied.build), position, list(applied.versions.values()), [note])


def _uncovered(corpus: ChangedCorpus, was: PageIndex, index: PageIndex) -> Iterator[PageChange]:
    """Yields the changes but for those that `accept` could not tell to be older than the dump."""
    for number, source in enumerate(corpus.sources):
        pages = unprefixed("pages", source)
        then, now = (find_all(each.pages["key"], pages["key"]) for each in (was, index))
        is_dated, seen = (
            (pages["revision"] | pages["edited"] | pages["observed"]) > 0,
            np.maximum(pages["observed"], pages["edited"] - 1),
        )
        # A later dump that lacks a page says that it was deleted. One that has changed it outranks an undated text.
        is_deleted = (now < 0) & is_dated & (seen > 0) & (seen < index.position) & (index.newest > was.newest)
        has_changed = [
            pick(was.pages[name], then) != pick(index.pages[name], now)
            for name in ("title_key", "redirect_key", "text_hash")
        ]
        is_covered = is_deleted | (~is_dated & np.any(has_changed, axis=0))
        for row in np.flatnonzero(
            pages["is_changed"] & ~is_covered & (corpus.sources_of(pages["key"]) == number)
        ).tolist():
            yield change_at(source, row)
