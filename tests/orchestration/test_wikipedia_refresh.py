import shutil

import pytest

from mentionary.stages import STAGES
from support.airflow import running_airflow
from support.home import Home, write_lines
from support.needs import EXAMPLE


@pytest.fixture(scope="module")
def home(tmp_path_factory, postgres):
    return Home(tmp_path_factory.mktemp("scheduled"), database_url=postgres.new_database(), workers=1)


@pytest.fixture(scope="module")
def airflow(tmp_path_factory, home):
    with running_airflow(tmp_path_factory.mktemp("airflow"), home.variables) as running:
        yield running


def test_a_run_under_a_real_scheduler_publishes_a_release(airflow, home):
    path = shutil.copy(EXAMPLE / "wiki.xml", home.folder / "a $(dump) {{ x }}.xml")
    corpus = write_lines(home.folder / "news.jsonl", [{"text": "NASA flew from Venus to Mercury."}])
    states = airflow.run("wikipedia_refresh", path=str(path), corpus=[str(corpus)])
    assert states == dict.fromkeys(["plan", *STAGES, "publish"], "success")
    assert home.snapshot().build.inputs.corpus
    assert home.title("Mercury orbits the Sun.", "Mercury") == "Mercury (planet)"
    assert "ingest: scan" in airflow.logs("ingest")


def test_a_bad_path_fails_the_run_with_its_cause(airflow, home):
    states = airflow.run("wikipedia_refresh", path="--absent.xml")
    assert (states["plan"], states["publish"]) == ("failed", "upstream_failed")
    assert "--absent.xml does not exist" in airflow.logs("plan")
