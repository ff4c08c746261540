"""A catalogue in an empty home."""

import json
import subprocess
import sys
import tracemalloc

import pytest

from mentionary import Editor, Linker
from mentionary.kb.catalogue import name_index as name_matching
from support.catalogues import PARTS, alone, id_in, ids_in, load, write_catalogue
from support.home import Home, span_of, write_lines


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    return alone(tmp_path_factory.mktemp("parts"))


@pytest.mark.parametrize(
    ("phrase", "wanted"),
    [
        ("hydraulic brake pump", "007"),
        ("Master Cylinders", "007"),
        ("exhaust valves", "P2"),
        ("sensor of crankshaft position", "P3"),
        ("rechargable batery", "P7"),
        ("windscreen wipers", "P6"),
        ("Mongolia", None),
        ("annual general meeting", None),
    ],
)
def test_a_name_is_found_despite_order_inflection_and_spelling(parts, phrase, wanted):
    assert id_in(parts, phrase) == wanted


def test_a_link_has_the_rows_name_address_and_type(parts):
    pump, blade = parts.linker().link("The master cylinder and a windscreen wiper blade failed.")
    assert (pump.title, pump.url, pump.page_id) == ("Hydraulic brake pump", "https://example.org/007", None)
    assert (blade.url, blade.type) == (None, "Spare")
    assert ids_in(parts, "A master cylinder and a windscreen wiper blade.", type="spare") == [(blade.mention, "P6")]


def test_an_abbreviation_means_what_the_text_defines(parts):
    text = "The crankshaft position sensor (CPS) broke. A new CPS is on order."
    assert ids_in(parts, text) == [("crankshaft position sensor", "P3"), ("CPS", "P3"), ("CPS", "P3")]
    assert id_in(parts, "A new CPS is on order.", "CPS") is None


def test_equal_names_are_told_apart_by_description_and_else_by_popularity(parts):
    assert id_in(parts, "Pollen and dust got past the filter into the cabin.", "filter") == "P5"
    assert id_in(parts, "Drain the oil from the sump, and change the filter.", "filter") == "P4"
    assert id_in(parts, "We bought a filter.", "filter") == "P4"
    assert id_in(parts, "Pollen and dust got past the filter.", "filter", method="prior") == "P4"


def test_equal_names_are_told_apart_by_the_rest_of_the_document(tmp_path):
    towns = ("Westmark", "Tarn"), ("Ostvale", "Brill")
    rows = [{"id": f"{land}/Newton", "name": "Newton", "description": f"town in {land}"} for land, _ in towns]
    home = alone(
        tmp_path, rows + [{"id": town, "name": town, "description": f"town in {land}"} for land, town in towns]
    )
    for land, town in towns:
        assert ids_in(home, f"Buses run from {town} to Newton.")[-1] == ("Newton", f"{land}/Newton")


def test_an_example_teaches_a_name_which_helps_similar_phrases(parts, tmp_path):
    home = parts.copy(tmp_path)
    assert id_in(home, "accumulator packs") is None
    Editor.open(home.path).teach("The [[P7|accumulator pack]] is flat.")
    assert [id_in(home, phrase) for phrase in ("accumulator pack", "pack of accumulators")] == ["P7", "P7"]
    assert ids_in(home, "We sell an accumulator pack.") == [("accumulator pack", "P7")]


def test_rules_name_entities_by_id(parts, tmp_path):
    home = parts.copy(tmp_path)
    home.ok("rule", "always", "squeegee", "P6")
    home.ok("rule", "merge", "P4", "P5")
    home.ok("rule", "block", "007")
    text = "A squeegee, a master cylinder, and oil from the sump in the filter."
    assert ids_in(home, text) == [("squeegee", "P6"), ("filter", "P5")]
    assert "P4" in home.error("rule", "always", "strainer", "Filter")


def test_loading_again_says_what_changed_and_keeps_corrections(parts, tmp_path, database_url):
    home = alone(tmp_path, database_url=database_url)
    home.ok("rule", "always", "squeegee", "P6")
    rows = [*PARTS[1:5], PARTS[5] | {"name": "Wiper"}, PARTS[6], {"id": "P8", "name": "Spark plug"}]
    assert "1 added, 1 removed, 1 changed" in load(home, rows)
    assert [link.title for link in home.linker().link("A squeegee, a spark plug, a master cylinder.")] == [
        "Wiper",
        "Spark plug",
    ]
    load(home, rows[::-1])
    assert home.current()["id"] == 3
    assert "Spark plug" in home.ok("diff")
    home.ok("rollback")
    assert id_in(home, "master cylinder") == "007"


