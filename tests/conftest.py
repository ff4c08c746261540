import logging
import os
from itertools import count
from pathlib import Path

import pytest
from distributed import LocalCluster

from mentionary.storage.locks import locked
from support.biographies import biography_pages
from support.dumps import topical_pages, write_dump
from support.home import Home, write_lines
from support.needs import EXAMPLE
from support.postgres import running_postgres


@pytest.fixture(scope="session", autouse=True)
def away_from_the_users_settings(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("MENTIONARY_")]:
            patch.delenv(name)
        folder = tmp_path_factory.mktemp("cwd")
        patch.chdir(folder)
        patch.setenv("MENTIONARY_HOME", str(folder / "unused"))
        patch.setenv("HF_HOME", os.environ.get("HF_HOME") or str(Path.home() / ".cache" / "huggingface"))
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def new_home(tmp_path_factory):
    """Homes whose builds share one pair of Dask worker processes."""
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.CRITICAL, "memory_limit": None}
    scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, scheduler_kwargs=scheduler, **options) as cluster:
        folder, numbers = tmp_path_factory.mktemp("homes"), count()

        def make(pages=None, site=None, **settings):
            home = Home(folder / str(next(numbers)), **{"dask_address": cluster.scheduler_address} | settings)
            if pages:
                home.ok("build", write_dump(home.folder / "dump.xml", pages, **site or {}))
            return home

        yield make


@pytest.fixture(scope="session")
def postgres():
    with running_postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request):
    return request.getfixturevalue("postgres").new_database() if request.param == "postgres" else None


@pytest.fixture(scope="session")
def shared_home(new_home, tmp_path_factory, worker_id):
    """Gives a function that returns the home of some name, which only the first of pytest's workers to ask builds."""
    own = tmp_path_factory.getbasetemp()

    def get(name, build):
        home = Home((own if worker_id == "master" else own.parent) / "shared" / name, **new_home().settings)
        with locked(home.folder / "building"):
            if not (home.folder / "built").exists():
                build(home)
                (home.folder / "built").touch()
        return home

    return get


@pytest.fixture(scope="session")
def example(new_home):
    """Not to be changed by a test: take a copy. Its links to countries, which have no page, make entities."""
    home = new_home(keep_missing_targets=True)
    home.ok("build", EXAMPLE / "wiki.xml")
    return home


@pytest.fixture(scope="session")
def topical(shared_home):
    """Thousands of examples for each mention, and large enough to hold articles out. Not to be changed either."""
    return shared_home(
        "topical", lambda home: home.ok("build", write_dump(home.folder / "dump.xml", topical_pages(9000)))
    )


@pytest.fixture(scope="session")
def biographies(shared_home):
    """With a learned spotter and calibrated scores. Not to be changed."""

    def build(home):
        texts = [{"text": f"The report {number} praised Oslo, Java and New York."} for number in range(40)]
        dump = write_dump(home.folder / "dump.xml", biography_pages(3000))
        home.ok("build", dump, "--corpus", write_lines(home.folder / "news.jsonl", texts))

    return shared_home("biographies", build)
