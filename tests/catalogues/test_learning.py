"""A catalogue learns from unlabelled texts, and from texts that mark every mention."""

import random
from functools import partial
from itertools import starmap

import pytest

from mentionary import Editor
from mentionary.build.executor.parts_on_workers import run_parts
from mentionary.settings import Settings
from mentionary.updates.catalogues.learning import lessons
from support.catalogues import alone, id_in, ids_in, load, write_catalogue
from support.home import Home, write_lines

TOWNS = ["Tarnby", "Brillow", "Ostvale", "Westmark", "Kelderby", "Norvik"]
PEOPLE = ["Quill", "Brandt", "Okoro", "Lindqvist", "Marsden", "Pryor"]
ROWS = [
    *({"id": name, "name": name} for name in (*TOWNS, "Hartwell")),
    {"id": "mill", "name": "Newton", "aliases": "Newton Mills"},
    {"id": "port", "name": "Newton", "aliases": "Newton Quay"},
    {"id": "GLR", "name": "Great Lakes Region"},
]
PERSON = "The plan is sound, Hartwell said on the day."


def stories():
    chance = random.Random(0)
    for number in range(120):
        one, other = chance.sample(TOWNS, 2)
        sentences = [f"They drove from {one} to the town of {other} in {1900 + number}."]
        sentences += [f"It is fine, {name} said of it." for name in chance.sample(PEOPLE, 3)]
        sentences += [
            ["They met Anna Hartwell there.", "It is late, Hartwell said of it."][number % 2],
            ["The looms weave wool at Newton Mills.", "The trawlers land herring at Newton Quay."][number % 10]
            if number % 10 < 2
            else "",
            "It rained on the Great Lakes Region (GLR) then." if number % 20 == 5 else "",
        ]
        yield {"text": " ".join(sentences)}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return write_lines(tmp_path_factory.mktemp("corpus") / "stories.jsonl", list(stories()))


@pytest.fixture(scope="module")
def taught(tmp_path_factory, corpus):
    home = alone(tmp_path_factory.mktemp("taught"), ROWS)
    assert ids_in(home, PERSON) == [("Hartwell", "Hartwell")]
    return home, load(home, ROWS, "--corpus", corpus)


def test_it_learns_to_distrust_a_name_and_says_so(taught):
    home, said = taught
    assert ids_in(home, PERSON) == []
    assert ids_in(home, "They like Norvik.") == [("Norvik", "Norvik")]
    distrusted = next(line for line in said.splitlines() if "distrust" in line)
    assert ("Hartwell" in distrusted, any(name in distrusted for name in TOWNS)) == (True, False)


def test_it_learns_short_names_and_the_words_that_tell_namesakes_apart(taught):
    home, said = taught
    assert ids_in(home, "It snows in the GLR.") == [("GLR", "GLR")]
    assert "GLR for Great Lakes Region" in said
    assert id_in(home, "Wool and looms made Newton rich.", "Newton") == "mill"
    assert id_in(home, "Herring and trawlers made Newton rich.", "Newton") == "port"


def test_a_reload_remembers_the_corpus_through_a_cleanup_and_a_rollback_undoes_it(taught, tmp_path):
    home = taught[0].copy(tmp_path)
    assert "Nothing changed" in load(home, ROWS)
    home.ok("cleanup", "--keep", "2")
    assert "Hartwell" in load(home, [*ROWS[1:], {"id": "Ulvan", "name": "Ulvan"}]).partition("distrust")[2]
    assert ids_in(home, f"{PERSON} They like Ulvan.") == [("Ulvan", "Ulvan")]
    home.ok("rollback", "--to", "1")
    assert ids_in(home, PERSON) == [("Hartwell", "Hartwell")]


def test_an_adopted_catalogue_keeps_what_its_makers_corpus_taught(taught, tmp_path):
    taught[0].ok("export", tmp_path / "export")
    (home := Home(tmp_path)).ok("adopt", tmp_path / "export")
    load(home, [*ROWS[1:], {"id": "Ulvan", "name": "Ulvan"}])
    assert ids_in(home, f"{PERSON} They like Ulvan.") == [("Ulvan", "Ulvan")]
    assert id_in(home, "Herring and trawlers made Newton rich.", "Newton") == "port"


def test_build_and_python_learn_the_same(taught, corpus, tmp_path):
    wanted = taught[0].snapshot().kb.catalogue.fingerprint
    built, by_python = alone(tmp_path / "built", ROWS), Home(tmp_path / "python")
    assert built.json("build", "--corpus", corpus)["release"] == 2
    Editor.open(by_python.path).load_catalogue(write_catalogue(tmp_path / "catalogue.csv", ROWS), corpus=corpus)
    assert [each.snapshot().kb.catalogue.fingerprint for each in (built, by_python)] == [wanted] * 2


