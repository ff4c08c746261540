"""Results go to standard output, and notes to standard error."""

import io
import json
import re
import sys
from collections.abc import Iterable, Sequence
from typing import Any

# Users' text must not steer the terminal.
_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_UNLIMITED_WIDTH = 100_000


def note(message: str) -> None:
    """Prints a message to standard error."""
    print(_shown(message), file=sys.stderr, flush=True)


def say(message: str) -> None:
    """Prints a message to standard output."""
    print(_shown(message))


def print_verbatim(text: str, encoding: str = "utf-8") -> None:
    """Prints a text with its own line ends and nothing added, unless that is to a terminal."""
    if sys.stdout.isatty():
        say(text.replace("\r\n", "\n").expandtabs())
        return
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding=encoding, errors="surrogateescape", newline="")
    sys.stdout.write(text)


def print_json(document: Any, indent: int | None = 2) -> None:
    """Prints in ASCII and flushes, so that any pipe gets it whole and at once."""
    print(json.dumps(document, indent=indent), flush=True)


def print_table(headers: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Prints a table, with columns of numbers set to the right. Lines wrap only in a terminal."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    rows = list(rows)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for column, header in enumerate(headers):
        is_number = any(type(row[column]) in (int, float) for row in rows)
        table.add_column(header, justify="right" if is_number else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(_cell(value)) for value in row))
    console = Console(width=None if sys.stdout.isatty() else _UNLIMITED_WIDTH)
    with console.capture() as capture:
        console.print(table)
    print("\n".join(line.rstrip() for line in capture.get().split("\n")), end="", flush=True)


def print_records(columns: Sequence[str], rows: Iterable[dict[str, Any]]) -> None:
    """Prints some columns of some rows as a table."""
    print_table([name.replace("_", " ") for name in columns], ([row[name] for name in columns] for row in rows))


def one_line(text: str) -> str:
    """Makes one space of each run of white space, line breaks too."""
    return " ".join(text.split())


def counted(count: int, noun: str) -> str:
    """Returns a count with its noun, in the plural if need be."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _cell(value: Any) -> str:
    if isinstance(value, bool | None):
        return "yes" if value else ""
    return f"{value:.3f}" if isinstance(value, float) else f"{value:,}" if isinstance(value, int) else _shown(value)


def _shown(text: str) -> str:
    return _CONTROL.sub("\ufffd", text)
