"""The registry has an identity, an override may be a chosen version, and an example may be an unmarked span."""

import hashlib
import uuid

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

_releases = sa.table("releases", *map(sa.column, ("id", "kind", "base", "note")), sa.column("created", sa.DateTime))
_runs = sa.table("runs", sa.column("id"), sa.column("dump"), sa.column("created", sa.DateTime))
_versions = sa.table("model_versions", sa.column("mention"), sa.column("fingerprint"))
_overrides = sa.table(
    "overrides",
    *map(sa.column, ("release", "mention", "fingerprint")),
    sa.column("spotting", sa.JSON),
    sa.column("choice", sa.JSON),
)


def upgrade() -> None:
    op.add_column("pointer", sa.Column("registry", sa.String(40)))
    op.add_column("overrides", sa.Column("choice", sa.JSON))
    op.add_column("examples", sa.Column("is_unmarked", sa.Boolean, nullable=False, server_default=sa.false()))
    connection = op.get_bind()
    connection.execute(sa.text("UPDATE pointer SET registry = :identity"), {"identity": _identity(connection)})
    _mark_choices(connection)


def _identity(connection: sa.Connection) -> str:
    """A backup of a registry, and a migration that is done again, must get the same identity."""
    first = connection.execute(sa.select(_releases.c.created, _releases.c.base).where(_releases.c.id == 1)).first()
    first = first or connection.execute(sa.select(_runs.c.created, _runs.c.dump).where(_runs.c.id == 1)).first()
    return hashlib.sha256(f"{first[0]} {first[1]}".encode()).hexdigest()[:32] if first else uuid.uuid4().hex


def _mark_choices(connection: sa.Connection) -> None:
    """A version that came from another base was stored anew, and so is the one kind of override that is no version."""
    o = _overrides.c
    is_version = sa.exists().where(_versions.c.mention == o.mention, _versions.c.fingerprint == o.fingerprint)
    query = sa.select(o.release, o.mention, o.spotting, _releases.c.note).where(_releases.c.id == o.release)
    for row in connection.execute(
        query.where(_releases.c.kind == "rollback", o.fingerprint.is_not(None), ~is_version)
    ).all():
        choice = [row.note.rpartition(" as in release ")[0], row.spotting]
        connection.execute(
            sa.update(_overrides).where(o.release == row.release, o.mention == row.mention).values(choice=choice)
        )
