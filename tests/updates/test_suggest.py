import json
import shlex
from collections import Counter

from mentionary import Rule
from mentionary.deciding.ordinary_words import OrdinaryWords
from mentionary.updates.suggest import _suggestion, _Uses
from support.catalogues import alone, ids_in
from support.dumps import topical_pages
from support.home import write_lines

FILLER = "and so on " * 60


def test_doubts_become_examples_that_retrain_takes(example, tmp_path):
    texts = [f"{FILLER}é number {n} was sold to Zorkcorp\0 near Rome. {FILLER}" for n in range(5)] + ["We met Blip."]
    home, corpus = example.copy(tmp_path), write_lines(tmp_path / "texts.jsonl", [{"text": text} for text in texts])
    rows = [json.loads(line) for line in home.ok("suggest", corpus).splitlines()]
    links = [(row["text"], link) for row in rows for link in row["links"]]
    assert [text[link["start"] : link["end"]] for text, link in links] == ["Zorkcorp"] * 3 + ["Blip"]
    assert all(len(text) < 420 and link["title"] is None for text, link in links)
    for _, link in links[:3]:
        link["title"] = "Zork Corporation"
    home.ok("retrain", "--examples", write_lines(tmp_path / "fixed.jsonl", rows[:3]))
    assert home.title(texts[4], "Zorkcorp") == "Zork Corporation"
    assert "Zorkcorp" not in [
        json.loads(line)["links"][0]["mention"] for line in home.ok("suggest", corpus).splitlines()
    ]


def test_an_empty_corpus_is_named(example, tmp_path):
    assert "holds no text" in example.error("suggest", write_lines(tmp_path / "texts.jsonl", []))


def test_a_name_that_is_split_between_two_titles_of_one_thing_gets_a_merge(new_home, tmp_path):
    uses = {"Zeta Corporation": "makes phones and tablets", "Zeta Computer": "builds laptops and printers"}
    pages = {
        f"Note {number} {title}": f"[[{title}|Zeta]] {deeds}, and sells software with its hardware."
        for title, deeds in uses.items()
        for number in range(8)
    }
    home = new_home(pages | topical_pages(80), keep_missing_targets=True)
    texts = [
        {"text": f"We hear that Zeta {deeds}, in shop {number}."} for deeds in uses.values() for number in range(3)
    ]
    corpus = write_lines(tmp_path / "texts.jsonl", texts)
    heading, command = home.run("suggest", corpus).err.splitlines()[:2]
    assert heading.startswith("Zeta: split, 6 uses in 6 texts, now Zeta Co")
    home.ok(*shlex.split(command)[1:])
    assert len({home.title(each["text"], "Zeta") for each in texts}) == 1
    assert "Zeta" not in home.run("suggest", corpus).err


def test_a_mention_that_is_always_right_is_not_suggested_however_frequent(example, tmp_path):
    texts = [{"text": f"Mercury is the closest planet to the Sun, says Blip {number}."} for number in range(30)]
    notes = example.run("suggest", write_lines(tmp_path / "texts.jsonl", texts)).err
    assert notes.startswith("Blip: unknown, 30 uses in 30 texts, now NIL (30)")
    assert "Mercury" not in notes


def test_a_name_with_a_never_is_not_suggested_again(example, tmp_path):
    home = example.copy(tmp_path)
    corpus = write_lines(tmp_path / "texts.jsonl", [{"text": f"So Blip met Zork, on day {n}."} for n in range(9)])
    home.ok("rule", "never", "Blip")
    notes = home.run("suggest", corpus).err
    assert ("Zork: unknown" in notes, "Blip" in notes) == (True, False)


def test_no_always_is_offered_for_a_guess_that_hardly_any_use_gets(example):
    def rule(linked):
        answers, guesses = Counter({"Mars": linked, None: 100 - linked}), Counter(Mars=100)
        uses = _Uses(100, spellings=Counter(Blip=100), answers=answers, guesses=guesses)
        return _suggestion(example.kb(), uses, OrdinaryWords("en")).rule

    assert (rule(3), rule(40)) == (None, Rule("always", "Blip", "Mars"))


def first_suggestion(home, texts, *options):
    corpus = write_lines(home.folder / "texts.jsonl", [{"text": text} for text in texts])
    heading, command = home.run("suggest", corpus, *options).err.splitlines()[:2]
    return heading, shlex.split(command)[1:]


def test_a_catalogues_row_that_is_an_ordinary_word_gets_a_never(tmp_path):
    home = alone(tmp_path, [{"id": "D1", "name": "disease"}, {"id": "D2", "name": "rubella"}])
    texts = [f"The disease in ward {number} was rubella." for number in range(9)]
    heading, command = first_suggestion(home, texts, "--spot", "all")
    assert (heading.partition(",")[0], command) == ("disease: ordinary", ["rule", "never", "disease"])
    home.ok(*command)
    assert ids_in(home, texts[0]) == [("rubella", "D2")]
    home.ok("rule", "always", "disease", "D1")
    assert "never" not in home.run("suggest", tmp_path / "texts.jsonl", "--spot", "all").err


def test_a_name_that_the_texts_mostly_have_in_lower_case_gets_a_never_in_that_case(example, tmp_path):
    home = example.copy(tmp_path)
    texts = [f"Gauge {n} has toxic mercury, and mercury is a metal, so see the Mercury page." for n in "abcdefghi"]
    heading, command = first_suggestion(home, texts)
    assert (heading.partition(",")[0], command) == ("Mercury: ordinary", ["rule", "never", "--exact-case", "Mercury"])
    home.ok(*command)
    assert [link.mention for link in home.linker().link("We saw Mercury near toxic mercury.")] == ["mercury"]
