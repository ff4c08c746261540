"""The client makes requests that say who asks, and waits when the site is busy."""

import re
from collections.abc import Callable
from importlib.metadata import version
from typing import TypeVar
from urllib.parse import unquote, urljoin, urlsplit
from urllib.request import getproxies, proxy_bypass

from urllib3 import BaseHTTPResponse, PoolManager, ProxyManager, Retry, make_headers
from urllib3.exceptions import HTTPError, MaxRetryError, ProtocolError, ReadTimeoutError, ResponseError, SSLError
from urllib3.util import parse_url

from mentionary.errors import MentionaryError, Unavailable

Result = TypeVar("Result")

# Wikimedia allows three for each address. One is left for a check for new dumps.
CONNECTIONS = 2
_SILENT_SECONDS = 60
_LONGEST_WAIT = 300
_MAX_LISTING_BYTES = 16 << 20
_WIKIMEDIA = re.compile(
    r"(.+\.)?(wiki(media|pedia|books|data|news|quote|source|versity|voyage)|wiktionary|mediawiki)\.org\.?"
).fullmatch


class Mirror:
    """A mirror is a site that serves dumps. Paths are relative to its address."""

    def __init__(self, url: str, contact: str | None, log: Callable[[str], None]) -> None:
        self.url, self.log = url.rstrip("/"), log
        self._agent, self._pool, self._retry = user_agent(url, contact), pool_for(url), logged_retry(log)

    def address(self, path: str) -> str:
        """Returns the whole address of a path, which may start with `../`."""
        return urljoin(f"{self.url}/", path)

    def text(self, path: str) -> str:
        """Returns the text of a file, which is empty if there is no such file."""

        def read() -> str:
            if (response := self._request(path)) is None:
                return ""
            with response:
                return response.read(_MAX_LISTING_BYTES).decode("utf-8-sig", "replace")

        return self.persist(path, read)

    def size(self, path: str) -> int:
        """Asks for a file's length in bytes, without fetching it."""
        with self.persist(path, lambda: self.open(path, method="HEAD")) as response:
            if not (length := response.headers.get("Content-Length", "")).isdecimal():
                raise MentionaryError(f"{self.address(path)} is served without its size. Use another mirror.")
        return int(length)

    def open(self, path: str, offset: int = 0, method: str = "GET") -> BaseHTTPResponse:
        """Returns the unread response for a file that has to be there."""
        if (response := self._request(path, offset, method)) is None:
            raise MentionaryError(f"{self.address(path)} is listed, but is not there. Use another mirror or date.")
        return response

    def persist(self, path: str, attempt: Callable[[], Result], received: Callable[[], int] = lambda: 0) -> Result:
        """Repeats an attempt whose body is cut, since urllib3 repeats a request only up to its headers.

        The retries start over whenever more bytes have been `received` than ever before.
        """
        retry, most = self._retry, received()
        try:
            while True:
                try:
                    return attempt()
                except (ProtocolError, ReadTimeoutError, SSLError) as error:
                    retry = (self._retry if received() > most else retry).increment("GET", path, error=error)
                    most = max(most, received())
                    retry.sleep()
        except HTTPError as error:
            raise Unavailable(
                f"{self.address(path)} cannot be fetched: {error.reason if isinstance(error, MaxRetryError) else error}"
                ". Try again later, or use another mirror; a download goes on from where it stopped."
            ) from error

    def _request(self, path: str, offset: int = 0, method: str = "GET") -> BaseHTTPResponse | None:
        headers = {"User-Agent": self._agent} | ({"Range": f"bytes={offset}-"} if offset else {})
        response = self._pool.request(
            method, self.address(path), headers=headers, retries=self._retry, preload_content=False
        )
        if response.status < 300:
            return response
        response.close()
        if response.status == 404:
            return None
        raise MentionaryError(
            f"{self.address(path)} was refused: HTTP {response.status} {response.reason}. Check the mirror's address."
        )


def is_wikimedias(url: str) -> bool:
    """Tells whether an address is on one of Wikimedia's sites."""
    return bool(_WIKIMEDIA(urlsplit(url).hostname or ""))


def user_agent(url: str, contact: str | None) -> str:
    """Returns what a request to an address says of who asks."""
    if not contact and is_wikimedias(url):
        raise MentionaryError(
            "Wikimedia asks every program to say whom to contact about it. "
            "Set MENTIONARY_CONTACT to your e-mail address or web page."
        )
    return f"Mentionary/{version('mentionary')}" + (f" ({contact})" if contact else "")


def logged_retry(log: Callable[[str], None]) -> Retry:
    """Returns the rule for trying again, which notes each wait and refuses a very long one."""

    class LoggedRetry(Retry):
        def sleep(self, response: BaseHTTPResponse | None = None) -> None:
            last, wait = self.history[-1], (response and self.get_retry_after(response)) or self.get_backoff_time()
            if wait > _LONGEST_WAIT:
                raise ResponseError(f"HTTP {last.status} asks for a wait of {wait:.0f} s")
            log(f"{last.url}: {last.error or f'HTTP {last.status}'}; trying again in {wait:.0f} s")
            super().sleep(response)

    return LoggedRetry(total=5, backoff_factor=1, status_forcelist={429, *range(500, 600)})


def pool_for(url: str) -> PoolManager:
    """Returns connections for an address. urllib3 itself does not read `https_proxy` and its kin."""
    scheme, host, *_ = urlsplit(url)
    if not (proxy := getproxies().get(scheme)) or proxy_bypass(host):
        return PoolManager(maxsize=CONNECTIONS, timeout=_SILENT_SECONDS)
    try:
        address = parse_url(proxy if "://" in proxy else f"http://{proxy}")
        login = make_headers(proxy_basic_auth=address.auth and unquote(address.auth))
        return ProxyManager(address.url, proxy_headers=login, maxsize=CONNECTIONS, timeout=_SILENT_SECONDS)
    except ValueError:  # its message would show the password
        raise MentionaryError(f"{scheme}_proxy is not the address of an HTTP proxy. Correct it, or unset it.") from None
