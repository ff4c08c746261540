import random
from collections import Counter
from itertools import islice

import mwparserfromhell
import pytest

from mentionary.sources.wikipedia.dump_files import read_site
from mentionary.sources.wikipedia.dump_pages import read_pages
from mentionary.sources.wikipedia.site import Site
from mentionary.sources.wikipedia.templates import MAX_NESTING, NestedTooDeep
from mentionary.sources.wikipedia.wikitext import Scanner
from support.limits import cpu_limit
from support.needs import real_data

SITE = Site("enwiki", "en", "")
MARKUP = [
    *"|=*:\n ]>aB", "{{", "}}", "[[", "]]", "''", "<ref>", "</ref>", "{|", "|}", "<!--", "-->", "[[File:", "<nowiki>",
    "</nowiki>", "<gallery>", "</gallery>", "[http://a ", "<b", "&amp;", "\n\n", "{{nowrap|",
]  # fmt: skip


def scan(wikitext, site=SITE):
    scanned = Scanner(site).scan(wikitext)
    anchors = [scanned.text[start:end] for start, end in zip(scanned.starts, scanned.ends, strict=True)]
    return scanned.text[: scanned.prose_end], list(zip(anchors, scanned.targets, strict=True)), scanned


@pytest.mark.parametrize(
    ("wikitext", "prose", "links"),
    [
        ("'''A''' [[cat]]s [[Dog|''hound'']].", "A cats hound.", [("cats", "Cat"), ("hound", "Dog")]),
        ("[[cat]]<nowiki />s", "cats", [("cat", "Cat")]),
        ("<nowiki>[[cat]]</nowiki><!-- [[dog]] --><ref>[[eel]]</ref>", "[[cat]]", []),
        (
            "It is {{convert|5|km}} to {{lang|fr|mot}} {{nowrap|[[Oslo]]}}.",
            "It is 5 km to mot Oslo.",
            [("Oslo", "Oslo")],
        ),
        ("[[Alien: Resurrection]]", "Alien: Resurrection", [("Alien: Resurrection", "Alien: Resurrection")]),
        ("A.[[Category:X]][[de:Y]] [[wikt:word|word]] [http://a.b/c site]", "A. word site", []),
        ("{{Infobox|capital=[[Oslo]]|size=5}}Text.", "Text.", [("Oslo", "Oslo")]),
        ("Text.\n== [[Head]] ==\n* [[Item]]", "Text.", [("Head", "Head"), ("Item", "Item")]),
        ('Text.\n:{| class="x"\n|-\n| style="y" | [[Cell]] || 2\n|}', "Text.", [("Cell", "Cell")]),
        ("x &lt; y&nbsp;z", "x < y\xa0z", []),
    ],
)
def test_prose_and_links(wikitext, prose, links):
    assert scan(wikitext)[:2] == (prose, links)


@pytest.mark.parametrize(
    "wikitext",
    [
        "[[File:a.png|thumb|200px|alt=A [[map]]|View of [[Oslo]]]]Text.",
        "[[image:a.png|thumb|left|View of [[Oslo]] [[File:b.png|9px]]]]Text.",
        "<gallery>\na.png|thumb|View of [[Oslo]]\n</gallery>Text.",
        "Text.\n\n[[File:a.png|thumb|200px|View of [[Oslo]]",
    ],
)
def test_a_caption_gives_its_link_and_no_debris(wikitext):
    _, links, scanned = scan(wikitext)
    assert links == [("Oslo", "Oslo")]
    assert scanned.text.split() == ["Text.", "View", "of", "Oslo"]


def test_the_letters_after_a_link_depend_on_the_language():
    assert scan("[[chant]]é")[1] == [("chant", "Chant")]
    assert scan("[[chant]]é", Site("frwiki", "fr", ""))[1] == [("chanté", "Chant")]


