import gzip
import json
import shutil
from base64 import b64encode
from datetime import date
from importlib.metadata import version
from types import SimpleNamespace

import pytest

from mentionary import MentionaryError
from mentionary.build.fetch import new_dump
from mentionary.sources.wikipedia.downloads import client
from mentionary.sources.wikipedia.downloads.listing import DumpListing
from support.dumps import id_of, topical_pages
from support.mirror import running_site
from support.needs import real_data

PAGES = topical_pages(40)


@pytest.fixture
def site():
    with running_site() as site:
        site.export("2026-03-01", PAGES)
        yield site


@pytest.fixture
def home(new_home, site):
    return new_home(mirror=site.url, contact="ops@example.org")


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    waits = []
    monkeypatch.setattr("urllib3.util.retry.time", SimpleNamespace(sleep=waits.append))
    return waits


def downloaded(home):
    return sorted(path.name for path in home.path.glob("downloads/*/test*"))


def test_the_newest_complete_dump_is_built_with_the_nearest_page_props(home, site):
    site.export("2026-04-01", PAGES, is_finished=False)
    site.run("20260320", PAGES, status="in-progress")
    site.run("20260220", PAGES, {id_of("Jaguar"): "Q35694"})
    site.run("20260101", PAGES, {id_of("Jaguar"): "Q1"})
    outcome = home.run("build", "--wiki", "TestWiki", "--until", "train-mentions")
    assert "download: MB" in outcome.err
    assert downloaded(home) == ["testwiki-2026-03-01-p0p0.xml.bz2", "testwiki-20260220-page_props.sql.gz"]
    assert [link.qid for link in home.linker().link("A spotted jungle predator, the Jaguar, and Topic 3.")] == [
        "Q35694"
    ]
    agent = f"Mentionary/{version('mentionary')} (ops@example.org)"
    assert {headers["User-Agent"] for *_, headers in site.requests} == {agent}

    assert home.json("build", "--wiki", "testwiki")["models_trained"] == 0
    assert len(site.gets()) == 1
    assert new_dump(home.registry(), "testwiki", print) is None
    site.run("20260320", PAGES)
    assert new_dump(home.registry(), "testwiki", print) == date(2026, 3, 20)
    assert "One home holds one wiki" in home.error("build", "--wiki", "otherwiki")


def test_a_date_picks_a_dump_of_either_layout(home, site):
    site.run("20260220", PAGES)
    for day in "20260220", "2026-03-01":
        assert "no Wikidata ids" in home.run("download", "testwiki", "--date", day).err
    assert downloaded(home) == ["testwiki-2026-03-01-p0p0.xml.bz2", "testwiki-20260220-pages-articles.xml.bz2"]


@pytest.mark.parametrize("folder", ["", "/dumps/"])
def test_both_layouts_are_found_where_the_old_one_is_under_dumps(home, site, folder):
    site.run("20260220", PAGES, {id_of("Jaguar"): "Q35694"})
    site.files = {path if "/other/" in path else f"/dumps{path}": data for path, data in site.files.items()}
    home.settings["mirror"] = site.url + folder
    home.ok("download", "testwiki")
    assert downloaded(home) == ["testwiki-2026-03-01-p0p0.xml.bz2", "testwiki-20260220-page_props.sql.gz"]


def test_a_mirror_may_refuse_the_folder_that_it_lacks(home, site):
    site.faults["/dumps/testwiki/"].append(403)
    home.ok("download", "testwiki")
    assert (downloaded(home), site.faults["/dumps/testwiki/"]) == (["testwiki-2026-03-01-p0p0.xml.bz2"], [])


def test_a_real_status_file_gives_each_page_once(site):
    site.files = {
        "/enwiki/20240801/dumpstatus.json": gzip.decompress(
            real_data("dumps/enwiki-20240801-dumpstatus.json.gz").read_bytes()
        )
    }
    catalogue = DumpListing(client.Mirror(site.url, None, print), "enwiki")
    day, files = catalogue.newest()
    assert (len(files), files[0].name) == (67, "enwiki-20240801-pages-articles1.xml-p1p41242.bz2")
    assert [file.name for file in catalogue.page_props(day)] == ["enwiki-20240801-page_props.sql.gz"]


def test_a_busy_site_is_waited_for_and_a_cut_download_goes_on(home, site, waits):
    site.faults |= {"SHA256SUMS": [503, "cut"], ".bz2": [429, 500, "cut", "cut", "no range"]}
    home.ok("download", "testwiki")
    size = len(next(data for path, data in site.files.items() if path.endswith(".bz2")))
    assert [headers["Range"] for headers in site.gets()][2:4] == [None, f"bytes={size // 2}-"]
    assert waits == [7, 2]  # a first retry comes at once, and so does one after progress


def test_a_site_that_stays_down_is_an_outage_and_the_next_try_resumes(home, site):
    site.faults[".bz2"] = ["cut", *[503] * 6]
    outcome = home.run("build", "--wiki", "testwiki")
    assert (outcome.code, "503" in outcome.err, home.json("releases")) == (75, True, [])
    home.ok("download", "testwiki")
    assert site.gets()[-1]["Range"]


