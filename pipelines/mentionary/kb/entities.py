"""An entity is what a link leads to, and one table stores all of them."""

from typing import NamedTuple, Self

import numpy as np

from mentionary.arrays import Array, find, find_all
from mentionary.artefacts.artefact import Artefact
from mentionary.storage.packs import read_pack
from mentionary.tables import Table, strings_of, take

# A profile has at most so many words, and its weights are those of a unit vector times the scale.
PROFILE_WORDS, WEIGHT_SCALE = 96, 255
# In place of an entity's key, this says that a use means no entity.
NIL_KEY = 0
# In place of a row of an entity table, likewise.
NIL_ROW = -1

# The stored name and the type of each field of `EntityTable`, in its order.
_COLUMNS = {
    "key": "i8", "title": "u1", "title_offsets": "i8", "page_id": "i8", "qid": "i8", "is_person": "?",
    "partition": "i4", "start": "i4", "end": "i4", "popularity": "i4",
    "name": "i8", "name_caseless": "u4", "name_length": "u1", "ends_in_capital": "?",
    "words": "u4", "words_offsets": "i8", "profile_offsets": "i8", "profile": "u4", "profile.weight": "u1",
}  # fmt: skip


class EntityTable(NamedTuple):
    """A row for each entity, sorted by key. Compiled loops take the table as it is."""

    keys: Array
    title_bytes: Array
    title_offsets: Array
    page_ids: Array  # 0 for none
    qids: Array  # Wikidata's number, or 0
    is_person: Array
    # Where the prose of its page is in the corpus. The range is empty if it has none, or is held out.
    partitions: Array
    prose_starts: Array
    prose_ends: Array
    popularity: Array
    # Its name is its title without the qualifier.
    name_keys: Array
    name_caseless: Array
    name_lengths: Array  # the name is the first so many of the title's words
    ends_in_capital: Array
    words: Array  # the terms of each title
    word_offsets: Array
    profile_offsets: Array
    profile_terms: Array
    profile_weights: Array

    @classmethod
    def from_columns(cls, columns: Table) -> Self:
        """Returns the table that some stored columns make up."""
        return cls(*(columns[name] for name in _COLUMNS))

    @classmethod
    def empty(cls) -> Self:
        """Returns a table with no rows."""
        return cls(*(np.zeros(int(name.endswith("_offsets")), kind) for name, kind in _COLUMNS.items()))

    def columns(self) -> Table:
        """Returns the arrays by their stored names."""
        return dict(zip(_COLUMNS, self, strict=True))

    def row_of(self, key: int) -> int:
        """Returns the row of an entity's key, or -1."""
        return find(self.keys, key)

    def rows_of(self, keys: Array) -> Array:
        """Returns the row of each entity's key, or -1."""
        return find_all(self.keys, keys)

    def take(self, rows: Array) -> Self:
        """Returns a copy of some rows."""
        return self.from_columns(take(self.columns(), rows))

    def title(self, row: int) -> str:
        """Returns the title of a row."""
        return self.title_bytes[self.title_offsets.item(row) : self.title_offsets.item(row + 1)].tobytes().decode()

    def titles(self, rows: Array) -> list[str]:
        """Returns the titles of many rows."""
        return strings_of(take({"title": self.title_bytes, "title_offsets": self.title_offsets}, rows), "title")

    def title_words(self, row: int) -> Array:
        """Returns the terms of a row's title."""
        return self.words[self.word_offsets[row] : self.word_offsets[row + 1]]

    def profile(self, row: int) -> dict[int, int]:
        """Returns the weight of each term in a row's profile."""
        own = slice(self.profile_offsets[row], self.profile_offsets[row + 1])
        return dict(zip(self.profile_terms[own].tolist(), self.profile_weights[own].tolist(), strict=True))


ENTITIES = Artefact(
    "extend",
    lambda build: build.annotations / "entities.pack",
    lambda path: EntityTable.from_columns(read_pack(path)),
    lambda _: EntityTable.empty(),
)
