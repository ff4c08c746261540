"""A Dask preload: the HTTP pages of a scheduler or a worker then refuse other sites. They show logs and errors."""

from typing import Any
from urllib.parse import urlsplit

from tornado.httputil import HTTPServerRequest
from tornado.routing import Matcher, Rule
from tornado.web import RequestHandler

from mentionary.hosts import OwnHosts
from mentionary.settings import load_settings


def dask_setup(node: Any) -> None:
    """Puts the refusal before all of the node's routes."""
    hosts = OwnHosts(load_settings().allowed_hosts)
    node.http_application.default_router.rules.insert(0, Rule(_FromAnotherSite(hosts), _Refusal))


class _FromAnotherSite(Matcher):
    def __init__(self, hosts: OwnHosts) -> None:
        self._hosts = hosts

    def match(self, request: HTTPServerRequest) -> dict[str, Any] | None:
        connection: Any = request.connection
        is_own = self._hosts.include(request.host, connection.stream.socket.getsockname()[0])
        # Any page may open a WebSocket, such as the dashboard's, with no name of its own for us.
        origin = urlsplit(request.headers.get("Origin", f"//{request.host}")).netloc
        return None if is_own and origin == request.host else {}


class _Refusal(RequestHandler):
    def prepare(self) -> None:
        self.set_status(421)
        self.finish({"detail": "Dask's pages answer no other site. Add your own name to MENTIONARY_ALLOWED_HOSTS."})
