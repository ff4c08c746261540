"""MediaWiki's Action API is asked one request at a time. The client says who it is, and waits when it is told to."""

import json
import re
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple
from urllib.parse import urlencode, urljoin, urlsplit

from pydantic import SecretStr
from urllib3 import BaseHTTPResponse
from urllib3.exceptions import HTTPError, MaxRetryError, ProtocolError, ResponseError

from mentionary.errors import MentionaryError, Unavailable
from mentionary.hosts import is_loopback
from mentionary.settings import API_URL, API_URL_FORM
from mentionary.sources.wikipedia.downloads.client import is_wikimedias, logged_retry, pool_for, user_agent

Reply = dict[str, Any]
_MAX_LAG_SECONDS = 5
_MAX_REPLY_BYTES = 64 << 20
_SECONDS_BETWEEN_WIKIMEDIAS = 0.3  # it allows 200 requests a minute
_BUSY = "maxlag", "ratelimited", "readonly", "internal_api_error_DB"
_NOT_LOGGED_IN = "readapidenied", "assertuserfailed"
_LOGIN_CURE = "Set MENTIONARY_API_USER and MENTIONARY_API_PASSWORD to what the wiki's Special:BotPasswords gives."


class Login(NamedTuple):
    """A name and a password from Special:BotPasswords."""

    user: str
    password: SecretStr


class ActionApi:
    """One wiki's `api.php`. No redirect is followed, so a login and its cookies reach no other address."""

    def __init__(self, url: str, contact: str | None, login: Login | None, log: Callable[[str], None]) -> None:
        if not re.fullmatch(API_URL, url):  # it is not repeated, since it may hold a password
            raise MentionaryError(f"That is no address of a wiki's API. {API_URL_FORM}.")
        if login and not (url.startswith("https:") or is_loopback(urlsplit(url).hostname or "")):
            raise MentionaryError(f"A password is not sent to {url} unencrypted. Give an https:// address.")
        self.url, self._login, self._pool, self._retry = url, login, pool_for(url), logged_retry(log)
        self._headers = {"User-Agent": user_agent(url, contact), "Accept-Encoding": "gzip"}
        self._cookies, self._is_logged_in = dict[str, str](), False
        self._pause, self._next_request = _SECONDS_BETWEEN_WIKIMEDIAS * is_wikimedias(url), 0.0

    def query(self, **parameters: str | int) -> Iterator[Reply]:
        """Yields the replies to a query, for as long as the wiki continues it."""
        position: Reply = {}
        while True:
            reply = self._as_user({"action": "query", "curtimestamp": 1, **parameters, **position})
            yield reply
            if not (following := reply.get("continue")):
                return
            if following == position or not isinstance(following, dict):
                raise self.no_mediawiki()
            position = following

    def no_mediawiki(self) -> MentionaryError:
        """Returns the error for a reply that MediaWiki would not give."""
        return MentionaryError(f"{self.url} does not answer as a MediaWiki's API does. {API_URL_FORM}.")

    def _as_user(self, parameters: Reply) -> Reply:
        parameters = parameters | ({"assert": "user"} if self._login else {})
        if self._login and not self._is_logged_in:
            self._log_in(self._login)
        reply = self._ask(parameters)
        if self._login and _code_of(reply) in _NOT_LOGGED_IN:  # a session ends after a while
            self._log_in(self._login)
            reply = self._ask(parameters)
        if _code_of(reply) == "readapidenied" and not self._login:
            raise MentionaryError(f"{self.url} needs a login. {_LOGIN_CURE}")
        return self._checked(reply)

    def _log_in(self, login: Login) -> None:
        self._cookies.clear()
        try:
            token = self._checked(self._ask({"action": "query", "meta": "tokens", "type": "login"}))["query"]["tokens"]
            form = {
                "lgname": login.user,
                "lgpassword": login.password.get_secret_value(),
                "lgtoken": token["logintoken"],
            }
            outcome = self._checked(self._ask({"action": "login"} | form, "POST"))["login"]
            result = outcome["result"]
        except (LookupError, TypeError):
            raise self.no_mediawiki() from None
        if result != "Success":
            reason = self._shown(outcome.get("reason", result))
            raise MentionaryError(f"{self.url} refused the login of {login.user}: {reason} {_LOGIN_CURE}")
        self._is_logged_in = True

    def _checked(self, reply: Reply) -> Reply:
        if "error" not in reply:
            return reply
        if not (code := _code_of(reply)):
            raise self.no_mediawiki()
        raise MentionaryError(f"{self.url} refused a request: {self._shown(reply['error'].get('info', code))}")

    def _shown(self, said: object) -> str:
        """Returns a server's own words, fit for a message."""
        text = str(said).replace(self._login.password.get_secret_value(), "***") if self._login else str(said)
        return " ".join(text.split())[:300]

    def _ask(self, parameters: Reply, method: str = "GET") -> Reply:
        fields = {"format": "json", "formatversion": 2, "maxlag": _MAX_LAG_SECONDS} | parameters
        retry = self._retry.new(allowed_methods=None)
        try:
            while True:
                response = None
                try:
                    response = self._request(method, urlencode(fields))
                    reply = None if retry.is_retry(method, response.status) else self._read(response)
                    if reply is not None and not (code := _code_of(reply)).startswith(_BUSY):
                        return reply
                    error: Exception = ResponseError(f"HTTP {response.status}" if reply is None else self._shown(code))
                except HTTPError as cause:
                    error = cause
                finally:
                    if response:
                        response.close()
                retry = retry.increment(method, self.url, error=error)
                retry.sleep(response)
        except HTTPError as error:
            reason = self._shown(error.reason if isinstance(error, MaxRetryError) else error)
            raise Unavailable(f"{self.url} cannot be asked: {reason}. Try again later: nothing is lost.") from None

    def _request(self, method: str, fields: str) -> BaseHTTPResponse:
        time.sleep(max(0, self._next_request - time.monotonic()))
        self._next_request = time.monotonic() + self._pause
        headers = self._headers | ({"Cookie": "; ".join(map("=".join, self._cookies.items()))} if self._cookies else {})
        url, body = (f"{self.url}?{fields}", None) if method == "GET" else (self.url, fields)
        headers |= {"Content-Type": "application/x-www-form-urlencoded"} if body else {}
        return self._pool.urlopen(
            method, url, body=body, headers=headers, retries=False, redirect=False, preload_content=False
        )

    def _read(self, response: BaseHTTPResponse) -> Reply:
        if location := response.get_redirect_location():
            elsewhere = self._shown(urljoin(self.url, location).partition("?")[0])
            raise MentionaryError(f"{self.url} redirects to {elsewhere}. If that is the wiki's API, give it instead.")
        if response.status in (401, 403):
            raise MentionaryError(f"{self.url} was refused: HTTP {response.status}. Check who may use the wiki's API.")
        for cookie in response.headers.getlist("Set-Cookie"):
            name, _, value = cookie.partition(";")[0].strip().partition("=")
            self._cookies[name] = value
        data = response.read(_MAX_REPLY_BYTES)
        if response.status != 200 or not data.lstrip().startswith(b"{") or len(data) == _MAX_REPLY_BYTES:
            if response.status == 200 and not data.strip() and "json" in response.headers.get("Content-Type", ""):
                raise ProtocolError("the reply is empty")
            raise self.no_mediawiki()
        try:
            return json.loads(data)
        except (ValueError, RecursionError):
            raise ProtocolError("the reply is cut short") from None


def _code_of(reply: Reply) -> str:
    return str(error.get("code", "")) if isinstance(error := reply.get("error"), dict) else ""
