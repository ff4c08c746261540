"""Uvicorn waits without end for a request to arrive, and for its reply to be read. This protocol does not."""

import asyncio

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

PATIENCE_SECONDS = 30


class TimedProtocol(HttpToolsProtocol):
    """Drops a connection whose client stalls. The time that the service itself takes does not count."""

    _timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._start_timer()

    def on_response_complete(self) -> None:
        super().on_response_complete()
        self._start_timer()

    def connection_lost(self, exc: Exception | None) -> None:
        if self._timer:
            self._timer.cancel()
        super().connection_lost(exc)

    def shutdown(self) -> None:
        if self.cycle and self.cycle.more_body:
            self.transport.abort()
        else:
            super().shutdown()

    def _start_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = self.loop.call_later(PATIENCE_SECONDS, self._drop_if_stalled)

    def _drop_if_stalled(self) -> None:
        cycle = self.cycle
        if cycle and not (cycle.more_body or cycle.response_complete or self.flow.write_paused):
            self._start_timer()
        else:
            self.transport.abort()
