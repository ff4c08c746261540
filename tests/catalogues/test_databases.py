"""Tables and views of SQLite and of a real Postgres."""

import sqlite3
import traceback
from contextlib import closing

import psycopg
import pytest

from mentionary import Editor, MentionaryError
from mentionary.errors import Unavailable
from mentionary.io.lists.listings import Entry
from support.catalogues import listing_of, refusal_of
from support.home import Home
from support.postgres import free_port

PASSWORD = "s3cret@p/w"


def sqlite_file(path):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(
            """CREATE TABLE "our firms" (number INTEGER, "Legal ""name" TEXT, owner INTEGER, staff REAL, logo BLOB);
            INSERT INTO "our firms" VALUES (1, 'Pellam Group', NULL, 1.25, x'00'), (2, 'Pellam Pumps', 1, NULL, NULL);
            CREATE VIEW plain AS SELECT number AS id, "Legal ""name" AS name FROM "our firms";"""
        )
    return path


def test_sqlite_is_read_by_path_or_url_and_left_as_it_is(tmp_path):
    before = (path := sqlite_file(tmp_path / "our crm #1.db")).read_bytes()
    columns = "id=number", 'name=Legal "name', "parents=owner", "popularity=staff"
    for source in path, f"sqlite:///{path}":
        assert listing_of(source, *columns, table="our firms").entries == [
            Entry("1", "Pellam Group", popularity=1.25),
            Entry("2", "Pellam Pumps", parents=("1",)),
        ]
    assert len(listing_of(path, table="PLAIN").entries) == 2
    assert "is a database. Give --table, with one of ['our firms', 'plain']" in refusal_of(path)
    assert "no table or view 'plain; DROP VIEW plain'" in refusal_of(path, table="plain; DROP VIEW plain")
    assert "--column id=number" in refusal_of(path, table="our firms")
    assert "no SQLite file" in refusal_of(f"sqlite:///{tmp_path}/absent.db", table="plain")
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], before)


def test_postgres_is_streamed_and_a_reload_publishes_only_a_change(tmp_path, postgres):
    home, url = Home(tmp_path), postgres.new_database()
    with psycopg.connect(url, autocommit=True) as database:
        database.execute(
            """CREATE SCHEMA crm;
            CREATE TABLE crm.firms (id numeric(9, 2), name text, aliases text[], popularity numeric);
            INSERT INTO crm.firms VALUES (7, 'Pellam Pumps', '{Pellam,"Pumps, Ltd"}', 53.125);
            INSERT INTO crm.firms VALUES (8, 'Okonkwo');
            CREATE VIEW cursors AS SELECT 1 AS id, (SELECT count(*) FROM pg_cursors WHERE name LIKE 'c\\_%') AS name"""
        )
        assert listing_of(url, table="cursors").entries == [Entry("1", "1")]
        secret = url.replace("tester@", f"tester:{PASSWORD}@") + "?sslpassword=s3cret-too"
        outcomes = [home.run("catalogue", "load", secret, "--table", "crm.firms")]
        assert [home.json("entity", "7")[field] for field in ("aliases", "popularity")] == [
            ["Pellam", "Pumps, Ltd"],
            53.125,
        ]
        database.execute("UPDATE crm.firms SET name = name WHERE id = 7")  # which changes the order of the rows
        outcomes.append(home.run("catalogue", "load", secret))
        database.execute("UPDATE crm.firms SET name = 'Okonkwo Freight' WHERE id = 8")
        outcomes += [home.run("catalogue", "load", secret), home.run("catalogue", "list"), home.run("releases")]
    assert "Nothing changed" in outcomes[1].out and "Release 2 is current" in outcomes[2].out
    assert "s3cret" not in str(outcomes)
    assert not [path for path in home.path.rglob("*") if path.is_file() and b"s3cret" in path.read_bytes()]


@pytest.mark.parametrize(
    ("url", "kind"),
    [
        ("postgresql://ada:{password}@127.0.0.1:{port}/crm", Unavailable),
        ("postgres://ada@127.0.0.1:{port}/crm?password=s3cret", Unavailable),
        ("postgresql://ada:{password}@127.0.0.1:{port}/crm?nonsense=1", MentionaryError),
        ("postgresql://ada:{password}@127.0.0.1:no-port/crm", MentionaryError),
        ("postgresql://ada:s3cret", MentionaryError),
        ("postgresql:/ada:{password}@127.0.0.1/crm", MentionaryError),
        ("ada:{password}@127.0.0.1/crm", MentionaryError),
        ("host=127.0.0.1 password=s3cret", MentionaryError),
        ("nosuch://ada:{password}@127.0.0.1:{port}/crm", MentionaryError),
        ("firebird+absent://ada:{password}@127.0.0.1:{port}/crm", MentionaryError),
    ],
)
def test_no_error_has_the_password(tmp_path, url, kind):
    source = url.format(password=PASSWORD, port=free_port())
    with pytest.raises(MentionaryError) as raised:
        Editor.open(tmp_path).load_catalogue(source, table="firms")
    shown = "".join(traceback.format_exception(raised.value))
    assert type(raised.value) is kind and "s3cret" not in shown and "p/w" not in shown
