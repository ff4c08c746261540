"""A Dask client that connects, or starts its local workers, only once there is work."""

import logging
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from typing import Any, Self

import dask
from dask.system import CPU_COUNT
from distributed import Client, KilledWorker, LocalCluster, as_completed

from mentionary.errors import MentionaryError
from mentionary.settings import Settings

_CONNECT_SECONDS = 15
# Small fits cost two or three times the CPU when each starts its own threads.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Cluster:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._client: Client | None = None
        self._resources = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._resources.close()

    def map(self, function: Callable[..., Any], jobs: Sequence[tuple[Any, ...]]) -> Iterator[Any]:
        """Results, in the order in which they finish."""
        if not jobs:
            return
        client = self._client = self._client or self._connect()
        futures = client.map(_guarded, [_Call(function, job) for job in jobs], pure=False)
        try:
            for future in as_completed(futures, loop=client.loop):
                result = future.result()
                if isinstance(result, MentionaryError | OSError):
                    raise result
                yield result
        except KilledWorker as error:
            raise MentionaryError(
                "Workers keep dying on one partition, most likely for lack of memory. Use fewer workers "
                "(MENTIONARY_WORKERS); the same command goes on from the finished partitions."
            ) from error
        finally:
            client.cancel(futures)

    def _connect(self) -> Client:
        address = self._settings.dask_address
        if address is None:
            return self._resources.enter_context(Client(self._start_workers(), set_as_default=False))
        try:
            return self._resources.enter_context(Client(address, timeout=_CONNECT_SECONDS, set_as_default=False))
        except (OSError, ValueError) as error:
            raise MentionaryError(
                f"No Dask scheduler answers at {address} ({error}). Start it, or unset MENTIONARY_DASK_ADDRESS."
            ) from error

    def _start_workers(self) -> LocalCluster:
        self._resources.enter_context(
            dask.config.set(
                {
                    # A long task holds the interpreter, and that is no sign of a dead worker.
                    "distributed.scheduler.worker-ttl": None,
                    "distributed.worker.profile.enabled": False,
                    "distributed.admin.system-monitor.gil.enabled": False,
                    # Dask's default trims the heap at every free, which makes array code a third slower.
                    "distributed.nanny.pre-spawn-environ": _ONE_THREAD | {"MALLOC_TRIM_THRESHOLD_": None},
                }
            )
        )
        # Ctrl-C reaches every process of the group. Workers inherit this mask, and leave the stopping to us.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            cluster = LocalCluster(
                n_workers=self._settings.workers or CPU_COUNT,
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address=None,
                scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
                memory_limit=None,  # it would count the pages of memory-mapped files
                silence_logs=logging.CRITICAL,
            )
            return self._resources.enter_context(cluster)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)


class _Call:
    """Opaque to Dask, which would otherwise search the arguments for tasks and rebuild the dataclasses."""

    def __init__(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
        self.function, self.arguments = function, arguments


def _guarded(call: _Call) -> Any:
    """A user's mistake travels back as a value, so that no worker logs a traceback for it."""
    try:
        return call.function(*call.arguments)
    except (MentionaryError, OSError) as error:
        return error
