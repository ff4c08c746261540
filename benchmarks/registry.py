"""Publishing, look-up and rollback on Postgres: a small registry beside a large one. Medians of 60 rounds, in turn."""

import shutil
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from statistics import median
from unittest import mock

import sqlalchemy as sa

from benchmarks.sample import ROOT, WORK, Rows
from mentionary.registry import schema as t
from mentionary.registry.publishing import Draft, move_pointer, publish, register_base
from mentionary.registry.queries import Registry
from mentionary.registry.rows import BaseRecord, Change, Dump, Example, ModelVersion, Release, Spotting
from mentionary.registry.runs import start_run
from mentionary.settings import Settings

_SIZES = {"small": (700, 10), "large": (700_000, 10_000)}
_ROUNDS, _BATCH = 60, 700


def measure() -> Rows:
    sys.path.append(str(ROOT / "tests"))
    from support.postgres import running_postgres

    seconds = defaultdict(list)

    def timed(what: str, size: str, work: Callable[[], object]) -> None:
        started = time.perf_counter()
        work()
        seconds[what, size].append(time.perf_counter() - started)

    with running_postgres() as postgres:
        registries = {size: _filled(postgres.new_database(), *counts) for size, counts in _SIZES.items()}
        for number in range(_ROUNDS):
            for size, registry in registries.items():
                for what, work in _operations(registry, number).items():
                    timed(what, size, work)
    medians = {key: 1000 * median(values) for key, values in seconds.items()}
    return [
        {"what": what, "small, ms": small, "large, ms": medians[what, "large"], "ratio": medians[what, "large"] / small}
        for (what, size), small in medians.items()
        if size == "small"
    ]


def _operations(registry: Registry, number: int) -> dict[str, Callable[[], object]]:
    mention, before = number % 10, registry.release()
    return {
        "publish an update": lambda: _update(registry, before, mention, -1 - number),
        "a mention's override, versions and examples": lambda: (
            registry.overrides(before, [mention]),
            registry.versions(mention),
            registry.examples_of(mention),
        ),
        "roll back": lambda: move_pointer(registry, registry.release(), before),
        "all overrides, for a new Linker": lambda: registry.overrides(before),
    }


def _filled(url: str, versions: int, updates: int) -> Registry:
    shutil.rmtree(home := WORK / f"registry-{versions}", ignore_errors=True)
    settings = Settings(home=home, database_url=url)
    with mock.patch.object(sa, "NullPool", sa.QueuePool):  # or most of the filling is spent on connecting
        registry = Registry.open(settings, create=True)
    start_run(registry, Dump("dump", "madeupwiki", {}), {}, {})
    batches = ([_version(first + n, "built") for n in range(_BATCH)] for first in range(0, versions, _BATCH))
    register_base(registry, BaseRecord("base", "dump", {}, {}, 0.5), batches)
    release = publish(registry, Draft("build", None, "base", (), versions, 0, ""))
    for number in range(updates):
        release = _update(registry, release, number, number)
    with registry.database.writing() as connection:  # as autovacuum soon would
        connection.execute(sa.text("ANALYZE"))
        assert connection.scalar(sa.select(sa.func.count()).select_from(t.model_versions)) == versions + updates
    return Registry.open(settings)


def _update(registry: Registry, current: Release, mention: int, number: int) -> Release:
    name, example = f"{number:x}", Example(f"Example {number}", 0, 7, "Title", None, mention, "benchmark")
    change = Change(mention, name, Spotting(0, 1, True, [0] * 8), [example], _version(mention, name), current.id)
    return publish(registry, Draft("update", current, "base", [change], 1, 0, ""))


def _version(mention: int, fingerprint: str) -> ModelVersion:
    return ModelVersion(mention, fingerprint, f"mention {mention}", 2, 10, 0, 0.9, 0.8)
