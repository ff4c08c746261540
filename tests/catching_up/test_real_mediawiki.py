"""The tests go on from each other, on one private wiki that has the example's pages."""

import time

import pytest

from support.mediawiki import BOT_PASSWORD, BOT_USER, running_mediawiki
from support.needs import EXAMPLE

FALCON = "The Falcon is a drone that carries parcels over [[Jakarta]]."


@pytest.fixture(scope="module")
def wiki(tmp_path_factory):
    with running_mediawiki(tmp_path_factory.mktemp("mediawiki")) as running:
        running.run("importDump", "--no-updates", EXAMPLE / "wiki.xml")
        running.edit("Product:Heron", "The Heron is a boat that surveys harbours.")
        yield running


@pytest.fixture(scope="module")
def home(new_home, wiki):
    home = new_home(
        api_url=wiki.url, api_user=BOT_USER, api_password=BOT_PASSWORD, settle_seconds=0, keep_missing_targets=False
    )
    home.ok("build", wiki.dump(home.folder / "first.xml"), "--until", "train-mentions")
    return home


def test_a_private_wiki_says_that_it_needs_a_login(home, tmp_path):
    copy = home.copy(tmp_path)
    copy.settings = copy.settings | {"api_user": None, "api_password": None}
    assert "needs a login" in copy.error("catch-up")
    copy.settings |= {"api_user": BOT_USER, "api_password": "w" * 32}
    assert "refused the login" in (error := copy.error("catch-up"))
    assert "wwww" not in error


def test_what_is_no_api_is_refused(home, wiki):
    assert "does not answer as a MediaWiki's API" in home.error(
        "catch-up", "--api", wiki.url.replace("api.php", "load.php")
    )


def test_new_articles_are_linked_in_the_wikis_own_namespaces_too(home, wiki):
    wiki.edit("Monty Python", "Monty Python was a comedy troupe, whose sketches were shown on television.")
    wiki.edit("Product:Falcon", FALCON)
    wiki.edit("Talk:Monty Python", "Is it funny?")
    done = home.json("catch-up")
    assert {"Monty Python", "Product:Falcon"} <= set(done["titles"]["new"])
    assert "articles in Product too" in done["notes"][0]
    links = home.linker().link("We watched Monty Python.").links
    assert [(each.title, each.url) for each in links] == [
        ("Monty Python", f"http://127.0.0.1:{wiki.port}/index.php/Monty_Python")
    ]
    assert home.title("The Falcon carries parcels.", "Falcon") == "Product:Falcon"
    assert home.json("catch-up")["release"] is None


def test_moves_deletions_and_restorations_take_effect(home, wiki):
    wiki.move("Monty Python", "The Pythons")
    wiki.move("Venus", "User:Admin/Venus", "--noredirects")
    wiki.delete("Jakarta")
    wiki.edit("User:Admin/Krakatoa", "Krakatoa is a volcano near [[Java (island)|Java]].")
    wiki.move("User:Admin/Krakatoa", "Krakatoa", "--noredirects")
    titles = home.json("catch-up")["titles"]
    assert (titles["moved"], sorted(titles["deleted"])) == (["Monty Python -> The Pythons"], ["Jakarta", "Venus"])
    assert (titles["new"], titles["new redirects"]) == (["Krakatoa"], ["Monty Python"])
    assert home.title("We watched Monty Python.", "Monty Python") == "The Pythons"
    assert home.title("We flew to Jakarta.", "Jakarta") is None

    wiki.restore("Jakarta")
    assert home.json("catch-up")["titles"] == {"restored": ["Jakarta"]}
    assert home.title("We flew to Jakarta.", "Jakarta") == "Jakarta"


def test_an_edit_waits_to_settle_unless_its_title_is_asked_for(home, wiki):
    wiki.edit("Krakatoa", "Krakatoa is a sandwich.")
    assert home.json("catch-up", "--settle", 3600)["release"] is None
    assert "volcano" in home.json("entity", "Krakatoa")["description"]
    assert home.json("catch-up", "--settle", 3600, "--title", "krakatoa")["titles"] == {"edited": ["Krakatoa"]}
    assert "has no page 'Krakatau'" in home.error("catch-up", "--title", "Krakatau")


def test_its_own_full_history_is_no_news_and_a_refresh_covers_it_all(home, wiki):
    done = home.json("catch-up", wiki.dump(home.folder / "history.xml", "--full"))
    assert set(done["titles"].pop("new", [])) <= {"Product:Heron"}
    assert done["titles"] == {}
    home.ok("build", wiki.dump(home.folder / "second.xml"))
    assert home.current()["caught_up"] is None
    assert home.title("The Heron surveys harbours.", "Heron") == "Product:Heron"
    assert BOT_PASSWORD.encode() not in b"".join(path.read_bytes() for path in home.path.rglob("*") if path.is_file())


def test_a_gap_that_the_wiki_has_forgotten_is_told(home, wiki):
    time.sleep(2)
    wiki.edit("Sumatra", "Sumatra is an island.")
    time.sleep(2)
    wiki.run("sql", "--query", "DELETE FROM recentchanges")
    wiki.edit("Borneo", "Borneo is an island.")
    assert "longer than the wiki remembers" in home.error("catch-up")
    assert home.json("catch-up", "--skip-gap")["titles"] == {"new": ["Borneo"]}
    assert home.json("catch-up")["release"] is None
