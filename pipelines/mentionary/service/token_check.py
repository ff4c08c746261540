"""The token opens whatever changes a home, and the archive, which has users' texts."""

import secrets
from typing import Annotated

from fastapi import Depends, HTTPException
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from mentionary.service.following import Following

BEARER = HTTPBearer(auto_error=False)
Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(BEARER)]


async def holds_token(follower: Following, given: Bearer) -> None:
    """Refuses a request that lacks the token, and any request if the service has none."""
    if not (token := follower.settings.token):
        raise HTTPException(403, "This is off. It needs MENTIONARY_TOKEN.")
    if not secrets.compare_digest(
        given.credentials.encode("latin-1") if given else b"", token.get_secret_value().encode()
    ):
        raise HTTPException(401, "The token is missing or wrong.", {"WWW-Authenticate": "Bearer"})


async def may_correct(follower: Following, given: Bearer) -> None:
    """Works as `holds_token`, and also refuses if the home cannot be changed."""
    if not follower.takes_corrections:
        raise HTTPException(403, "Corrections are off. They need MENTIONARY_TOKEN, and a home that is no export.")
    await holds_token(follower, given)
