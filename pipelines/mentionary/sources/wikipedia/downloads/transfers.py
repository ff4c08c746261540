"""A downloaded file gets its name only when it is whole and its checksum is right."""

import hashlib
import shutil
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from pathlib import Path
from threading import Event

from urllib3.exceptions import ProtocolError

from mentionary.errors import MentionaryError
from mentionary.sources.wikipedia.downloads.client import CONNECTIONS, Mirror
from mentionary.sources.wikipedia.downloads.listing import RemoteFile

_BLOCK = 1 << 18
_MEGABYTE = 10**6


def download(
    mirror: Mirror, files: Sequence[RemoteFile], folder: Path, progress: Callable[[str, int, int], None]
) -> None:
    """Downloads the files that a folder lacks, going on from where an earlier try stopped."""
    folder.mkdir(parents=True, exist_ok=True)
    stopping = Event()
    transfers = [_Transfer(mirror, file, folder, stopping) for file in files if not _matches(folder / file.name, file)]
    total = sum(transfer.size for transfer in transfers)
    needed, free = total - sum(transfer.received for transfer in transfers), shutil.disk_usage(folder).free
    if needed > free:
        raise MentionaryError(
            f"The download needs {_megabytes(needed):,} MB more, but {folder} has {free // _MEGABYTE:,} MB free. "
            "Run `mentionary cleanup`, or put MENTIONARY_HOME on a larger disk."
        )
    with ThreadPoolExecutor(CONNECTIONS) as pool:
        waiting = {pool.submit(transfer.complete) for transfer in transfers}
        try:
            while waiting:
                done, waiting = wait(waiting, 0.5, FIRST_EXCEPTION)
                progress("MB", _megabytes(sum(transfer.received for transfer in transfers)), _megabytes(total))
                for future in done:
                    future.result()
        finally:
            stopping.set()
            pool.shutdown(cancel_futures=True)


class _Transfer:
    def __init__(self, mirror: Mirror, file: RemoteFile, folder: Path, stopping: Event) -> None:
        self._mirror, self._file, self._stopping = mirror, file, stopping
        self._path, self._part = folder / file.name, folder / f"{file.name}.part"
        self.size = mirror.size(file.path)
        self.received = self._part.stat().st_size if self._part.exists() else 0

    def complete(self) -> None:
        # What an earlier run left may be the damaged part, so a resumed file gets a second chance.
        for _ in range(2 if self.received else 1):
            self._mirror.persist(self._file.path, self._fetch_rest, lambda: self.received)
            if self._stopping.is_set():
                return
            if _matches(self._part, self._file):
                self._part.replace(self._path)
                return
            self._part.unlink(missing_ok=True)
            self.received = 0
        raise MentionaryError(
            f"{self._mirror.address(self._file.path)} does not have the {self._file.algorithm} checksum that is listed "
            "for it, and was discarded. Try again, or use another mirror."
        )

    def _fetch_rest(self) -> None:
        if self.received >= self.size or self._stopping.is_set():
            return
        with self._mirror.open(self._file.path, self.received) as response, self._part.open("ab") as file:
            if response.status != 206:  # the mirror ignores ranges
                self.received = file.truncate(0)
            while self.received < self.size and not self._stopping.is_set():
                if not (block := response.read1(_BLOCK, decode_content=False)):
                    raise ProtocolError(f"the download was cut at byte {self.received:,} of {self.size:,}")
                self.received += file.write(block)


def _matches(path: Path, file: RemoteFile) -> bool:
    if not path.exists():
        return False
    with path.open("rb") as stored:
        return hashlib.file_digest(stored, file.algorithm).hexdigest() == file.checksum


def _megabytes(size: int) -> int:
    return -(-size // _MEGABYTE)
