"""Results are written as JSON a link at a time, so that a large reply costs little more than its bytes."""

import io
import json
from collections.abc import Iterable, Sequence
from dataclasses import replace

from fastapi import HTTPException, Response

from mentionary.records import Result

MAX_REPLY_BYTES = 128 << 20
_LINKS_AT_ONCE = 500

# In ASCII, since a text may hold half of a surrogate pair.
_encode = json.JSONEncoder(separators=(",", ":")).encode


def reply_with_one(result: Result, warnings: Sequence[str] = (), **more: object) -> Response:
    """Returns the reply that holds one result, and any more fields."""
    _write(body := io.BytesIO(), result, warnings, **more)
    return Response(body.getbuffer(), media_type="application/json")


def reply_with_many(results: Iterable[Result], warnings: Iterable[Sequence[str]]) -> Response:
    """Returns the reply that holds a list of results, each with its own warnings."""
    (body := io.BytesIO()).write(b"[")
    for number, pair in enumerate(zip(results, warnings, strict=True)):
        body.write(b"," if number else b"")
        _write(body, *pair)
    body.write(b"]")
    return Response(body.getbuffer(), media_type="application/json")


def _write(body: io.BytesIO, result: Result, warnings: Sequence[str], **more: object) -> None:
    others = replace(result, links=()).to_json() | ({"warnings": warnings} if warnings else {}) | more
    # Quotes inside a string are escaped, so this can only be the field itself.
    before, _, after = _encode(others).partition('"links":[]')
    body.write(f'{before}"links":['.encode())
    for first in range(0, len(result.links), _LINKS_AT_ONCE):
        body.write(b"," if first else b"")
        body.write(_encode([link.to_json() for link in result.links[first : first + _LINKS_AT_ONCE]])[1:-1].encode())
        if body.tell() > MAX_REPLY_BYTES:
            raise HTTPException(413, f"The reply would be over the limit of {MAX_REPLY_BYTES:,} bytes. Ask for less.")
    body.write(f"]{after}".encode())
