import random

import pytest

from support.dumps import TOPICS, id_of, topical_pages, topical_sentence, write_dump
from support.home import labelled, span_of, write_lines

BAND = [
    "Java released a second album and went on tour with a new drummer.",
    "The band Java mixes accordion with rap on stage.",
    "Fans cheered as Java played a concert of old songs.",
]
UNSEEN = "The drummer of Java sang two songs at the concert."
OTHERS = ["In orbit, Mercury has a crater.", "The Jaguar has a luxury engine, like Topic 3."]


@pytest.fixture
def home(topical, tmp_path):
    return topical.copy(tmp_path)


def links(home, text, **options):
    return home.linker().link(text, top_k=5, **options).links


def test_three_examples_stand_against_thousands_and_nothing_else_moves(home):
    assert home.json("show", "Java")["senses"][0]["links"] > 1500
    models, others = home.stored(), [links(home, text) for text in OTHERS]
    home.teach("Java", "Java (band)", BAND)

    (link,) = links(home, UNSEEN, explain=True)
    assert (link.title, link.page_id, link.explanation.source) == ("Java (band)", None, "examples")
    chance, linker = random.Random(2), home.linker()
    for entity in [*TOPICS][:2] * 50:
        text = topical_sentence(chance, entity, "Java")
        assert linker.link(text, [span_of(text, "Java")]).links[0].title == entity
    assert home.stored() == models
    assert [links(home, text) for text in OTHERS] == others
    assert (home.current()["kind"], home.current()["models_trained"], home.current()["models_reused"]) == (
        "update",
        1,
        2,
    )


def test_an_entity_of_the_wiki_becomes_a_sense(home):
    home.teach("Java", "jaguar_Cars", BAND)
    assert (links(home, UNSEEN)[0].title, links(home, UNSEEN)[0].page_id) == ("Jaguar Cars", id_of("Jaguar Cars"))


def test_a_new_phrase_is_spotted(home):
    home.teach("Big Cat Motors", "Jaguar Cars", ["Big Cat Motors makes saloons."])
    assert [(link.mention, link.title) for link in links(home, "I like big cat motors.")] == [
        ("big cat motors", "Jaguar Cars")
    ]


def test_a_use_can_be_nil(home):
    home.teach("Java", None, BAND)
    assert links(home, UNSEEN) == ()
    assert home.title(UNSEEN, "Java", threshold=0) is None
    assert home.title("The Java compiler", "Java") == "Java (language)"


def test_an_example_corrects_its_own_sentence_whatever_the_wiki_says(home):
    text = "The Java compiler makes bytecode for the runtime."
    home.teach("Java", "Java (island)", [text])
    assert home.title(text, "Java") == "Java (island)"


def test_examples_outrank_coreference(example, tmp_path):
    home, text = example.copy(tmp_path), "James Gosling fed the goose. Its little Gosling swam in the pond."
    spans = [(40, 47)]
    assert links(home, text, spans=spans)[0].title == "James Gosling"
    home.teach("Gosling", "Young goose", ["The goose led her Gosling to the pond.", "A little Gosling swam."])
    assert links(home, text, spans=spans)[0].title == "Young goose"


def test_a_named_mention_takes_only_its_spans_and_none_takes_all(home):
    rows = [labelled(BAND[0], "Java", "Java (band)"), labelled("Mercury sang.", "Mercury", "Freddie Mercury")]
    path = write_lines(home.folder / "both.jsonl", [*rows, labelled("Jaguar roared.", "Jaguar", None)])
    assert "Left 2 spans" in home.ok("retrain", "JAVA", "--examples", path)
    assert home.json("show", "Mercury")["examples"] == []
    home.ok("retrain", "--examples", path)
    assert (home.current()["id"], home.current()["models_trained"]) == (3, 2)
    assert "Nothing changed" in home.ok("retrain", "--examples", path)
    assert "Nothing changed" in home.ok("retrain", "Java")


