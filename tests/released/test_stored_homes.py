"""Homes that released code really built open whole, and keep working. `README.md` says how the examples were made."""

import sqlite3
from contextlib import closing

import pytest

from mentionary.linking.inventory import linking_files
from support.catalogues import id_in, load
from support.needs import EXAMPLE, real_data
from support.released import EXAMPLE_ARCHIVE, LATEST_ARCHIVE, assert_near_stored_answers, beside, unpacked

ARCHIVES = {
    "ec7f6be": lambda: EXAMPLE_ARCHIVE,
    "b1686c4": lambda: LATEST_ARCHIVE,
    "ec7f6be-cornish": lambda: real_data("../released/ec7f6be.tar.xz"),
    "b1686c4-cornish": lambda: real_data("../released/b1686c4.tar.xz"),
}
# The titles that each home's examples give each taught mention.
OF_THE_EXAMPLE = {"Python": ["Monty Python"] * 3, "Zorvane Mining": ["Zorvane"], "Mars": [None]}
TAUGHT = {
    "ec7f6be": OF_THE_EXAMPLE,
    "b1686c4": OF_THE_EXAMPLE,
    "ec7f6be-cornish": {
        "Kernow": ["Kernow (bagas ilow)"] * 2,
        "Norvane Capital": ["Norvane Capital"],
        "Loundres": [None],
    },
    "b1686c4-cornish": {"Kernow": ["Kernow (bagas ilow)"], "Norvane Capital": ["Norvane Capital"]},
}


@pytest.fixture(params=ARCHIVES)
def home(request, tmp_path):
    home = unpacked(ARCHIVES[request.param](), tmp_path)
    home.name, home.taught = request.param, TAUGHT[request.param]
    return home


def of_record(home):
    """All that users gave or decided, in the columns that the released schema has."""
    queries = {
        "releases": "id, kind, parent, created, note, status, pinned, gate",
        "pointer": "release",
        "examples": "id, digest, text, start, end, title, page_id, mention",
        "example_texts": "*",
        "overrides": "line, mention, release, examples, undo_to",
        "model_versions": "mention, text, senses, examples, release",
        "rules": "*",
        "rule_sets": "*",
        "moves": "*",
    }
    with closing(sqlite3.connect(home.path / "registry.sqlite")) as database:
        tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master")} & queries.keys()
        rows = {name: sorted(map(repr, database.execute(f"SELECT {queries[name]} FROM {name}"))) for name in tables}
    return {name: own for name, own in rows.items() if own}


def assert_examples_hold(home):
    for mention, titles in home.taught.items():
        examples = home.json("show", mention)["examples"]
        assert [(each["title"], each["active"]) for each in examples] == [(title, True) for title in titles]
        assert [home.title(each["text"], mention) for each in examples] == titles


def test_catching_up_asks_for_a_build_first(tmp_path):
    home = unpacked(LATEST_ARCHIVE, tmp_path)
    assert "run `mentionary build DUMP` once" in home.error("catch-up", EXAMPLE / "krakatoa.xml")


def test_it_opens_whole_and_needs_none_of_its_old_files(home):
    before = of_record(home)
    assert_near_stored_answers(home)
    assert of_record(home) == before
    cleaned = home.json("cleanup")
    assert (cleaned["releases"], "registry-before-upgrade.sqlite" in cleaned["bytes"]) == ([], True)
    build = home.kb().build
    assert list(home.path.glob("models/*")) == [build.models]
    names = {path.name for path in linking_files(build)}
    assert {"entity-facts.pack", "types.pack", "search.pack", "case.pack"} <= names
    home.ok("verify")
    assert_examples_hold(home)
    for release in home.json("releases"):
        assert home.linker(release["id"]).link("Kernow and Mars").release == release["id"]
    assert home.json("diff", 1, home.current()["id"])["changes"]


def test_it_is_searched_and_takes_a_catalogue(home):
    load(home, [{"id": "1", "name": "Asdf Mills"}])
    assert id_in(home, "Asdf Mills") == "1"
    assert len(home.json("search", "k")) + len(home.json("search", "m")) > 2
    assert_examples_hold(home)


def test_a_base_from_before_types_says_how_to_get_them(tmp_path):
    assert "Build again" in unpacked(EXAMPLE_ARCHIVE, tmp_path).error("link", "A text.", "--type", "person")


