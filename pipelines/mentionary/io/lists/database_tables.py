"""The rows of a user's database table or view, streamed. No message shows more of its address than `shown`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any
from urllib.parse import quote

import sqlalchemy as sa

from mentionary.database_urls import CONNECT_ARGUMENTS, parsed_url
from mentionary.errors import MentionaryError, Unavailable
from mentionary.io.json_rows import Rows
from mentionary.io.tabular.columns import Columns, names_in

_ROWS_AT_ONCE = 5000
_FORM = "Give one such as postgresql://USER:PASSWORD@HOST/DATABASE or sqlite:///FILE"
# Trying again will not help with these.
_REFUSALS = "password", "denied", "does not exist", "unknown database"


class SourceDatabase:
    """A database that is only read."""

    def __init__(self, source: str | Path) -> None:
        url = sa.URL.create("sqlite", database=str(source)) if isinstance(source, Path) else parsed_url(source)
        if url is None:
            raise MentionaryError(f"The source is not a database URL. {_FORM}.")
        self._secrets = [
            url.password,
            *(each for own in url.normalized_query.values() for each in own if len(each) > 7),
        ]
        self._secrets += [each for name, own in url.normalized_query.items() if "pass" in name.lower() for each in own]
        self.shown = sa.URL.create(
            url.get_backend_name(), None, None, url.host, url.port, url.database
        ).render_as_string()
        if url.get_backend_name() == "sqlite":
            if not (file := Path(url.database or "").expanduser()).is_file():
                raise MentionaryError(
                    f"There is no SQLite file {file}. An absolute path has four slashes: sqlite:////."
                )
            self.shown = file.name
            url = sa.URL.create(
                "sqlite", database=f"file:{quote(os.fsencode(file))}", query={"mode": "ro", "uri": "true"}
            )
        self._url = url

    def rows(self, table: str | None, columns: Columns) -> Rows:
        """Yields the place and the wanted cells of each row. A table of another schema is `SCHEMA.TABLE`."""
        with self._connected() as connection:
            inspector = sa.inspect(connection)
            schema, name = self._located(inspector, table)
            source, header = (
                f"{self.shown}, table {table}",
                [each["name"] for each in inspector.get_columns(name, schema)],
            )
            places = columns.in_header(source, header)
            selected = sa.table(name, *(sa.column(each) for each in header), schema=schema).c
            query = sa.select(*(selected[header[at]] for at in places.values()))
            for number, row in enumerate(connection.execution_options(yield_per=_ROWS_AT_ONCE).execute(query), 1):
                cells = [cell if type(cell) is str else _plain(cell) for cell in row]
                yield f"{source}, row {number}", dict(zip(places, cells, strict=True))

    def _located(self, inspector: sa.Inspector, table: str | None) -> tuple[str | None, str]:
        schema, _, name = (table or "").rpartition(".")
        if table and inspector.has_table(table):
            return None, table
        if schema and schema in inspector.get_schema_names() and inspector.has_table(name, schema):
            return schema, name
        known = sorted((*inspector.get_table_names(), *inspector.get_view_names()))
        if table and len(alike := [each for each in known if each.lower() == table.lower()]) == 1:
            return None, alike[0]
        fault = f"has no table or view {table!r:.80}" if table else "is a database"
        raise MentionaryError(f"{self.shown} {fault}. Give --table, with one of {names_in(known)}, or SCHEMA.TABLE.")

    @contextmanager
    def _connected(self) -> Iterator[sa.Connection]:
        """Errors are not chained, since a driver's may repeat the address."""
        backend = self._url.get_backend_name()
        arguments = {
            name: each for name, each in CONNECT_ARGUMENTS.get(backend, {}).items() if name not in self._url.query
        }
        try:
            engine = sa.create_engine(self._url, poolclass=sa.NullPool, connect_args=arguments)
        except (sa.exc.ArgumentError, ImportError, ValueError, TypeError) as error:
            raise MentionaryError(
                f"{self.shown} cannot be read: {self._cause(error)}. Name a SQLAlchemy driver that is installed, as in "
                "mysql+pymysql://. Those of Postgres and SQLite are."
            ) from None
        try:
            with engine.connect() as connection:
                yield connection
        except (sa.exc.SQLAlchemyError, ValueError, TypeError) as error:
            cause = self._cause(getattr(error, "orig", error))
            is_outage = isinstance(error, sa.exc.OperationalError) and backend != "sqlite"
            kind = (
                Unavailable if is_outage and not any(each in cause.lower() for each in _REFUSALS) else MentionaryError
            )
            raise kind(f"{self.shown} cannot be read: {cause}.") from None

    def _cause(self, error: object) -> str:
        cause = str(error)
        for secret in sorted(filter(None, self._secrets), key=len, reverse=True):
            cause = cause.replace(secret, "***").replace(quote(secret, ""), "***")
        return cause.strip().partition("\n")[0].rstrip(".")


def _plain(cell: Any) -> Any:
    """A whole decimal is written as an integer, so that ids match. Bytes are most often a binary id."""
    if isinstance(cell, Decimal) and cell.is_finite():
        return int(cell) if cell == cell.to_integral_value() else cell
    return cell.hex() if isinstance(cell, bytes | memoryview) else cell
