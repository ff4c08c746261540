"""Every route shares these limits, content types, errors and metrics."""

import json
import os
import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from fastapi import HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import JSONResponse
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest, multiprocess
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from mentionary.core.phase import PhaseTotals
from mentionary.errors import Damaged, Unavailable
from mentionary.hosts import OwnHosts
from mentionary.service.monitoring.link_metrics import LinkMetrics
from mentionary.settings import Settings

MAX_BODY_BYTES = 2 << 20
MAX_BATCH = 1000
RECONCILE = "/reconcile"
OPENREFINE_ORIGINS = "http://127.0.0.1:3333", "http://localhost:3333"


class Json(JSONResponse):
    """A reply in ASCII, since a text may hold half of a surrogate pair."""

    def render(self, content: Any) -> bytes:
        return json.dumps(content, separators=(",", ":")).encode()


def taking(*types: str) -> Callable[[Request], Awaitable[None]]:
    """Returns a dependency that refuses a POST of any other content type."""

    async def check(request: Request) -> None:
        given = request.headers.get("content-type", "").partition(";")[0].strip().lower()
        if request.method == "POST" and given not in types:
            raise HTTPException(415, f"The Content-Type must be {' or '.join(types)}, not {given or 'missing'}.")

    return check


async def refuse(_: Request, error: Exception) -> Json:
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        if first["type"] == "json_invalid":
            return Json({"detail": f"The body is not valid JSON: {first['ctx']['error']}, at {first['loc'][-1]}."}, 400)
        return Json({"detail": f"{'.'.join(map(str, first['loc']))}: {first['msg']}."}, 422)
    return Json({"detail": str(error)}, 503 if isinstance(error, Unavailable | Damaged) else 400)


class Metrics:
    def __init__(self) -> None:
        own = self._registry = CollectorRegistry()
        self.requests = Counter("mentionary_requests", "Requests answered.", ["route", "status"], registry=own)
        self.seconds = Histogram("mentionary_request_seconds", "Time to answer.", ["route"], registry=own)
        self.release = Gauge("mentionary_release", "The release in use.", registry=own, multiprocess_mode="mostrecent")
        self.lag = Gauge(
            "mentionary_wiki_lag_seconds",
            "How far it is behind its wiki.",
            registry=own,
            multiprocess_mode="mostrecent",
        )
        self._phase_seconds = Counter(
            "mentionary_phase_seconds", "Time in each phase of linking.", ["phase"], registry=own
        )
        self._phase_rows = Counter("mentionary_phase_rows", "What each phase has given.", ["phase"], registry=own)
        self.links = LinkMetrics(own)
        if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
            self._registry = CollectorRegistry()
            multiprocess.MultiProcessCollector(self._registry)  # type: ignore[no-untyped-call]

    def count_phases(self, totals: PhaseTotals) -> None:
        for phase, seconds, rows in totals.since_last_asked():
            self._phase_seconds.labels(phase).inc(seconds)
            self._phase_rows.labels(phase).inc(rows)

    def text(self) -> bytes:
        self.links.set_share(self._registry)
        return generate_latest(self._registry)


class HostCheck:
    """Refuses a request for a foreign host, before anything else sees it."""

    def __init__(self, app: ASGIApp, hosts: OwnHosts) -> None:
        self._app, self._hosts = app, hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        for host in Headers(scope=scope).getlist("host") if scope["type"] == "http" else ():
            if not self._hosts.include(host, reached_at=scope["server"][0]):
                detail = f"The service does not answer as {host!r:.100}. Add that name to MENTIONARY_ALLOWED_HOSTS."
                return await Json({"detail": detail}, 421)(scope, receive, send)
        await self._app(scope, receive, send)


def origins_in(settings: Settings) -> list[str]:
    """Returns the sites whose pages may call the service."""
    return [each.rstrip("/") for each in settings.allowed_origins.lower().replace(",", " ").split()]


class CrossOrigin:
    """Lets the pages of some sites read the replies. Those of OpenRefine on the user's machine may reconcile."""

    def __init__(self, app: ASGIApp, origins: list[str]) -> None:
        allowing = partial(CORSMiddleware, app, allow_headers=["Authorization"], expose_headers=["Mentionary-Release"])
        self._usual = allowing(origins, allow_methods=["GET", "POST", "DELETE"]) if origins else app
        self._reconciling = allowing([*origins, *OPENREFINE_ORIGINS], allow_methods=["GET", "POST"])

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_reconciling = f"{scope.get('path')}/".removeprefix(scope.get("root_path", "")).startswith(f"{RECONCILE}/")
        await (self._reconciling if is_reconciling else self._usual)(scope, receive, send)


class Guard:
    """The guard refuses a body past the limit before it is read, and counts each request."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app, self._metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, size, status = time.monotonic(), 0, 500
        declared = int(dict(scope["headers"]).get(b"content-length", 0))

        async def limited() -> Message:
            nonlocal size
            if declared <= MAX_BODY_BYTES:
                message = await receive()
                if (size := size + len(message.get("body", b""))) <= MAX_BODY_BYTES:
                    return message
            raise HTTPException(413, f"The body is over the limit of {MAX_BODY_BYTES:,} bytes. Split it.")

        async def noted(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, limited, noted)
        finally:
            route = getattr(scope.get("route"), "path", "other")
            self._metrics.requests.labels(route, status).inc()
            self._metrics.seconds.labels(route).observe(time.monotonic() - started)
            if held := scope["app"].state.follower.held:
                self._metrics.count_phases(held.snapshot.totals)
