"""A scheduler and workers that share no folder with the client, the registry on Postgres, and artefacts on S3."""

import os
import shutil
import time

import pytest

from mentionary.build.executor import batch_linking
from support.airflow import wait_for
from support.corrections import ISLAND
from support.dumps import topical_pages, write_parts
from support.forked import Command, DaskCluster, kill
from support.home import Home, write_lines
from support.object_store import running_store

LOCAL = "--until", "train-mentions"
BAND = "Java played a concert with guitars."


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with running_store(tmp_path_factory.mktemp("store")) as running:
        yield running


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    return tmp_path_factory.mktemp("client")


@pytest.fixture(scope="module")
def dump(client):
    return write_parts(client / "dump", topical_pages(600), 6)


@pytest.fixture(scope="module")
def local(new_home, dump):
    home = new_home()
    home.ok("build", dump)
    return home


@pytest.fixture
def cluster(store, client, tmp_path):
    with DaskCluster(tmp_path, hidden=client) as running:
        yield running


@pytest.fixture
def home(store, postgres, cluster, client, tmp_path):
    places = {"database_url": postgres.new_database(), "storage_url": store.new_url()}
    return Home(client / tmp_path.name, dask_address=cluster.address, **places)


def elsewhere(home, name):
    """The same settings on another machine."""
    return Home(home.folder / name, **home.settings)


def models(store, home):
    found = store.files.cat(f"{home.settings['storage_url']}/models/*/models-*.pack")
    return {name.split("/", 2)[2]: data for name, data in found.items()}


def local_models(home):
    return {str(name): data for name, data in home.stored().items()}


def wait_for_a_part(store, home):
    while not store.files.glob(f"{home.settings['storage_url']}/corpus/*/scratch/done-scan*"):
        assert not store.files.glob(f"{home.settings['storage_url']}/models/*/manifest.json"), "it was too quick"
        time.sleep(0.01)


def test_a_release_is_built_taught_verified_and_cleaned_up_from_several_machines(store, home, dump, local, tmp_path):
    home.ok("build", dump)
    assert models(store, home) == local_models(local) != {}
    assert not list(tmp_path.glob("worker-*/**/*.pack"))
    assert elsewhere(home, "reader").linker().link(ISLAND) == local.linker().link(ISLAND)

    elsewhere(home, "editor").teach("Java", "Java (band)", [BAND])
    assert elsewhere(home, "reader").title(BAND, "Java") == "Java (band)"

    (name,) = store.files.glob(f"{home.settings['storage_url']}/annotations/*/dictionary.pack")
    store.files.pipe(name, store.files.cat(name)[:-1] + b"?")
    assert f"s3://{name}" in home.error("verify")
    home.ok("build", dump)
    home.ok("verify")

    refreshed = elsewhere(home, "next").json("build", write_parts(home.folder / "newer", topical_pages(610), 6))
    assert refreshed["figures"]["unchanged pages"] >= 600
    assert home.json("cleanup", "--keep", 1)["releases"] == [1, 2, 3]
    assert len(store.files.glob(f"{home.settings['storage_url']}/corpus/*/titles.pack")) == 1
    assert elsewhere(home, "new").title(BAND, "Java") == "Java (band)"


def test_a_batch_is_linked_on_the_workers(cluster, home, dump, monkeypatch):
    monkeypatch.setattr(batch_linking, "CHUNK_DOCUMENTS", 1)
    home.ok("build", dump, *LOCAL)
    source, before = write_lines(home.folder / "texts.jsonl", [{"text": ISLAND}] * 9), cluster.tasks_done()
    home.ok("link", "--input", source, "--output", home.folder / "links.jsonl")
    assert (home.folder / "links.jsonl").read_text() == home.ok("link", "--input", source)
    assert sum(cluster.tasks_done().values()) - sum(before.values()) == 9


def test_workers_join_and_leave_during_a_stage(store, cluster, home, dump, local):
    build = Command(home, "build", dump, *LOCAL)
    wait_for_a_part(store, home)
    first, joined = list(cluster.workers), cluster.add_worker()
    for worker in first:
        kill(worker)
    assert build.wait().code == 0
    assert cluster.tasks_done()[joined] > 0
    assert models(store, home) == local_models(local)


def test_a_worker_with_another_version_is_refused_by_name(cluster, home, dump):
    name = cluster.add_worker(version="0.0.1")
    wait_for(lambda: len(cluster.tasks_done()) == 3, "the worker did not join")
    message = home.error("build", dump)
    assert f"worker {name} at tcp://127.0.0.1" in message
    assert "has Mentionary 0.0.1" in message
    assert home.json("releases") == []


def test_a_store_of_an_unknown_kind_is_refused(new_home, dump):
    home = new_home(dask_address=None, storage_url="nonsense://a/b")
    assert "cannot be opened" in home.error("build", dump)


@pytest.mark.slow
def test_a_store_that_is_away_loses_nothing_and_a_linker_needs_it_only_once(store, home, dump, local):
    build = Command(home, "build", dump, *LOCAL)
    wait_for_a_part(store, home)
    store.stop()
    code, _, errors = build.wait()
    store.start()
    assert (code, "does not answer" in errors, "s3cret" in errors) == (os.EX_TEMPFAIL, True, False), errors
    home.ok("build", dump, *LOCAL)
    assert models(store, home) == local_models(local)

    (reader := elsewhere(home, "reader")).linker()
    store.stop()
    try:
        assert reader.title(ISLAND, "Java") == "Java (island)"
        assert "does not answer" in home.error("retrain", "--examples", home.example_file("Java", "Band", [BAND]))
    finally:
        store.start()
    shutil.rmtree(reader.path)
    assert (reader.current()["id"], reader.title(ISLAND, "Java")) == (1, "Java (island)")
