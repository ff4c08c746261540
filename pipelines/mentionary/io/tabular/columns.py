"""Finding a table's header and the wanted columns in it. The user is told of those that are left."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from unicodedata import normalize

from mentionary.errors import MentionaryError

Log = Callable[[str], None]
Records = Iterator[tuple[str, list[str]]]  # each with its place; a blank line has no cells

_ROWS_SEARCHED = 30
_MAX_NAMED, _MAX_NAME_CHARACTERS = 50, 500
# A leading underscore counts, since a database's `_id` is no `id`.
_GAPS = re.compile(r"\s+|(?<=[^_])[_-]+")


class MissingColumn(MentionaryError):
    """A table lacks a column that is needed."""


@dataclass
class Columns:
    """What a reader wants of its tables. It names each other column once, however many tables have it."""

    needed: Sequence[str]
    optional: Sequence[str] = ()
    log: Log = lambda message: None
    expected: Collection[str] = ()  # of no use to this reader, but no slip either
    numeric: Collection[str] = ()  # a workbook gives their values, and not what it shows of them
    dates: Collection[str] = ()  # likewise
    like_values: Collection[str] = ()  # a value may be spelt so, so alone it is a header only at the top
    unused: dict[str, str] = field(default_factory=dict, init=False)  # each with the first table that had it

    def matched(self, names: Sequence[str]) -> dict[str, int]:
        """Returns where the wanted columns are. Of two that match, the one that is spelt as wanted wins."""
        keys = list(map(_key, names))
        return {
            wanted: names.index(name) if name in names else keys.index(_key(name))
            for wanted in (*self.needed, *self.optional)
            if _key(name := self.column_of(wanted)) in keys
        }

    def column_of(self, wanted: str) -> str:
        """Returns what a table calls a wanted column."""
        return wanted

    def in_header(self, source: str, names: Sequence[str]) -> dict[str, int]:
        """Works as `in_row`, but refuses a header that lacks a needed column."""
        if missing := [name for name in self.needed if name not in self.matched(names)]:
            raise MissingColumn(f"{source} has no column named {missing[0]}. Its columns are {names_in(names)}.")
        return self.in_row(source, names)

    def in_row(self, source: str, names: Sequence[str]) -> dict[str, int]:
        """Works as `matched`, and names the others."""
        places = self.matched(names)
        if len(set(places.values())) < len(names) and places.keys() >= set(self.needed):
            self.pass_over(source, (name for at, name in enumerate(names) if at not in places.values()))
        return places

    def pass_over(self, source: str, names: Iterable[str]) -> None:
        """Tells the user that some columns are not used."""
        known = {"", *map(_key, self.expected)}
        new = [name for name in map(str.strip, names) if name not in self.unused and _key(name) not in known]
        if new and len(self.unused) < _MAX_NAMED:
            self.unused |= dict.fromkeys(new, source)
            listed, wanted = ", ".join(map(repr, new)), ", ".join(dict.fromkeys((*self.needed, *self.optional)))
            subject = f"the column {listed:.80} is" if len(new) == 1 else f"the columns {listed:.1000} are"
            self.log(f"Warning: {source}: {subject} not used. Those that are read: {wanted}.")

    def header_among(self, rows: Iterable[Sequence[str]]) -> int | None:
        """Returns which of a table's first rows names its columns, or else some of them. It reads no further."""
        nearest, most, above = None, 0, list[int]()
        for at, cells in enumerate(islice(rows, _ROWS_SEARCHED)):
            found, filled = self.matched(cells), sum(bool(cell.strip()) for cell in cells)
            # A lone match may be a value, such as "text" in a column of formats. Then rows like it stand right above.
            is_lone = len(found.keys() | set(map(_key, cells)).intersection(self.expected)) == 1
            is_value = is_lone and (max(above, default=0) >= filled if filled > 1 else len(above) > 1)
            is_value |= bool(above) and filled == 1 and found.keys() <= set(self.like_values)
            if found and not is_value:
                if found.keys() >= set(self.needed):
                    return at
                if len(found) > most:
                    nearest, most = at, len(found)
            above = [*above, filled] if filled else []
        return nearest


def names_in(names: Sequence[str]) -> str:
    """Returns the names of a table's columns, or the like, for a message."""
    more = [f"and {len(names) - _MAX_NAMED:,} more"] if len(names) > _MAX_NAMED else []
    return f"[{', '.join([*(f'{name!r:.80}' for name in names[:_MAX_NAMED]), *more])}]"


def is_filled(cells: Iterable[str]) -> bool:
    """Tells whether a row has more than spaces."""
    return any(map(str.strip, cells))


def note_title(above: Iterable[tuple[str, list[str]]], columns: Columns) -> None:
    """Tells the user of the rows above a header, if they are not all empty."""
    if places := [place for place, cells in above if is_filled(cells)]:
        more = f" and {len(places) - 1} more" if len(places) > 1 else ""
        columns.log(f"{places[0]}{more}: skipped, as a title above the header.")


def _key(name: str) -> str:
    return _GAPS.sub("", normalize("NFC", name[:_MAX_NAME_CHARACTERS]).strip().casefold())
