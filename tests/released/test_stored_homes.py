"""Homes that released code really built keep working. `README.md` says how the example one was made."""

import json
import os
import shutil
import subprocess
import sys
from unittest.mock import ANY

import pytest

from support.airflow import need_airflow
from support.catalogues import id_in, load
from support.home import Home
from support.needs import EXAMPLE, real_data
from support.released import EXAMPLE_ARCHIVE, unpacked

# For each home: its archive, its dump, and the titles that its examples give each taught mention.
HOMES = {
    "example": (
        lambda: EXAMPLE_ARCHIVE,
        lambda: EXAMPLE / "wiki.xml",
        {"Python": ["Monty Python"] * 3, "Zorvane Mining": ["Zorvane"], "Mars": [None]},
    ),
    "cornish": (
        lambda: real_data("../released/ec7f6be.tar.xz"),
        lambda: real_data("whole/kwwiki-2022-06-23.xml.gz"),
        {"Kernow": ["Kernow (bagas ilow)"] * 2, "Norvane Capital": ["Norvane Capital"], "Loundres": [None]},
    ),
}
MADE = "Monty Python", "Zorvane", "Kernow (bagas ilow)", "Norvane Capital"


@pytest.fixture(params=HOMES)
def home(request, new_home, tmp_path):
    archive, dump, taught = HOMES[request.param]
    home = unpacked(archive(), tmp_path, **new_home().settings)
    home.dump, home.taught = dump(), taught
    return home


def links(home, source=None):
    lines = home.ok("link", "--input", (source or home).folder / "documents.jsonl").splitlines()
    return [json.loads(line)["links"] for line in lines]


def assert_gives_stored_answers(home, source=None):
    """Later releases may add fields. Another processor may round a score the other way.

    The released code took some names for headlines, and missed some careless case. Those few texts have other scores.
    """
    stored = [json.loads(line)["links"] for line in ((source or home).folder / "answers.jsonl").open()]
    assert any(stored)
    rescored = 0
    for found, expected in zip(links(home, source), stored, strict=True):
        # The released code made up an address for an entity that only a user had named.
        expected = [old | {"url": None} if old["title"] in MADE else old for old in expected]
        # It also missed an example in its own sentence, where that lay inside a longer name.
        starts = {old["start"] for old in expected}
        found = [link for link in found if link["start"] in starts or link["title"] not in MADE]
        found = [{name: link[name] for name in old} for link, old in zip(found, expected, strict=True)]
        assert found == [old | {"score": ANY} for old in expected]
        rescored += found != [old | {"score": pytest.approx(old["score"], abs=2e-4)} for old in expected]
    assert rescored <= 0.04 * len(stored)


def assert_examples_hold(home):
    for mention, titles in home.taught.items():
        examples = home.json("show", mention)["examples"]
        assert [(each["title"], each["active"]) for each in examples] == [(title, True) for title in titles]
        assert [home.title(each["text"], mention) for each in examples] == titles


def test_it_is_whole_and_gives_its_stored_answers(home):
    home.ok("verify")
    assert [(each["id"], each["pinned"]) for each in home.json("releases")] == [(3, False), (2, False), (1, True)]
    assert_gives_stored_answers(home)
    assert_examples_hold(home)


def test_it_is_searched_takes_a_catalogue_and_says_how_to_get_types(home):
    assert "Run `mentionary build DUMP` again" in home.error("link", "A text.", "--type", "person")
    load(home, [{"id": "1", "name": "Qwerty Mills"}])
    assert id_in(home, "Qwerty Mills") == "1"
    assert len(home.json("search", "k")) + len(home.json("search", "m")) > 2
    assert_gives_stored_answers(home)


def test_it_is_retrained_and_rolled_back(home):
    mention, text = next(iter(home.taught)), "We named our puppy {}."
    home.teach(mention, "Puppy", [text.format(mention)])
    assert (home.current()["id"], home.title(text.format(mention), mention)) == (4, "Puppy")
    home.ok("rollback")
    assert_gives_stored_answers(home)
    taught = home.json("show", mention)["examples"][0]
    home.ok("rollback", "--mention", mention)
    assert home.title(taught["text"], mention) != taught["title"]


def test_its_export_gives_the_same_answers(home):
    export = Home(home.folder / "shipped")
    home.ok("export", export.path)
    assert_gives_stored_answers(export, home)


def test_a_refresh_makes_a_new_basis_and_keeps_its_examples(home):
    first, again = (home.json("build", home.dump) for _ in range(2))
    assert (first["release"], first["models_reused"], again["models_trained"]) == (4, 0, 0)
    assert_examples_hold(home)
    assert home.json("cleanup", "--keep", 1)["releases"] == []  # the pin keeps its build
    home.ok("verify")


def test_a_released_export_opens(tmp_path):
    home, export = unpacked(EXAMPLE_ARCHIVE, tmp_path), Home(tmp_path / "shipped")
    shutil.move(tmp_path / "export", export.path)
    export.ok("verify")
    assert_gives_stored_answers(export, home)


def test_dag_files_that_a_user_has_deployed_find_all_that_they_import(tmp_path):
    need_airflow()
    unpacked(EXAMPLE_ARCHIVE, tmp_path)
    files = sorted(tmp_path.glob("deployed/*/*.py"))
    lines = [line.strip() for file in files for line in file.open() if line.strip().startswith("from mentionary")]
    script = "\n".join(["import runpy", *(f"runpy.run_path({str(file)!r})" for file in files), *lines])
    subprocess.run([sys.executable, "-c", script], env=os.environ | {"AIRFLOW_HOME": str(tmp_path)}, check=True)
    assert (len(files), len(lines)) == (5, 9)
