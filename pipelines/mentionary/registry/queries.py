"""Reading the registry: releases, what they override, model versions and examples."""

import fcntl
import json
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import fields
from datetime import UTC
from pathlib import Path
from typing import Any, Self

import sqlalchemy as sa

from mentionary.arrays import text_key
from mentionary.errors import MentionaryError
from mentionary.records import Reference
from mentionary.registry import schema as t
from mentionary.registry.database import Database
from mentionary.registry.ownership import Holding, claim, identity_of
from mentionary.registry.rows import (
    BaseRecord,
    Choice,
    Example,
    ModelVersion,
    OverrideRef,
    RecordedVersion,
    Release,
    ReleaseKind,
    Spotting,
)
from mentionary.settings import Settings
from mentionary.storage.layout import Folder
from mentionary.storage.locks import locked
from mentionary.storage.object_store import attach

_MAX_ID = 2**31 - 1
_IDS_PER_QUERY = 10_000


class NoRelease(MentionaryError):
    """Nothing has been published in this home yet."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(
            f"There is no release for {settings.home} yet. Make one with `mentionary build DUMP` "
            "or `mentionary catalogue load FILE`, "
            "or point MENTIONARY_HOME and MENTIONARY_DATABASE_URL at an existing one."
        )


class Stale(MentionaryError):
    """A user acted on a release that is no longer current."""


class Registry:
    """The registry of one home records its releases, and says which is current."""

    def __init__(self, settings: Settings, database: Database) -> None:
        self.settings, self.database = settings, database

    @classmethod
    def open(cls, settings: Settings, create: bool = False) -> Self:
        """Returns the registry that the settings name, and attaches their object store.

        It is refused if it is old, or if the home belongs to another. `create` says that the caller will write, even to
        an empty home.
        """
        home, database = Holding(settings.home), Database(settings)
        owner, has_builds = home.owner(), create and home.builds()
        if not database.prepare(create and not (owner or has_builds)):
            raise home.refusal() if owner or has_builds else NoRelease(settings)
        if owner not in (None, identity_of(database)):
            raise home.refusal()
        attach(settings.home, settings.storage_url)
        if create:
            claim(database, settings.home)
        return cls(settings, database)

    @contextmanager
    def locked(self, folder: Path, shared: bool = False) -> Iterator[None]:
        """Locks a folder of the home, as all must that write or delete. So this is where another registry is refused.

        Machines that share a store, and so no folder, meet in the database.
        """
        if not shared:
            self.database.expect_writable()
        key = text_key(folder.relative_to(self.settings.home).as_posix())
        across_machines = self.database.advisory_lock(key, shared) if self.settings.storage_url else nullcontext()
        with locked(folder, fcntl.LOCK_SH if shared else fcntl.LOCK_EX), across_machines:
            claim(self.database, self.settings.home)
            yield

    def no_cleanup(self) -> AbstractContextManager[None]:
        """Keeps cleanups away, between storing or choosing a file and recording that it is needed."""
        return self.locked(self.settings.home, shared=True)

    def no_catch_up(self) -> AbstractContextManager[None]:
        """Keeps catch-ups waiting. Each one that came first would have a long change of the wiki start again."""
        return self.locked(self.settings.home / Folder.CHANGES)

    def current(self) -> Release | None:
        """Returns the current release, if there is one."""
        rows = self._rows(sa.select(t.releases).join(t.pointer))
        return _release(rows[0]) if rows else None

    def release(self, number: int | None = None) -> Release:
        """Returns a release by its number, or else the current one."""
        if number is None:
            if (current := self.current()) is None:
                raise NoRelease(self.settings)
            return current
        rows = self._rows(sa.select(t.releases).where(t.releases.c.id == number)) if 0 < number <= _MAX_ID else []
        if not rows:
            raise MentionaryError(f"There is no release {number}. `mentionary releases` lists them.")
        return _release(rows[0])

    def releases(
        self, before: int = _MAX_ID, limit: int | None = None, kind: ReleaseKind | None = None
    ) -> list[Release]:
        """Returns the releases, or those of one kind, the newest first."""
        query = sa.select(t.releases).where(t.releases.c.id < min(before, _MAX_ID)).order_by(t.releases.c.id.desc())
        query = query.where(t.releases.c.kind == kind) if kind else query
        return list(map(_release, self._rows(query.limit(limit))))

    def expecting(self, number: int | None) -> Release:
        """Returns the current release, unless a user who saw another one as current is acting on that."""
        if (current := self.release()).id != number and number is not None:
            raise Stale(f"Nothing was changed: release {current.id} has become current since you saw release {number}.")
        return current

    def published_builds(self) -> list[Release]:
        """Returns the first release of each base that is published and kept, the oldest first."""
        firsts = sa.select(sa.func.min(t.releases.c.id)).where(t.releases.c.status == "published")
        query = sa.select(t.releases).where(t.releases.c.id.in_(firsts.group_by(t.releases.c.base)))
        return list(map(_release, self._rows(query.order_by(t.releases.c.id))))

    def overriders(self, mention: int) -> list[tuple[str, Release]]:
        """Returns each published and kept release that wrote an override of a mention, with its fingerprint."""
        o, r = t.overrides, t.releases
        query = sa.select(r, o.c.fingerprint).join(o, o.c.release == r.c.id).order_by(r.c.id)
        query = query.where(o.c.mention == mention, o.c.fingerprint.is_not(None), r.c.status == "published")
        return [(row.fingerprint, _release(row)) for row in self._rows(query)]

    def last_build(self, release: Release) -> Release | None:
        """Returns the release that built a release's base. Builds that have been undone do not count."""
        builds = (row for row in self._ancestry(release) if row.kind == "build")
        return next((self.release(row.id) for row in builds if release.base == row.base != row.earlier), None)

    def before_last_build(self, release: Release) -> Release | None:
        """Returns the last release before a release's base was built."""
        return self.release(built.parent) if (built := self.last_build(release)) and built.parent else None

    def step_after(self, ancestor: int, release: Release) -> Release | None:
        """Returns the release that was made from an ancestor, on the way to a later one."""
        return next((self.release(row.id) for row in self._ancestry(release) if row.parent == ancestor), None)

    def _ancestry(self, release: Release) -> Iterator[Any]:
        """Yields rows for a release, its parent, and so on. `earlier` is the base of a row's parent."""
        r, parent = t.releases, t.releases.alias()
        rows = self._rows(
            sa.select(r.c.id, r.c.parent, r.c.kind, r.c.base, parent.c.base.label("earlier"))
            .outerjoin(parent, parent.c.id == r.c.parent)
            .where(r.c.id <= release.id)
        )
        by_id, number = {row.id: row for row in rows}, release.id
        while row := by_id.get(number):
            yield row
            number = row.parent

    def descends_from(self, release: Release, ancestor: int) -> bool:
        """Tells whether a release is another one, or was made from it on the same base."""
        r = t.releases
        rows = self._rows(
            sa.select(r.c.id, r.c.parent).where(r.c.id.between(ancestor, release.id), r.c.base == release.base)
        )
        parents, number = {row.id: row.parent for row in rows}, release.id
        while number > ancestor and number in parents:
            number = parents[number] or 0
        return number == ancestor and ancestor in parents

    def base(self, base_id: str) -> BaseRecord:
        """Returns the record of a base."""
        row = self._rows(sa.select(t.bases).where(t.bases.c.id == base_id))[0]
        return BaseRecord(row.id, row.dump, row.build, row.report, row.threshold)

    def is_released(self, base_id: str) -> bool:
        """Tells whether a release that is still kept has a base."""
        query = sa.select(t.releases.c.id).where(t.releases.c.base == base_id, t.releases.c.status != "removed")
        return bool(self._rows(query.limit(1)))

    def overrides(self, release: Release, mentions: Collection[int] | None = None) -> dict[int, OverrideRef]:
        """Returns a release's overrides by mention, in one query, however many releases came before."""
        is_few = mentions is not None and len(mentions) <= _IDS_PER_QUERY
        newest = _newest_overrides(release, mentions if is_few else None).subquery()
        # The JSON of all rows is parsed in one call, which is many times as fast as a call for each cell.
        both = sa.cast(newest.c.spotting, sa.Text) + "," + sa.cast(newest.c.examples, sa.Text)
        rows = self._rows(
            sa.select(newest.c.mention, newest.c.fingerprint, both).where(newest.c.fingerprint.is_not(None))
        )
        cells = json.loads(f"[{','.join(row[2] for row in rows)}]")
        return {
            mention: OverrideRef(fingerprint, Spotting(*spotting), examples)
            for (mention, fingerprint, _), spotting, examples in zip(rows, cells[::2], cells[1::2], strict=True)
            if mentions is None or mention in mentions
        }

    def choices(self, release: Release, mentions: Collection[int] | None = None) -> dict[int, tuple[Choice, str]]:
        """Returns, by mention, each version that a user has chosen, with the fingerprint of its override."""
        is_few = mentions is not None and len(mentions) <= _IDS_PER_QUERY
        newest = _newest_overrides(release, mentions if is_few else None).subquery()
        query = sa.select(newest.c.mention, newest.c.choice, newest.c.fingerprint).where(newest.c.choice.is_not(None))
        return {
            mention: (Choice(phrase, Spotting(*spotting)), fingerprint)
            for mention, (phrase, spotting), fingerprint in self._rows(query)
            if mentions is None or mention in mentions
        }

    def undo_targets(self, release: Release, mention: int | None = None) -> dict[int, int | None]:
        """Returns, for each mention that was changed on this base, the release that undoing that returns to."""
        rows = self._rows(_newest_overrides(release, None if mention is None else [mention]))
        return {row.mention: row.undo_to for row in rows}

    def versions(self, mention: int) -> list[RecordedVersion]:
        """Returns the versions of a mention's model, the oldest first."""
        v, r = t.model_versions, t.releases
        first = sa.func.coalesce(
            v.c.release, sa.select(sa.func.min(r.c.id)).where(r.c.base == v.c.base).scalar_subquery()
        )
        own = sa.select(v, first.label("first")).where(v.c.mention == mention).subquery()
        query = sa.select(own, r.c.created).join(r, r.c.id == own.c.first)
        return [
            RecordedVersion(ModelVersion(*row[: len(ModelVersion._fields)]), row.first, row.base, _utc(row.created))
            for row in self._rows(query.order_by(own.c.first, own.c.examples))
        ]

    def examples(self, ids: Collection[int]) -> list[Example]:
        """Returns the examples with some ids, in the order of their ids."""
        wanted = sorted(number for number in ids if 0 < number <= _MAX_ID)
        return [
            example
            for first in range(0, len(wanted), _IDS_PER_QUERY)
            for example in self._examples(t.examples.c.id.in_(wanted[first : first + _IDS_PER_QUERY]))
        ]

    def examples_of(self, mention: int) -> list[Example]:
        """Returns all the examples of a mention, active or not."""
        return self._examples(t.examples.c.mention == mention)

    def example_titles(self) -> set[str]:
        """Returns every title that an example has given. Those that the wiki lacks are the entities that users made."""
        query = sa.select(t.examples.c.title).where(t.examples.c.catalogue_id.is_(None)).distinct()
        return {row.title for row in self._rows(query) if row.title}

    def example_references(self) -> list[tuple[int, Reference]]:
        """Returns each mention that has had an example, with every entity of the wiki's that those have named."""
        e = t.examples.c
        query = sa.select(e.mention, e.title, e.page_id).where(e.catalogue_id.is_(None), e.title.is_not(None))
        return [(mention, Reference(title, page_id)) for mention, title, page_id in self._rows(query.distinct())]

    def rows_referred_to(self) -> set[tuple[str, str]]:
        """Returns the id of each catalogue row that a rule or an example has named, with the name that it had then."""
        e, r = t.examples.c, t.rules.c
        pairs = (e.catalogue_id, e.title), (r.catalogue_id, r.title), (r.into_catalogue_id, r.into_title)
        query = sa.union(*(sa.select(id, title).where(id.is_not(None)) for id, title in pairs))
        return {(id, title) for id, title in self._rows(query)}

    def _examples(self, condition: sa.ColumnElement[bool]) -> list[Example]:
        digests = sa.select(t.examples.c.text).where(condition)
        rows = self._rows(sa.select(t.examples).where(condition).order_by(t.examples.c.id))
        texts = {
            row.digest: row.text
            for row in self._rows(sa.select(t.example_texts).where(t.example_texts.c.digest.in_(digests)))
        }
        return [Example(**_values(Example, row) | {"text": texts[row.text]}) for row in rows]

    def _rows(self, query: sa.Executable) -> list[Any]:
        with self.database.reading() as connection:
            return list(connection.execute(query))


def _line_of(release: Release) -> sa.ScalarSelect[Any]:
    return sa.select(t.releases.c.line).where(t.releases.c.id == release.id).scalar_subquery()


def _newest_overrides(release: Release, mentions: Collection[int] | None) -> sa.Select[Any]:
    o, seen = t.overrides, t.lineage
    age = sa.func.row_number().over(partition_by=o.c.mention, order_by=o.c.release.desc()).label("age")
    query = sa.select(o, age).join(seen, (seen.c.ancestor == o.c.line) & (o.c.release <= seen.c.last_release))
    query = query.where(seen.c.line == _line_of(release), o.c.release <= release.id)
    visible = (query if mentions is None else query.where(o.c.mention.in_(mentions))).subquery()
    return sa.select(visible).where(visible.c.age == 1)


def _values(record: type[Any], row: Any) -> dict[str, Any]:
    return {field.name: getattr(row, field.name) for field in fields(record)}


def _utc(moment: Any) -> Any:
    return moment.replace(tzinfo=UTC)


def _release(row: Any) -> Release:
    return Release(**_values(Release, row) | {"created": _utc(row.created)})
