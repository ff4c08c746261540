"""The address of a database, as people write one. It is that of the registry, or of a catalogue's table."""

import re

import sqlalchemy as sa

CONNECT_ARGUMENTS = {
    "sqlite": {"timeout": 120},
    # A server that vanishes in mid-query is given up after a minute, not after the system's two hours.
    "postgresql": {"connect_timeout": 10, "keepalives_idle": 30, "keepalives_interval": 10, "tcp_user_timeout": 60_000},
}
_START_OF_QUERY = re.compile(r"/[^/@?]*\?\w+=")


def parsed_url(given: str) -> sa.URL | None:
    """Returns None for what is no URL, since the parser's error repeats the password. Postgres gets our driver."""
    try:
        url = sa.make_url(_with_one_at_sign(given))
    except (sa.exc.ArgumentError, ValueError):
        return None
    return url.set(drivername="postgresql+psycopg") if url.get_backend_name() in ("postgres", "postgresql") else url


def _with_one_at_sign(url: str) -> str:
    """SQLAlchemy ends a password at the first `@`, and would take the rest of it for the host, which errors show."""
    scheme, separator, rest = url.partition("://")
    if scheme.startswith("sqlite"):
        return url
    query_start = found.end() if (found := _START_OF_QUERY.search(rest)) else len(rest)
    login, at_sign, server = rest[:query_start].rpartition("@")
    login, query = (part.replace("@", "%40") for part in (login, rest[query_start:]))
    return f"{scheme}{separator}{login}{at_sign}{server}{query}"
