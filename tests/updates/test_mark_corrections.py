"""One correction is one release, the newest holds, and undoing it gives back what was before."""

import random
import re

import pytest

from mentionary import Editor, MentionaryError, Rule
from mentionary.updates.correcting.letter_case import case_matters
from mentionary.updates.correcting.mark_correction import MarkCorrection, correct_mark
from mentionary.updates.correcting.undoing import list_corrections, undo_corrections
from support.catalogues import PARTS, alone, ids_in, load
from support.home import span_of

TEXT = "It was James Gosling who saw Mercury. The Sun told us of the US, and of the Zorblat bakery."


@pytest.fixture
def home(example, tmp_path):
    return example.copy(tmp_path)


def correct(home, words, title, text=TEXT, **how):
    return correct_mark(home.registry(), MarkCorrection(text, *span_of(text, words), title, **how))


def marks(home, text=TEXT, **options):
    return {link.mention: link.title for link in home.linker().link(text, **options)}


def all_of(home):
    with home.active():
        return home.linker().link(TEXT, explain=True).links, Editor.open().rules(), Editor.open().examples()


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 12))])
def test_the_newest_holds_and_each_undo_restores_what_was_before(home, seed):
    chance, words, undone = random.Random(seed), [each.span() for each in re.finditer(r"\w+", TEXT)][1:5], []
    for _ in range(10):
        first = chance.randrange(len(words))
        bounds, title = (words[first][0], chance.choice(words[first:])[1]), chance.choice(["Mars", "Venus", None])
        before, release = all_of(home), home.linker().release
        how = {"always": chance.random() < 0.5, "exact_case": chance.random() < 0.5}
        done = correct_mark(home.registry(), MarkCorrection(TEXT, *bounds, title, **how))
        found = {(link.start, link.end): link.title for link in home.linker().link(TEXT)}
        assert (done.holds, found.get(bounds), home.linker().release) == (True, title, release + bool(done.release))
        undone += [(done.release.id, before)] if done.release else []
    assert len(undone) > 5
    for number, before in reversed(undone):
        newest = next(row for row in list_corrections(home.registry(), 50) if row["can_undo"] and not row["is_undo"])
        assert newest["release"] == number
        undo_corrections(home.registry(), number)
        assert all_of(home) == before


def test_an_undo_leaves_later_corrections_and_can_be_undone_itself(new_home, database_url):
    home = new_home(database_url=database_url)
    load(home, PARTS)
    first, second = (
        correct(home, each, None, catalogue_id=id).release.id for each, id in (("Sun", "P4"), ("US", "P5"))
    )
    undoing = undo_corrections(registry := home.registry(), first).id
    assert (ids_in(home, TEXT), undo_corrections(registry, first)) == ([("US", "P5")], None)
    assert [(row["release"], row["is_undo"], row["can_undo"]) for row in list_corrections(registry, 9)] == [
        (undoing, True, True),
        (second, False, True),
        (first, False, False),
    ]
    undo_corrections(registry, undoing)
    assert ids_in(home, TEXT) == [("Sun", "P4"), ("US", "P5")]
    with pytest.raises(MentionaryError, match="Release 1 changed no example"):
        undo_corrections(registry, 1)


def test_always_narrows_a_rule_and_a_known_name_in_one_release(home):
    correct(home, "James Gosling", "Mars", always=True)
    assert (correct(home, "James", None, always=True).notes, marks(home)["James Gosling"]) == ([], "Mars")
    done = correct(home, "Gosling", "Venus", always=True)
    assert (done.release.id, done.notes) == (4, ["It replaces the rule for “James Gosling”."])
    assert (marks(home)["Gosling"], marks(home, "We met James Gosling.")) == (
        "Venus",
        {"James Gosling": "James Gosling"},
    )


def test_a_rule_goes_by_case_where_that_matters(home):
    correct(home, "US", "Canada", always=True)
    assert marks(home, "Then the US told us.") == {"US": "Canada"}
    correct(home, "US", "Canada", always=True, exact_case=False)
    assert marks(home, "Then the US told us.") == {"US": "Canada", "us": "Canada"}
    phrases = {"Mercury": True, "Zorblat": True, "it": True, "Indonesia": False, "planet": False, "東京": False}
    assert {each: case_matters(home.kb(), each) for each in phrases} == phrases
    with home.active():
        (note,) = Editor.open().add_rules(Rule("always", "Mercury", "Mars"), Rule("never", "Zorblat")).notes
    assert "'Mercury' also takes 'mercury'" in note


def test_a_new_entity_needs_a_title_that_is_free(home):
    load(home, [{"id": "B1", "name": "Crumbs"}, {"id": "B2", "name": "Crumbs"}])
    made = correct(home, "Zorblat", "Zorblat", is_new=True, always=True).release.id
    assert marks(home, "We like Zorblat.") == {"Zorblat": "Zorblat"}
    for taken in "Mars", "mARS", "Quicksilver", "Mercury", "crumbs", "B1", "zorblat":
        with pytest.raises(MentionaryError, match=f"“{taken}” is taken"):
            correct(home, "bakery", taken, is_new=True)
    undo_corrections(home.registry(), made)
    assert marks(home, "We like Zorblat.") == {}
    assert correct(home, "bakery", "Zorblat", is_new=True).holds


def test_namesakes_are_told_apart_by_id(tmp_path):
    home, text = alone(tmp_path), "Change the filter."
    for id in "P5", "P4":
        done = correct(home, "filter", "Filter", text, catalogue_id=id)
        assert (done.holds, done.link.catalogue_id, ids_in(home, text)) == (True, id, [("filter", id)])


@pytest.mark.parametrize("always", [False, True])
@pytest.mark.parametrize(
    ("text", "words", "markup"),
    [
        ("<style>p {}</style><p>We saw <b>Zor</b> &amp; Blat there.", "Zor</b> &amp; Blat", "html"),
        ("We saw #jamesgosling there.", "jamesgosling", None),
        ("We saw Zor\u00adblat there.", "Zor\u00adblat", None),
    ],
)
def test_words_are_corrected_as_they_are_read(home, text, words, markup, always):
    before, done = marks(home, text, markup=markup), correct(home, words, "Mars", text, markup=markup, always=always)
    assert (done.holds, marks(home, text, markup=markup)) == (True, {words: "Mars"})
    undo_corrections(home.registry(), done.release.id)
    assert marks(home, text, markup=markup) == before


def test_the_example_of_a_hashtag_can_be_forgotten(home):
    correct(home, "jamesgosling", "Mars", "We saw #jamesgosling there.")
    assert "1 withdrawn" in home.ok("retrain", "--forget", 1)


@pytest.mark.parametrize(
    ("words", "title", "cause"),
    [("Gos", "Mars", "cuts through a word"), (". ", "Mars", "1 to 16 words"), ("Sun", "Vneus", "Did you mean 'Venus'")],
)
def test_a_slip_is_refused_and_changes_nothing(example, words, title, cause):
    with pytest.raises(MentionaryError, match=cause):
        correct(example, words, title)
    assert example.linker().release == 1
