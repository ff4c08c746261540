"""Connections, transactions and migrations, alike on SQLite and Postgres."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from importlib import import_module
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from mentionary.database_urls import CONNECT_ARGUMENTS, parsed_url
from mentionary.errors import MentionaryError, Unavailable
from mentionary.registry.schema import HEAD
from mentionary.settings import Settings
from mentionary.storage.layout import REGISTRY

# Not Alembic's default name, which Airflow's own tables use.
VERSION_TABLE = "mentionary_schema"
_WRITE_LOCK = 0x4D454E54


class OldSchema(MentionaryError):
    """The registry is from an earlier release, and its home has not been upgraded."""


class Database:
    """Opens a connection for each transaction. With a `refusal`, it takes no changes, and gives that as the reason."""

    def __init__(self, settings: Settings, refusal: str | None = None) -> None:
        self._url, self._refusal = _url(settings), refusal
        arguments = CONNECT_ARGUMENTS[self._url.get_backend_name()]
        # No pool: an idle connection would not survive a fork or a restart of the server.
        self._engine = sa.create_engine(self._url, poolclass=sa.NullPool, connect_args=arguments)
        self._is_sqlite = self._engine.name == "sqlite"
        self.file = Path(self._url.database or "") if self._is_sqlite else None
        self._migration: sa.Connection | None = None

    def prepare(self, create: bool) -> bool:
        """Returns False if there are no tables, and none were asked for. Raises `OldSchema` for earlier ones."""
        if self.file:
            if not (create or self.file.exists()):
                return False
            self.file.parent.mkdir(parents=True, exist_ok=True)
        if (revision := self.revision()) is None and create:
            with self.writing() as connection:
                migrate(connection, HEAD)
        elif revision not in (None, HEAD):
            raise OldSchema(
                f"The registry has schema {revision}, from an earlier Mentionary. Run `mentionary upgrade`."
            )
        return bool(revision) or create

    def revision(self) -> str | None:
        """Returns the revision of the schema, or None if there are no tables. A newer one than today's is refused."""
        with self.reading() as connection:
            exists = sa.inspect(connection).has_table(VERSION_TABLE)
            revision = connection.scalar(sa.text(f"SELECT version_num FROM {VERSION_TABLE}")) if exists else None
        if revision and revision > HEAD:
            raise MentionaryError(f"The registry has schema {revision}, from a newer Mentionary. Upgrade the package.")
        return revision

    def is_old(self) -> bool:
        """Tells whether it has the tables of an earlier release."""
        return self.revision() not in (None, HEAD)

    @contextmanager
    def migrating(self) -> Iterator[bool]:
        """Migrates the tables, and yields whether they were old. All that is done inside is in the same transaction."""
        with self.writing() as connection:
            self._migration = connection
            try:
                was_old = self.is_old()
                migrate(connection, HEAD)
                yield was_old
            finally:
                self._migration = None

    def expect_writable(self) -> None:
        """Raises its refusal, if it has one."""
        if self._refusal:
            raise MentionaryError(self._refusal)

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        """Gives a connection in a transaction, and turns the database's faults into plain messages."""
        if self._migration:
            yield self._migration
            return
        try:
            with self._engine.begin() as connection:
                yield connection
        except (sa.exc.IntegrityError, sa.exc.DataError):
            raise
        except sa.exc.DatabaseError as error:
            cause = str(error.orig).strip().partition("\n")[0]
            where = self._url.database if self._is_sqlite else self._url.set(query={}).render_as_string()
            raise (Unavailable if isinstance(error, sa.exc.OperationalError) else MentionaryError)(
                f"The registry at {where} cannot be used: {cause}. Check it and MENTIONARY_DATABASE_URL."
            ) from error

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """Gives a transaction to one writer at a time. Readers go on, and see all of it or none."""
        self.expect_writable()
        with self.reading() as connection:
            if self._migration:
                pass  # it has the lock already
            elif self._is_sqlite:
                connection.exec_driver_sql("PRAGMA foreign_keys = ON")
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_WRITE_LOCK)))
            yield connection

    @contextmanager
    def advisory_lock(self, key: int, shared: bool) -> Iterator[None]:
        """Holds a lock that ends with its connection. SQLite has only one machine, and needs none."""
        held = ExitStack()
        try:
            if not self._is_sqlite:
                with ExitStack() as taking:
                    lock = sa.func.pg_advisory_lock_shared if shared else sa.func.pg_advisory_lock
                    connection = taking.enter_context(self.reading())
                    connection.execute(sa.select(lock(sa.cast(key, sa.BigInteger))))
                    connection.commit()
                    held = taking.pop_all()
            yield
        finally:
            with suppress(Unavailable):
                held.close()


def migrate(connection: sa.Connection, revision: str) -> None:
    """Brings the tables up to a revision, within a connection's transaction."""
    from alembic import command, config  # a tenth of a second that most commands can save

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", "mentionary.registry:migrations")
    command.upgrade(settings, revision)


def insert_new(connection: sa.Connection, table: sa.Table, rows: Sequence[Mapping[str, Any]]) -> None:
    """Inserts some rows, and skips those whose key is there already."""
    if rows:
        insert = import_module(f"sqlalchemy.dialects.{connection.dialect.name}").insert
        connection.execute(insert(table).on_conflict_do_nothing(), rows)


def now() -> datetime:
    """Returns the time in UTC with no zone, which is all that SQLite can keep."""
    return datetime.now(UTC).replace(tzinfo=None)


def _url(settings: Settings) -> sa.URL:
    if settings.database_url is None:
        return sa.URL.create("sqlite", database=str(settings.home / REGISTRY))
    cure = "Give postgresql://USER:PASSWORD@HOST/DATABASE or sqlite:///FILE."
    if (url := parsed_url(settings.database_url.get_secret_value())) is None:
        raise MentionaryError(f"MENTIONARY_DATABASE_URL is not a database URL. {cure}")
    if url.get_backend_name() == "postgresql":
        return url
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise MentionaryError(f"MENTIONARY_DATABASE_URL names neither Postgres nor an SQLite file. {cure}")
    return url.set(drivername="sqlite")
