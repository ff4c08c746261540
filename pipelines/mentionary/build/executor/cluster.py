"""A user's Dask cluster, or local workers. The faults of either become plain messages."""

import gc
import logging
import signal
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, suppress
from itertools import islice
from multiprocessing import resource_tracker
from queue import Empty, SimpleQueue
from typing import Any, Self

import dask
from dask.system import CPU_COUNT
from distributed import Client, KilledWorker, LocalCluster
from distributed.client import ClosedClientError

from mentionary.build.executor import dashboard_guard
from mentionary.build.executor.calls import Place, checking_caller, drop_caches, packed
from mentionary.errors import MentionaryError, Unavailable, shortage
from mentionary.settings import Settings
from mentionary.storage.object_store import url_behind

_CONNECT_SECONDS, _CHECK_SECONDS, _PATIENCE_SECONDS = 15, 5, 60
_COLLECTION_THRESHOLDS = 50_000, 20, 20
# Small fits cost two or three times the CPU when each starts its own threads.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# Dask's default trims the heap at every free, which makes array code a third slower. Huge pages speed up bz2 as much.
_TUNABLES = "hugetlb=1", "arena_max=1", f"mmap_threshold={32 << 20}", f"trim_threshold={256 << 20}"
_ALLOCATOR = {"MALLOC_TRIM_THRESHOLD_": None, "GLIBC_TUNABLES": ":".join(f"glibc.malloc.{each}" for each in _TUNABLES)}


class Cluster:
    """A cluster runs calls on Dask workers. It connects only once there is work."""

    def __init__(self, settings: Settings, log: Callable[[str], None]) -> None:
        self._settings, self._log = settings, log
        self._client: Client | None = None
        self._resources = ExitStack()
        url = url_behind(settings.home)
        self._place = Place(settings.home, url, uuid.uuid4().hex if url and settings.dask_address else None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._resources.close()

    def map(self, function: Callable[..., Any], jobs: Sequence[tuple[Any, ...]]) -> Iterator[Any]:
        """Yields the result of each job, in the order in which they finish."""
        return self.stream(function, iter(jobs), len(jobs)) if jobs else iter(())

    def stream(self, function: Callable[..., Any], jobs: Iterator[tuple[Any, ...]], ahead: int = 0) -> Iterator[Any]:
        """Works as `map`, but takes only so many jobs ahead of the results: by default, two for each worker."""
        client = self._client = self._client or self._connect()
        finished, futures, caller = SimpleQueue[Any](), set[Any](), checking_caller()
        try:
            ahead = ahead or 2 * max(1, sum(client.nthreads().values()))
            while True:
                calls = [packed(self._place, function, job) for job in islice(jobs, ahead - len(futures))]
                for future in client.map(caller, calls, pure=False) if calls else ():
                    futures.add(future)
                    future.add_done_callback(finished.put)
                if not futures:
                    return
                futures.remove(future := self._next(client, finished))
                try:
                    refusal, result = future.result(_CONNECT_SECONDS)
                except TimeoutError:  # its worker has left with the result, and Dask runs it again
                    futures.add(future)
                    future.add_done_callback(finished.put)
                    self._expect_scheduler(client)
                    continue
                future.release()
                if refusal:
                    raise MentionaryError(f"{refusal} Install the same version there, and restart the worker.")
                if isinstance(result, MentionaryError | OSError):
                    raise _Returned(result)
                yield result
        except _Returned as returned:
            raise returned.args[0] from None
        except KilledWorker as error:
            raise Unavailable(
                "Workers keep dying on one partition, most likely for lack of memory. Use fewer workers "
                "(MENTIONARY_WORKERS); the same command goes on from the finished partitions."
            ) from error
        except (CancelledError, ClosedClientError, OSError) as error:
            raise shortage(error, "the cluster") or self._lost("has stopped answering") from error
        finally:
            for future in futures:
                future.release()  # cancels what has not started, and waits for no answer

    def _next(self, client: Client, finished: SimpleQueue[Any]) -> Any:
        """Dask itself would wait for ever on a scheduler that is frozen, or has no workers."""
        had_workers = time.monotonic()
        while True:
            with suppress(Empty):
                return finished.get(timeout=_CHECK_SECONDS)
            if self._expect_scheduler(client):
                had_workers = time.monotonic()
            elif time.monotonic() - had_workers > _PATIENCE_SECONDS:
                raise self._lost(f"has had no workers for {_PATIENCE_SECONDS} s")

    def _expect_scheduler(self, client: Client) -> dict[str, int]:
        """Returns the scheduler's workers, if it still answers."""
        if client.scheduler is None:
            raise self._lost("has stopped answering")
        return client.sync(client.scheduler.ncores, callback_timeout=_PATIENCE_SECONDS)

    def _lost(self, fault: str) -> Unavailable:
        return Unavailable(
            f"The Dask scheduler at {self._settings.dask_address or 'loopback'} {fault}. Check the cluster; "
            "the same command goes on from the finished partitions."
        )

    def _connect(self) -> Client:
        # Dask would keep its last 1,000 messages, each with a call's arguments.
        self._resources.enter_context(dask.config.set({"distributed.admin.low-level-log-length": 0}))
        address = self._settings.dask_address or self._start_workers()
        for name in "distributed.client", "distributed.batched":  # each logs a traceback for a lost scheduler
            logging.getLogger(name).setLevel(logging.CRITICAL)
        try:
            client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
            self._resources.callback(_close, client, self._place.cache)
            dashboard = client.dashboard_link
            if not self._settings.dask_address:  # stages make many objects, but hardly any cycles
                client.run(gc.set_threshold, *_COLLECTION_THRESHOLDS)
        except (OSError, ValueError) as error:
            raise (Unavailable if isinstance(error, OSError) else MentionaryError)(
                f"No Dask scheduler answers at {address} ({error}). Start it, or unset MENTIONARY_DASK_ADDRESS."
            ) from error
        self._log(f"Dask dashboard: {dashboard}")
        return client

    def _start_workers(self) -> LocalCluster:
        self._resources.enter_context(
            dask.config.set(
                {
                    # A long task holds the interpreter, and that is no sign of a dead worker.
                    "distributed.scheduler.worker-ttl": None,
                    "distributed.worker.profile.enabled": False,
                    "distributed.admin.system-monitor.gil.enabled": False,
                    "distributed.nanny.pre-spawn-environ": _ONE_THREAD | _ALLOCATOR,
                }
            )
        )
        # Ctrl-C reaches every process of the group. Workers inherit this mask, and leave the stopping to us.
        resource_tracker.ensure_running()  # starting it would clear the mask
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            cluster = LocalCluster(
                n_workers=self._settings.workers or CPU_COUNT,
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address="127.0.0.1:0",
                memory_limit=None,  # it would count the pages of memory-mapped files
                silence_logs=logging.CRITICAL,
                preload=[dashboard_guard.__name__],
                scheduler_kwargs={"preload": [dashboard_guard.__name__]},
            )
            return self._resources.enter_context(cluster)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)


class _Returned(Exception):
    """Carries a worker's own error past the handlers of Dask's."""


def _close(client: Client, cache: str | None) -> None:
    if cache and client.scheduler:
        with suppress(OSError, CancelledError):
            client.run(drop_caches, cache, on_error="ignore")
    with suppress(OSError):
        client.close(timeout=_CONNECT_SECONDS)