def test_parts_on_workers_teach_what_one_process_does(taught, corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(lessons, "_TEXTS_A_PART", 25)
    home, said = taught[0].copy(tmp_path), []
    release, settings = home.snapshot(), Settings(home=home.path, database_url=None, workers=2)
    home.ok("rollback")
    by_workers, here = (
        lessons.learn(release.build, home.snapshot().kb.catalogue, release.kb.catalogue.corpus, run).learnt.columns()
        for run in (partial(run_parts, settings, said.append), starmap)
    )
    assert "Dask dashboard" in said[0]
    assert all((column == here[name]).all() for name, column in by_workers.items())


@pytest.mark.parametrize(
    ("text", "count", "cause"),
    [
        ("They drove from Tarnby to Norvik in {}.", 3, "too small"),
        (
            "Sie fuhren damals schnell von Tarnby nach Norvik zurück, sagte Hartwell {}.",
            90,
            "not in the catalogue's language",
        ),
        ("They drove from the coast to the hills in {}.", 90, "too few of the catalogue's names"),
    ],
)
def test_a_useless_corpus_says_why_and_changes_nothing(taught, tmp_path, text, count, cause):
    texts = write_lines(tmp_path / "texts.jsonl", [{"text": text.format(number)} for number in range(count)])
    for home in alone(tmp_path / "plain", ROWS), taught[0].copy(tmp_path / "taught"):
        before = home.current()["id"]
        assert cause in load(home, ROWS, "--corpus", texts)
        assert home.current()["id"] == before


def test_the_gate_refuses_a_lesson_that_loses_on_the_users_gold(corpus, tmp_path, monkeypatch):
    start = PERSON.index("Hartwell")
    link = {"start": start, "end": start + len("Hartwell"), "catalogue_id": "Hartwell"}
    gold = write_lines(tmp_path / "gold.jsonl", [{"text": PERSON, "links": [link]}])
    home = alone(tmp_path, ROWS, gate_gold=gold)
    assert "F1 on gold.jsonl fell from 1.000 to 0.000" in load(home, ROWS, "--corpus", corpus)
    assert ids_in(home, PERSON) == [("Hartwell", "Hartwell")]


def test_it_learns_on_top_of_a_wiki_and_from_the_wikis_next_corpus(example, corpus, tmp_path):
    loaded, built = example.copy(tmp_path / "loaded"), example.copy(tmp_path / "built")
    load(loaded, ROWS, "--corpus", corpus)
    load(built, ROWS)
    assert ("Hartwell", "Hartwell") in ids_in(built, PERSON)
    more = write_lines(tmp_path / "more.jsonl", [{"text": "We saw Java and Mercury."}])
    built.ok("build", "--corpus", corpus, "--corpus", more)
    for home in loaded, built:
        assert ("Hartwell", "Hartwell") not in ids_in(home, PERSON)
        assert ("Norvik", "Norvik") in ids_in(home, "They like Norvik.")


ILLS = [{"id": name, "name": name} for name in ("asthma", "rubella", "gout", "syndrome", "eczema")]
CASES = [
    *(
        f"A syndrome was seen with [[{ill}|chronic {ill}]] in case {case}."
        for case, ill in enumerate(["asthma", "gout"] * 3)
    ),
    *(f"The [[rubella]] cases form a syndrome in ward {ward}." for ward in range(3)),
]


def test_complete_texts_teach_what_is_no_mention_and_where_one_ends(tmp_path):
    home, text = alone(tmp_path, ILLS), "This syndrome comes with chronic eczema and rubella."
    examples = tmp_path / "cases.txt"
    examples.write_text("\n".join(CASES))
    home.ok("retrain", "--examples", examples)
    assert [mention for mention, _ in ids_in(home, text)] == ["syndrome", "eczema", "rubella"]
    home.ok("retrain", "--examples", examples, "--complete")
    wanted = [("chronic eczema", "eczema"), ("rubella", "rubella")]
    assert ids_in(home, text) == wanted
    assert id_in(home, text, "syndrome") == "syndrome"
    assert "(unmarked)" in home.ok("show", "syndrome")
    load(home, [*ILLS, {"id": "flu", "name": "flu"}])
    assert ids_in(home, text) == wanted
    assert "Nothing changed" in home.ok("retrain", "--examples", examples, "--complete")
    assert "--examples" in home.error("retrain", "asthma", "--complete")


def test_complete_texts_teach_a_wikis_spotter_and_outlive_a_refresh(example, tmp_path):
    home, text = example.copy(tmp_path), "The thermometer is near the Sun."

    def found():
        return [link.mention for link in home.linker().link(text)]

    assert found() == ["thermometer", "Sun"]
    cases = (f"Day {day}: a thermometer lay in the [[Sun]]." for day in range(30))
    Editor.open(home.path).teach(*cases, complete=True)
    assert found() == ["Sun"]
    home.ok("build", "--corpus", write_lines(tmp_path / "more.jsonl", [{"text": "We saw Java and Mercury."}]))
    assert found() == ["Sun"]
