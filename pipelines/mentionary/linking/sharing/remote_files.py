"""The files at an export's address: by plain HTTP, which needs no extra, or through fsspec."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from urllib3 import Retry, Timeout
from urllib3.exceptions import HTTPError

from mentionary.errors import MentionaryError, Unavailable
from mentionary.sources.wikipedia.downloads.client import pool_for
from mentionary.storage.object_store import ObjectStore

# A machine that is offline should soon go on with what it has.
_RETRY, _TIMEOUT = Retry(connect=1, read=1, redirect=5), Timeout(connect=5, read=60)


def is_on_the_web(url: str) -> bool:
    """Tells whether an address can only be read."""
    return url.startswith(("http://", "https://"))


def store_at(url: str) -> ObjectStore:
    """Returns the store behind an address that is not on the web."""
    return ObjectStore(Path(), url)


@contextmanager
def reading_from(url: str, name: str, offset: int) -> Iterator[tuple[IO[bytes], int]]:
    """Gives a file to read, and the offset that it starts at: a server may ignore the one that was asked for.

    Raises `FileNotFoundError` for a file that is not there, and `Unavailable` if the reading fails.
    """
    if not is_on_the_web(url):
        with (store := store_at(url)).naming_faults(), store.call("open", f"{url}/{name}", "rb") as file:
            yield file, file.seek(offset)
        return
    headers = {"Range": f"bytes={offset}-"} if offset else {}
    try:
        with pool_for(url).request(
            "GET", f"{url}/{name}", headers=headers, retries=_RETRY, timeout=_TIMEOUT, preload_content=False
        ) as response:
            if response.status == 404:
                raise FileNotFoundError(name)
            if response.status not in (200, 206):
                kind = Unavailable if response.status == 429 or response.status >= 500 else MentionaryError
                raise kind(f"{url}/{name} was refused: HTTP {response.status}.")
            yield cast(IO[bytes], response), offset if response.status == 206 else 0
    except HTTPError as error:
        raise Unavailable(
            f"{url}/{name} cannot be fetched: {getattr(error, 'reason', error)}. The next try goes on from there."
        ) from error
