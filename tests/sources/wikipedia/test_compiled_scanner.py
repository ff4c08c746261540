"""The compiled scanner gives exactly what the plain one does."""

import random
from itertools import islice

import pytest

from mentionary.sources.wikipedia.dump_files import read_site
from mentionary.sources.wikipedia.dump_pages import first_pages
from mentionary.sources.wikipedia.site import Site
from mentionary.sources.wikipedia.wikitext import Scanner
from support.needs import real_data
from support.plain_scanner import MARKUP, PlainScanner, outcome

SITES = [Site("enwiki", "en", ""), Site("trwiki", "tr", ""), Site("eswiki", "es", "", False, {"Anexo": 104})]


def disagreements(site, texts):
    compiled, plain = Scanner(site), PlainScanner(site)
    return [text for text in texts if outcome(compiled, text) != outcome(plain, text)]


@pytest.mark.parametrize("site", SITES, ids=lambda site: site.language)
@pytest.mark.parametrize("count", [4000, pytest.param(200_000, marks=pytest.mark.slow)])
def test_on_random_markup(site, count):
    chance = random.Random(count)
    # A few kinds of piece at a time meet each other far more often than all of them would.
    texts = ("".join(chance.choices(chance.sample(MARKUP, 12), k=chance.randrange(40))) for _ in range(count))
    assert sorted(disagreements(site, texts), key=len)[:3] == []


def test_on_the_first_pages_of_every_real_dump():
    for file in [*real_data("dumps").glob("*.xml.bz2"), min(real_data("enwiki-sample").glob("*.xml.bz2"))]:
        pages = islice(first_pages(file, site := read_site(file)), 150)
        assert (file.name, disagreements(site, (page.text for page in pages))) == (file.name, [])


@pytest.mark.slow
@pytest.mark.parametrize("folder", ["enwiki-sample", "whole"])
def test_on_whole_dumps(folder):
    files = sorted(real_data(folder).glob("*.xml.*"))
    assert files
    for file in files:
        pages = first_pages(file, site := read_site(file))
        assert len(disagreements(site, (page.text for page in pages))) == 0
