"""`find` and `top`, unknown names, and the archive as the input of other commands."""

import random
import shutil
from collections import Counter

import pandas as pd
import pytest

from mentionary import Editor, MentionaryError, Rule
from mentionary.archive import adding
from mentionary.archive.name_forms import form_of
from support.archives import STORIES, archive_of, ids, with_stories
from support.catalogues import alone, load

NAMES = "NASA", "Jakarta", "Rome", "James Gosling", "Sumatra", "Venus", "coffee"


def unknown(home, *options):
    return {row["name"]: row for row in home.json("archive", "top", "--unknown", *options)}


def test_the_answers_are_what_counting_the_results_gives(home, monkeypatch):
    monkeypatch.setattr(adding, "FILE_BYTES", 1)
    chance, archive = random.Random(0), archive_of(home)
    stories = [
        {"id": number, "date": f"2005-0{chance.randrange(1, 4)}-{chance.randrange(10, 29)}"}
        | {"text": " ".join(f"We like {name}." for name in chance.choices(NAMES, k=chance.randrange(5)))}
        for number in range(90)
    ]
    for first in range(0, 90, 30):
        archive.add(stories[first : first + 30])
    results = home.linker().link_many(stories, entities=True)
    entities = [{each.title: each for each in result.entities} for result in results]

    def counted(is_wanted):
        own = [found for story, found in zip(stories, entities, strict=True) if is_wanted(story, found)]
        documents = Counter(title for found in own for title in found)
        return {
            title: (count, sum(found[title].count for found in own if title in found))
            for title, count in documents.items()
        }

    def listed(frame):
        assert frame["documents"].is_monotonic_decreasing
        return {row.title: (row.documents, row.mentions) for row in frame.itertuples()}

    everything = counted(lambda *_: True)
    assert listed(archive.top()) == everything
    assert listed(archive.top(since="2005-02", until="2005-02")) == counted(lambda story, _: "-02-" in story["date"])
    assert listed(archive.top(with_="NASA")).items() ^ counted(lambda _, found: "NASA" in found).items() == {
        ("NASA", everything["NASA"])
    }
    assert set(archive.top(type="place,person")["title"]) == {"Jakarta", "Rome", "Sumatra", "James Gosling"}

    found = archive.find("rome", "https://en.wikipedia.org/wiki/NASA", until="2005-03-20")
    expected = [
        (
            story["date"],
            story["id"],
            own["Rome"].count + own["NASA"].count,
            max(own["Rome"].salience, own["NASA"].salience),
        )
        for story, own in zip(stories, entities, strict=True)
        if {"Rome", "NASA"} <= own.keys() and story["date"] <= "2005-03-20"
    ]
    assert [(str(row.date.date()), row.id, row.count, row.salience) for row in found.itertuples()] == sorted(expected)[
        ::-1
    ]
    months = archive.timeline("NASA", by="month")
    assert (len(months), months["documents"].sum(), months["mentions"].sum()) == (3, *everything["NASA"])
    quality = archive.quality(by="year").iloc[0]
    assert quality["links"] == sum(quality["scores"]) == sum(count for _, count in everything.values())


def test_the_commands_print_tables_and_json(filled):
    (found,) = filled.json("archive", "find", "James Gosling")
    assert list(found) == ["id", "date", "count", "salience", "snippet"]
    assert (found["date"], found["count"]) == ("2005-01-03", 2)
    assert found["snippet"].startswith("[James Gosling] flew")
    assert "2005-01-03" in filled.ok("archive", "find", "Jakarta", "--since", "2005")
    assert filled.ok("archive", "find", "Venus") == "Nothing was found.\n"
    (first,) = filled.json("archive", "top", "--type", "organisation", "--top-k", "1")
    entity = filled.json("entity", "NASA")
    assert {name for name in entity if first.get(name) != entity[name]} == {"aliases", "related", "parents", "children"}
    assert (first["documents"], first["mentions"]) == (2, 2)
    assert "Did you mean 'Jakarta'" in filled.error("archive", "find", "Jakrata")
    assert "is ambiguous" in filled.error("archive", "top", "--since", "01/02/2005")
    assert "before it starts" in filled.error("archive", "top", "--since", "2006", "--until", "2005")
    assert "no type" in filled.error("archive", "top", "--type", "ship")


def test_an_entity_stands_for_all_under_it(filled):
    rows = [{"id": "W", "name": "World"}, {"id": "I", "name": "Indonesia", "wikipedia": "Indonesia", "parents": "W"}]
    load(filled, [*rows, {"id": "J", "name": "Jakarta", "wikipedia": "Jakarta", "parents": "I"}])
    assert ids(filled.json("archive", "find", "W")) == ids(filled.json("archive", "find", "Indonesia")) == ["b", "a"]
    assert filled.json("archive", "find", "Indonesia", "--exact") == []
    assert {row["title"] for row in filled.json("archive", "top", "--with", "W")} == {"James Gosling", "NASA"}


def test_titles_ids_and_texts_stay_text(tmp_path):
    name, id = "O'Brien $first Ltd", "x'); DROP TABLE mentions; --"
    home = alone(tmp_path, [{"id": id, "name": name, "type": "a') OR true --"}])
    with_stories(home, [{"id": id, "text": f"We met {name} today; $1 ? \0"}, {"id": "other", "text": "Nothing."}])
    assert ids(home.json("archive", "find", name)) == ids(home.json("archive", "find", id)) == [id]
    assert [row["catalogue_id"] for row in home.json("archive", "top", "--type", "a') OR true --")] == [id]
    home.ok("archive", "remove", id)
    assert [result.id for result in archive_of(home).links()] == ["other"]


