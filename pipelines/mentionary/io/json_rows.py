"""Rows in JSON are an object on each line, or one array of them."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from mentionary.errors import MentionaryError
from mentionary.io.text_files import MAX_FILE_CHARACTERS, filled_lines, joined

Rows = Iterator[tuple[str, dict[str, Any]]]  # each with its place, and its keys in lower case

_CURE = "Write one JSON object on each line, or one array of them."


def json_rows(lines: Iterable[str], source: object) -> Rows:
    """Yields the place and the object of each row. A string in an array stands for an object with that `text`."""
    is_one_value, lines = holds_one_value(lines)
    if not is_one_value:
        yield from ((place, json_object(place, line)) for place, line in filled_lines(lines, source))
        return
    if len(text := joined(lines, MAX_FILE_CHARACTERS)) > MAX_FILE_CHARACTERS:
        raise MentionaryError(
            f"{source} is past the limit of {MAX_FILE_CHARACTERS:,} characters for an array. Use JSON lines."
        )
    value = _parsed(text, source, names_line=True)
    for number, item in enumerate(value if isinstance(value, list) else [value], 1):
        if not isinstance(item, dict | str):
            raise MentionaryError(f"{source}, item {number}: not a JSON object. {_CURE}")
        yield f"{source}, item {number}", {"text": item} if isinstance(item, str) else item


def holds_one_value(lines: Iterable[str]) -> tuple[bool, Iterator[str]]:
    """Tells whether some lines are an array, or an object that is spread over them. It also returns all the lines."""
    lines, seen = iter(lines), []
    for line in lines:
        seen.append(line)
        if start := line.strip():
            return start == "{" or (start[0] == "[" and start[:2] != "[["), chain(seen, lines)
    return False, iter(seen)


def json_object(place: str, line: str) -> dict[str, Any]:
    """Returns the object on a line."""
    if not isinstance(row := _parsed(line, place, names_line=False), dict):
        raise MentionaryError(f"{place}: not a JSON object. {_CURE}")
    return row


def _parsed(text: str, place: object, names_line: bool) -> Any:
    try:
        return json.loads(text, object_pairs_hook=lambda pairs: {key.lower(): value for key, value in pairs})
    except json.JSONDecodeError as error:
        place = f"{place}, line {error.lineno}" if names_line else place
        raise MentionaryError(f"{place}: not valid JSON ({error.msg}, at column {error.colno}). {_CURE}") from error
    except (ValueError, RecursionError) as error:
        raise MentionaryError(f"{place}: not valid JSON ({error}). {_CURE}") from error
