"""A catalogue on top of a wiki."""

import csv

import pytest

from mentionary import Editor
from mentionary.core.options import METHODS
from support.catalogues import alone, id_in, ids_in, load
from support.dumps import id_of, write_dump
from support.needs import EXAMPLE

CLIENTS = list(csv.DictReader((EXAMPLE / "clients.csv").read_text().splitlines()))
PAGES = {"Acme": "A firm in [[Oslo]].", "Oslo": "A city, with [[Acme]].", "Bergen": "[[Acme]] left [[Oslo]]."}


@pytest.fixture(scope="module")
def clients(example, tmp_path_factory):
    load(home := example.copy(tmp_path_factory.mktemp("clients")), CLIENTS)
    return home


@pytest.mark.parametrize("method", METHODS)
def test_every_link_to_a_catalogued_entity_has_its_id(clients, method):
    for link in clients.linker().link("NASA flew. Then the space agency rested.", method=method, top_k=1):
        assert (link.title, link.catalogue_id, link.candidates[0].catalogue_id) == ("NASA", "C-002", "C-002")
        assert link.url == "https://en.wikipedia.org/wiki/NASA"
    assert len(ids_in(clients, "NASA flew. Then the space agency rested.", method=method)) == 2


def test_a_new_entity_is_spotted_and_takes_part_in_coreference(clients):
    assert ids_in(clients, "Ada Okonkwo resigned. Ms Okonkwo gave no reason.") == [
        ("Ada Okonkwo", "C-003"),
        ("Okonkwo", "C-003"),
    ]


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("Mercury is the closest planet to the Sun.", "Mercury (planet)"),
        ("The broken thermometer leaked toxic mercury.", "Mercury (element)"),
        ("Mercury delivers our parcels by van.", "Mercury Couriers"),
        ("Mercury had a good year. Mercury Couriers was founded long ago.", "Mercury Couriers"),
    ],
)
def test_a_new_entity_competes_with_the_wikis_senses_by_its_description(clients, text, title):
    assert next(link.title for link in clients.linker().link(text) if link.mention.lower() == "mercury") == title


def test_links_that_the_catalogue_does_not_touch_stay_the_same(clients, example):
    text = "James Gosling wrote a compiler for Java."
    assert clients.linker().link(text).links == example.linker().link(text).links


def test_loading_names_look_alikes_and_titles_that_the_wiki_lacks(example, tmp_path):
    rows = [
        {"id": "1", "name": "Jakarta"},
        {"id": "2", "name": "Zork", "wikipedia": "Zork (firm)"},
        {"id": "3", "name": "Our star", "wikipedia": "https://en.wikipedia.org/wiki/Sun"},
        {"id": "4", "name": "Quick silver", "wikipedia": "Quicksilver"},
    ]
    said = load(home := example.copy(tmp_path), rows)
    assert "1: Jakarta looks like Jakarta" in said
    assert "2: the wiki has no article 'Zork (firm)'" in said
    assert [home.json("entity", each)["title"] for each in "234"] == ["Zork", "Sun", "Mercury (element)"]


def test_examples_and_rules_name_its_entities_and_removal_is_undone(clients, tmp_path):
    home = clients.copy(tmp_path)
    Editor.open(home.path).teach("[[C-001|The Wings]] lost a box.")
    home.ok("rule", "always", "the boss", "C-003")
    text = "The Wings lost a box. So said the boss of NASA."
    wanted = [("The Wings", "C-001"), ("the boss", "C-003"), ("NASA", "C-002")]
    assert ids_in(home, text) == wanted
    home.ok("catalogue", "remove")
    assert ids_in(home, text)[-1] == ("NASA", None)
    load(home, CLIENTS)
    assert ids_in(home, text) == wanted


def test_it_survives_a_refresh_and_follows_a_page_move(new_home):
    home = new_home(PAGES)
    load(home, [{"id": "A", "name": "Acme", "aliases": "ACM", "wikipedia": "Acme"}, {"id": "Z", "name": "Zork Mills"}])
    moved = {title.replace("Acme", "Apex"): text.replace("Acme", "Apex") for title, text in PAGES.items()}
    home.ok("build", write_dump(home.folder / "next.xml", moved, ids={"Apex": id_of("Acme")}))
    assert [(link.title, link.catalogue_id) for link in home.linker().link("Both ACM and Zork Mills grew.")] == [
        ("Apex", "A"),
        ("Zork Mills", "Z"),
    ]
    home.ok("cleanup", "--keep", "1")
    home.ok("verify")


def test_a_wiki_can_be_built_under_a_catalogue_that_stood_alone(new_home):
    home = new_home()
    alone(home.folder, [{"id": "A", "name": "Acme Ltd", "wikipedia": "Acme"}])
    home.ok("build", write_dump(home.folder / "dump.xml", PAGES))
    assert (home.title("Acme", "Acme"), id_in(home, "Acme")) == ("Acme", "A")