@pytest.mark.parametrize(
    "spellings",
    [
        ("Kelvor Corp", "KELVOR CORPORATION", "Kelvor's", "Kelvor, Inc.", "the Kelvor Co"),
        ("Kel-Vor Intl", "Kelvor International Ltd", "Kel Vor International"),
        ("Mr. José Q. Zorn", "Jose Zorn"),
        ("Zorn & Kelvor", "Zorn and Kelvor and Co"),
    ],
)
def test_spellings_have_one_form(spellings):
    assert len({form_of(each, "en") for each in spellings}) == 1
    assert form_of(spellings[0], "en") != form_of(spellings[0] + " Mining", "en")


def test_short_forms_and_acronyms_join_their_names_under_ids_that_stay(home):
    before = unknown(with_stories(home, STORIES[3:4]))
    assert set(before) == {"Mr Zorblatt", "KQI"}
    after = unknown(with_stories(home))
    assert {name: row["documents"] for name, row in after.items()} == {
        "Quentin Zorblatt": 3,
        "Kelvor Quantum Institute": 2,
    }
    assert [row["unknown_id"] for row in after.values()] == [
        before[name]["unknown_id"] for name in ("Mr Zorblatt", "KQI")
    ]

    others = (
        "We met Ada Zorblatt.",
        "We met Ann Smith, and then Smith left.",
        "We met Smith.",
        "We saw the Kite Quay Inn (KQI).",
    )
    with_stories(home, [STORIES[3] | {"text": STORIES[3]["text"] + " Really."}, *({"text": each} for each in others)])
    grown = unknown(home)
    assert all(grown[name] == row for name, row in after.items())
    assert {"Ada Zorblatt", "Ann Smith", "Smith", "Kite Quay Inn"} <= grown.keys()
    id = after["Quentin Zorblatt"]["unknown_id"]
    assert ids(home.json("archive", "find", id, "Jakarta")) == ["a"]
    assert "James Gosling" in home.ok("archive", "top", "--with", id)


def test_a_name_that_is_new_in_the_last_week_is_rising(home):
    days = pd.date_range("2005-01-01", "2005-02-09")
    stories = [
        {"id": str(day), "date": day, "text": "We met Ann Kelvor." + " We met Bo Zorblatt." * (day >= days[-3])}
        for day in days
    ]
    (archive := archive_of(home)).add(stories)
    assert archive.top(unknown=True)["name"].tolist() == ["Ann Kelvor", "Bo Zorblatt"]
    assert archive.top(unknown=True, rising=True)[["name", "documents", "expected"]].values.tolist() == [
        ["Bo Zorblatt", 3, 0]
    ]
    assert archive.quality(by="month")["nil_share"].tolist() == [1, 1]


def test_one_step_makes_an_unknown_name_a_row(filled):
    names = unknown(filled)
    institute, person = (names[name]["unknown_id"] for name in ("Kelvor Quantum Institute", "Quentin Zorblatt"))
    assert "in 2 of 5 documents" in filled.ok("archive", "promote", institute, "--dry-run", "--on", "archive")
    filled.ok("archive", "promote", institute, "--type", "organisation")
    archive_of(filled).promote(person)
    load(filled, [{"id": "1", "name": "Some client"}])
    assert filled.json("archive", "relink")["changed"] == ["a", "b", 7, "e"]
    assert unknown(filled) == {}
    assert ids(filled.json("archive", "find", institute)) == [7, "b"]
    assert filled.json("entity", institute)["aliases"] == ["KQI"]
    assert "no unknown name" in filled.error("archive", "promote", institute)


def test_a_never_rule_takes_a_name_off_the_unknown_ones(filled):
    assert "Kelvor Quantum Institute" in (before := unknown(filled))
    filled.ok("rule", "never", "Kelvor Quantum Institute")
    filled.ok("archive", "relink")
    assert set(unknown(filled)) == set(before) - {"Kelvor Quantum Institute"} | {"KQI"}  # which one story has alone


def test_it_is_a_corpus_and_the_input_of_previews_and_suggestions(filled):
    path = filled.folder / "stories.jsonl"
    for source in "archive", filled.path / "archive":
        assert filled.run("suggest", source)[:2] == filled.run("suggest", path)[:2]
        assert "Jakarta" in filled.ok("rule", "never", "Jakarta", "--dry-run", "--on", source)
    edit = Editor.open(filled.path).add_rules(Rule("never", "NASA"), dry_run=True)
    assert edit.preview(archive_of(filled).documents())["documents_changed"] == 2
    for source in "archive", path:  # a copy is named by its texts
        filled.ok("plan", "--corpus", source)
        assert len(list((filled.path / "inputs").glob("*.parquet"))) == 1


def test_an_archive_that_is_made_anew_is_not_answered_from_memory(filled):
    archive = archive_of(filled)
    assert len(archive.find("NASA")) == 2
    shutil.rmtree(filled.path / "archive")
    with pytest.raises(MentionaryError, match="There is no archive"):
        archive.find("NASA")
    assert len(archive_of(with_stories(filled, STORIES[:2])).find("NASA")) == len(archive.find("NASA")) == 1
