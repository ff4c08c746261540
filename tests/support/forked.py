"""Commands, a Dask scheduler and workers as real processes, forked from one that has imported everything."""

import asyncio
import json
import logging
import multiprocessing
import os
import sys
from itertools import count
from multiprocessing import forkserver
from unittest import mock

import dask
from distributed import Client, Scheduler, Worker

from support.home import Outcome
from support.needs import ROOT
from support.postgres import free_port

_NUMBERS = count()


def fork(function, *arguments):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["pytest", "support.forked", "support.warm"])
    paths = os.pathsep.join([str(ROOT / "tests"), *filter(None, [os.environ.get("PYTHONPATH")])])
    with mock.patch.dict(os.environ, {"PYTHONPATH": paths, "OPENBLAS_NUM_THREADS": "1"}):
        forkserver.ensure_running()
    process = context.Process(target=_with_variables, args=(dict(os.environ), function, arguments), daemon=True)
    process.start()
    return process


def _with_variables(variables, function, arguments):
    os.environ.clear()
    os.environ.update(variables)
    function(*arguments)


def kill(process):
    process.kill()
    process.join()


class Command:
    def __init__(self, home, *arguments):
        self._result = home.folder / f"outcome-{next(_NUMBERS)}.json"
        self.process = fork(_run, home, arguments, self._result)

    def wait(self, seconds=300):
        self.process.join(seconds)
        code = self.process.exitcode
        kill(self.process)
        assert code == 0, "it hung" if code is None else "it raised"
        return Outcome(*json.loads(self._result.read_text()))


def _run(home, arguments, result):
    result.write_text(json.dumps(home.run(*arguments)))


class DaskCluster:
    """Each worker has a folder of its own. Opening a file below `hidden` fails there."""

    def __init__(self, folder, workers=2, hidden=None):
        self.address, self._folder, self._hidden = f"tcp://127.0.0.1:{free_port()}", folder, hidden
        self.scheduler, self.workers, self._size = None, [], workers

    def __enter__(self):
        self.scheduler = fork(_schedule, self.address)
        for _ in range(self._size):
            self.add_worker()
        return self

    def __exit__(self, *_):
        for process in *self.workers, self.scheduler:
            kill(process)
        self.workers = []

    def add_worker(self, version=None):
        name = f"worker-{next(_NUMBERS)}"
        self.workers.append(fork(_work, self.address, name, self._folder / name, self._hidden, version))
        return name

    def tasks_done(self):
        with Client(self.address, set_as_default=False) as client:
            return dict(client.run(lambda dask_worker: (dask_worker.name, dask_worker.state.executed_count)).values())


def _schedule(address):
    _serve(lambda: Scheduler(host=address, dashboard=False, dashboard_address="127.0.0.1:0"))


def _work(address, name, folder, hidden, version):
    def hide(event, arguments):
        if event in ("open", "os.scandir", "os.mkdir") and str(arguments[0]).startswith(str(hidden)):
            raise RuntimeError(f"a worker has used {arguments[0]}")

    if hidden:
        sys.addaudithook(hide)
    if version:
        sys.modules["mentionary.build.executor.calls"].VERSION = version
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "memory_limit": None, "nthreads": 1}
    _serve(lambda: Worker(address, name=name, local_directory=str(folder), **options))


def _serve(make):
    async def serve():
        async with make() as server:
            await server.finished()

    logging.disable()
    dask.config.set({"distributed.worker.profile.enabled": False, "distributed.admin.tick.interval": "1s"})
    asyncio.run(serve())
