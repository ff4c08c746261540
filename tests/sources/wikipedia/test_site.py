import gzip
import json

import pytest

from mentionary.sources.wikipedia.namespaces import with_namespaces
from mentionary.sources.wikipedia.site import Site
from support.needs import real_data

SITE = Site("frwiki", "fr", "https://fr.wikipedia.org/wiki/", namespaces={"Fichier": 6, "Catégorie": 14})


@pytest.mark.parametrize(
    ("target", "title"),
    [
        ("new_york  city ", "New york city"),
        ("Oslo#History", "Oslo"),
        (":Oslo", "Oslo"),
        ("AT&amp;T", "AT&T"),
        ("Caf%C3%A9", "Café"),
        ("Cafe\u0301\u200e", "Café"),
        ("ßeta", "ßeta"),
        ("Alien: Resurrection", "Alien: Resurrection"),
        ("CSI: Miami", "CSI: Miami"),
        ("Fish&notes", "Fish&notes"),
        ("100%Beef", "100%Beef"),
        (":fr:oslo", "Oslo"),
        *((target, None) for target in ("arxiv:1234", "Gutenberg:1080", ":De:Foo", "Doom_Wiki:A", ":Bild:a.jpg")),
        ("100% Hits", "100% Hits"),
        *((target, None) for target in ("#Top", "fichier:a.png", "Image:a.png", "de:Oslo", "wikt:word", "a{b", " ")),
    ],
)
def test_titles(target, title):
    assert SITE.article_title(target) == title


@pytest.mark.parametrize(
    ("language", "target", "title"),
    [
        ("tr", "iklim", "İklim"),
        ("tr", "ırmak", "Irmak"),
        ("az", "iqlim şəraiti", "İqlim şəraiti"),
        ("en", "iklim", "Iklim"),
        ("ka", "ფოთი", "ფოთი"),
        ("en", "ფოთი", "ფოთი"),
        ("es", "anexo: ríos_de Perú", "Anexo:Ríos de Perú"),
        ("es", "Wikiproyecto:Ríos", None),
    ],
)
def test_titles_follow_the_wikis_own_rules(language, target, title):
    assert Site(f"{language}wiki", language, "").article_title(target) == title


@pytest.mark.parametrize("language", ["ar", "de", "en", "es", "fr", "ja", "ru", "tr"])
def test_real_site_information_adds_no_prefix_of_files_or_other_wikis(language):
    path, bare = real_data(f"siteinfo/{language}wiki.json.gz"), Site("", language, "")
    told, reply = with_namespaces(bare, path), json.loads(gzip.decompress(path.read_bytes()))["query"]
    for namespace in 6, 10, 14:
        assert set(told.names_of(namespace)) == set(bare.names_of(namespace))
    assert [number for number in range(3000) if bare.holds_articles(number)] == [0, *told.content_namespaces]
    assert not any(bare.article_title(f"{each['prefix'].title()}:A") for each in reply["interwikimap"])


def test_a_case_sensitive_wiki_keeps_the_first_letter():
    assert Site("w", "en", "", capitalises=False).article_title("iPod") == "iPod"


def test_addresses_are_escaped():
    assert SITE.url("C++ & qui?") == "https://fr.wikipedia.org/wiki/C%2B%2B_%26_qui%3F"
