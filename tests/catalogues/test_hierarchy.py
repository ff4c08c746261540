"""Parents and children."""

import json
import random

import pytest

from support.catalogues import alone, id_in, ids_in, load, refusal_of, saved
from support.home import write_lines

ILLNESSES = [
    {"id": "D", "name": "disease"},
    {"id": "C", "name": "cancer", "parents": "D"},
    {"id": "S", "name": "skin disorder", "parents": "D"},
    {"id": "M", "name": "melanoma", "parents": "C|S"},
    {"id": "U", "name": "uveal melanoma", "parents": "M"},
    {"id": "E", "name": "eczema", "parents": "S"},
]
TEXT = "Her eczema is no cancer, but he has uveal melanoma."


@pytest.fixture(scope="module")
def illnesses(tmp_path_factory):
    return alone(tmp_path_factory.mktemp("illnesses"), ILLNESSES)


def test_an_entity_shows_its_parents_and_children(illnesses):
    assert [illnesses.json("entity", "M")[field] for field in ("parents", "children")] == [["C", "S"], ["U"]]
    assert "cancer [C]; skin disorder [S]" in illnesses.ok("entity", "melanoma")


def test_under_keeps_an_entity_and_all_below_it(illnesses, tmp_path):
    for under, wanted in ("cancer", "CU"), ("S", "EU"), (["U", "E"], "EU"), ("D", "ECU"), ([], ""):
        assert "".join(id for _, id in ids_in(illnesses, TEXT, under=under)) == wanted
    assert ids_in(illnesses, TEXT, under="C", only=["U", "E"]) == [("uveal melanoma", "U")]
    assert [each.catalogue_id for each in illnesses.linker().link(TEXT, under="M", entities=True).entities] == ["U"]
    documents, output = write_lines(tmp_path / "a.jsonl", [{"text": TEXT}]), tmp_path / "out.jsonl"
    illnesses.ok("link", "--input", documents, "--output", output, "--under", "E", "--under", "M")
    assert [each["catalogue_id"] for each in json.loads(output.read_text())["links"]] == ["E", "U"]
    assert "Did you mean 'cancer'" in illnesses.error("link", TEXT, "--under", "cancre")


def test_under_agrees_with_the_closure_of_any_hierarchy(tmp_path):
    draw, above = random.Random(0), {}
    parents = {n: draw.sample(range(n), min(n, draw.randint(0, 2))) for n in range(40)}
    for n, own in parents.items():
        above[n] = {n}.union(*(above[parent] for parent in own))
    rows = [{"id": n, "name": f"Widget X{n}", "parents": "|".join(map(str, own))} for n, own in parents.items()]
    linker, text = alone(tmp_path, rows).linker(), " and ".join(row["name"] for row in rows)
    for n in parents:
        assert {int(each.catalogue_id) for each in linker.link(text, under=str(n))} == {
            m for m in above if n in above[m]
        }


def test_a_wikis_entity_can_be_a_parent_or_a_child(example, tmp_path):
    home, text = example.copy(tmp_path), "NASA sent a probe to Venus, near the Sun."
    rows = [{"id": "B", "name": "Heavenly bodies"}, {"id": "S", "name": "Sun", "wikipedia": "Sun", "parents": "B"}]
    load(home, rows)
    assert [[link.title for link in home.linker().link(text, under=each)] for each in ("B", "NASA")] == [
        ["Sun"],
        ["NASA"],
    ]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("The fair in Springfield drew people from all of Oregon.", "1"),
        ("The fair in Springfield drew people from all of Vermont.", "2"),
        ("We drove from Eugene to Springfield.", "1"),
        ("We drove from Burlington to Springfield.", "2"),
        ("From Eugene they moved to Springfield, Vermont.", "2"),
    ],
)
def test_parents_and_siblings_tell_namesakes_apart(towns, text, wanted):
    assert id_in(towns, text, "Springfield") == dict(ids_in(towns, text))["Springfield"] == wanted


@pytest.fixture(scope="module")
def towns(tmp_path_factory):
    rows = [("OR", "Oregon", ""), ("1", "Springfield", "OR"), ("3", "Eugene", "OR")]
    rows += [("VT", "Vermont", ""), ("2", "Springfield", "VT"), ("4", "Burlington", "VT")]
    return alone(tmp_path_factory.mktemp("towns"), [{"id": a, "name": b, "parents": c} for a, b, c in rows])


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,A,\n2,B,7\n3,C,8\n", "line 3: the parent '7' of '2' is no id of this catalogue"),
        (
            "1,A,2\n2,B,3\n3,C,1\n4,D,1\n",
            "line 2: its parents form a cycle: '1' is under '2' is under '3' is under '1'",
        ),
        ("1,A,\n2,B,2\n", "line 3: its parents form a cycle"),
    ],
)
def test_a_missing_parent_or_a_cycle_is_refused_by_row(illnesses, tmp_path, rows, message):
    path = saved(tmp_path / "a.csv", "id,name,parents\n" + rows)
    assert message in illnesses.error("catalogue", "load", path)
    assert illnesses.current()["id"] == 1


def test_a_long_cycle_is_reported_in_short(tmp_path):
    rows = "".join(f"{n},Row {n},{(n + 1) % 5000}\n" for n in range(5000))
    assert len(refusal_of(saved(tmp_path / "a.csv", "id,name,parents\n" + rows))) < 500
