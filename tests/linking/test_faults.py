"""Faults that users of other linkers report. Those of markup and redirects are in wiki/ and stages/."""

import random
import unicodedata

import pytest

from mentionary import Document, MentionaryError
from mentionary.io.documents import MAX_CHARACTERS
from support.limits import cpu_limit

NAMES = ["Oslo", "Bern", "Norway", "McDonald's", "New York", "York", "C++", "C#", "C", "AT&T", "İzmir", "Orléans"]


@pytest.fixture(scope="module")
def linker(new_home):
    links = ", ".join(
        f"[[{name.replace('C#', 'C Sharp|C#')}]]"
        for name in [*NAMES, "United States|U.S.", "Norway|Norway's", "Alien: Resurrection"]
    )
    pages = {f"List {number}": f"We saw {links}. Tell us about new things." for number in range(3)}
    pages |= {
        "Alien: Resurrection": "A film.",
        "Lonely Rock": "Nothing links here.",
        "Once": "See [[Rare Bird|the bird]].",
    }
    return new_home(pages).linker()


def found(linker, text, **options):
    links = linker.link(text, **options).links
    assert all(text[link.start : link.end] == link.mention for link in links)
    return [(link.mention, link.title) for link in links]


@pytest.mark.parametrize("method", ["prior", None])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", []),
        ("\r\n\n", []),
        ("Oslo is far from Bern", [("Oslo", "Oslo"), ("Bern", "Bern")]),
        ("to New\nYork", [("New\nYork", "New York")]),
        ("to New\r\nYork", [("New\r\nYork", "New York")]),
        ("😀 Oslo", [("Oslo", "Oslo")]),
        ("\ud83d\x00Oslo", [("Oslo", "Oslo")]),
        ("Bern\r\nOslo", [("Bern", "Bern"), ("Oslo", "Oslo")]),
        ("İzmir and Oslo", [("İzmir", "İzmir"), ("Oslo", "Oslo")]),
        ("Orle\u0301ans, Oslo", [("Orle\u0301ans", "Orléans"), ("Oslo", "Oslo")]),
        ("Norway’s coast", [("Norway", "Norway")]),
        ("Norway's coast", [("Norway", "Norway")]),
        ("at McDonald's", [("McDonald's", "McDonald's")]),
        ("at McDonald’s", [("McDonald’s", "McDonald's")]),
        ("flights to new york", [("new york", "New York")]),
        ("NEW YORK", [("NEW YORK", "New York")]),
        ("C++, C# or C", [("C++", "C++"), ("C#", "C Sharp"), ("C", "C")]),
        ("AT&T is in the U.S. with us", [("AT&T", "AT&T"), ("U.S.", "United States")]),
        ("See Alien: Resurrection", [("Alien: Resurrection", "Alien: Resurrection")]),
        ("Lonely Rock has the bird", [("Lonely Rock", "Lonely Rock"), ("the bird", "Rare Bird")]),
    ],
)
def test_spotting(linker, text, expected, method):
    assert found(linker, text, method=method) == expected


def test_each_repeat_has_its_own_offsets(linker):
    assert [link.start for link in linker.link("Oslo. Oslo. Oslo.")] == [0, 6, 12]


def test_given_spans_get_one_link_each_in_their_order(linker):
    spans = [(11, 15), (0, 4), (8, 9), (0, 4), (4, 8)]
    assert found(linker, "Oslofjor ? Bern", spans=spans) == [
        ("Bern", "Bern"), ("Oslo", "Oslo"), (" ", None), ("Oslo", "Oslo"), ("fjor", None),
    ]  # fmt: skip
    assert found(linker, "Oslo", spans=[]) == []
    assert found(linker, "?!", spans=[(0, 1)], explain=True) == [("?", None)]


@pytest.mark.parametrize(
    ("span", "fault"), [((2, 9), "out of range"), ((-1, 2), "out of range"), ((3, 1), "reversed"), ((2, 2), "empty")]
)
def test_a_bad_span_names_document_and_span(linker, span, fault):
    with pytest.raises(MentionaryError, match=rf"span \[{span[0]}, {span[1]}\] of document 'd7' is {fault}"):
        list(linker.link_many([Document("d7", "Oslo", (span,))]))


@pytest.mark.parametrize("sentence", ["From New York to Oslo, and York. ", "new york oslo york "])
def test_a_book_is_linked_to_its_end(linker, sentence):
    linker.link(sentence * 2)  # reads the models
    with cpu_limit(60):  # quadratic work on this many mentions would take hours
        links = linker.link(sentence * 40_000).links
    assert [link.title for link in links] == ["New York", "Oslo", "York"] * 40_000


def test_a_text_past_the_limit_is_refused(linker):
    with pytest.raises(MentionaryError, match="the limit is 10,000,000"):
        linker.link("a" * (MAX_CHARACTERS + 1))


@pytest.mark.parametrize("rounds", [300, pytest.param(20_000, marks=pytest.mark.slow)])
def test_any_text_and_spans_keep_the_contract(linker, rounds):
    chance = random.Random(rounds)
    pieces = [*NAMES, *"  .,'’\n\r😀\u0301\u200dßﬁ東&+#", "'s", "us", "Jane", unicodedata.normalize("NFD", "Orléans")]
    for _ in range(rounds):
        text = "".join(chance.choices(pieces, k=chance.randrange(1, 14)))
        spotted = linker.link(text, explain=True, spot=chance.choice(["all", "names"])).links
        edges = [edge for link in spotted for edge in (link.start, link.end)]
        assert edges == sorted(edges), text
        spans = [tuple(sorted(chance.sample(range(len(text) + 1), 2))) for _ in range(3)]
        given = linker.link(text, spans, method=chance.choice(linker.methods), explain=True, top_k=9).links
        assert [(link.start, link.end) for link in given] == spans
        for link in *spotted, *given:
            assert text[link.start : link.end] == link.mention
            assert 0 <= link.score <= 1
            assert sum(candidate.score for candidate in link.candidates or ()) <= 1.001
