"""An export is opened by its address, and describes itself."""

import json
import os
from unittest import mock

import pytest
import yaml

from mentionary import Linker, MentionaryError
from mentionary.linking.sharing.manifests import sealed
from mentionary.storage.json_files import _sealed
from support.airflow import wait_for
from support.catalogues import alone
from support.home import Home
from support.mirror import running_site
from support.object_store import running_store
from support.service import serving

TEXT = "The planet Mercury is near the Sun. It has no quicksilver."


class Shared:
    """A home whose exports are served at one address."""

    def __init__(self, home, site):
        self.home, self.site, self.url = home, site, f"{site.url}/linker"
        self.reader = Home(home.folder / "laptop", home=self.url)

    def publish(self):
        self.home.ok("export", folder := self.home.folder / f"export-{self.home.current()['id']}")
        files = (path for path in folder.rglob("*") if path.is_file())
        self.site.files = {f"/linker/{path.relative_to(folder)}": path.read_bytes() for path in files}
        self.site.requests.clear()

    def change(self):
        self.home.ok("rule", "always", "quicksilver", "Mercury (element)")
        self.publish()


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def shared(example, tmp_path, cache):
    with running_site() as site:
        (shared := Shared(example.copy(tmp_path), site)).publish()
        yield shared


def test_it_is_fetched_once_and_a_newer_export_costs_only_its_new_files(shared):
    assert Linker.open(shared.url).link(TEXT) == shared.home.linker().link(TEXT)
    shared.site.requests.clear()
    assert json.loads(shared.reader.ok("link", TEXT))["release"] == 1
    assert shared.site.gets(".pack") == []
    shared.change()
    assert Linker.open(shared.url + "/").link(TEXT) == shared.home.linker().link(TEXT)
    assert len(shared.site.gets(".pack")) == 1
    assert "can only link" in shared.reader.error("retrain", "Java")
    shared.reader.ok("verify")


def test_it_opens_offline_once_it_has_been_fetched(shared):
    expected = Linker.open(shared.url).link(TEXT)
    shared.site.shutdown()
    shared.site.server_close()
    assert Linker.open(shared.url).link(TEXT) == expected
    assert "cannot be fetched" in Home(shared.home.folder / "new", home=shared.url + "-2").error("link", TEXT)


@pytest.mark.parametrize("faults", [["cut", "cut"], ["cut", "no range"], ["flip"], [503]])
def test_a_download_outlives_a_passing_fault(shared, faults, monkeypatch):
    monkeypatch.setattr("mentionary.linking.sharing.fetching._BLOCK", 64)
    shared.site.faults["graph.pack"] = faults.copy()
    assert Linker.open(shared.url).link(TEXT) == shared.home.linker().link(TEXT)
    assert any("Range" in headers for headers in shared.site.gets("graph.pack")) == ("cut" in faults)


@pytest.mark.parametrize(
    ("ending", "fault", "cause"),
    [
        (".pack", "flip", "is damaged"),
        (".pack", 404, "is missing"),
        (".json", 404, "no export"),
        (".json", "flip", "no export"),
    ],
)
def test_a_bad_download_is_an_error_and_leaves_the_cached_release_in_use(shared, ending, fault, cause):
    shared.site.faults[ending] = [fault] * 3
    assert cause in shared.reader.error("link", TEXT)
    shared.site.faults.clear()
    Linker.open(shared.url)
    shared.change()
    shared.site.faults[ending] = [fault] * 3
    outcome = shared.reader.run("link", TEXT)
    assert (json.loads(outcome.out)["release"], cause in outcome.err) == (1, True)
    shared.site.faults.clear()
    assert Linker.open(shared.url).release == 2


def test_a_damaged_file_of_the_cache_is_fetched_again(shared, cache):
    expected = Linker.open(shared.url).link(TEXT)
    path = next(cache.rglob("graph.pack")).resolve()
    path.write_bytes(path.read_bytes()[:-1])
    assert Linker.open(shared.url).link(TEXT) == expected


@pytest.mark.parametrize("name", ["../out.pack", "/out.pack", "models/../../../out.pack", None])
def test_a_manifest_cannot_lead_out_of_the_cache(shared, cache, name):
    manifest = json.loads(shared.site.files["/linker/release.json"])
    stored = {key: manifest.pop(key) for key in ("format", "checksum", "seal") if key in manifest}
    if name:
        manifest["files"][name] = next(iter(manifest["files"].values()))
    else:
        manifest["snapshot"]["build"]["id"] = "../../elsewhere"
    shared.site.files["/linker/release.json"] = _sealed({"format": stored["format"]} | sealed(manifest))
    with pytest.raises(MentionaryError, match="no export") as refusal:
        Linker.open(shared.url)
    assert ("no file of a release" if name else "outside the export") in str(refusal.value.__cause__)
    assert (shared.site.gets(".pack"), list(cache.parent.rglob("out.pack"))) == ([], [])


def test_a_service_follows_the_address(shared):
    with serving(shared.reader) as client:

        def release():
            return client.post("/link", json={"text": TEXT}).json()["release"]

        assert release() == 1
        shared.change()
        assert wait_for(lambda: release() == 2, "the service did not follow")


def test_an_export_goes_to_a_store_and_replaces_the_last_one_there(example, tmp_path, cache):
    home = example.copy(tmp_path)
    (tmp_path / "store").mkdir()
    with running_store(tmp_path / "store") as store, mock.patch.dict(os.environ, store.variables):
        url = store.new_url()
        for phrase in "quicksilver", "hydrargyrum":
            home.ok("rule", "always", phrase, "Mercury (element)")
            home.ok("export", url)
            assert Linker.open(url).link(TEXT) == home.linker().link(TEXT)
        assert len(store.files.find(f"{url}/overrides")) == 1
        assert url in store.files.cat(f"{url}/README.md").decode()
        assert "holds other files" in home.error("export", "s3://wikis")
    assert "can only be read" in home.error("export", "https://127.0.0.1:1/linker")
    assert "no login" in home.error("export", "s3://key:secret@wikis/linker")


def test_the_card_has_the_wiki_its_accuracy_and_its_licence(biographies, tmp_path):
    biographies.ok("export", tmp_path / "wiki")
    _, front, card = (tmp_path / "wiki" / "README.md").read_text().split("---\n", 2)
    held_out = next(each for each in biographies.current()["gate"]["checks"] if each["name"] == "held-out articles")
    assert yaml.safe_load(front)["language"] == ["en"]
    assert all(
        part in card for part in (biographies.snapshot().build.site.name, f"{held_out['candidate']:.3f}", "Licence")
    )
    alone(tmp_path / "parts").ok("export", tmp_path / "list")
    assert "| rows of a catalogue | 7 |" in (tmp_path / "list" / "README.md").read_text()
