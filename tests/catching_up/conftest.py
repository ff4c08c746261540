import copy

import pytest

from support.dumps import topical_pages
from support.edited_wiki import EditedWiki
from support.wiki_server import serving_wiki


@pytest.fixture(scope="session")
def built_wiki(new_home):
    wiki = EditedWiki(
        topical_pages(60) | {"Oslo": "Oslo is a city. It sells [[Jaguar Cars|Jaguar]] and [[Krakatoa]] tours."}
    )
    home = new_home(keep_missing_targets=False, settle_seconds=0)
    home.ok("build", wiki.dump(home.folder / "dump.xml"))
    return wiki, home


@pytest.fixture
def wiki(built_wiki):
    return copy.deepcopy(built_wiki[0])


@pytest.fixture
def home(built_wiki, tmp_path):
    return built_wiki[1].copy(tmp_path)


@pytest.fixture
def caught_up(wiki, home):
    """Gives a function that hands the home a file of the wiki's changes, and returns the report."""
    return lambda *options: home.json("catch-up", wiki.export(home.folder / "changes.xml"), *options)


@pytest.fixture
def server(wiki, home):
    with serving_wiki(wiki) as running:
        home.settings = home.settings | {"api_url": running.url}
        yield running
