"""The client makes requests that say who asks, and waits when the site is busy."""

import time
from collections.abc import Callable
from http.client import HTTPException, HTTPResponse
from importlib.metadata import version
from itertools import count
from typing import TypeVar
from urllib.error import HTTPError
from urllib.parse import urljoin, urlsplit
from urllib.request import Request, urlopen

from mentionary.errors import MentionaryError, Unavailable

Result = TypeVar("Result")

_SILENT_SECONDS = 60
_WAITS = 1, 2, 4, 8, 16
_LONGEST_WAIT = 300
_MAX_LISTING_BYTES = 16 << 20


class Interrupted(Exception):
    """A request failed, but may succeed if it is made again."""

    def __init__(self, cause: object, wait: int = 0, made_progress: bool = False) -> None:
        super().__init__(cause)
        self.wait, self.made_progress = wait, made_progress


class Mirror:
    """A mirror is a site that serves dumps. Paths are relative to its address."""

    def __init__(self, url: str, contact: str | None, log: Callable[[str], None]) -> None:
        self.url, self.log = url.rstrip("/"), log
        if not contact and f".{urlsplit(url).hostname}".endswith(".wikimedia.org"):
            raise MentionaryError(
                "Wikimedia asks every program to say whom to contact about it. "
                "Set MENTIONARY_CONTACT to your e-mail address or web page."
            )
        self._agent = f"Mentionary/{version('mentionary')}" + (f" ({contact})" if contact else "")

    def address(self, path: str) -> str:
        """Returns the whole address of a path, which may start with `../`."""
        return urljoin(f"{self.url}/", path)

    def text(self, path: str) -> str:
        """Returns the text of a file, which is empty if there is no such file."""

        def read() -> str:
            if (response := self.request(path)) is None:
                return ""
            with response:
                body = receive(response, _MAX_LISTING_BYTES)
                if response.length:
                    raise Interrupted("the answer was cut short")
            return body.decode("utf-8-sig", "replace")

        return self.persist(path, read)

    def size(self, path: str) -> int:
        """Returns the size of a file in bytes."""
        with self.persist(path, lambda: self.open(path, method="HEAD")) as response:
            if not (length := response.headers.get("Content-Length", "")).isdecimal():
                raise MentionaryError(f"{self.address(path)} is served without its size. Use another mirror.")
        return int(length)

    def open(self, path: str, offset: int = 0, method: str = "GET") -> HTTPResponse:
        """Returns the response for a file that has to be there."""
        if (response := self.request(path, offset, method)) is None:
            raise MentionaryError(f"{self.address(path)} is listed, but is not there. Use another mirror or date.")
        return response

    def request(self, path: str, offset: int = 0, method: str = "GET") -> HTTPResponse | None:
        """Returns the response to one request, or None if there is no such file."""
        headers = {"User-Agent": self._agent} | ({"Range": f"bytes={offset}-"} if offset else {})
        try:
            return urlopen(Request(self.address(path), headers=headers, method=method), timeout=_SILENT_SECONDS)
        except HTTPError as error:
            error.close()
            if error.code == 404:
                return None
            if error.code == 429 or error.code >= 500:
                wait = error.headers.get("Retry-After", "")
                raise Interrupted(error, int(wait) if wait.isdecimal() else 0) from error
            raise MentionaryError(f"{self.address(path)} was refused: {error}. Check the mirror's address.") from error
        except (OSError, HTTPException) as error:
            raise Interrupted(error) from error

    def persist(self, path: str, attempt: Callable[[], Result]) -> Result:
        """Tries again after ever longer waits, which start over whenever an attempt has got further."""
        failures = count()
        while True:
            try:
                return attempt()
            except Interrupted as error:
                failures = count() if error.made_progress else failures
                if (number := next(failures)) == len(_WAITS) or error.wait > _LONGEST_WAIT:
                    raise Unavailable(
                        f"{self.address(path)} cannot be fetched: {error}. Try again later, or use another mirror; "
                        "a download goes on from where it stopped."
                    ) from error
                wait = max(_WAITS[number], error.wait)
                self.log(f"{path}: {error}; trying again in {wait} s")
                time.sleep(wait)


def receive(response: HTTPResponse, size: int) -> bytes:
    """Returns up to `size` more bytes of a response."""
    try:
        return response.read(size)
    except (OSError, HTTPException) as error:
        raise Interrupted(error) from error
