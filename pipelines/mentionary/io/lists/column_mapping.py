"""Which of a table's columns holds each field of a catalogue."""

import re
import shlex
from collections.abc import Iterable, Mapping, Sequence

from mentionary.errors import MentionaryError
from mentionary.io.lists.listings import Entry
from mentionary.io.tabular.columns import Columns, Log, MissingColumn, names_in

ColumnMapping = Mapping[str, Sequence[str]]  # a field with no columns is not read

_NEEDED = "id", "name"
_WITH_SEVERAL = "aliases", "loose_aliases", "parents", "description"
_USUAL_COLUMNS = {"aliases": ("aliases", "alias", "synonyms", "synonym")}
_OTHER_SPELLINGS = {"alias": "aliases", "synonym": "aliases", "synonyms": "aliases", "parent": "parents"}
# These only word the refusal.
_LIKELY = {
    "id": re.compile(r"(\b|_)(id|code|symbol|ticker|key|sku|no|number|identifier)\b|(?-i:[a-z]I[Dd])\b", re.I).search,
    "name": re.compile(r"name|title|label|term", re.I).search,
}


class MissingKeyColumn(MissingColumn):
    """A table lacks the column of the ids or of the names."""


def mapping_from(pairs: Iterable[tuple[str, str]]) -> ColumnMapping:
    """Returns the mapping of some fields, each given with one column, or with "" for none."""
    mapping = dict[str, list[str]]()
    for given, column in pairs:
        field = given.strip().lower().replace("-", "_")
        if (field := _OTHER_SPELLINGS.get(field, field)) not in Entry._fields:
            raise MentionaryError(
                f"There is no field {given!r:.80}. Give --column FIELD=COLUMN, with one of {', '.join(Entry._fields)}."
            )
        columns = mapping.setdefault(field, [])
        columns += [column.strip()] if column.strip() and column.strip() not in columns else []
        if field in _NEEDED and not columns:
            raise MentionaryError(f"The {field} needs a column, as in --column {field}=COLUMN.")
        if len(columns) > 1 and field not in _WITH_SEVERAL:
            raise MentionaryError(f"The {field} has one column. Only {', '.join(_WITH_SEVERAL)} may have several.")
    return mapping


def mapping_from_flags(flags: Sequence[str]) -> ColumnMapping:
    """Returns the mapping of some `FIELD=COLUMN`."""
    for flag in flags:
        if "=" not in flag:
            raise MentionaryError(f"Give a column as FIELD=COLUMN, such as id=Symbol, not {flag!r:.80}.")
    return mapping_from((field, column) for field, _, column in (flag.partition("=") for flag in flags))


class MappedColumns(Columns):
    """A mapped column is wanted as `FIELD=COLUMN`, and must be there. Any other field has its usual name."""

    def __init__(self, mapping: ColumnMapping, log: Log) -> None:
        self.by_field = {
            field: [f"{field}={column}" for column in mapping[field]]
            if field in mapping
            else list(_USUAL_COLUMNS.get(field, [field]))
            for field in Entry._fields
        }
        wanted = [each for own in self.by_field.values() for each in own]
        self.mapped = [each for each in wanted if "=" in each]
        super().__init__(wanted[:2], wanted[2:], log, numeric=self.by_field["popularity"])

    def column_of(self, wanted: str) -> str:
        return wanted.split("=", 1)[-1]

    def in_header(self, source: str, names: Sequence[str]) -> dict[str, int]:
        self.expect(source, names, (*self.needed, *self.mapped))
        return self.in_row(source, names)

    def expect(self, source: str, names: Sequence[str], wanted: Iterable[str]) -> None:
        """Refuses a table that lacks some columns, with the flags that would mend that."""
        found = self.matched(names)
        if not (missing := [each for each in dict.fromkeys(wanted) if each not in found]):
            return
        taken, flags = {names[at] for each, at in found.items() if each in self.needed}, []
        for field in dict.fromkeys(each.partition("=")[0] for each in missing):
            free = [name for name in names if name.strip() and name not in taken] or names or ["COLUMN"]
            column = next(filter(_LIKELY[field], free), free[0]) if field in _NEEDED else ""
            taken.add(column)
            flags.append(f"--column {shlex.quote(f'{field}={column.strip():.200}')}")
        lacks_a_key = missing[0] in self.needed
        cure = "Say which to read, such as" if lacks_a_key else "Give another, or go without it"
        raise (MissingKeyColumn if lacks_a_key else MissingColumn)(
            f"{source} has no column named {self.column_of(missing[0]):.80}. Its columns are {names_in(names)}. "
            f"{cure}: {' '.join(flags)}"
        )