def test_forgetting_every_example_gives_the_wikis_answers_back(home):
    before = links(home, UNSEEN)
    home.teach("Java", "Java (band)", BAND)
    ids = [example["id"] for example in home.json("show", "Java")["examples"]]
    home.ok("retrain", "--forget", ids[0])
    assert [example["active"] for example in home.json("show", "Java")["examples"]] == [False, True, True]
    assert f"no active example {ids[0]}" in home.error("retrain", "--forget", ids[0])
    home.ok("retrain", "Java", "--forget", ids[1], "--forget", ids[2])
    assert links(home, UNSEEN) == before


def test_a_newer_title_for_a_span_replaces_the_older(home):
    home.teach("Java", "Java (bnad)", BAND)
    home.teach("Java", "Java (band)", BAND)
    assert [candidate.title for candidate in links(home, UNSEEN)[0].candidates if "(b" in candidate.title] == [
        "Java (band)"
    ]


GOOD = '{"text": "Java sang.", "links": [{"start": 0, "end": 4, "title": "Java (band)"}]}'


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{broken", "not valid JSON"),
        ("1", "nothing is marked"),
        ('{"text": "Java"}', '"links" is missing'),
        (GOOD.replace(', "title": "Java (band)"', ""), "For NIL, the title is null"),
        (GOOD.replace("4", "40"), "out of range"),
        (GOOD.replace("4", "4.5"), "whole numbers"),
        (GOOD.replace("4", "3"), "cuts through a word"),
        (GOOD.replace("0", "1"), "cuts through a word"),
        (GOOD.replace("Java sang", "?!?! sang"), "a mention has 1 to 16 words"),
        (GOOD.replace("sang", "\\u0000"), "U+0000"),
        (GOOD.replace("(band)", "[band]"), "cannot be the title"),
        (GOOD.replace("Java (band)", "Mercury"), "a disambiguation page"),
        (GOOD.replace("band", "other"), "has another title in"),
    ],
)
def test_a_refused_file_names_its_line_and_changes_nothing(example, tmp_path, line, cause):
    home = example.copy(tmp_path)
    (path := tmp_path / "bad.jsonl").write_text(f"{GOOD}\n\n{line}\n")
    before = home.stored("**/*.*")
    error = home.error("retrain", "--examples", path)
    assert "bad.jsonl, line 3: " in error
    assert cause in error
    assert home.stored("**/*.*") == before


def test_a_file_as_windows_saves_it_teaches_the_same(example, tmp_path):
    home = example.copy(tmp_path)
    (path := tmp_path / "a.jsonl").write_text(GOOD)
    home.ok("retrain", "--examples", path)
    path.write_bytes(f"\r\n{GOOD.replace('text', 'Text')}\r\n\r\n".encode("utf-8-sig"))
    assert "Nothing changed" in home.ok("retrain", "--examples", path)


def test_mistakes_in_what_to_retrain(example, tmp_path):
    (path := tmp_path / "a.jsonl").write_text(GOOD)
    assert "nothing to retrain" in example.error("retrain")
    assert "does not know 'Zork'" in example.error("retrain", "Zork")
    assert "None of the 1 spans" in example.error("retrain", "Mars", "--examples", path)
    assert "does not know 'Zork'" in example.error("show", "Zork")


def test_a_refresh_keeps_the_examples_and_follows_their_pages(new_home):
    pages = topical_pages(100) | {"Old name": "A page."}
    home = new_home(pages)
    home.teach("Java", "Java (band)", BAND)
    home.teach("Zork", "Old name", ["We played Zork."])
    pages |= {"Java (band)": "It gained a page.", "New name": "It moved.", "Old name": "Another page took its title."}
    ids = {"New name": id_of("Old name"), "Old name": 5}
    home.ok("build", write_dump(home.folder / "newer.xml", pages, ids=ids))
    assert (links(home, UNSEEN)[0].title, links(home, UNSEEN)[0].page_id) == ("Java (band)", id_of("Java (band)"))
    assert home.title("Zork", "Zork") == "New name"