def test_a_dry_run_previews_and_publishes_nothing(parts, tmp_path):
    texts = write_lines(tmp_path / "texts.jsonl", [{"text": "One spark plug is wet."}])
    said = load(home := parts.copy(tmp_path), [*PARTS, {"id": "P8", "name": "Spark plug"}], "--dry-run", "--on", texts)
    assert "is wet" in said
    assert home.current()["id"] == 1


def test_it_is_evaluated_calibrated_exported_and_verified(parts, tmp_path):
    home, phrases = parts.copy(tmp_path), {"exhaust valves": "P2", "crank sensors": "P3", "brake pump": "P7"}
    documents = [
        {"text": text, "links": [dict(zip(("start", "end"), span_of(text, phrase), strict=True), catalogue_id=wanted)]}
        for number in range(20)
        for phrase, wanted in phrases.items()
        for text in [f"Order {number} is for {phrase}."]
    ]
    gold = write_lines(tmp_path / "gold.jsonl", documents)
    assert home.json("evaluate", gold)[0]["accuracy"] == pytest.approx(2 / 3)
    home.ok("calibrate", gold)
    home.ok("cleanup", "--keep", "1")
    home.ok("verify")
    home.ok("export", tmp_path / "shipped")
    assert Linker.open(tmp_path / "shipped").link("A crank sensor.") == home.linker().link("A crank sensor.")


def test_french_names_are_found_in_their_inflections(tmp_path):
    rows = [{"id": "1", "name": "Conducteur de chevaux"}, {"id": "2", "name": "Ingénieur électricien"}]
    home = alone(tmp_path, rows, "--language", "FR")
    assert [id_in(home, phrase) for phrase in ("conducteurs de cheval", "ingenieures electriciennes")] == ["1", "2"]
    assert "no code of a language" in home.error("catalogue", "load", home.folder / "catalogue.csv", "--language", "?")


def test_it_needs_nothing_of_the_build_extra(tmp_path):
    script = (
        "import json, sys\n"
        "sys.modules.update(dict.fromkeys(['indexed_bzip2', 'distributed', 'sklearn', 'scipy', 'onnxruntime']))\n"
        "from mentionary import Editor, Linker\n"
        "Editor.open(sys.argv[1]).load_catalogue(sys.argv[2])\n"
        "print(json.dumps([link.catalogue_id for link in Linker.open(sys.argv[1]).link('A crank sensor.')]))"
    )
    arguments = Home(tmp_path).path, write_catalogue(tmp_path / "parts.csv", PARTS)
    assert json.loads(subprocess.check_output([sys.executable, "-c", script, *arguments])) == ["P3"]


@pytest.mark.parametrize("name", ["!!!", "😀", "x" * 500, "word " * 40, "=1+1", "東京"])
def test_an_odd_name_loads_and_is_found_by_its_id(tmp_path, name):
    linker = alone(tmp_path, [{"id": "odd", "name": name}]).linker()
    assert linker.entity("odd").title == name.strip()
    assert len(linker.link(name, [(0, len(name))], explain=True, top_k=2, entities=True).links) == 1


def test_a_number_or_a_letter_is_not_spotted_as_a_name(tmp_path):
    home = alone(tmp_path, [{"id": "1", "name": "Front axle", "aliases": "1|F"}])
    assert ids_in(home, "Order 1 front axle of grade F.") == [("front axle", "1")]


def test_memory_does_not_grow_with_uses_times_namesakes(tmp_path):
    rows = [{"id": str(row), "name": "Filter", "description": f"For model{row} engines"} for row in range(256)]
    linker = alone(tmp_path, rows).linker()
    tracemalloc.start()
    links = linker.link("Filter, " * 8000 + "Filter for model77.", threshold=0).links
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (len(links), links[-1].catalogue_id, peak < 100 << 20) == (8001, "77", True)


def test_matching_in_parts_changes_no_score(tmp_path, monkeypatch):
    linker, text = alone(tmp_path).linker(), "The oil Filter, a crank sensor, the exhaust valves and a cabin Filter."
    expected = linker.link(text, top_k=3).links
    monkeypatch.setattr(name_matching, "_QUERIES_AT_ONCE", 1)
    assert (linker.link(text, top_k=3).links, len(expected)) == (expected, 4)
