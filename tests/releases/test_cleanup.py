from datetime import timedelta

import pytest

from mentionary.releases import cleanup
from support.dumps import topical_pages, write_dump
from support.home import Home

BAND = "The band Java played a concert."


def build(home, articles, *options):
    return home.run("build", write_dump(home.folder / f"{articles}.xml", topical_pages(articles)), *options)


def files(home):
    return {path for path in home.path.rglob("*") if path.is_file()}


def statuses(home):
    return {release["id"]: release["status"] for release in home.json("releases")}


def test_old_builds_go_but_pinned_ones_and_examples_stay(new_home, database_url):
    home = new_home(topical_pages(40), database_url=database_url)
    home.teach("Java", "Java (band)", [BAND])
    for articles in 41, 42:
        build(home, articles)
    home.ok("pin", 3)
    (notes := home.path / "models" / "notes.txt").write_text("mine")
    before, planned = files(home), home.json("cleanup", "--keep", 1, "--dry-run")
    assert (planned["releases"], files(home)) == ([1, 2], before)
    assert home.json("cleanup", "--keep", 1)["bytes"] == planned["bytes"]
    assert statuses(home) == {1: "removed", 2: "removed", 3: "published", 4: "published"}
    assert (len(list(home.path.glob("corpus/*"))), notes.exists()) == (2, True)
    assert home.linker(3).link(BAND).links[0].title == home.title(BAND, "Java") == "Java (band)"
    for command in ("link", "Java", "--release", 2), ("rollback", "--to", 1), ("pin", 1), ("diff", 3):
        assert "removed by a cleanup" in home.error(*command)

    home.ok("pin", 3, "--remove")
    assert "Removed 1 release" in home.ok("cleanup", "--keep", 1)
    home.ok("rollback", "--mention", "Java")
    assert home.title(BAND, "Java") != "Java (band)"
    assert build(home, 40).code == 0


def test_the_current_release_and_a_waiting_refusal_are_kept(new_home):
    home = new_home(topical_pages(40))
    build(home, 41)
    home.ok("rollback")
    build(home, 5)
    assert home.json("cleanup", "--keep", 1)["bytes"] == {}
    build(home, 42)
    assert home.json("cleanup", "--keep", 1)["releases"] == [1, 2, 3]


def test_an_unfinished_build_keeps_its_files_for_a_week(new_home, monkeypatch):
    home = new_home(topical_pages(40))
    build(home, 41, "--until", "extend")
    for day in "2026-01-01", "2026-02-01":
        (home.path / "downloads" / day).mkdir(parents=True)
    assert list(home.json("cleanup")["bytes"]) == ["downloads/2026-01-01"]
    monkeypatch.setattr(cleanup, "RESUMABLE_FOR", timedelta(0))
    assert [path.split("/")[0] for path in home.json("cleanup")["bytes"]] == ["corpus", "annotations"]
    assert build(home, 41).code == 0


@pytest.mark.parametrize("has_release", [False, True])
def test_the_registry_of_another_home_removes_nothing(example, new_home, tmp_path, has_release):
    home, other = example.copy(tmp_path), new_home(topical_pages(40) if has_release else None)
    before = files(home)
    Home(tmp_path, database_url=f"sqlite:///{other.path}/registry.sqlite").error("cleanup")
    assert files(home) == before
