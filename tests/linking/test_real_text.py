"""Text as people have it: queries, web pages, PDFs and posts."""

import random
from itertools import pairwise

import pytest

from support.limits import cpu_limit

PAGES = {
    "Trips": (
        "We saw [[Portugal]], [[Lisbon]], [[Sheffield]] and [[London]]. Take flights from [[New York]] to [[Paris]]. "
        "The weather in the [[United States]] is good, as it is in [[The Hague]]. They go there tomorrow."
    ),
    "Firms": (
        "Both [[Procter & Gamble]] and [[Microsoft]] were fined by the [[European Union|EU]], as was [[Google]]. "
        "So were [[Yahoo!]] and [[Manchester United]]. Some sites end in [[.eu]] or in [[.tr]]."
    ),
    "Music": "They play [[!!!]], [[alt-J]] and [[Ludwig van Beethoven]] on a [[rose]].",
    "Science": (
        "It takes [[magnetic resonance imaging]] and [[machine learning]], and the search is [[A*]]. "
        "It is written in [[ML (programming language)|ML]]. A part is a part of a whole. A whole is a whole."
    ),
    **{f"Politics {n}": f"In the year {n} the [[United States]] met the [[European Union|EU]]." for n in range(24)},
    "Slip": "It is [[The United States|the United States]] on the map.",
}


@pytest.fixture(scope="module")
def home(new_home):
    return new_home(PAGES)


def found(home, text, **options):
    links = home.linker().link(text, **options).links
    assert all(text[link.start : link.end] == link.mention for link in links)
    return [(link.mention, link.title) for link in links]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("flights from london to new york", {"london": "London", "new york": "New York"}),
        ("weather in paris tomorrow", {"paris": "Paris"}),
        ("google fined by eu", {"google": "Google", "eu": "European Union"}),
        ("microsft in lodnon", {"microsft": "Microsoft", "lodnon": "London"}),
        ("Lodnon is not Lodnon", {}),
        ("Go #manchesterunited, says @newyork!", {"manchesterunited": "Manchester United", "newyork": "New York"}),
        ("Come and #VisitLisbon or #london.", {"Lisbon": "Lisbon", "london": "London"}),
        ("See https://example.org/Portugal/index.html or write to Lisbon@example.org now.", {}),
        ("In Portu-\ngal and Lisbon¹ it rains.", {"Portu-\ngal": "Portugal", "Lisbon": "Lisbon"}),
        ("He left Yahoo! and then used A* there.", {"Yahoo!": "Yahoo!", "A*": "A*"}),
        ("So !!! and alt-J played.", {"!!!": "!!!", "alt-J": "Alt-J"}),
        ("We love Lisbon!!! Wow !!! Good.", {"Lisbon": "Lisbon"}),
        ("It is Ludwig van Beethoven.", {"Ludwig van Beethoven": "Ludwig van Beethoven"}),
    ],
)
def test_mentions(home, text, expected):
    assert found(home, text) == list(expected.items())


@pytest.mark.parametrize(
    ("plain", "typeset"),
    [("Portugal", "Por\u00adtugal"), ("Portugal", "Por\u200btugal"), ("Sheffield", "She\ufb03eld")],
)
def test_typography_changes_no_score(home, plain, typeset):
    (first,), (second,) = (home.linker().link(f"We saw {name} then.").links for name in (plain, typeset))
    assert (second.mention, second.title, second.score) == (typeset, plain, first.score)


def test_markup_is_skipped_and_offsets_count_it(home):
    page = "<tr><td>Procter &amp; Gamble</td></tr><script>Lisbon()</script><p>in <b>New</b> York"
    expected = [("Procter &amp; Gamble", "Procter & Gamble"), ("New</b> York", "New York")]
    assert found(home, page, markup="html") == expected


def test_a_note_links_only_what_its_reader_sees(home):
    note = "---\ncity: Lisbon\n---\nSee [[Portugal|the trip]], ![[Lisbon.png]] %%Portugal%% and [[Sheffield]]."
    assert found(home, note, markup="markdown") == [("trip", "Trips"), ("Sheffield", "Sheffield")]


def test_an_abbreviation_means_what_the_text_defines(home):
    def titles(text):
        return [title for mention, title in found(home, text) if mention.isupper()]

    assert titles("It takes magnetic resonance imaging (MRI). The MRI is slow.") == ["Magnetic resonance imaging"] * 2
    assert titles("We use machine learning (ML). So ML is all.") == ["Machine learning"] * 2
    assert titles("We use maximum likelihood (ML). So ML is all.") == []
    assert titles("We use ML for it.") == ["ML (programming language)"]
    assert found(home, "We use machine learning (ML).", spans=[(25, 27)]) == [("ML", "Machine learning")]


@pytest.mark.parametrize(
    ("span", "title"),
    [
        ("the United States", "United States"),
        ("The Hague", "The Hague"),
        ("!!!", "!!!"),
        ("A*", "A*"),
        ("eu", "European Union"),
    ],
)
def test_given_spans(home, span, title):
    assert found(home, f"we saw {span} there", spans=[(7, 7 + len(span))]) == [(span, title)]


@pytest.mark.parametrize(
    "example",
    [
        "flights to [[Paris|london]] now",
        "Go #[[Paris|newyork]] now",
        "In [[Paris|Por\u00adtugal]] and Lis\u00adbon.",
        "to [[Paris|lodnon]] now",
    ],
)
def test_an_example_holds_in_its_own_sentence_however_that_is_mended(home, tmp_path, example):
    home = home.copy(tmp_path)
    (tmp_path / "examples.txt").write_text(example)
    home.ok("retrain", "--examples", tmp_path / "examples.txt")
    assert found(home, example.replace("[[Paris|", "").replace("]]", ""))[0][1] == "Paris"


def test_a_rule_for_one_spelling_goes_by_the_text_as_written(home, tmp_path):
    home = home.copy(tmp_path)
    home.ok("rule", "always", "EU", "Lisbon", "--exact-case")
    assert [found(home, text)[0][1] for text in ("fined by eu", "Fined by the EU.")] == ["European Union", "Lisbon"]


@pytest.mark.parametrize("seed", range(4))
def test_any_text_gives_ordered_links(home, biographies, seed):
    pieces = "oslo|OSLO|new york|#newyork|@|#|!!!|*|A*|Yahoo!|(ML)|machine learning|lodnon|"
    pieces += "\u00ad|-\n|¹|<b>|&amp;|İ|ß|6-4|.| | |\n\n"
    chance, count = random.Random(seed), 0
    for _ in range(150):
        text = chance.choice(["", " "]).join(chance.choices(pieces.split("|"), k=chance.randrange(14)))
        options = {"spot": chance.choice(["all", "names"]), "markup": chance.choice([None, "html", "markdown"])}
        links = chance.choice([home, biographies]).linker().link(text, explain=True, entities=True, **options).links
        assert all(link.mention == text[link.start : link.end] != "" for link in links), text
        assert all(first.end <= second.start for first, second in pairwise(links)), text
        count += len(links)
    assert count > 100


@pytest.mark.parametrize(
    "text",
    ["a" + "\u0301\u0316" * 60_000, "#a" * 60_000, "!! a " * 30_000, "a b (AB) " * 15_000, "<a " * 40_000],
    ids=range(5),
)
def test_repetitive_text_takes_linear_time(home, text):
    linker = home.linker()
    linker.link("warm #up !! a b (AB) lodnon")
    with cpu_limit(20):
        assert linker.link(f"{text} in Lisbon.", markup="html").links[-1].title == "Lisbon"
