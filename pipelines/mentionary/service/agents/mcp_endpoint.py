"""The service speaks the protocol at `/mcp`. A client that sends the token gets more tools."""

from functools import cache
from typing import Any
from urllib.parse import urlsplit

import anyio
from fastapi import HTTPException, Request
from starlette.types import Receive, Scope, Send

from mentionary.extras import need
from mentionary.service.following import Follower
from mentionary.service.http import origins_in, taking
from mentionary.service.token_check import BEARER, holds_token


class McpEndpoint:
    """Each request stands alone, so any worker can answer it. The SDK is imported by the first."""

    def __init__(self, follower: Follower) -> None:
        self._follower, self._server = follower, cache(self._make_server)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, follower = Request(scope), self._follower
        await taking("application/json")(request)
        if (origin := request.headers.get("origin")) and not self._is_allowed(origin, request):
            raise HTTPException(
                403, "Pages of that site may not call the service. Add it to MENTIONARY_ALLOWED_ORIGINS."
            )
        if has_token := "authorization" in request.headers:
            await holds_token(follower, await BEARER(request))
        server = await anyio.to_thread.run_sync(self._server, has_token, has_token and follower.takes_corrections)
        from mcp.server.transport_security import TransportSecuritySettings

        unchecked = TransportSecuritySettings(enable_dns_rebinding_protection=False)  # the service has checked the host
        server.streamable_http_app(stateless_http=True, json_response=True, transport_security=unchecked)
        async with (manager := server.session_manager).run():
            await manager.handle_request(scope, receive, send)

    def _is_allowed(self, origin: str, request: Request) -> bool:
        is_own = urlsplit(origin).netloc == request.headers.get("host")
        return is_own or not {"*", origin.lower()}.isdisjoint(origins_in(self._follower.settings))

    def _make_server(self, reads_archive: bool, corrects: bool) -> Any:
        need("mcp")
        from mentionary.service.agents.agent_tools import make_server

        return make_server(self._follower, reads_archive, corrects)