def test_it_is_retrained_and_rolled_back(home):
    mention, text, current = next(iter(home.taught)), "We named our puppy {}.", home.current()["id"]
    home.teach(mention, "Puppy", [text.format(mention)])
    assert (home.current()["id"], home.title(text.format(mention), mention)) == (current + 1, "Puppy")
    home.ok("rollback")
    assert_near_stored_answers(home)
    taught = home.json("show", mention)["examples"][0]
    home.ok("rollback", "--mention", mention)
    assert home.title(taught["text"], mention) != taught["title"]


def test_its_new_export_gives_the_same_answers(home):
    home.ok("export", (export := beside(home, "shipped")).path)
    arguments = "link", "--input", home.folder / "documents.jsonl"
    assert export.ok(*arguments) == home.ok(*arguments)
    assert export.linker()._snapshot.build.home == export.path


@pytest.mark.parametrize(
    "home", [pytest.param(name, marks=[pytest.mark.slow] * ("cornish" in name)) for name in ARCHIVES], indirect=True
)
def test_a_refresh_makes_a_new_basis_and_keeps_its_examples(home, new_home):
    home.settings |= new_home().settings
    dump = real_data("whole/kwwiki-2022-06-23.xml.gz") if "cornish" in home.name else EXAMPLE / "wiki.xml"
    current, rules, was_kept = home.current()["id"], home.json("rule", "list"), home.kb().build.recipe
    first, again = (home.json("build", dump) for _ in range(2))
    assert (first["release"], first["models_reused"], again["models_trained"]) == (current + 1, 0, 0)
    assert home.kb().build.recipe.keep_missing_targets is (None if was_kept.keep_missing_targets else False)
    assert home.json("rule", "list") == rules
    assert_examples_hold(home)
    assert home.json("cleanup", "--keep", 1)["releases"] == []  # the pin keeps its build
    home.ok("verify")


@pytest.mark.parametrize("archive", [EXAMPLE_ARCHIVE, LATEST_ARCHIVE], ids=["ec7f6be", "b1686c4"])
def test_its_document_model_is_trained_again(archive, new_home, tmp_path):
    home = unpacked(archive, tmp_path, **new_home().settings)
    report = home.json("build", "--corpus", tmp_path / "documents.jsonl")
    assert (report["models_trained"], home.current()["id"]) == (0, report["release"])
    home.ok("verify")


def test_its_rules_and_catalogue_hold(tmp_path):
    home = unpacked(LATEST_ARCHIVE, tmp_path)
    assert [(each["kind"], each["phrase"]) for each in home.json("rule", "list")] == [
        ("always", "the red planet"),
        ("never", "by way"),
    ]
    assert home.title("We saw the red planet.", "the red planet") == "Mars"
    assert (id_in(home, "QM Ltd"), home.title("Qwerty Mils", "Qwerty Mils", threshold=0)) == ("C1", "Qwerty Mills")


@pytest.mark.parametrize("name", ["b1686c4", "b1686c4-cornish"])
def test_a_catalogue_alone_opens_whole_and_is_changed(name, tmp_path):
    home = beside(unpacked(ARCHIVES[name](), tmp_path), "catalogue-home")
    before = of_record(home)
    assert_near_stored_answers(home)
    assert of_record(home) == before
    home.ok("cleanup")
    home.ok("verify")
    load(home, [{"id": "P-2", "name": "Exhaust valve"}, {"id": "P-3", "name": "Oil filter"}])
    assert (id_in(home, "The outlet flap is burnt.", "outlet flap"), id_in(home, "strainer")) == ("P-2", "P-3")


@pytest.mark.parametrize(
    ("name", "folder"),
    [("ec7f6be", "export"), ("b1686c4", "export"), ("b1686c4", "catalogue-export"), ("b1686c4-cornish", "export")],
)
def test_a_released_export_opens_and_stays_as_it_is(name, folder, tmp_path):
    export = beside(unpacked(ARCHIVES[name](), tmp_path), folder)
    before = sorted(export.path.rglob("*")), export.stored("**/*.*")
    assert_near_stored_answers(export)
    export.ok("verify")
    assert (said := export.run("upgrade")).err == ""  # the mirror is made once
    assert "opens through" in said.out
    export.ok("export", (anew := beside(export, f"{folder}-anew")).path)
    assert "is in today's format" in anew.ok("upgrade")
    assert_near_stored_answers(anew)
    assert (sorted(export.path.rglob("*")), export.stored("**/*.*")) == before
