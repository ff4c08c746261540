"""A column of numbers is read as any country writes them: 1200.5, 1,200.5, 1.200,5 or 1 200,5."""

import math
import re
from collections.abc import Sequence
from typing import Any

from mentionary.errors import MentionaryError

_UNKNOWN = {"", "n/a", "n.a.", "na", "nan", "null", "none", "nil", "unknown", "?", "-", "\u2013", "\u2014", "\\n"}
_PLAIN = re.compile(r"(?:[0-9]{1,99}(?:\.[0-9]{1,2})?)?").fullmatch
_SPACES = "\\s'\u2019_"
# By decimal mark. In India, the groups before the last have two digits.
_NUMBERS = {
    mark: re.compile(
        rf"[+-]?(?:\d*|(?!0)\d{{1,3}}(?:[{other}{_SPACES}]\d{{2,3}})*[{other}{_SPACES}]\d{{3}})"
        rf"(?:[{mark}]\d*)?(?:e[+-]?\d+)?"
    )
    for mark, other in (".,", ",.")
}


def amounts(places: Sequence[str], cells: Sequence[Any], column: str) -> list[float]:
    """Returns the numbers, of 0 or more, in a column's cells. One not known is 0.

    A number such as 53.000 has two readings. It gets the one that the other numbers of its column bear out.
    """
    numbers = [_plain(cell) for cell in cells]
    readings = {row: _readings(cells[row]) for row, number in enumerate(numbers) if number != number}
    marks = {mark for each in readings.values() if len(each) == 1 for mark in each}
    if readings and any(type(cell) is str and "." in cell and _PLAIN(cell) for cell in cells):
        marks.add(".")
    for row, by_mark in readings.items():
        values, said = sorted(set(by_mark.values())), f"{places[row]}: the {column}"
        if not (values and 0 <= values[0] <= values[-1] < math.inf):
            raise MentionaryError(f"{said} must be a number of 0 or more, such as 1200 or 0.5, not {cells[row]!r:.40}.")
        if len(values) > 1 and len(marks) != 1:
            small, large = values
            decimal = f"{small:.0f}" if small.is_integer() else f"{small:.4f}"
            raise MentionaryError(
                f"{said} {cells[row].strip()!r} may be {large:.0f} or {small:g}. "
                f"Write {large:.0f} or {decimal}, and no mark between thousands in that column."
            )
        numbers[row] = by_mark[min(marks)] if len(values) > 1 else values[0]
    return numbers


def _plain(cell: Any) -> float:
    """Returns a number as programs write it, which has one reading, or NaN for any other cell."""
    if type(cell) is str:
        return float(cell or 0) if _PLAIN(cell) else math.nan
    return float(cell) if type(cell) in (int, float) and 0 <= cell < 1e300 else math.nan


def _readings(cell: Any) -> dict[str, float]:
    text = "" if cell is None else str(cell).strip().lower()
    if text.isdecimal() or text in _UNKNOWN:
        return dict.fromkeys(_NUMBERS, float(text) if text.isdecimal() else 0)
    if not any(map(str.isdecimal, text.partition("e")[0])):
        return {}
    found = {
        mark: float(re.sub(rf"[^\d{mark}e+-]", "", text).replace(mark, "."))
        for mark, pattern in _NUMBERS.items()
        if pattern.fullmatch(text)
    }
    # A number that was stored as one says nothing of how the texts beside it are written.
    return found if isinstance(cell, str) or "." not in found else dict.fromkeys(_NUMBERS, found["."])
