"""Catalogues by name, side by side."""

import random

import pytest

from mentionary import Editor
from support.catalogues import alone, load, write_catalogue
from support.home import Home, span_of

CLIENTS = [{"id": "1", "name": "Pellam Pumps"}, {"id": "2", "name": "Okonkwo Freight"}]
PRODUCTS = [{"id": "1", "name": "Turbo Whisk"}, {"id": "9", "name": "Quiet Kettle"}]
TEXT = "We sold Pellam Pumps a Turbo Whisk and a Quiet Kettle."


def found(home, text=TEXT, **options):
    return [(link.catalogue, link.catalogue_id) for link in home.linker().link(text, **options)]


def refusal(home, rows, *options):
    return home.error("catalogue", "load", write_catalogue(home.folder / "other.csv", rows), *options)


def test_each_is_loaded_listed_and_removed_by_itself(tmp_path):
    home = alone(tmp_path, CLIENTS)
    assert "Ids that the catalogue default has too: 1" in load(home, PRODUCTS, "--name", "Products")
    assert found(home) == found(home, only="catalogue") == [("default", "1"), ("products", "1"), ("products", "9")]
    assert "0 added, 1 removed, 0 changed" in load(home, PRODUCTS[:1], "--name", "products")
    assert [(each["name"], each["rows"]) for each in home.json("catalogue", "list")] == [
        ("default", 2),
        ("products", 1),
    ]
    assert home.json("diff")["changes"]["catalogue rows removed"]["some"] == ["products:9: Quiet Kettle"]
    assert "one language" in refusal(home, PRODUCTS, "--name", "products", "--language", "fr")
    assert "cannot name a catalogue" in refusal(home, PRODUCTS, "--name", "a:b")
    home.ok("catalogue", "remove")
    assert found(home) == [("products", "1")]
    assert "with one of products" in home.error("catalogue", "remove")
    home.ok("rollback")
    home.ok("export", tmp_path / "export")
    assert Home(tmp_path, home=tmp_path / "export").json("catalogue", "list") == home.json("catalogue", "list")
    assert found(home) == [("default", "1"), ("products", "1")]


def test_a_shared_id_needs_its_catalogues_name_and_corrections_keep_their_row(tmp_path):
    home = alone(tmp_path, CLIENTS)
    home.ok("rule", "always", "the pump people", "1")
    load(home, PRODUCTS, "--name", "products")
    for command in ["entity"], ["rule", "always", "the whisk"], ["link", TEXT, "--under"]:
        assert "Give default:1 or products:1" in home.error(*command, "1")
    home.ok("rule", "always", "the whisk", "products:1")
    start, end = span_of(text := "Our mixer hums.", "mixer")
    label = {"start": start, "end": end, "catalogue_id": "1", "catalogue": "products"}
    Editor.open(home.path).teach({"text": text, "links": [label]})
    assert found(home, "Ask the pump people for the whisk.") == [("default", "1"), ("products", "1")]
    assert found(home, text) == found(home, only=["products:1"]) == [("products", "1")]
    assert found(home, only=["default:1", "9"]) == [("default", "1"), ("products", "9")]


def test_one_row_in_two_catalogues_is_refused_and_a_rule_follows_it_when_it_moves(tmp_path):
    home = alone(tmp_path, CLIENTS)
    home.ok("rule", "always", "the pump people", "1")
    assert "default and clients would both have the id '1'" in refusal(home, CLIENTS, "--name", "clients")
    home.ok("catalogue", "remove")
    load(home, CLIENTS, "--name", "clients")
    load(home, PRODUCTS)
    assert found(home, "Ask the pump people.") == [("clients", "1")]
    assert "Give another --name" in refusal(home, [{"id": "clients:2", "name": "Spoon"}])


def test_only_one_may_claim_an_entity_of_the_wiki(example, tmp_path):
    home = example.copy(tmp_path)
    load(home, [{"id": "C1", "name": "NASA", "wikipedia": "NASA"}], "--name", "clients")
    said = refusal(home, [{"id": "F1", "name": "NASA", "wikipedia": "NASA", "type": "agency"}], "--name", "fixes")
    assert "clients as clients:C1, and fixes as fixes:F1" in said
    load(home, [{"id": "F2", "name": "Sun", "wikipedia": "Sun", "type": "star"}], "--name", "fixes")
    assert found(home, "NASA watches the Sun.", only="catalogue") == [("clients", "C1"), ("fixes", "F2")]


def test_a_large_popular_list_leaves_a_small_one_its_scores(tmp_path):
    home, text = alone(tmp_path, [{"id": "1", "name": "Target"}]), "We met Target and their target group."
    before = [link.score for link in home.linker().link(text, threshold=0)]
    towns = [{"id": f"T{n}", "name": f"Town {n}", "description": "a target", "popularity": 1e6} for n in range(2000)]
    load(home, towns, "--name", "towns")
    assert [link.score for link in home.linker().link(text, threshold=0)] == pytest.approx(before, abs=0.03) != []


@pytest.mark.parametrize("has_wiki", [False, True])
def test_any_run_of_loads_gives_the_file_that_a_first_load_gives(example, tmp_path, has_wiki):
    draw = random.Random(1)
    words = ["St.", "Paul", "colour", "Zoë", "Valve", "valve", "Corp.", "α", "Sun", "the", "1999", "-", "Okonkwo,"]

    def text(most):
        return " ".join(draw.choices(words, k=draw.randint(1, most)))

    def row(id):
        kind, page = draw.choice(["", "", "person", "Spare"]), draw.choice(["", "", "", "Nowhere"])
        details = {"description": text(6) * draw.randint(0, 1), "type": kind, "wikipedia": page}
        return {
            "id": id,
            "name": text(3),
            "aliases": f"{text(2)}|{text(3)}",
            "popularity": draw.randint(0, 9),
        } | details

    edited, fresh = (example.copy(tmp_path / name) if has_wiki else Home(tmp_path / name) for name in "ab")
    tables = {"a": {}, "b": {}}
    for name in "abab":
        tables[name] = {id: own for id, own in tables[name].items() if draw.random() < 0.8}
        tables[name] |= {id: row(id) for id in (f"{name}{n}" for n in draw.sample(range(40), 15))}
        load(edited, tables[name].values(), "--name", name)
    for name in "ba":
        load(fresh, tables[name].values(), "--name", name)
    load(fresh, [row("z")], "--name", "z")
    with pytest.MonkeyPatch.context() as patch:  # no row is taken from an earlier file
        patch.setattr(
            "mentionary.kb.catalogue.catalogue_compiler._twins", lambda kb, given, *_: 0 * given.table["key"] - 1
        )
        fresh.ok("catalogue", "remove", "--name", "z")
    assert edited.current()["catalogue"] == fresh.current()["catalogue"]
