"""The service answers from one release, and a thread keeps that current."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Annotated, NamedTuple, TypeVar

import anyio
from fastapi import Depends, Request

from mentionary.errors import Unavailable
from mentionary.linking.exports import is_export, open_export
from mentionary.linking.linker import Linker
from mentionary.linking.opening import hold_release
from mentionary.linking.snapshot import Snapshot
from mentionary.registry.queries import Registry
from mentionary.settings import Settings

_POLL_SECONDS = 0.5
# Linking holds the interpreter, so more threads only contend for it. A few let short texts pass a long one.
_THREADS = 3
_log = logging.getLogger("uvicorn.error")

Returned = TypeVar("Returned")


class Held(NamedTuple):
    linker: Linker
    snapshot: Snapshot


class Follower:
    """A follower holds the release that answers, and swaps in each one that becomes current."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self.is_export = settings, is_export(settings.home)
        self.held: Held | None = None
        self.fault: str | None = None  # why it may be behind the registry
        self._registry: Registry | None = None
        self._lock, self._threads = threading.Lock(), anyio.CapacityLimiter(_THREADS)

    @contextmanager
    def following(self) -> Iterator[None]:
        """Keeps the release current for as long as the service runs."""
        stopping = threading.Event()

        def follow() -> None:
            while not stopping.wait(_POLL_SECONDS):
                self.catch_up()

        if self.is_export:
            self._hold(*open_export(self.settings.home, verify=False))  # the server did that for all workers
        else:
            self.catch_up()
            threading.Thread(target=follow, daemon=True).start()
        try:
            yield
        finally:
            stopping.set()

    def registry(self) -> Registry:
        self._registry = self._registry or Registry.open(self.settings)
        return self._registry

    def catch_up(self) -> None:
        """Takes up the current release. If that fails, the one in hand still answers."""
        with self._lock:
            try:
                current = self.registry().release()
                if not self.held or self.held.linker.release != current.id:
                    self._hold(*hold_release(self.registry(), None))
                self.fault = None
            except Exception as error:  # whatever it is, the release in hand still answers
                if self.fault != str(error):
                    _log.warning("Not following the registry: %s", error)
                self.fault = str(error)

    async def run(self, function: Callable[..., Returned], *arguments: object) -> Returned:
        return await anyio.to_thread.run_sync(partial(function, *arguments), limiter=self._threads)

    def _hold(self, release: int, snapshot: Snapshot) -> None:
        """It is tried first, so a damaged release is never swapped in, and no request waits for loops to load."""
        linker, first_title = (
            Linker(release, snapshot),
            snapshot.kb.wiki.entities.title_bytes[:200].tobytes().decode(errors="ignore"),
        )
        for spans in None, [(0, 1)]:
            linker.link(f"It is {first_title}.", spans, spot="names", explain=True)
        self.held = Held(linker, snapshot)


async def _follower(request: Request) -> Follower:
    return request.app.state.follower


Following = Annotated[Follower, Depends(_follower)]


async def _held(follower: Following) -> Held:
    """Returns the release once for a request, so that its whole answer comes from one."""
    if follower.held is None:
        raise Unavailable("No release has been loaded yet. The service's log says why.")
    return follower.held


Current = Annotated[Held, Depends(_held)]
