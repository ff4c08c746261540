"""Each of these runs on SQLite and on Postgres."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from mentionary.build import STAGES
from mentionary.io.example_files import read_example_file
from mentionary.registry import schema
from mentionary.registry.database import VERSION_TABLE
from mentionary.registry.publishing import Draft, Superseded, move_pointer, publish
from mentionary.registry.rows import Change, Spotting
from mentionary.registry.runs import read_run
from mentionary.updates.retrain import retrain
from support.dumps import topical_pages, write_dump
from support.home import labelled, write_lines

PAGES = topical_pages(60)
BAND, SINGER = "The band Java played a concert.", "The singer Mercury led Queen."


@pytest.fixture
def home(new_home, database_url):
    return new_home(PAGES, database_url=database_url)


def answers(home):
    return home.title(BAND, "Java") == "Java (band)", home.title(SINGER, "Mercury") == "Freddie Mercury"


def teach_both(home):
    home.teach("Java", "Java (band)", [BAND])
    home.teach("Mercury", "Freddie Mercury", [SINGER])


def test_the_migrations_make_the_schema(new_home, database_url):
    with new_home(database_url=database_url).registry(create=True).database.reading() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
        assert compare_metadata(context, schema.metadata) == []
        assert context.get_current_revision() == schema.HEAD


_OF_CATCHING_UP = "caught_up", "position", "packed_overrides"


def test_a_registry_of_the_first_schema_opens_whole(home):
    teach_both(home)
    with home.registry().database.writing() as connection:
        for column in "status", "pinned", "gate", "adapted", "rules", "catalogue", *_OF_CATCHING_UP:
            connection.execute(sa.text(f"ALTER TABLE releases DROP COLUMN {column}"))
        added = (
            ("examples", "catalogue_id"),
            ("examples", "is_unmarked"),
            ("pointer", "registry"),
            ("overrides", "choice"),
        )
        for table, column in added:
            connection.execute(sa.text(f"ALTER TABLE {table} DROP COLUMN {column}"))
        for table in "experiments", "rules", "rule_sets", "moves":
            connection.execute(sa.text(f"DROP TABLE {table}"))
        connection.execute(sa.text(f"UPDATE {VERSION_TABLE} SET version_num = '0001'"))
    (home.path / "registry.id").unlink()
    assert answers(home) == (True, True)
    assert [(each["status"], each["pinned"]) for each in home.json("releases")] == [("published", False)] * 3
    home.ok("rollback")
    assert answers(home) == (True, False)


def test_a_newer_schema_is_refused(home):
    with home.registry().database.writing() as connection:
        connection.execute(sa.text(f"UPDATE {VERSION_TABLE} SET version_num = '9999'"))
    assert "newer Mentionary" in home.error("releases")


def test_runs_versions_and_examples_are_recorded(home):
    text = "Robert'); DROP TABLE examples; -- 😀 %s :name Java"
    home.teach("Java", "100% O'Band", [text])
    shown = home.json("show", "Java")
    assert [(each["release"], each["current"], each["examples"]) for each in shown["versions"]] == [
        (1, False, 0),
        (2, True, 1),
    ]
    assert shown["versions"][0]["accuracy"] > shown["versions"][0]["prior_accuracy"]
    assert [(each["text"], each["title"]) for each in shown["examples"]] == [(text, "100% O'Band")]
    home.error("build", write_dump(home.folder / "empty.xml", {}))
    published, failed = (read_run(home.registry(), number) for number in (1, 2))
    assert (published.status, published.release, failed.status) == ("published", 1, "failed")
    assert "no articles" in failed.error


def test_rollback_deactivates_later_examples_and_can_be_undone(home):
    teach_both(home)
    held = home.linker()
    home.ok("rollback")
    assert (home.current()["id"], answers(home)) == (2, (True, False))
    assert held.link(SINGER).links[0].title == "Freddie Mercury"
    assert not home.json("show", "Mercury")["examples"][0]["active"]
    home.ok("build", home.folder / "dump.xml")
    assert answers(home) == (True, False)
    home.ok("rollback", "--to", 3)
    assert answers(home) == (True, True)
    home.ok("rollback", "--to", 1)
    assert "nothing to roll back to" in home.error("rollback")
    assert "no release 99" in home.error("rollback", "--to", 99)
    assert [release["id"] for release in home.json("releases")] == [4, 3, 2, 1]


def test_one_mention_rolls_back_a_step_at_a_time(home):
    teach_both(home)
    home.teach("Java", "Java (dog)", ["My dog Java barked."])
    home.ok("rollback", "--mention", "Java")
    assert (answers(home), len(home.json("show", "Java")["senses"])) == ((True, True), 3)
    home.ok("rollback", "--mention", "Java")
    assert answers(home) == (False, True)
    assert "no earlier version" in home.error("rollback", "--mention", "Java")
    home.ok("rollback", "--mention", "Java", "--to", 2)
    assert (answers(home), home.current()["kind"]) == ((True, True), "rollback")
    assert "Nothing changed" in home.ok("rollback", "--mention", "Java", "--to", 3)


def test_one_mention_rolls_back_across_a_refresh(home):
    home.teach("Java", "Java (band)", [BAND])
    pages = {title: text.replace("Mercury (element)|", "Vandal|") for title, text in PAGES.items()}
    del pages["Mercury (element)"]
    home.ok("build", write_dump(home.folder / "newer.xml", pages))
    text = "The toxic liquid metal Mercury"
    assert home.title(text, "Mercury") == "Vandal"
    home.ok("rollback", "--mention", "Mercury")
    assert home.title(text, "Mercury") == "Mercury (element)"
    assert answers(home)[0]
    home.ok("rollback", "--mention", "Java")
    assert not answers(home)[0]


def test_updates_at_the_same_time_are_all_kept(home):
    registry, phrases = home.registry(), [f"Phrase{number}" for number in range(6)]
    files = [write_lines(home.folder / phrase, [labelled(phrase, phrase, "Jaguar")]) for phrase in phrases]
    with ThreadPoolExecutor(3) as pool:
        done = list(pool.map(lambda file: retrain(registry, [], read_example_file(file), []), files))
    assert sorted(each.release.id for each in done) == list(range(2, 8))
    assert [link.mention for link in home.linker().link(", ".join(phrases))] == phrases


def test_an_update_made_during_a_build_is_in_its_release(home):
    newer = write_dump(home.folder / "newer.xml", topical_pages(70))
    assert home.ok("plan", newer).strip() == '{"run": 2}'
    for stage in STAGES:
        home.ok("stage", stage, 2)
    teach_both(home)
    home.ok("publish", 2)
    assert (home.current()["kind"], answers(home)) == ("build", (True, True))


def test_any_history_resolves_as_plain_dicts_would(home):
    registry, chance = home.registry(), random.Random(0)
    expected = {1: {}}
    for step in range(60):
        current = registry.release()
        if chance.random() < 0.3:
            move_pointer(registry, current, registry.release(chance.choice(list(expected))))
            continue
        kind = "build" if chance.random() < 0.1 else "update"
        wanted = {mention: chance.choice([None, f"f{step}"]) for mention in chance.sample(range(6), 2)}
        changes = [
            Change(mention, fingerprint, Spotting(0, 1, True, [0] * 8)) for mention, fingerprint in wanted.items()
        ]
        release = publish(registry, Draft(kind, current, current.base, changes, 0, 0, ""))
        expected[release.id] = ({} if kind == "build" else expected[current.id]) | wanted
        with pytest.raises(Superseded):
            publish(registry, Draft(kind, current, current.base, changes, 0, 0, ""))
    for number, overrides in expected.items():
        found = registry.overrides(registry.release(number))
        assert {key: each.fingerprint for key, each in found.items()} == {k: v for k, v in overrides.items() if v}