@pytest.mark.parametrize(
    "opener", ["{{a ", "[[a ", "''a ", "<ref>a ", "\n{|", "<!--", "[[File:a|", "[http://a ", "<b "]
)
def test_the_page_survives_unbalanced_markup(opener):
    for count in 1, 200_000:
        with cpu_limit(15):  # quadratic work on this many would take minutes
            prose, links, _ = scan(f"First [[Bern]].\n\n{opener * count}\n\nLast [[Oslo]].")
        assert links == [("Bern", "Bern"), ("Oslo", "Oslo")]
        assert prose.endswith("Last Oslo.")


def test_nesting_has_a_limit():
    assert scan("{{nowrap|" * MAX_NESTING + "a" + "}}" * MAX_NESTING)[0] == "a"
    with pytest.raises(NestedTooDeep):
        scan("{{nowrap|" * (MAX_NESTING + 1) + "a" + "}}" * (MAX_NESTING + 1))


@pytest.mark.parametrize(
    "mark", ["{{disambig}}", "{{Disambiguation|geo}}", "{{hndis}}", "{{Homonymie}}", "__DISAMBIG__"]
)
def test_disambiguation_marks(mark):
    assert scan(mark)[2].is_disambiguation
    assert not scan("{{about|x|Foo (disambiguation)}}{{disambiguation needed}}")[2].is_disambiguation


@pytest.mark.parametrize("rounds", [3000, pytest.param(300_000, marks=pytest.mark.slow)])
def test_any_markup_gives_ordered_links_within_the_text(rounds):
    chance, scanner = random.Random(rounds), Scanner(SITE)
    for _ in range(rounds):
        wikitext = "".join(chance.choices([*MARKUP, "[[a]]", "[[a|b]]"], k=chance.randrange(30)))
        scanned = scanner.scan(wikitext)
        edges = [edge for pair in zip(scanned.starts, scanned.ends, strict=True) for edge in pair]
        assert len(scanned.starts) == len(scanned.targets), wikitext
        assert [0, *edges, len(scanned.text)] == sorted([0, *edges, len(scanned.text)]), wikitext
        assert not {"\x01", "\x02"} & set(scanned.text), wikitext


def test_generated_pages_agree_with_mwparserfromhell():
    chance = random.Random(0)
    parts = ["word", "'''bold'''", "''it''", "[[Oslo]]", "[[Bern|the city]]", "<!-- [[no]] -->", "{{cite|a=b}}",
             "&amp;", "[http://a.b c]", "<small>tiny</small>", "''[[Rome|it]]''", "{{a|{{b}}}}"]  # fmt: skip
    for _ in range(300):
        wikitext = "Start " + " ".join(chance.choices(parts, k=12))
        (prose, links, _), oracle = scan(wikitext), mwparserfromhell.parse(wikitext)
        assert prose.split() == oracle.strip_code().split()
        assert links == [(str(link.text or link.title), str(link.title)) for link in oracle.filter_wikilinks()]


@pytest.mark.parametrize("name", ["enwiki-2022-head.xml.bz2", "enwiki-2017-tables.xml.bz2"])
def test_real_pages_agree_with_mwparserfromhell(name):
    path = real_data(f"dumps/{name}")
    site, ours, theirs, our_words, their_words = read_site(path), Counter(), Counter(), Counter(), Counter()
    for page in islice((page for page in read_pages(path, 0, 1 << 30, site, Counter()) if page.text), 25):
        (prose, links, _), oracle = scan(page.text, site), mwparserfromhell.parse(page.text)
        for tag in oracle.filter_tags(matches=lambda tag: tag.tag.lower() in ("ref", "imagemap", "timeline")):
            tag.contents = ""
        ours.update((page.id, target) for _, target in links)
        titles = (site.article_title(str(link.title)) for link in oracle.filter_wikilinks())
        theirs.update((page.id, title) for title in titles if title)
        our_words.update(prose.split())
        their_words.update(oracle.strip_code().split())
    assert (ours & theirs).total() > 0.985 * max(ours.total(), theirs.total())
    assert (our_words & their_words).total() > 0.97 * our_words.total()
