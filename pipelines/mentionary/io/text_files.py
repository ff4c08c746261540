"""Users' text files are UTF-8 unless an encoding is named. It is never guessed."""

import codecs
import gzip
import io
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any

from mentionary.errors import MentionaryError

MAX_FILE_CHARACTERS = 100_000_000  # of a line, or of a file that has to be read at once
STANDARD_INPUT = Path("-")

_BAD_BYTE = re.compile("[\udc80-\udcff]")
# What is wrong with a file that starts so. This only words the refusal.
_NOT_TEXT = {
    b"%PDF-": "is a PDF. Extract its text first, as with `pdftotext`",
    b"PK\x03\x04": "is a Word document or another ZIP archive. Save it as .txt, or name a workbook .xlsx",
    b"\xd0\xcf\x11\xe0": "is in an old format of Word or Excel. Save it as .txt or .xlsx",
    rb"\{\\rtf1": "is in Rich Text Format. Save it as plain text",
    b"PAR1\x15": "is Parquet. Give it a name that ends in .parquet",
    b"\x1f\x8b": "is gzipped. Give it a name that ends in .gz",
}
# The same for a start that belies the encoding, unless its name begins as given.
_OTHER_ENCODINGS = {
    b"\xef\xbb\xbf": ("utf-8", "starts with the byte-order mark of UTF-8. Leave out --encoding"),
    b"\xff\xfe\0\0|\0\0\xfe\xff": ("utf-32", "is in UTF-32. Save it as UTF-8, or give --encoding utf-32"),
    b"\xff\xfe(?!\0\0)|\xfe\xff": ("utf-16", "is in UTF-16. Save it as UTF-8, or give --encoding utf-16"),
    b"([^\0]\0){3}": ("utf-16", "has NUL bytes, as UTF-16 has. Save it as UTF-8, or give --encoding utf-16-le"),
    b"(\0[^\0]){3}": ("utf-16", "has NUL bytes, as UTF-16 has. Save it as UTF-8, or give --encoding utf-16-be"),
}
_MARKED_ENCODINGS = "utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be"


def text_lines(path: Path, encoding: str | None = None) -> Iterator[str]:
    """Yields each line of a file with its own line end. The file is gzipped if its name says so."""
    number = 0
    try:
        with _opened(path, encoding) as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_FILE_CHARACTERS + 1), ""), 1):
                if len(line) > MAX_FILE_CHARACTERS:
                    raise MentionaryError(
                        f"{name_of(path)}, line {number}: longer than the limit of {MAX_FILE_CHARACTERS:,} characters. "
                        "Split it."
                    )
                if not line.isascii() and (bad := _BAD_BYTE.search(line)):
                    raise _undecodable(path, number, encoding, f"the byte 0x{ord(bad[0]) & 0xFF:02X}")
                yield line.removeprefix("\ufeff") if number == 1 else line
    except UnicodeError as error:
        raise _undecodable(path, number + 1, encoding, getattr(error, "reason", str(error))) from error
    except (OSError, EOFError, zlib.error) as error:
        raise _unreadable(path, error) from error


def as_written(path: Path, encoding: str | None = None) -> tuple[str, str]:
    """Returns any byte-order mark, which `text_lines` drops, and the encoding that gives the same bytes back."""
    try:
        with _binary(path) as file:
            start = file.peek(4)
    except (OSError, EOFError, zlib.error) as error:
        raise _unreadable(path, error) from error
    marked = (("\ufeff", each) for each in _MARKED_ENCODINGS if start.startswith("\ufeff".encode(each)))
    return next(marked, ("", (encoding or "utf-8").lower().removesuffix("sig").rstrip("-_")))


def file_bytes(path: Path, count: int = -1) -> bytes:
    """Returns a file's bytes, or the first so many, for a format that names its own encoding."""
    try:
        with _opener(path)(path, "rb") as file:
            return file.read(count)
    except (OSError, EOFError, zlib.error) as error:
        raise _unreadable(path, error) from error


def joined(lines: Iterable[str], characters: int = sys.maxsize) -> str:
    """Returns some lines as one text. It stops reading once that is longer than so many characters."""
    text = io.StringIO(newline="")
    for line in lines:
        text.write(line)
        if text.tell() > characters:
            break
    return text.getvalue()


def filled_lines(lines: Iterable[str], source: object) -> Iterator[tuple[str, str]]:
    """Yields the place and the text of each line that is not blank."""
    return ((f"{source}, line {number}", line) for number, line in enumerate(lines, 1) if line.strip())


def name_of(path: Path) -> str:
    """Returns what to call a file in a message."""
    return "standard input" if path == STANDARD_INPUT else str(path)


@contextmanager
def _opened(path: Path, encoding: str | None) -> Iterator[IO[str]]:
    """Bad bytes are let through as surrogates, so that their line is known and the lines before them are read."""
    try:
        "".encode(encoding or "utf-8")
    except (LookupError, ValueError) as error:
        raise MentionaryError(f"There is no encoding {encoding!r:.40}. Give one such as cp1252 or utf-16.") from error
    codec = codecs.lookup(encoding or "utf-8").name
    faults = _NOT_TEXT | {start: fault for start, (own, fault) in _OTHER_ENCODINGS.items() if not codec.startswith(own)}
    with _binary(path) as file:
        for signature, fault in faults.items():
            if re.match(signature, file.peek(8)):
                raise MentionaryError(f"{name_of(path)} {fault}.")
        yield io.TextIOWrapper(file, encoding or "utf-8", "surrogateescape", newline="")


def _binary(path: Path) -> Any:
    return nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else _opener(path)(path, "rb")


def _opener(path: Path) -> Any:
    return gzip.open if path.suffix.lower() == ".gz" else open


def _unreadable(path: Path, error: Exception) -> MentionaryError:
    return MentionaryError(f"{path} cannot be read: {getattr(error, 'strerror', None) or error}.")


def _undecodable(path: Path, line: int, encoding: str | None, cause: str) -> MentionaryError:
    return MentionaryError(
        f"{name_of(path)}, line {line}: not {encoding or 'UTF-8'} text ({cause}). Save it as UTF-8, or name its "
        "encoding, as with --encoding cp1252."
    )
