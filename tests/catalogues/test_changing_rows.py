"""What becomes of corrections, and of old versions, as a catalogue's rows come and go."""

import pytest

from support.catalogues import PARTS, alone, id_in, load
from support.dumps import topical_pages
from support.home import write_lines

STRAINER = {"id": "P-1", "name": "Oil strainer"}
TEXTS = {"strainer": "Clean the strainer.", "sieve": "The sieve is blocked."}


@pytest.fixture(params=["alone", "on a wiki"])
def home(request, new_home):
    home = new_home(topical_pages(40) if request.param == "on a wiki" else None)
    load(home, [*PARTS, STRAINER])
    home.ok("rule", "always", "strainer", "P-1")
    example = {"text": TEXTS["sieve"], "links": [{"start": 4, "end": 9, "catalogue_id": "P-1"}]}
    home.ok("retrain", "--examples", write_lines(home.folder / "examples.jsonl", [example]))
    assert answers(home) == [("P-1", "Oil strainer")] * 2
    return home


def answers(home):
    links = [link for text in TEXTS.values() for link in home.linker().link(text) if link.mention in TEXTS]
    return [(link.catalogue_id, link.title) for link in links if link.title]


def test_a_removed_row_is_no_answer_and_nor_is_its_ids_next_owner(home):
    notes = load(home, PARTS)
    assert ("Rule 1" in notes, "Example 1" in notes, notes.count("P-1 has gone"), answers(home)) == (True, True, 2, [])
    for _ in range(2):
        load(home, [*PARTS, {"id": "P-1", "name": "Steering wheel"}])
        assert (answers(home), id_in(home, "Steering wheel")) == ([], "P-1")
    load(home, PARTS)
    assert "holds again" in load(home, [*PARTS, STRAINER])
    assert answers(home) == [("P-1", "Oil strainer")] * 2


def test_corrections_follow_a_renamed_row_and_the_load_says_so(home):
    notes = load(home, [*PARTS, STRAINER | {"name": "Sump screen"}])
    assert notes.count("renamed from 'Oil strainer' to 'Sump screen'") == 2
    assert answers(home) == [("P-1", "Sump screen")] * 2


def test_a_cleanup_removes_old_versions_but_not_a_pinned_one(tmp_path):
    home = alone(tmp_path)
    for number in range(5):
        load(home, [*PARTS, {"id": "X", "name": f"Gasket {number}"}])
    home.ok("pin", 2)
    cleaned = home.json("cleanup")
    assert (cleaned["releases"], sum(cleaned["bytes"].values()) > 0, len(list(home.path.glob("overrides/*")))) == (
        [1, 3],
        True,
        4,
    )
    assert home.linker(2).entity("X").title == "Gasket 0"
    home.ok("verify")
    home.ok("rollback")
    assert home.linker().entity("X").title == "Gasket 3"
