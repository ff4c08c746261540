"""A home, and a store, belong to one registry. To any other, all their files would look like rubbish to clean up."""

import os
import re
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import NamedTuple

import sqlalchemy as sa

from mentionary.errors import MentionaryError, Unavailable
from mentionary.registry import schema as t
from mentionary.registry.database import Database
from mentionary.storage.layout import OWNER, Folder
from mentionary.storage.object_store import ObjectStore, store_of

# In front of the identity of a registry that has been copied to another database, and must not be used again.
MOVED = "moved:"
_BUILD_ID = re.compile(r"[0-9a-f]{16}").fullmatch


class Holding(NamedTuple):
    """A home's own folder, or with a `store`, the folder that is behind it."""

    home: Path
    store: ObjectStore | None = None

    def __str__(self) -> str:
        return self.store.url if self.store else str(self.home)

    def owner(self) -> str | None:
        """Returns the identity of the registry that has claimed it."""
        path = self.home / OWNER
        try:
            stored = self.store.call("cat_file", self.store.url_of(path)) if self.store else path.read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None
        return stored.decode(errors="replace").strip() or None

    def builds(self) -> set[str]:
        """Returns the id of each build whose models it holds."""
        folder = self.home / Folder.MODELS
        paths = {path.parent for path in self.store.sizes(folder)} if self.store else folder.glob("*")
        return {path.name for path in paths if _BUILD_ID(path.name)}

    def mark(self, identity: str) -> None:
        """Names its owner, if it can be written to. In a home, the first of two registries that try at once wins."""
        path, content = self.home / OWNER, f"{identity}\n".encode()
        try:
            if self.store:
                self.store.call("pipe_file", self.store.url_of(path), content)
                return
            self.home.mkdir(parents=True, exist_ok=True)
            with NamedTemporaryFile(dir=self.home, prefix=".") as draft:
                draft.write(content)
                draft.flush()
                os.fchmod(draft.fileno(), 0o644)
                os.fsync(draft.fileno())
                os.link(draft.name, path)
        except Unavailable:
            raise
        except (OSError, MentionaryError):  # what cannot be written to is safe; a writer's own error says why
            return

    def refusal(self) -> MentionaryError:
        """Returns the error for a registry that is not its own."""
        other = "MENTIONARY_STORAGE_URL" if self.store else "MENTIONARY_HOME"
        return MentionaryError(
            f"{self} belongs to another registry, so nothing was changed. Set MENTIONARY_DATABASE_URL as it was when "
            f"that was built, or give this registry a {other} of its own. `mentionary move-registry` moves a home's "
            "registry from SQLite to Postgres."
        )


def identity_of(database: Database) -> str:
    """Returns what tells a registry from all others but its backups."""
    with database.reading() as connection:
        identity: str = connection.scalars(sa.select(t.pointer.c.registry)).one()
    if identity.startswith(MOVED):
        raise MentionaryError(
            "This registry has been moved to another database. Set MENTIONARY_DATABASE_URL to that, and if the move "
            "was stopped, run `mentionary move-registry` again."
        )
    return identity


def claim(database: Database, home: Path) -> list[str]:
    """Makes a home and its store a registry's own, or raises an error if they are another's.

    A place that names no owner is known by its builds. If it holds another registry's beside this one's, it stays
    unclaimed, and their folders are returned.
    """
    identity, strangers = identity_of(database), []
    store = store_of(home / Folder.MODELS)
    for place in [Holding(home), *([Holding(home, store)] if store else [])]:
        if (owner := place.owner()) is None:
            held = place.builds()  # before the registry's, which records a build before it is written
            if not (foreign := held - _builds_of(database)):
                place.mark(identity)
                owner = place.owner()
            elif foreign == held:
                raise place.refusal()
            strangers += [f"{place}/{Folder.MODELS}/{each}" for each in sorted(foreign)]
        if owner not in (None, identity):
            raise place.refusal()
    return strangers


def _builds_of(database: Database) -> set[str]:
    with database.reading() as connection:
        planned = {plan["build"]["id"] for plan in connection.scalars(sa.select(t.runs.c.plan))}
        return planned | {build["id"] for build in connection.scalars(sa.select(t.bases.c.build))}
