"""`entity`, `search`, and what a document is about."""

import csv
import json

import pandas as pd
import pytest

from support.catalogues import alone
from support.home import write_lines

FIELDS = ["title", "catalogue_id", "type", "description", "page_id", "qid", "url", "popularity"]
STORY = "Andy Robinson met James Gosling in Jakarta. Gosling likes coffee, said Robinson. Gosling left."


def test_an_entity_has_a_description_other_names_and_related_entities(example):
    found = example.json("entity", "quicksilver")
    assert list(found) == [*FIELDS, "aliases", "related", "catalogue", "parents", "children"]
    assert (found["title"], found["type"]) == ("Mercury (element)", "concept")
    assert "Quicksilver" in found["aliases"]
    assert "Thermometer" in found["related"]
    assert "Did you mean 'Jakarta'" in example.error("entity", "Jakartta")


def test_a_description_is_the_short_one_or_else_the_first_sentence(new_home):
    pages = {
        "Oslo": "{{Short description|Capital of Norway}} It is old.",
        "Acme": "'''Acme''' is in [[Oslo]]. It grew.",
    }
    linker = new_home(pages).linker()
    assert [linker.entity(title).description for title in pages] == ["Capital of Norway", "Acme is in Oslo."]


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("Thermo", "Thermometer"),
        ("j", None),
        ("rossum", "Guido van Rossum"),
        ("gosling james", "James Gosling"),
        ("Indonsia", "Indonesia"),
        ("quicksilver", "Mercury (element)"),
        ("mercury myth", "Mercury (mythology)"),
    ],
)
def test_search_goes_by_prefix_words_or_a_misspelling(example, text, title):
    best = example.json("search", text)[0]
    assert list(best) == [*FIELDS, "catalogue"]
    assert best["title"] == title if title else best["title"].lower().startswith(text)


def test_search_filters_by_type_and_may_find_nothing(example, tmp_path):
    assert [each["title"] for each in example.json("search", "ja", "--type", "person")] == ["James Gosling"]
    assert len(example.json("search", "ja", "--top-k", "2")) == 2
    assert [example.json("search", text) for text in ("", "?!", "qqqqzz", "x" * 10_000)] == [[]] * 4
    assert [alone(tmp_path).linker().search(text)[0].catalogue_id for text in ("cranks", "007")] == ["P3", "007"]


def test_a_documents_entities_are_counted_and_unknown_names_grouped(example):
    result = json.loads(example.ok("link", STORY, "--entities"))
    found = {each["name"]: (each["title"], each["count"]) for each in result["entities"]}
    assert found["James Gosling"] == ("James Gosling", 3)
    assert found["Andy Robinson"] == (None, 2)
    assert result["entities"] == sorted(result["entities"], key=lambda each: -each["salience"])
    assert (result["entities"][0]["name"], result["entities"][-1]["title"]) == ("James Gosling", "Coffee")
    assert result["links"] == json.loads(example.ok("link", STORY))["links"]


def test_a_watch_list_filters_after_everything_has_been_decided(example, tmp_path):
    (watched := tmp_path / "watch.txt").write_bytes(b"\xef\xbb\xbfmercury (element)\r\n\r\nSun\r\n")
    links = json.loads(example.ok("link", "Mercury is the closest planet to the Sun.", "--only", watched))["links"]
    assert [link["title"] for link in links] == ["Sun"]
    watched.write_text("Sun\nJakartta\n")
    assert "line 2: There is no entity" in example.error("link", "A text.", "--only", watched)
    assert "no catalogue" in example.error("link", "A text.", "--only", "catalogue")


def test_a_csv_has_a_row_for_each_link_or_entity_and_text_stays_text(example, tmp_path):
    source, output = write_lines(tmp_path / "news.jsonl", [{"id": "=1+1", "text": STORY}]), tmp_path / "out.csv"
    for options, column, wanted in (
        ((), "mention", ["James Gosling", "Gosling", "Gosling"]),
        (["--entities"], "count", ["3"]),
    ):
        example.ok("link", "--input", source, "--output", output, *options)
        rows = list(csv.DictReader(output.read_text("utf-8-sig").splitlines()))
        assert {row["id"] for row in rows} == {"'=1+1"}
        assert [row[column] for row in rows if row["title"] == "James Gosling"] == wanted
    example.ok(
        "link", "--input", source, "--output", tmp_path / "out.parquet", "--entities", "--top-k", "1", "--explain"
    )
    assert pd.read_parquet(tmp_path / "out.parquet")["entities"][0][0]["type"] == "person"
