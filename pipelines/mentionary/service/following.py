"""The service answers from one release, and a thread keeps that current."""

import logging
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple, TypeVar

import anyio
from fastapi import Depends, Request

from mentionary.archive import open_keeper
from mentionary.core.batch import Batch
from mentionary.errors import Damaged, Unavailable
from mentionary.extras import has
from mentionary.kb.entities import ENTITIES
from mentionary.linking.exports import export_identity, is_export, open_export
from mentionary.linking.linker import Linker
from mentionary.linking.opening import hold_release
from mentionary.linking.sharing.fetching import fetched_export
from mentionary.linking.snapshot import Snapshot
from mentionary.registry.queries import Registry
from mentionary.settings import load_settings
from mentionary.upgrade.old_homes import open_upgraded

if TYPE_CHECKING:
    from mentionary.archive.keeper import Keeper

_POLL_SECONDS, _POLL_SECONDS_FOR_AN_ADDRESS = 0.5, 5
# Linking holds the interpreter, so more threads only contend for it. A few let short texts pass a long one.
_THREADS = 3
_log = logging.getLogger("uvicorn.error")

Returned = TypeVar("Returned")


class Held(NamedTuple):
    """The release that answers a request."""

    linker: Linker
    snapshot: Snapshot


class Follower:
    """A follower holds the release that answers, and swaps in each one that becomes current."""

    def __init__(self, observer: Callable[[Batch], None] | None = None) -> None:
        self.settings, self._observer = load_settings(), observer
        self.is_export = is_export(self.settings)
        self.held: Held | None = None
        self.fault: str | None = None  # why it may be behind the registry
        self._keeper_at = lru_cache(1)(self._open_keeper)
        self._identity: Hashable = None  # of the release in hand
        self._lock, self._threads = threading.Lock(), anyio.CapacityLimiter(_THREADS)

    @contextmanager
    def following(self) -> Iterator[None]:
        """Keeps the release current for as long as the service runs."""
        stopping = threading.Event()

        def follow() -> None:
            while not stopping.wait(_POLL_SECONDS_FOR_AN_ADDRESS if self.settings.export_url else _POLL_SECONDS):
                self.catch_up()

        self.catch_up()
        threading.Thread(target=follow, daemon=True).start()
        try:
            yield
        finally:
            stopping.set()

    def registry(self) -> Registry:
        return open_upgraded(self.settings)

    @property
    def takes_corrections(self) -> bool:
        return bool(self.settings.token) and not self.is_export

    @property
    def may_have_archive(self) -> bool:
        return has("archive") and bool(self.settings.archive or not self.is_export)

    def keeper(self) -> "Keeper":
        """Returns that of the home's archive, which holds what it has read of it."""
        return self._keeper_at(self.settings.home)

    def current(self) -> Held:
        """Returns the release once for a request, so that its whole answer comes from one."""
        if (held := self.held) is None:
            raise Unavailable("No release has been loaded yet. The service's log says why.")
        held.snapshot.checks.expect_unchanged()
        return held

    def catch_up(self) -> None:
        """Takes up the current release. If that fails, the one in hand still answers."""
        with self._lock:
            try:
                self._take_up_current()
                self.fault = None
            except Exception as error:  # whatever it is, the release in hand still answers
                if self.fault != str(error):
                    _log.warning("Not following the registry: %s", error)
                self.fault = str(error)

    async def run(self, function: Callable[..., Returned], *arguments: object) -> Returned:
        return await anyio.to_thread.run_sync(partial(function, *arguments), limiter=self._threads)

    def _open_keeper(self, home: Path) -> "Keeper":
        """A server's worker starts no processes of its own."""
        return open_keeper(self.settings.model_copy(update={"home": home, "workers": 1}))

    def _take_up_current(self) -> None:
        """The home may have been swapped for another, or a link to it moved, so a release's number does not tell."""
        self.settings.home = home = load_settings().home
        self.is_export, faults = is_export(self.settings), list[str]()
        if url := self.settings.export_url:
            home = fetched_export(url, home, faults.append)
        if self.is_export:
            identity: Hashable = home, export_identity(home)
            opening = partial(open_export, home, self.settings.verify_export)
        else:
            current = (registry := self.registry()).release()
            identity = home, current.id, current.created, current.base
            opening = partial(hold_release, registry, None)
        if identity != self._identity or not self._is_whole():
            release, snapshot = opening()
            self._hold(release, snapshot.held())
            self._identity = identity if self.is_export or release == current.id else None
        elif self.held and not self.is_export:  # a catch-up that finds no news moves it on
            self.held.snapshot.as_of = current.as_of
        if faults:
            raise Unavailable(faults[0])

    def _is_whole(self) -> bool:
        with suppress(Damaged):
            if self.held:
                self.held.snapshot.checks.expect_unchanged()
                return True
        return False

    def _hold(self, release: int, snapshot: Snapshot) -> None:
        """It is tried first, so a damaged release is never swapped in, and no request waits for loops to load."""
        linker, first_title = (
            Linker(release, snapshot),
            snapshot.kb.base[ENTITIES].title_bytes[:200].tobytes().decode(errors="ignore"),
        )
        for spans in None, [(0, 1)]:
            linker.link(f"It is {first_title}.", spans, spot="names", explain=True)
        snapshot.observer = self._observer
        self.held = Held(linker, snapshot)


async def _follower(request: Request) -> Follower:
    return request.app.state.follower


Following = Annotated[Follower, Depends(_follower)]


async def _held(follower: Following) -> Held:
    return follower.current()


Current = Annotated[Held, Depends(_held)]
