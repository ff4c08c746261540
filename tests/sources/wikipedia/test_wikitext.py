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
        ("[[Pete Smalls|Pete [Smalls]]] sang.", "Pete [Smalls] sang.", [("Pete [Smalls]", "Pete Smalls")]),
        ("[[A|[b] c]] [[D|e [f]] [[G|h] i]]", "[b] c e [f h] i", [("[b] c", "A"), ("e [f", "D"), ("h] i", "G")]),
        ("{{nowrap|[[A|b [c]]]}}[[File:d.png|[[E|f [g]]]]]", "b [c]", [("b [c]", "A"), ("f [g]", "E")]),
        ("[[Fish&notes]] &notes; &not;", "Fish&notes &notes; ¬", [("Fish&notes", "Fish&notes")]),
        ("[[arxiv:1234]] [[Gutenberg:1080|a book]] [[:De:Foo]][[Fr:Foo]]", "arxiv:1234 a book De:Foo", []),
        ("A __NOTOC__ __БЕЗ_ОГЛ__ __init__.", "A   __init__.", []),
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


@pytest.mark.parametrize(
    ("language", "template", "words", "title"),
    [
        ("en", "USS|Enterprise|CV-6", "USS Enterprise (CV-6)", "USS Enterprise (CV-6)"),
        ("en", "USS|Enterprise|CV-6|2", "Enterprise", "USS Enterprise (CV-6)"),
        ("en", "HMS|Hood|51|6", "HMS Hood", "HMS Hood (51)"),
        ("en", "RMS|Titanic||2", "Titanic", "RMS Titanic"),
        ("en", "ship|French frigate|Méduse|1810|2", "Méduse", "French frigate Méduse (1810)"),
        ("en", "sortname|Tom|Hanks", "Tom Hanks", "Tom Hanks"),
        ("en", "Sortname|Tom|Jones|dab=singer", "Tom Jones", "Tom Jones (singer)"),
        ("en", "sortname|Tom|Jones|Thomas Jones", "Tom Jones", "Thomas Jones"),
        ("en", "sortname|Tom|Nobody|nolink=1", "Tom Nobody", None),
        ("en", "flag|Peru|1825", "Peru", "Peru"),
        ("en", "Template:Flag|Peru|name=PE", "PE", "Peru"),
        ("en", "flag|GER", "GER", None),
        ("en", "flagicon|Peru", "", None),
        ("en", "ill|X|de|Z|lt=Y", "Y", "X"),
        ("en", "ill|de|Jan Holm", "Jan Holm", "Jan Holm"),
        ("en", "convert|5|to|6|km|mi", "5 to 6 km", None),
        ("en", "lang-de|Turm", "Turm", None),
        ("fr", "Lien|langue=en|trad=Tower|fr=Tour|texte=la tour", "la tour", "Tour"),
        ("fr", "Modèle:unité|5|km", "5 km", None),
        ("fr", "USS|Enterprise", "", None),
        ("ja", "仮リンク|北の塔|en|North Tower|label=塔", "塔", "北の塔"),
    ],
)
def test_a_template_gives_the_words_and_the_link_that_a_reader_sees(language, template, words, title):
    site = Site(f"{language}wiki", language, "")
    assert scan(f"({{{{{template}}}}})", site)[:2] == (f"({words})", [(words, title)] if title else [])


def test_a_hatnote_gives_its_links_outside_the_prose():
    prose, links, scanned = scan("{{main|Oslo|Bern#History|Rome (city)|l3=Rome}}\nText.")
    assert (prose, links) == ("Text.", [("Oslo", "Oslo"), ("Bern", "Bern"), ("Rome", "Rome (city)")])
    assert scanned.text.endswith("Main article: Oslo, Bern § History, Rome")


@pytest.mark.parametrize(
    ("language", "namespaces", "file", "category"),
    [
        ("de", {"Datei": 6, "Kategorie": 14}, "Bild:Turm.jpg", "Kategorie:Turm"),
        ("de", {}, "bild : Turm", "Kategorie: Turm"),
        ("tr", {}, "RESİM:Kule", "KAT:Kule"),
        ("eu", {}, "Fitxategi:Dorre bat.JPG", "Kategoria:Dorreak|D"),
        ("vi", {}, "Tập tin:Tháp.svg ", "Thể loại:Tháp"),
    ],
)
def test_files_and_categories_are_known_with_or_without_site_information(language, namespaces, file, category):
    site = Site(f"{language}wiki", language, "", namespaces=namespaces)
    _, links, scanned = scan(f"[[{file}|mini|Alt]][[{file}|mini|In [[Ulm]]]]Text.\n[[{category}]]", site)
    assert (scanned.text.split(), links) == (["Text.", "In", "Ulm"], [("Ulm", "Ulm")])


def test_what_only_looks_like_a_file_or_a_category_is_shown():
    prose, links, _ = scan("[[Media:a.ogg|Listen]] [[commons:a.jpg|here]] to [[Re:Zero]].\n[[Alien: Covenant]]")
    assert prose == "Listen here to Re:Zero. Alien: Covenant"
    assert [title for _, title in links] == ["Re:Zero", "Alien: Covenant"]


def test_the_letters_after_a_link_depend_on_the_language():
    assert scan("[[chant]]é")[1] == [("chant", "Chant")]
    assert scan("[[chant]]é", Site("frwiki", "fr", ""))[1] == [("chanté", "Chant")]


@pytest.mark.parametrize(
    "opener",
    ["{{a ", "[[a ", "''a ", "<ref>a ", "\n{|", "<!--", "[[File:a|", "[http://a ", "<b ", "[[a|[b]", "[[a:b.", "__A"],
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


@pytest.mark.parametrize(
    ("language", "template", "is_mark"),
    [
        ("en", "Italic disambiguation", False),
        ("en", "Needs disambiguation", False),
        ("en", "schooldis", True),
        ("en", "School_disambiguation ", True),
        ("tr", "Anlam ayrımı", True),
        ("nl", "dp", True),
        ("en", "dp", False),
    ],
)
def test_a_language_has_its_own_disambiguation_templates(language, template, is_mark):
    assert scan(f"{{{{{template}}}}}", Site("", language, ""))[2].is_disambiguation == is_mark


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
    assert (ours & theirs).total() > 0.995 * theirs.total()
    assert (ours & theirs).total() > 0.95 * ours.total()  # it does not see the links that templates make
    assert (our_words & their_words).total() > 0.97 * our_words.total()
