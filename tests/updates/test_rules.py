"""Rules hold on every text, under every method, and through every change of release."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from mentionary import Editor, Rule
from mentionary.core.options import METHODS
from mentionary.errors import MentionaryError
from mentionary.orchestration.update import update
from support.dumps import id_of, topical_pages, write_dump
from support.forms import UPDATE_FORM
from support.home import Home

ORBIT = "Mercury is the closest planet to the Sun."
CODE = "James Gosling wrote a compiler for Java. Gosling is from Canada."


@pytest.fixture
def home(example, tmp_path):
    return example.copy(tmp_path)


def titles(home, text, **options):
    return {link.mention: link.title for link in home.linker().link(text, **options)}


def answers(home, text, mention):
    """Under every method, with the span given and with it spotted."""
    given = {home.title(text, mention, method=method) for method in METHODS}
    return given | {titles(home, text, method=method).get(mention) for method in METHODS}


def test_always_holds_against_the_context_and_spots_a_new_phrase(home):
    home.ok("rule", "always", "mercury", "Mercury (element)")
    home.ok("rule", "always", "the red one", "Mars")
    assert answers(home, ORBIT, "Mercury") == {"Mercury (element)"}
    assert answers(home, "We flew to The Red One today.", "The Red One") == {"Mars"}
    assert titles(home, "we flew to the red one", spot="names") == {"the red one": "Mars"}
    (link,) = home.linker().link(ORBIT, [(0, 7)], explain=True, threshold=1)
    assert (link.score, link.explanation.source) == (1, "rule")
    assert link.explanation.rule == 'rule 1: always "mercury" "Mercury (element)"'
    assert link.explanation.rule in home.ok("link", "--explain", "--format", "table", ORBIT)
    assert [each["id"] for each in home.json("show", "Mercury")["rules"]] == [1]


def test_always_yields_to_a_longer_name(home):
    home.ok("rule", "always", "James", "Mars")
    assert titles(home, "James Gosling came.") == {"James Gosling": "James Gosling"}
    assert titles(home, "Then James came.") == {"James": "Mars"}


def test_exact_case_holds_for_one_spelling_and_the_newer_rule_wins(home):
    home.ok("rule", "never", "mercury")
    home.ok("rule", "always", "Mercury", "Venus", "--exact-case")
    assert (answers(home, ORBIT, "Mercury"), answers(home, "The toxic metal mercury.", "mercury")) == (
        {"Venus"},
        {None},
    )
    assert "1 removed" in home.ok("rule", "always", "MERCURY", "Mars")
    assert answers(home, ORBIT, "Mercury") == {"Mars"}


@pytest.mark.parametrize("phrase", ["US", "IT", "Who", "METAL"])
def test_a_rule_with_capitals_takes_no_everyday_word(home, phrase):
    text = f"They saw {phrase} there, and then {phrase.lower()} too."
    with home.active():
        (note,) = Editor.open().add_rules(Rule("always", phrase, "Venus")).notes
    assert f"{phrase!r} has exact case" in note
    assert [mention for mention, title in titles(home, text).items() if title == "Venus"] == [phrase]
    home.ok("rule", "always", phrase.lower(), "Mars")
    assert titles(home, text) == {phrase: "Mars", phrase.lower(): "Mars"}


def test_never_takes_a_name_out_of_the_entities_but_no_longer_one(home):
    text = "We met Charles Okafor there. Dr Okafor left Kelvor, for the Kelvor Quantum Institute."

    def names():
        return {each.name for each in home.linker().link(text, spot="names", entities=True).entities}

    assert names() >= {"Charles Okafor", "Kelvor Quantum Institute"}
    home.ok("rule", "never", "Charles Okafor")
    home.ok("rule", "never", "Kelvor")
    assert names() == {"Kelvor Quantum Institute"}


def test_never_of_several_words_hides_its_parts(home):
    home.ok("rule", "never", "Sun Java Desktop")
    assert titles(home, "They sold Sun Java Desktop in Canada.") == {"Canada": "Canada"}


def test_coreference_follows_a_rule(home):
    home.ok("rule", "merge", "James Gosling", "Guido van Rossum")
    assert [titles(home, CODE)[each] for each in ("James Gosling", "Gosling")] == ["Guido van Rossum"] * 2
    home.ok("rollback")
    home.ok("rule", "always", "James Gosling", "Guido van Rossum")
    assert home.title(CODE.replace("Gosling is", "Mr Gosling is"), "Mr Gosling") == "Guido van Rossum"


def test_a_blocked_entity_is_never_an_answer_or_a_candidate(home):
    home.teach("Mercury", "Mercury (planet)", [ORBIT])
    home.ok("rule", "always", "Hermes", "Mercury (planet)")
    home.ok("rule", "block", "Mercury (planet)")
    assert "Mercury (planet)" not in answers(home, ORBIT, "Mercury") | answers(home, "We saw Hermes.", "Hermes")
    (link,) = home.linker().link(ORBIT, [(0, 7)], top_k=9, explain=True)
    assert {each.title for each in link.candidates} == {"Mercury (element)", "Mercury (mythology)"}
    assert "block" in link.explanation.rule


def test_a_merge_pools_probability_follows_chains_and_counts_in_evaluate(home):
    def scores():
        return {
            each.title: each.score
            for each in home.linker().link("Mercury", [(0, 7)], method="prior", top_k=9).links[0].candidates
        }

    before = scores()
    home.ok("rule", "merge", "Mercury (element)", "Mercury (mythology)")
    pooled = before["Mercury (element)"] + before["Mercury (mythology)"]
    assert scores() == pytest.approx({"Mercury (mythology)": pooled, "Mercury (planet)": 1 - pooled}, abs=1e-3)
    home.ok("rule", "merge", "Mercury (mythology)", "Venus")
    assert answers(home, "A thermometer holds toxic mercury.", "mercury") == {"Venus"}
    (gold := home.folder / "gold.jsonl").write_text(
        json.dumps({"text": "toxic mercury", "links": [{"start": 6, "end": 13, "title": "Mercury (element)"}]})
    )
    assert home.json("evaluate", gold)[0]["accuracy"] == 1
    assert "cycle of merges" in home.error("rule", "merge", "Venus", "Mercury (element)")


def test_an_example_outranks_a_phrase_rule_only_in_its_own_sentence(home):
    home.teach("Java", "Java (band)", [band := "The band Java played a concert."])
    home.ok("rule", "always", "Java", "Mars")
    assert answers(home, f"It rained. {band}", "Java") == {"Java (band)"}
    assert answers(home, "The band Java played another concert.", "Java") == {"Mars"}


def test_a_rule_can_name_an_entity_that_an_example_made(home):
    home.teach("Zorvane", "Zorvane Mining", ["Zorvane digs for ore."])
    home.ok("rule", "always", "ZM", "zorvane mining")
    home.ok("rule", "merge", "Venus", "Zorvane Mining")
    links = home.linker().link("Both ZM and Venus.").links
    assert [(link.title, link.url) for link in links] == [("Zorvane Mining", None)] * 2


def test_a_table_as_a_spreadsheet_saves_it_is_one_release_and_a_listing_reads_back(home):
    rows = "Kind;Phrase;Entity;Into;Exact_Case\r\nAlways;eu;Mars;;\r\n;;;;\r\nnever;Sun;;;TRUE\r\nblock;;Venus;;\r\n"
    (table := home.folder / "rules.csv").write_bytes(rows.encode("utf-8-sig"))
    home.ok("rule", "import", table)
    listed = home.json("rule", "list")
    assert [(each["id"], each["kind"], each["exact_case"]) for each in listed] == [
        (1, "always", False),
        (2, "never", True),
        (3, "block", False),
    ]
    assert (home.current()["id"], home.json("diff")["changes"]["rules added"]["count"]) == (2, 3)
    (again := home.folder / "again.jsonl").write_text("\n".join(map(json.dumps, listed)))
    assert "Nothing changed" in home.ok("rule", "import", again)
    home.ok("rule", "remove", 1, 2, 3)
    assert (home.json("rule", "list"), titles(home, ORBIT)["Sun"]) == ([], "Sun")
    assert "has no rule 2" in home.error("rule", "remove", 2)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("sometimes,eu,Mars,", "no kind of rule 'sometimes'"),
        ("always,eu,,", "takes a phrase and an entity"),
        ("never,?!,,", "no phrase of 1 to 16 words"),
        ("always,eu,Vneus,", "no entity 'Vneus'. Did you mean 'Venus'?"),
        ("block,,Mercury,", "a disambiguation page"),
        ("merge,,Mars,Venus", "cycle of merges"),
        ("merge,,Sun,Sun", "cycle of merges"),
    ],
)
def test_a_bad_row_refuses_the_whole_file_by_line(example, tmp_path, row, cause):
    (table := tmp_path / "rules.csv").write_text(f"kind,phrase,entity,into\nmerge,,Venus,Mars\n{row}\n")
    error = example.error("rule", "import", table)
    assert "rules.csv, line 3: " in error
    assert cause in error
    assert example.current()["id"] == 1


def test_a_dry_run_lists_what_would_change_and_publishes_nothing(home):
    (texts := home.folder / "texts.jsonl").write_text(
        "\n".join(json.dumps({"text": each}) for each in (ORBIT, CODE, ORBIT))
    )
    printed = home.ok("rule", "never", "Sun", "--dry-run", "--on", texts)
    assert "2 links changed, in 2 of 3 documents" in printed
    assert "planet to the [Sun]." in printed
    assert (home.current()["id"], home.json("rule", "list")) == (1, [])
    assert "cannot be read" in home.error("rule", "never", "Sun", "--on", home.folder / "missing.jsonl")
    home.ok("rule", "never", "Sun")
    (change,) = home.json("diff", "--on", texts)["links"]["changes"]
    assert (change["mention"], change["before"], change["after"], change["count"]) == ("Sun", "Sun", None, 2)


def test_rules_survive_updates_page_moves_a_cleanup_and_an_export(new_home, database_url):
    pages = topical_pages(60) | {"Old name": "A page.", "Doomed": "Another."}
    home = new_home(pages, database_url=database_url)
    home.ok("rule", "always", "Zork", "Old name")
    home.ok("rule", "always", "Zed", "Doomed")
    home.teach("Java", "Java (band)", ["The band Java played a concert."])
    newer = topical_pages(60) | {"New name": "It moved."}
    built = home.run("build", write_dump(home.folder / "newer.xml", newer, ids={"New name": id_of("Old name")}))
    assert "Rule 2 names 'Doomed', which this dump does not have" in built.err
    assert [each["gone"] for each in home.json("rule", "list")] == [None, "Doomed"]
    home.ok("cleanup", "--keep", 1)
    home.ok("verify")
    home.ok("export", (export := Home(home.folder / "shipped")).path)
    for each in home, export:
        assert titles(each, "We saw Zork and Zed.") == {"Zork": "New name", "Zed": "Doomed"}


def test_rules_and_examples_at_once_all_land(new_home, database_url):
    home = new_home(topical_pages(30), database_url=database_url)
    with home.active():
        editor = Editor.open()

    def change(number):
        return (
            editor.teach(f"We met [[Firm {number}]].")
            if number % 3 == 0
            else editor.add_rules(Rule("never", f"word{number}"))
        )

    with ThreadPoolExecutor(4) as pool:
        assert sorted(edit.release for edit in pool.map(change, range(12))) == list(range(2, 14))
    assert (len({rule.id for rule in editor.rules()}), len(editor.examples())) == (8, 4)


def test_the_dags_form_takes_rules_as_they_are_typed(home):
    form = UPDATE_FORM
    with home.active():
        done = update(form | {"rules": 'always eu "Mercury (planet)" --exact-case\r\n\r\nblock Venus'}, print)
        with pytest.raises(MentionaryError, match="line 1: too many words"):
            update(form | {"rules": "always the red one Mars"}, print)
    assert (done, titles(home, "the eu and the EU")) == (
        {"release": 2, "added": 2, "withdrawn": 0},
        {"eu": "Mercury (planet)"},
    )
