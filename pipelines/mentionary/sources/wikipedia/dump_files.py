"""A dump file is checked at its two ends, and any part of it can be read as bytes."""

import bz2
import codecs
import gzip
import io
import json
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO
from urllib.parse import urlsplit
from xml.etree import ElementTree

from mentionary.errors import MentionaryError
from mentionary.sources.wikipedia import bzip
from mentionary.sources.wikipedia.site import Site
from mentionary.storage.files import writing
from mentionary.storage.object_store import streamed

_CHUNK, _FIRST_READ_ON = 1 << 20, 1 << 15


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turns the faults of a bad file into a message that names it."""
    try:
        yield
    except PermissionError as error:
        raise MentionaryError(f"{path} cannot be read: {error.strerror}.") from error
    except (OSError, EOFError, zlib.error, UnicodeError, ElementTree.ParseError) as error:
        raise MentionaryError(f"{path} is cut short or corrupt: {error}. Download it again.") from error


def head_of(path: Path) -> str:
    """Returns about the first megabyte of a file's XML."""
    with reading(path):
        return next(utf8_chunks(path), b"").decode(errors="replace")


def read_site(path: Path) -> Site:
    """Returns the wiki that the head of a dump file describes."""
    head = head_of(path)
    with reading(path):
        if not head.strip():
            raise MentionaryError(f"{path} is empty. Download it again.")
        if "<!DOCTYPE" in head.partition("<mediawiki")[0] or not re.search(r"<mediawiki[\s>]", head):
            raise MentionaryError(
                f"{path} is not a MediaWiki XML dump: it must open with <mediawiki> and have no DOCTYPE. "
                "Give a pages-articles dump or a content export, plain or compressed with bz2 or gzip."
            )
        header = re.split("<page>|</mediawiki>", head[head.index("<mediawiki") :], maxsplit=1)[0]
        root = ElementTree.fromstring(header + "</mediawiki>")
    language = root.get("{http://www.w3.org/XML/1998/namespace}lang", "en").lower()
    base = root.findtext(".//{*}base") or f"https://{language}.wikipedia.org/wiki/Main_Page"
    address = urlsplit(base)
    # Old schemas give no database name; Wikipedia's follow from the host.
    name = address.netloc.replace(".wikipedia.org", "wiki").replace("-", "_")
    prefix = base[: base.index("title=") + 6] if "title=" in base else base[: base.rfind("/") + 1]
    if address.path.startswith("/wiki/"):
        prefix = f"{address.scheme}://{address.netloc}/wiki/"
    return Site(
        name=root.findtext(".//{*}dbname") or name,
        language=language,
        article_url=prefix,
        capitalises=root.findtext(".//{*}case") != "case-sensitive",
        namespaces={node.text: int(node.get("key", 0)) for node in root.iterfind(".//{*}namespace") if node.text},
    )


def is_compressed(path: Path) -> bool:
    """Tells whether a file is in bz2 or gzip form."""
    return _magic(path).startswith((b"BZh", b"\x1f\x8b"))


def is_splittable(path: Path) -> bool:
    """Tells whether workers can start anywhere in the file. Otherwise it is unpacked first."""
    with reading(path), _open(path) as file:
        return not isinstance(file, gzip.GzipFile) and json.detect_encoding(file.read(4)).startswith("utf-8")


def unpack(path: Path, destination: Path) -> None:
    """Writes a copy of a dump file as plain UTF-8."""
    with writing(destination) as file:
        tail = b""
        for chunk in _checked(path, utf8_chunks(path)):
            file.write(chunk)
            tail = tail[-_CHUNK:] + chunk
        _check_tail(path, tail)


def check_ending(path: Path) -> None:
    """Refuses a splittable file that was cut short, before any work is spent on it."""
    with reading(path):
        _check_tail(path, b"".join(data[-4096:] for _, data in chunks(path, max(0, path.stat().st_size - _CHUNK))))


def chunks(path: Path, start: int, boundary: int = 0) -> Iterator[tuple[int, bytes]]:
    """Yields the offset and XML of each piece from `start` on. No piece of a plain file lies across `boundary`."""
    with streamed(path) as file:
        if file.read(3) == b"BZh":
            yield from bzip.blocks(file, start)
            return
        file.seek(start)
        size = _FIRST_READ_ON if boundary else _CHUNK  # past the boundary, only the end of one page is wanted
        while data := file.read(min(_CHUNK, boundary - start) if start < boundary else size):
            yield start, data
            size = size if start < boundary else min(_CHUNK, 2 * size)
            start += len(data)


def utf8_chunks(path: Path) -> Iterator[bytes]:
    """Yields the XML of any dump file from its start, as UTF-8."""
    with _open(path) as file:
        encoding = json.detect_encoding(file.read(4))
        file.seek(0)
        pieces = iter(lambda: file.read(_CHUNK), b"")
        yield from pieces if encoding == "utf-8" else map(str.encode, codecs.iterdecode(pieces, encoding))


def _checked(path: Path, pieces: Iterator[bytes]) -> Iterator[bytes]:
    # Only faults of reading are the file's; a full disk while writing the copy is not.
    with reading(path):
        yield from pieces


def _check_tail(path: Path, tail: bytes) -> None:
    if not tail.rstrip().endswith(b"</mediawiki>"):
        raise MentionaryError(f"{path} is cut short: it does not end with </mediawiki>. Download it again.")


def _magic(path: Path) -> bytes:
    with streamed(path) as file:
        return file.read(3)


@contextmanager
def _open(path: Path) -> Iterator[IO[bytes] | io.BufferedIOBase]:
    magic = _magic(path)
    with streamed(path) as file:
        yield (
            bz2.BZ2File(file)
            if magic == b"BZh"
            else gzip.GzipFile(fileobj=file, mode="rb")
            if magic[:2] == b"\x1f\x8b"
            else file
        )
