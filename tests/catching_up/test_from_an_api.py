"""Against a stand-in on loopback, which can misbehave as a real wiki will not on request."""

import json
import signal
import time
from unittest import mock

import pytest
from pydantic import SecretStr

from mentionary import Editor
from mentionary.errors import MentionaryError
from mentionary.sources.wikipedia.changes import recent_changes
from mentionary.sources.wikipedia.changes.action_api import ActionApi, Login
from mentionary.sources.wikipedia.changes.recent_changes import timestamp_of
from mentionary.sources.wikipedia.downloads.client import user_agent
from support.wiki_server import serving_wiki


@pytest.fixture
def waits(monkeypatch):
    """The seconds that urllib3 would have slept."""
    slept = []
    monkeypatch.setattr("urllib3.util.retry.time", mock.Mock(sleep=slept.append, time=time.time))
    return slept


def test_it_asks_from_the_dumps_position_on_politely(wiki, home, server):
    home.settings |= {"contact": "me@example.org"}
    for number in range(60):
        page = wiki.edit(f"Town {number}", "It is a town.")
    wiki.qids[page.id] = "Q42"
    done = home.json("catch-up")
    assert (done["pages"]["new"], done["position"]) == (60, timestamp_of(wiki.now))
    assert home.json("entity", "Town 59")["qid"] == "Q42"
    assert all(
        each["maxlag"] == "5" and each["headers"]["User-Agent"].endswith("(me@example.org)") for each in server.requests
    )
    # The listings overlap, but no page is fetched again, and a quiet wiki makes no release.
    server.requests.clear()
    wiki.now += 1000
    assert (home.json("catch-up")["release"], home.current()["position"]) == (None, wiki.now)
    assert not any("prop" in each for each in server.requests)


def test_a_row_that_is_listed_late_is_not_missed(wiki, home, server):
    wiki.edit("Bergen", "Bergen is a city.")
    late, wiki.now = wiki.rows.pop(), wiki.now + 30
    assert home.json("catch-up")["release"] is None
    wiki.rows.append(late)
    assert home.json("catch-up")["titles"] == {"new": ["Bergen"]}


def test_reverted_vandalism_is_never_served(wiki, home, server):
    home.settings |= {"settle_seconds": None}
    wiki.edit("Oslo", "Oslo is a capital.")
    wiki.now += 400
    wiki.edit("Oslo", "Oslo is a sandwich.")
    wiki.delete("Jaguar Cars")
    done = home.json("catch-up")
    assert (done["release"], done["pages"]["waiting"]) == (None, 1)
    wiki.edit("Oslo", "Oslo is a capital.")
    wiki.restore("Jaguar Cars")
    wiki.now += 1000
    assert home.json("catch-up")["titles"] == {"edited": ["Oslo"]}
    assert home.json("entity", "Oslo")["description"] == "Oslo is a capital."


def test_a_move_waits_whole_for_its_page_to_settle(wiki, home, server):
    wiki.move("Oslo", "Christiania")
    wiki.now += 2000
    wiki.edit("Christiania", "Christiania is a city.")
    assert home.json("catch-up", "--settle", 300)["release"] is None
    wiki.now += 2000
    assert home.json("catch-up", "--settle", 300)["titles"] == {
        "moved": ["Oslo -> Christiania"],
        "new redirects": ["Oslo"],
    }


def test_no_file_brings_back_a_deleted_page(wiki, home, server):
    wiki.edit("Oslo", "Oslo is a capital.")
    file = wiki.export(home.folder / "before.xml")
    wiki.delete("Oslo")
    assert home.json("catch-up")["titles"] == {"deleted": ["Oslo"]}
    assert home.json("catch-up", file)["release"] is None


@pytest.mark.parametrize(("fault", "wait"), [("lag", 2), ("429", 1), ("503", 1), ("cut", None), ("cut quietly", None)])
def test_it_waits_and_asks_again(wiki, home, server, waits, fault, wait):
    wiki.edit("Bergen", "Bergen is a city.")
    server.faults = [fault, None] * 20
    assert home.json("catch-up")["titles"] == {"new": ["Bergen"]}
    assert set(waits) == ({wait} if wait else set())