def test_a_download_that_is_cut_again_and_again_goes_on_while_it_gets_further(home, site):
    site.faults[".bz2"] = ["cut"] * 8
    assert home.run("download", "testwiki").err.count("trying again") == 8
    assert downloaded(home) == ["testwiki-2026-03-01-p0p0.xml.bz2"]


def test_a_listing_that_is_always_cut_is_an_outage(home, site, waits):
    site.faults["SHA256SUMS"] = ["cut"] * 6
    assert (home.run("download", "testwiki").code, waits) == (75, [2, 4, 8, 16])


def test_a_site_that_asks_for_a_long_wait_is_an_outage(home, site, waits, monkeypatch):
    monkeypatch.setattr(client, "_LONGEST_WAIT", 6)
    site.faults[".bz2"] = [429]
    outcome = home.run("download", "testwiki")
    assert (outcome.code, "a wait of 7 s" in outcome.err, waits) == (75, True, [])


def test_the_environments_proxy_is_used(site, monkeypatch):
    with running_site() as proxy:
        site.files["/file"], proxy.files[f"{site.url}/file"] = b"direct", b"by proxy"
        monkeypatch.setenv("http_proxy", proxy.url.replace("//", "//me:a%40b@"))
        for bypassed, text in ("example.org", "by proxy"), ("127.0.0.1", "direct"):
            monkeypatch.setenv("no_proxy", bypassed)
            assert client.Mirror(site.url, None, print).text("file") == text
        assert proxy.gets("file")[0]["Proxy-Authorization"] == f"Basic {b64encode(b'me:a@b').decode()}"


@pytest.mark.parametrize("proxy", ["socks5://me:secret@127.0.0.1", "http://me:secret@127.0.0.1:port"])
def test_a_proxy_that_cannot_be_used_is_named_without_its_password(home, monkeypatch, proxy):
    monkeypatch.setenv("http_proxy", proxy)
    monkeypatch.setenv("no_proxy", "example.org")
    error = home.error("download", "testwiki")
    assert ("http_proxy" in error, "secret" in error) == (True, False)


def test_a_wrong_checksum_is_named_and_the_file_discarded(home, site):
    site.faults[".bz2"] = ["flip"]
    assert "does not have the sha256 checksum" in home.error("build", "--wiki", "testwiki")
    assert (downloaded(home), home.json("releases")) == ([], [])


@pytest.mark.parametrize("suffix", ["", ".part"])
def test_a_file_that_was_damaged_on_disk_is_fetched_again(home, suffix):
    home.ok("download", "testwiki")
    (path,) = home.path.glob("downloads/*/test*")
    whole = path.read_bytes()
    path.rename(f"{path}{suffix}").write_bytes(b"rubbish")
    home.ok("download", "testwiki")
    assert path.read_bytes() == whole


def test_two_files_come_at_a_time(home, site):
    site.export("2026-04-01", PAGES, parts=5)
    site.delay = 0.1
    home.ok("download", "testwiki")
    assert (len(downloaded(home)), site.most_at_once <= 2) == (5, True)


def test_a_full_disk_is_refused_before_anything_is_fetched(home, site, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10))
    assert "needs 1 MB more" in home.error("build", "--wiki", "testwiki")
    assert not site.gets()


def test_a_listed_name_cannot_leave_the_download_folder(home, site):
    files = {"../../escaped.xml.bz2": {"sha1": "0"}}
    site.files = {
        "/testwiki/20260101/dumpstatus.json": json.dumps(
            {"jobs": {"articlesdump": {"status": "done", "files": files}}}
        ).encode()
    }
    assert "not finished" in home.error("build", "--wiki", "testwiki")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--wiki", "nowiki"], "no dump of a wiki named nowiki"),
        (["--wiki", "../x"], "not the name of a wiki"),
        (["--wiki", "testwiki", "--date", "March"], "not a date"),
        (["--wiki", "testwiki", "--date", "2020-01-01"], "It has 2026-04-01, 2026-03-01"),
        (["--wiki", "testwiki", "--date", "2026-04-01"], "is not finished"),
        (["--wiki", "testwiki", "--mirror", "ftp.example.org"], "Give an http:// or https:// address"),
        (["--wiki", "testwiki", "dump.xml"], "either dump files or --wiki"),
        (["dump.xml", "--date", "2026-03-01"], "Give --wiki NAME"),
        ([], "either dump files or --wiki"),
    ],
)
def test_a_mistake_is_named(home, site, arguments, cause):
    site.export("2026-04-01", PAGES, is_finished=False)
    assert cause in home.error("build", *arguments)


def test_wikimedias_own_site_needs_a_contact():
    with pytest.raises(MentionaryError, match="MENTIONARY_CONTACT"):
        client.Mirror("https://dumps.wikimedia.org", None, print)


def test_a_real_status_file_names_the_list_of_namespaces(site):
    status = gzip.decompress(real_data("dumps/enwiki-20240801-dumpstatus.json.gz").read_bytes())
    site.files = {"/enwiki/20240801/dumpstatus.json": status}
    (file,) = DumpListing(client.Mirror(site.url, None, print), "enwiki").namespaces(date(2024, 8, 1))
    assert file.path == "enwiki/20240801/enwiki-20240801-siteinfo-namespaces.json.gz"
