"""A user's table of types says what a title, a template or a category stands for."""

from pathlib import Path

from mentionary.errors import MentionaryError
from mentionary.io.documents import naming
from mentionary.io.example_files import expect_storable
from mentionary.io.table_files import cell_text, table_rows
from mentionary.io.tabular.columns import Columns, Log
from mentionary.io.text_files import name_of
from mentionary.records import TYPES, standard_type

SUBJECTS = "title", "template", "category"

TypeTable = dict[str, dict[str, str]]  # by subject, and then by name


def read_type_file(path: Path, encoding: str | None = None, log: Log = print) -> TypeTable:
    """Returns the types of a table. One bad row refuses them all."""
    table: TypeTable = {subject: {} for subject in SUBJECTS}
    for place, row in table_rows(path, Columns(["type"], SUBJECTS, log), encoding):
        with naming(place):
            if (kind := standard_type(cell_text(row.get("type")))) not in TYPES:
                raise MentionaryError(f"the type must be one of {', '.join(TYPES)}, not {kind!r:.40}.")
            if not (names := {subject: name for subject in SUBJECTS if (name := cell_text(row.get(subject)))}):
                raise MentionaryError(f"a type needs a {' or a '.join(SUBJECTS)}.")
            for subject, name in names.items():
                expect_storable(name)
                table[subject][name] = kind
    if not any(table.values()):
        raise MentionaryError(f"{name_of(path)} holds no types. Give the columns type, and {' or '.join(SUBJECTS)}.")
    return table
