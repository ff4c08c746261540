"""An upgrade meets kills, other processes, damage, read-only folders, Postgres and an object store."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from itertools import count

import pytest
import sqlalchemy as sa

from mentionary.registry.database import VERSION_TABLE, Database, migrate
from mentionary.registry.transfer import _copy
from mentionary.settings import Settings
from mentionary.storage.layout import Folder
from support.forked import Command, fork
from support.needs import missing
from support.object_store import running_store
from support.released import (
    EXAMPLE_ARCHIVE,
    LATEST_ARCHIVE,
    assert_near_stored_answers,
    beside,
    unpacked,
    upgrade_until_killed,
)
from support.service import serving


@pytest.fixture(params=[EXAMPLE_ARCHIVE, LATEST_ARCHIVE], ids=["ec7f6be", "b1686c4"])
def home(request, tmp_path):
    return unpacked(request.param, tmp_path)


def artefacts(home):
    return home.stored("*/**/*.*")


def rows_in(file):
    with closing(sqlite3.connect(file)) as database:
        return sorted(line for line in database.iterdump() if line.startswith("INSERT"))


def into_postgres(home, url):
    """Moves the registry as it is, with its old schema."""
    source, tables = Database(Settings(home=home.path)), sa.MetaData()
    with source.reading() as old, Database(Settings(database_url=url)).writing() as new:
        migrate(new, source.revision())
        tables.reflect(new, only=lambda name, _: name != VERSION_TABLE)
        _copy(old, new, tables.sorted_tables)
    source.file.unlink()
    home.settings["database_url"] = url


def test_it_runs_once_with_progress_and_keeps_all_that_the_old_release_needs(home):
    old_files, old_rows = artefacts(home), rows_in(home.path / "registry.sqlite")
    first, second = (home.run("upgrade") for _ in range(2))
    assert ("upgrade: files of the build" in first.err, second.err, first.out) == (True, "", second.out)
    assert old_files.items() < artefacts(home).items()
    kept = home.path / "registry-before-upgrade.sqlite"
    assert rows_in(kept) == old_rows

    kept.replace(home.path / "registry.sqlite")  # going back, and then forward again
    upgraded = artefacts(home)
    assert_near_stored_answers(home)
    assert artefacts(home) == upgraded

    def used():
        return sum({each.st_ino: each.st_size for each in map(os.stat, home.path.rglob("*.*"))}.values())

    assert used() - sum(home.json("cleanup")["bytes"].values()) == used()
    assert not kept.exists()


@pytest.mark.parametrize(
    "home",
    [pytest.param(EXAMPLE_ARCHIVE, marks=pytest.mark.slow), LATEST_ARCHIVE],
    indirect=True,
    ids=["ec7f6be", "b1686c4"],
)
def test_it_goes_on_after_a_kill_at_any_step(home, tmp_path):
    (undisturbed := home.copy(tmp_path / "undisturbed")).ok("upgrade")
    old_rows, kills = rows_in(home.path / "registry.sqlite"), 0
    for steps in count():
        (process := fork(upgrade_until_killed, killed := home.copy(tmp_path / str(steps)), steps)).join()
        if process.exitcode == 0:
            break
        assert (process.exitcode, rows_in(killed.path / "registry.sqlite")) == (-signal.SIGKILL, old_rows)
        killed.ok("upgrade")
        killed.ok("cleanup", "--dry-run")  # which is refused if the home seems to be another's
        left = {path: data for path, data in artefacts(killed).items() if path.parent.name != Folder.OVERRIDES}
        assert left.items() <= artefacts(undisturbed).items() <= artefacts(killed).items()
        kills += 1
    assert kills > 8


def test_of_several_processes_at_once_one_upgrades_and_all_answer(home, database_url):
    if database_url:
        into_postgres(home, database_url)
    outcomes = [each.wait() for each in [Command(home, "link", "Mercury orbits the Sun.") for _ in range(3)]]
    assert ({(each.code, each.out) for each in outcomes}, "Mercury (planet)" in outcomes[0].out) == (
        {(0, outcomes[0].out)},
        True,
    )
    assert sum("Upgrading" in each.err for each in outcomes) == 1
    home.teach("Java", "Java (band)", ["The band Java played."])
    home.ok("cleanup")
    home.ok("verify")


@pytest.mark.parametrize(("pattern", "is_lost"), [("basis/*/words.pack", False), ("graph/*/graph.pack", True)])
def test_damage_stops_it_unless_it_is_skipped_and_is_never_hidden(home, pattern, is_lost):
    data, old_rows = (path := next(home.path.glob(pattern))).read_bytes(), rows_in(home.path / "registry.sqlite")
    path.unlink() if is_lost else path.write_bytes(data[:-20] + bytes([data[-20] ^ 1]) + data[-19:])
    assert f"{path} is missing or damaged" in (error := home.error("releases"))
    assert ("--skip-damaged" in error, rows_in(home.path / "registry.sqlite")) == (True, old_rows)
    assert f"Skipped: {path}" in home.run("upgrade", "--skip-damaged").err
    assert path.name in home.error("verify")
    assert len(home.json("releases")) >= 3


def test_a_registry_is_not_upgraded_without_its_home(home, postgres):
    into_postgres(home, postgres.new_database())
    assert "Check MENTIONARY_HOME" in beside(home, "empty", **home.settings).error("releases")
    assert_near_stored_answers(home)


def run_read_only(home, *arguments, **variables):
    """Permissions do not hold for root, so the home is mounted read-only."""
    script = 'mount --bind "$0" "$0" && mount -o remount,bind,ro "$0" && "$@"'
    prefix = ["unshare", "--mount", "--map-root-user", "sh", "-c", script, home.path]
    if subprocess.run([*prefix, "true"], capture_output=True).returncode:
        missing("needs to mount a folder in a namespace of its own")
    command, variables = [*prefix, sys.executable, "-m", "mentionary", *arguments], home.variables | variables
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)


def test_a_read_only_home_opens_and_takes_no_changes(tmp_path, database_url):
    home, text = unpacked(LATEST_ARCHIVE, tmp_path), "Qwerty Mills went to the red planet."
    expected = home.copy(tmp_path / "writable").ok("link", text)
    if database_url:
        into_postgres(home, database_url)
    first, second = (run_read_only(home, "link", text) for _ in range(2))
    assert (first.stdout, second.stdout, "upgrade:" in first.stderr, second.stderr) == (expected, expected, True, "")
    assert run_read_only(home, "link", text, XDG_CACHE_HOME=str(home.path / "cache")).stdout == expected
    for change in ("rule", "never", "planet"), ("cleanup",):
        assert "is read-only" in run_read_only(home, *change).stderr
    assert "Upgrading" in home.run("upgrade").err


def test_the_service_and_a_move_to_postgres_upgrade_too(tmp_path, postgres):
    with serving(served := unpacked(LATEST_ARCHIVE, tmp_path / "served")) as client:
        assert client.post("/link", json={"text": "Qwerty Mills"}).json()["links"][0]["catalogue_id"] == "C1"
    moved = unpacked(LATEST_ARCHIVE, tmp_path / "moved", database_url=postgres.new_database())
    moved.ok("move-registry")
    assert moved.json("releases") == served.json("releases")


@pytest.mark.slow
def test_a_home_in_an_object_store_is_upgraded_there(home, postgres, tmp_path):
    into_postgres(home, postgres.new_database())
    (folder := tmp_path / "store").mkdir()
    with running_store(folder) as store:

        def folders_in(url):
            store.files.invalidate_cache()
            return {name.rpartition("/")[0] for name in store.files.find(url)}

        home.settings["storage_url"] = url = store.new_url()
        store.files.pipe({f"{url}/{path}": data for path, data in artefacts(home).items()})
        shutil.rmtree(home.path)
        home.ok("upgrade")
        assert len(folders_in(f"{url}/models")) == 2
        home.ok("cleanup")
        assert len(folders_in(f"{url}/models")) == 1
        shutil.rmtree(home.path)
        home.teach("Java", "Java (band)", ["The band Java played."])
        home.ok("rollback")
        home.ok("verify")
        assert_near_stored_answers(home)
