"""A home and a store belong to one registry."""

import pytest

from support.corrections import BAND, has_learnt
from support.dumps import topical_pages, write_dump
from support.home import Home
from support.object_store import running_store


def files(home):
    return {path: path.read_bytes() for path in home.path.rglob("*") if path.is_file() and path.name != "lock"}


@pytest.mark.parametrize("is_marked", [True, False])
@pytest.mark.parametrize("owner", ["sqlite", "postgres"])
def test_another_registry_is_refused_before_it_writes(new_home, postgres, owner, is_marked):
    urls = [None, postgres.new_database()][:: 1 if owner == "sqlite" else -1]
    home = new_home(topical_pages(40), database_url=urls[0])
    other = Home(home.folder, **home.settings | {"database_url": urls[1]})
    if not is_marked:  # as earlier releases left it
        (home.path / "registry.id").unlink()
    dump, before = write_dump(home.folder / "other.xml", topical_pages(41)), files(home)
    (parts := home.folder / "parts.csv").write_text("id,name\n1,Valve\n")
    for command in ("build", dump), ("catalogue", "load", parts):
        assert "belongs to another registry" in other.error(*command)
    assert other.run("cleanup").code
    assert files(home) == before
    home.ok("cleanup")
    home.ok("verify")


@pytest.mark.slow
def test_a_store_is_refused_to_another_registry(new_home, postgres, tmp_path):
    with running_store(tmp_path) as store:
        url = store.new_url()
        first, second = (
            Home(tmp_path / name, database_url=postgres.new_database(), storage_url=url) for name in ("a", "b")
        )
        (parts := tmp_path / "parts.csv").write_text("id,name\n1,Valve\n")
        first.ok("catalogue", "load", parts)
        assert f"{url} belongs to another registry" in second.error("catalogue", "load", parts)
        first.ok("verify")


def test_a_home_moves_to_postgres_with_all_its_history(new_home, postgres):
    home = new_home(topical_pages(40))
    home.teach(*BAND)
    home.ok("rule", "never", "temple")
    home.ok("pin", 2)
    moved = Home(home.folder, **home.settings | {"database_url": postgres.new_database()})
    listings = ("releases",), ("rule", "list"), ("show", "Java")
    before = [home.json(*each) for each in listings]
    assert "3 releases" in moved.ok("move-registry")
    assert [moved.json(*each) for each in listings] == before
    assert "moved to another database" in home.error("cleanup")
    moved.ok("move-registry")
    moved.teach("Java", "Java (song)", ["We hummed Java."])
    assert (moved.current()["id"], has_learnt(moved, BAND)) == (4, True)


def test_a_registry_in_use_takes_no_other(new_home, postgres):
    url, home = postgres.new_database(), new_home(topical_pages(40))
    new_home(topical_pages(30), database_url=url)
    assert "in use" in Home(home.folder, database_url=url).error("move-registry")
    assert home.current()["id"] == 1


@pytest.mark.parametrize("password", ["p@ssw0rd", "top@sec/ret@ssw0rd", "a:b@ssw0rd?x", "a%40ssw0rd"])
def test_no_part_of_a_password_is_shown(tmp_path, password):
    message = Home(tmp_path, database_url=f"postgresql://me:{password}@127.0.0.1:1/db").error("releases")
    assert "127.0.0.1:1/db" in message
    assert "ssw0rd" not in message
