"""What users decide outlives builds, and the undoing of builds."""

import pytest

from mentionary import Editor
from mentionary.orchestration.update import update
from support.catalogues import PARTS, id_in, load
from support.corrections import BAND, has_learnt
from support.dumps import topical_pages, write_dump
from support.forms import UPDATE_FORM
from support.home import write_lines

FIRST, SECOND = topical_pages(60), topical_pages(90)
QUASAR = {"Quasar": "A bright thing.", "Sky": "We saw a [[Quasar]]."}


def build(home, pages):
    outcome = home.run("build", write_dump(home.folder / "next.xml", pages))
    return outcome.out + outcome.err


def said(home, *arguments):
    outcome = home.run(*arguments)
    assert outcome.code == 0, outcome.err
    return outcome.out + outcome.err


@pytest.fixture
def chosen(new_home):
    """Refreshed, but with the first version of Java."""
    home = new_home(FIRST)
    home.first = home.model("Java")
    build(home, SECOND)
    home.rejected = home.model("Java")
    home.ok("rollback", "--mention", "Java")
    assert home.model("Java") == home.first != home.rejected
    return home


def test_a_chosen_version_holds_through_builds_until_it_is_undone(chosen):
    assert chosen.json("diff")["changes"]["versions chosen"]["some"] == ["Java"]
    chosen.ok("build", "--corpus", write_lines(chosen.folder / "news.jsonl", [{"text": "We saw Java."}]))
    assert chosen.model("Java") == chosen.first
    for pages in SECOND, topical_pages(100):
        build(chosen, pages)
        assert chosen.model("Java") == chosen.first
    chosen.teach(*BAND)
    assert (chosen.model("Java"), has_learnt(chosen, BAND)) == (chosen.first, True)
    chosen.ok("cleanup", "--keep", 1)
    assert "refused" in build(chosen, topical_pages(30))
    chosen.ok("promote", chosen.json("releases")[0]["id"])
    assert chosen.model("Java") == chosen.first

    chosen.ok("retrain", "Java")
    assert chosen.json("diff")["changes"]["chosen versions withdrawn"]["some"] == ["Java"]
    assert (chosen.model("Java") != chosen.first, has_learnt(chosen, BAND)) == (True, True)


def test_a_build_names_a_choice_that_it_cannot_keep(chosen):
    renamed = {title.replace("island", "isle"): text.replace("(island)", "(isle)") for title, text in SECOND.items()}
    chosen.settings["gate_margin"] = 1
    assert "chosen for 'Java' gives way" in build(chosen, renamed)
    assert chosen.title("Rice grows near a volcano on Java.", "Java") == "Java (isle)"


@pytest.fixture
def corrected(new_home):
    """Refreshed, and then given a rule, an example and a catalogue."""
    home = new_home(FIRST)
    build(home, FIRST | QUASAR)
    home.ok("rule", "always", "big cat", "Jaguar")
    home.teach(*BAND)
    load(home, PARTS)
    return home


def corrections_in(home):
    return [
        home.title("A big cat.", "big cat") == "Jaguar",
        has_learnt(home, BAND),
        id_in(home, "crank sensor") == "P3",
    ]


@pytest.mark.parametrize("face", ["command", "editor", "dag"])
def test_undoing_a_build_keeps_later_corrections(corrected, face):
    texts = write_lines(corrected.folder / "texts.jsonl", [{"text": "We saw a Quasar."}])
    assert "Quasar" in corrected.ok("rollback", "--build", "--dry-run", "--on", texts)
    assert (corrected.current()["id"], corrected.title("A Quasar.", "Quasar")) == (5, "Quasar")
    with corrected.active():
        if face == "command":
            corrected.ok("rollback", "--build")
        elif face == "editor":
            assert Editor.open().roll_back_build().release == 6
        else:
            form = UPDATE_FORM | {"undo_build": True}
            assert update(form, print) == {"release": 6}
    assert (corrected.title("A Quasar.", "Quasar"), corrections_in(corrected)) == (None, [True] * 3)
    assert "none to undo" in corrected.error("rollback", "--build")
    corrected.ok("rollback")
    assert corrected.title("A Quasar.", "Quasar") == "Quasar"


def test_a_rollback_lists_what_it_withdraws(corrected):
    listed = said(corrected, "rollback", "--to", 1)
    assert corrections_in(corrected) == [False] * 3
    for expected in "big cat", "Java -> Java (band)", "Hydraulic brake pump", "rollback --build":
        assert expected in listed