def test_a_wiki_that_stays_away_is_an_outage_and_the_next_run_goes_on(wiki, home, server, waits, monkeypatch):
    monkeypatch.setattr(recent_changes, "_ROWS_A_ROUND", 70)
    for number in range(12):
        wiki.edit(f"Town {number}", "It is a town.")
    registry = home.registry()
    server.faults = [lambda _: "503" if registry.release().id > 1 else None] * 200
    outcome = home.run("catch-up")
    assert (outcome.code, "cannot be asked: HTTP 503" in outcome.err) == (75, True)
    assert home.current()["note"].endswith(": 3 new")
    server.faults = []
    assert home.json("catch-up")["pages"]["new"] == 9


def test_it_keeps_going_and_resumes_after_a_kill(wiki, home, server):
    with home.start("catch-up", "--every", 0.1, "--format", "json") as process:
        try:
            assert json.loads(process.stdout.readline())["release"] is None
            wiki.edit("Bergen", "Bergen is a city.")
            assert next(done for line in process.stdout if (done := json.loads(line))["release"])["titles"] == {
                "new": ["Bergen"]
            }
            server.faults = [lambda asked: process.kill() if "prop" in asked else None] * 200
            wiki.edit("Molde", "Molde is a town.")
            assert process.wait(60) == -signal.SIGKILL
        finally:
            process.kill()
    assert home.json("catch-up")["titles"] == {"new": ["Molde"]}


def test_a_gap_is_told_only_if_something_was_forgotten(wiki, home, server):
    wiki.now += 10**7
    wiki.rows.clear()
    wiki.edit("Bergen", "Bergen is a city.")
    assert home.json("catch-up", "--dry-run")["titles"] == {"new": ["Bergen"]}
    wiki.now += 10**7
    wiki.rows.clear()
    wiki.edit("Molde", "Molde is a town.")
    assert "The gap is longer than the wiki remembers" in home.error("catch-up")
    with home.active():
        assert Editor.open().catch_up(api=server.url, skip_gap=True).release == 2


@pytest.mark.parametrize(
    "reply", [b"<html>Welcome</html>", b"[1]", b"{}", b'{"query": {"general": 1}}', b'{"error": "no"}']
)
def test_an_api_that_is_no_mediawiki_is_refused(home, server, reply):
    server.faults = [reply]
    assert "does not answer as a MediaWiki's API does" in home.error("catch-up")
    assert len(home.json("releases")) == 1


def test_another_wikis_api_is_refused(home, server):
    server.name = "otherwiki"
    assert "is the API of otherwiki, but the home holds testwiki" in home.error("catch-up")


def test_a_password_is_shown_nowhere_and_goes_to_no_other_address(wiki, home, server):
    home.settings |= {"api_user": "Me@bot", "api_password": "pass-s3cret"}
    with serving_wiki(wiki) as other:
        errors = [home.error("catch-up")]
        server.location, server.faults = other.url, [None, "redirect"]
        errors.append(home.error("catch-up"))
        assert other.requests == []
        home.ok("catch-up", "--api", other.url)
        assert "s3cret" not in str(other.requests)
        errors.append(home.error("catch-up", "--api", other.url.replace("//", "//me:pass-s3cret@")))
    assert not any("s3cret" in each["path"] for each in server.requests)
    for error, cause in zip(errors, ("refused the login", "redirects to", "no address of a wiki's API"), strict=True):
        assert cause in error
        assert "s3cret" not in error


def test_a_client_is_not_made_for_what_would_be_unsafe_or_impolite():
    with pytest.raises(MentionaryError, match=r"not sent .* unencrypted"):
        ActionApi("http://wiki.invalid/api.php", None, Login("Me", SecretStr("x")), print)
    with pytest.raises(MentionaryError, match="MENTIONARY_CONTACT"):
        user_agent("https://en.wikipedia.org/w/api.php", None)


def test_a_build_takes_the_namespaces_that_are_named(new_home, wiki):
    wiki.edit("Product:Falcon", "It is a drone.")
    home = new_home(namespaces="Products")
    dump = wiki.dump(home.folder / "dump.xml")
    assert "It has: File, Product, Draft" in home.error("build", dump)
    home.settings |= {"namespaces": "product"}
    home.ok("build", dump, "--until", "train-mentions")
    assert home.title("The Falcon is a drone.", "Falcon") == "Product:Falcon"
