"""Builds in processes of their own, while they or what they need are taken away."""

import os
import signal
import subprocess
import sys

import pytest

from support.airflow import wait_for
from support.dumps import topical_pages, write_parts
from support.postgres import free_port, running_postgres

LOCAL = "--until", "train-mentions"


@pytest.fixture(scope="module")
def dump(tmp_path_factory):
    return write_parts(tmp_path_factory.mktemp("dump"), topical_pages(6000), 30)


@pytest.fixture(scope="module")
def undisturbed(new_home, dump):
    home = new_home()
    home.ok("build", dump, *LOCAL)
    return home.stored()


def in_mid_stage(home, dump):
    """A running build that has finished a part of `extend`."""
    build = home.start("build", dump, *LOCAL)
    wait_for(lambda: next(home.path.glob("annotations/*/scratch/done-*"), None), "no part was finished")
    return build


def goes_on(home, dump):
    stages = home.json("build", dump, *LOCAL)["stages"]
    assert stages["ingest"]["reused"]
    return home.stored()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.slow
def test_a_build_that_is_stopped_goes_on_to_the_same_models(new_home, dump, undisturbed, number):
    home = new_home(dask_address=None, workers=1)
    build = in_mid_stage(home, dump)
    os.killpg(build.pid, number)
    assert "Traceback" not in build.communicate()[1]
    assert home.json("releases") == []
    assert goes_on(home, dump) == undisturbed


@pytest.mark.slow
def test_a_scheduler_that_dies_in_mid_stage_is_an_outage(new_home, dump, undisturbed):
    address, shared = f"tcp://127.0.0.1:{free_port()}", new_home().settings
    quiet = "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    scheduler, worker = (
        subprocess.Popen([sys.executable, "-m", "dask", *command, *quiet], stderr=subprocess.DEVNULL)
        for command in (("scheduler", "--host", address), ("worker", address, "--host", "127.0.0.1", "--no-nanny"))
    )
    home = new_home(dask_address=address)
    try:
        build = in_mid_stage(home, dump)
        scheduler.kill()
        errors = build.communicate(timeout=200)[1]
    finally:
        for process in scheduler, worker:
            process.kill()
            process.wait()
    assert (build.returncode, "Traceback" in errors) == (os.EX_TEMPFAIL, False), errors
    assert "goes on from the finished partitions" in errors
    home.settings = shared
    assert goes_on(home, dump) == undisturbed


@pytest.mark.slow
def test_a_registry_that_stops_in_mid_stage_is_an_outage(new_home, dump, undisturbed):
    with running_postgres() as postgres:
        home = new_home(database_url=postgres.new_database().replace("@", ":s3cret@"))
        build = in_mid_stage(home, dump)
        postgres.stop()
        errors = build.communicate(timeout=200)[1]
        postgres.start()
        assert (build.returncode, "s3cret" in errors, "Traceback" in errors) == (os.EX_TEMPFAIL, False, False), errors
        assert goes_on(home, dump) == undisturbed
