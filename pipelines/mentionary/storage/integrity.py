"""A stored file is whole if it has the checksum that a manifest lists, or the one that it holds itself."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from mentionary.arrays import digest, text_key
from mentionary.errors import Damaged
from mentionary.storage.files import checksum_of
from mentionary.storage.json_files import parse_json
from mentionary.storage.object_store import evict, store_of, streamed

MANIFEST = "manifest.json"


def corpus_name(texts: list[str]) -> str:
    """Returns the name of a user's corpus, which follows from its texts."""
    return digest(sorted(-text_key(text) for text in texts))


def faults_listed(folder: Path, listing: Path) -> Iterator[Path]:
    """Yields the files that are not as a manifest or a part's marker says, or else the listing itself."""
    if faults := list(faults_of(listing)):
        yield from faults
    else:
        with streamed(listing) as file:
            files = parse_json(listing, file.read())["files"]
        for name, expected in files.items():
            yield from faults_of(folder / name, expected)


def faults_of(path: Path, expected: str | None = None) -> Iterator[Path]:
    """Yields the path if the stored file is missing or damaged. With no checksum given, it must vouch for itself.

    A damaged copy in the cache is no fault: it is dropped, to be downloaded again.
    """
    try:
        if store_of(path) and path.exists():
            with path.open("rb") as copy:
                if not _is_whole(path, copy, expected):
                    evict(path)
        with streamed(path) as file:
            is_whole = _is_whole(path, file, expected)
    except FileNotFoundError:
        is_whole = False
    if not is_whole:
        yield path


def are_whole(paths: Iterable[Path]) -> bool:
    """Tells whether some stored files all vouch for themselves."""
    return not any(any(faults_of(path)) for path in paths)


def _is_whole(path: Path, file: IO[bytes], expected: str | None) -> bool:
    try:
        if expected:
            return checksum_of(file) == expected
        if path.suffix == ".json":
            return bool(parse_json(path, file.read()))
        if path.suffix == ".parquet":  # a user's corpus, which is named by its texts
            from mentionary.storage.parquet import has_broken_seal, read_parquet  # linking does without PyArrow

            evict(path)
            return not has_broken_seal(file.read()) and corpus_name(read_parquet(path)["text"].tolist()) == path.stem
    except (Damaged, KeyError, UnicodeError):
        return False
    size = file.seek(0, 2)
    file.seek(0)
    return size > 8 and checksum_of(file, size - 8) == file.read().hex()
