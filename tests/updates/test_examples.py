"""Examples do what they say: they hold in their own sentence, can be typed, and slips in them are caught."""

import re

import numpy as np
import pytest

from mentionary import Editor
from mentionary.core.options import METHODS
from mentionary.io.example_files import read_example_file
from support.dumps import TOPICS, topical_pages, write_dump
from support.home import labelled, span_of, write_lines


@pytest.fixture
def home(example, tmp_path):
    return example.copy(tmp_path)


def retrain(home, *lines, options=()):
    (path := home.folder / "typed.txt").write_text("\n".join(lines))
    return home.run("retrain", "--examples", path, *options)


def test_markup_gives_the_offsets(tmp_path):
    (path := tmp_path / "a.txt").write_bytes(
        "[[Mars]] and [[Monty Python| Python ]]s,\r\n\r\nturnover [[-|rose]]".encode("utf-8-sig")
    )
    assert [(text, [each[:3] for each in labels]) for _, (_, text, labels), _ in read_example_file(path)] == [
        ("Mars and Pythons,", [(0, 4, "Mars"), (9, 16, "Monty Python")]),
        ("turnover rose", [(9, 13, None)]),
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("No link here.", "nothing is marked"),
        ("The [[Mars|planet is red.", "not closed"),
        ("It [[-]].", "needs a title and words"),
        ("I write [[C#|it]].", "'C#' cannot be the title"),
        ("They buy I[[Mars|BM]].", "cuts through a word"),
    ],
)
def test_a_slip_is_refused_by_line(home, line, cause):
    outcome = retrain(home, "We saw [[Mars]].", line)
    assert (outcome.code, "line 2: " in outcome.err, cause in outcome.err) == (1, True, True), outcome.err


def test_a_title_in_another_case_is_taken_and_a_near_one_is_queried(home):
    outcome = retrain(home, "We met [[james gósling|Jim]].", "We saw [[Vneus|the star]].")
    assert "'james gósling' is taken as 'James Gosling'" in outcome.err
    assert "'Vneus' is not in the wiki, so it is a new entity. Did you mean 'Venus'?" in outcome.err
    assert home.title("We met Jim.", "Jim") == "James Gosling"
    assert home.linker().link("We saw the star.", [(7, 15)]).links[0].url is None


def test_a_new_title_that_is_given_again_is_not_offered_as_its_own_correction(home):
    retrain(home, "We saw [[Vneus|the star]].")
    assert "Did you mean 'Venus'?" in retrain(home, "They saw [[Vneus|the star]] too.").err


def test_a_field_that_is_not_understood_is_named(home):
    path = write_lines(home.folder / "a.jsonl", [labelled("We saw Mars.", "Mars", "Venus") | {"wieght": 2}])
    assert "line 1: the field 'wieght' is not understood" in home.run("retrain", "--examples", path).err


def test_a_newer_example_replaces_an_older_in_its_sentence_whatever_the_rest_of_the_text(home):
    retrain(home, "We flew to [[Venus|Mars]] today. It was fnu.")
    outcome = retrain(home, "We flew to [[Mars]] today. It was fun.")
    assert re.search(r"\[Mars\].* Venus +Mars", outcome.out)
    assert [each["active"] for each in home.json("show", "Mars")["examples"]] == [False, True]
    assert home.title("We flew to Mars today. It was fnu.", "Mars") == "Mars"


@pytest.mark.parametrize("method", METHODS)
def test_an_example_holds_in_its_own_sentence_under_every_method(home, method):
    retrain(home, "[[Mercury (element)|Mercury]] orbits the Sun.")
    assert (
        home.title("Venus is a planet. Mercury orbits the Sun.", "Mercury", method=method, threshold=0.9)
        == "Mercury (element)"
    )


def test_an_example_leaves_a_use_that_its_own_sentence_decides(topical, tmp_path):
    home, band = topical.copy(tmp_path), "Java played a loud concert with drums and guitars on the stadium stage."
    text = f"{band} The compiler turns Java into bytecode for the runtime. Then Java left."
    retrain(home, text.replace("Java", "[[Java (band)|Java]]", 1))
    links = home.linker().link(text, [match.span() for match in re.finditer("Java", text)])
    assert [link.title for link in links] == ["Java (band)", "Java (language)", "Java (band)"]


def test_examples_that_all_say_nil_are_told_the_rule(home):
    assert "mentionary rule never Mars" in retrain(home, "She ate a [[-|Mars]] bar.").err


def test_a_dry_run_from_python_previews_and_publishes_nothing(home):
    with home.active():
        editor = Editor.open()
    edit = editor.teach("She ate a [[Chocolate|Mars]] bar.", dry_run=True)
    (change,) = edit.preview(["She ate a Mars bar.", "Mars is a red planet."])["changes"]
    assert (edit.release, change["after"], change["count"], editor.examples()) == (None, "Chocolate", 1, [])
    assert editor.teach("She ate a [[Chocolate|Mars]] bar.").release == 2
    assert editor.forget(editor.examples()[0]["id"]).release == 3
    assert home.linker().link("She ate a Mars bar.", [span_of("She ate a Mars bar.", "Mars")]).links[0].title == "Mars"


def test_word_vectors_carry_an_example_to_a_sentence_that_shares_none_of_its_words(new_home):
    home, axes = new_home(), np.eye(len(TOPICS), dtype=int)
    lines = [
        f"{word} {' '.join(map(str, axis))}"
        for axis, words in zip(axes, TOPICS.values(), strict=True)
        for word in words.split()
    ]
    (vectors := home.folder / "vectors.txt").write_text("\n".join(lines))
    home.ok("build", write_dump(home.folder / "dump.xml", topical_pages(300)), "--word-vectors", vectors)
    retrain(home, "The [[Java (car)|Java]] has an engine, a gearbox and a chassis.")
    assert home.title("The Java saloon left the factory for a dealer.", "Java") == "Java (car)"
    assert home.title("The Java volcano left the village in a monsoon.", "Java") == "Java (island)"


def test_a_rare_cut_span_of_a_large_file_is_named_and_left_out(home):
    outcome = retrain(home, "They buy I[[Mars|BM]].", *(f"We saw [[Mars]] {count} times." for count in range(100)))
    assert (outcome.code, "line 1: span [10, 12] is 'BM'" in outcome.err) == (0, True)
    assert "IBM" not in str(Editor.open(home.path).examples())
