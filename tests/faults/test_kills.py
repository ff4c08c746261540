"""SIGKILL at a seeded point of a command, for the client, a worker or the scheduler."""

import os
import random
import shutil
import time

import pytest

from support.corrections import BAND, GOD, ISLAND, has_learnt
from support.forked import Command, DaskCluster, kill
from support.home import Home

# The other commands use no Dask.
KINDS = [
    *((command, victim) for command in ("build", "refresh") for victim in ("client", "worker", "scheduler")),
    *((command, "client") for command in ("retrain", "publish", "cleanup", "refresh")),
]


class Scenario:
    def __init__(self, before, arguments, folder):
        self.before, self.arguments, undisturbed = before, arguments, before.copy(folder)
        command = Command(undisturbed, *arguments)
        started = time.monotonic()
        assert command.wait().code == 0
        self.seconds, self.models = time.monotonic() - started, models(undisturbed)


def models(home):
    return home.stored() | home.stored("overrides/*.pack")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with DaskCluster(tmp_path_factory.mktemp("workers")) as running:
        yield running


@pytest.fixture(scope="module")
def scenarios(cluster, builds, taught, tmp_path_factory):
    empty = Home(tmp_path_factory.mktemp("empty"), dask_address=cluster.address)
    empty.path.mkdir()
    first = taught.copy(tmp_path_factory.mktemp("first"))
    first.settings = empty.settings
    staged = first.copy(tmp_path_factory.mktemp("staged"))
    run = staged.json(*builds[1], "--until", "weak-labels")["run"]
    staged.ok("stage", "train-global", run)
    refreshed = staged.copy(tmp_path_factory.mktemp("refreshed"))
    refreshed.ok("publish", run)
    starts = {
        "build": (empty, builds[0]),
        "refresh": (first, builds[1]),
        "retrain": (first, ("retrain", "--examples", first.example_file(*GOD))),
        "publish": (staged, ("publish", run)),
        "cleanup": (refreshed, ("cleanup", "--keep", 1)),
    }
    return {name: Scenario(*start, tmp_path_factory.mktemp(name)) for name, start in starts.items()}


def strike(cluster, command, victim, chance):
    if victim == "client":
        kill(command.process)
    elif victim == "worker":
        kill(cluster.workers.pop(chance.randrange(2)))
        cluster.add_worker()
        assert (outcome := command.wait()).code == 0, outcome.err
    else:
        kill(cluster.scheduler)
        cluster.__exit__()
        cluster.__enter__()
        assert (outcome := command.wait()).code in (0, os.EX_TEMPFAIL), outcome.err


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "name", "victim"), [(seed, *KINDS[seed % len(KINDS)]) for seed in range(100)])
def test_a_kill_loses_nothing_and_the_same_command_finishes(cluster, scenarios, tmp_path, seed, name, victim):
    chance, scenario = random.Random(seed), scenarios[name]
    while True:
        home = scenario.before.copy(tmp_path)
        command = Command(home, *scenario.arguments)
        command.process.join(chance.random() * scenario.seconds)
        if command.process.is_alive():
            break
        shutil.rmtree(home.path)  # it was over before the kill
    strike(cluster, command, victim, chance)

    if name != "build" or home.json("releases"):
        home.ok("verify")
        assert home.title(ISLAND, "Java") == "Java (island)"
    assert name == "build" or has_learnt(home, BAND)

    home.ok(*scenario.arguments)
    home.ok("verify")
    assert models(home) == scenario.models
    assert name == "build" or has_learnt(home, BAND)
    assert name != "retrain" or has_learnt(home, GOD)
