"""A date, as people and programs write it. One that could be two is refused, unless its file shows which is meant."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import lru_cache
from typing import Any, NamedTuple

from mentionary.errors import MentionaryError

_IN_NUMBERS = re.compile(r"(?<![\d/.:-])(\d\d?)([/. -]) ?(\d\d?)\2 ?(\d{4})(?![\d/-])").search
_UNIX_TIME = re.compile(r"\d{9,10}(\d{3})?(?:\.\d+)?").fullmatch
_YEAR, _YEAR_AND_MONTH = re.compile(r"(?<!\d)\d{4}(?!\d)"), re.compile(r"\d{4}(-\d\d)?").fullmatch
_LONGEST = 100
# What stands in for the parts that a text leaves out.
_EARLIEST, _LATEST = datetime(2000, 1, 1), datetime(2004, 12, 31)
_CURE = "Write it as 2005-03-04."


class Readings(NamedTuple):
    """What a cell means if its file writes the day first, and if it writes the month first. None is impossible."""

    day_first: date | None
    month_first: date | None


class DateColumn:
    """Reads the dates of one file. Ask for each `meant` only once all have been `read`."""

    def __init__(self) -> None:
        self._orders = set[str]()  # that some date has shown
        self._first_in_doubt: tuple[str, str] | None = None

    def read(self, place: str, cell: Any) -> Readings:
        """Returns what a cell may mean. An empty one means nothing either way."""
        try:
            found = readings_of(cell)
        except MentionaryError as error:
            raise MentionaryError(f"{place}: {error}") from None
        if found.day_first != found.month_first:
            if all(found):
                self._first_in_doubt = self._first_in_doubt or (place, str(cell).strip())
            else:
                self._orders.add("day" if found.day_first else "month")
        return found

    def expect_clear(self) -> None:
        """Refuses the first date that could be two, unless the others are all written one way."""
        if self._first_in_doubt and len(self._orders) != 1:
            raise MentionaryError(f"{self._first_in_doubt[0]}: {_in_doubt(self._first_in_doubt[1])}")

    def meant(self, found: Readings) -> date | None:
        """Returns the reading that the file's order gives."""
        return (found.day_first if "day" in self._orders else None) or found.month_first or found.day_first


def readings_of(cell: Any) -> Readings:
    """Returns what a date, a time, a text or Unix time may mean. A time counts for the day that is written."""
    if cell is None or cell != cell or not (text := str(cell).strip()):
        return Readings(None, None)
    if isinstance(cell, date):
        return Readings(day := cell.date() if isinstance(cell, datetime) else cell, day)
    return _readings(text.removesuffix(".0") if isinstance(cell, float) else text)


def bound_of(given: date | str, is_end: bool) -> date:
    """Returns the first or the last day of a period that a user names by a day, a month or a year."""
    if isinstance(given, str) and _YEAR_AND_MONTH(text := given.strip()):
        return _parsed(text, _LATEST if is_end else _EARLIEST)
    if len(days := set(filter(None, readings_of(given)))) != 1:
        raise MentionaryError(_in_doubt(str(given)) if days else f"A date is missing. {_CURE}")
    return days.pop()


@lru_cache(1 << 12)
def _readings(text: str) -> Readings:
    if numbers := _IN_NUMBERS(text):
        first, second, year = map(int, numbers.group(1, 3, 4))
        found = Readings(_valid(year, second, first), _valid(year, first, second))
        if numbers[2] == "." and found.day_first:  # nobody writes the month first with dots
            return Readings(found.day_first, found.day_first)
        if not any(found):
            raise _no_date(text)
        return found
    return Readings(day := _one_reading(text), day)


def _one_reading(text: str) -> date:
    if unix := _UNIX_TIME(text):
        return datetime.fromtimestamp(float(text) / (1000 if unix[1] else 1), UTC).date()
    with suppress(ValueError):
        return datetime.fromisoformat(text).date()
    day = _parsed(text, _EARLIEST)
    if day != _parsed(text, _LATEST) or f"{day.year:04d}" not in _YEAR.findall(text):
        raise MentionaryError(f"the date {text!r:.80} needs a day, a month and a year of four digits. {_CURE}")
    return day


def _parsed(text: str, rest: datetime) -> date:
    from dateutil.parser import parse

    with suppress(ValueError, ArithmeticError):
        if len(text) <= _LONGEST:
            return parse(text, default=rest, ignoretz=True).date()
    raise _no_date(text)


def _valid(year: int, month: int, day: int) -> date | None:
    with suppress(ValueError):
        return date(year, month, day)
    return None


def _no_date(text: str) -> MentionaryError:
    return MentionaryError(f"{text!r:.80} is no date. {_CURE}")


def _in_doubt(text: str) -> str:
    one, other = (f"{each.day} {each:%B}" for each in _readings(text) if each)
    return f"the date {text!r:.80} is ambiguous: it may be {one} or {other}. {_CURE}"
