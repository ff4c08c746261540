import pytest

from mentionary.sources.wikipedia.site import Site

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
        ("100% Hits", "100% Hits"),
        *((target, None) for target in ("#Top", "fichier:a.png", "Image:a.png", "de:Oslo", "wikt:word", "a{b", " ")),
    ],
)
def test_titles(target, title):
    assert SITE.article_title(target) == title


def test_a_case_sensitive_wiki_keeps_the_first_letter():
    assert Site("w", "en", "", capitalises=False).article_title("iPod") == "iPod"


def test_addresses_are_escaped():
    assert SITE.url("C++ & qui?") == "https://fr.wikipedia.org/wiki/C%2B%2B_%26_qui%3F"
