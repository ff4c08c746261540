"""An entity is what a link leads to, and one table stores all of them."""

from typing import NamedTuple, Self

import numpy as np

from mentionary.arrays import Array, find, find_all, narrow
from mentionary.artefacts.artefact import Artefact
from mentionary.storage.packs import read_pack
from mentionary.tables import Table, holds_offsets, strings_of, take

# A whole profile has at most so many words, the weightiest first. Its weights are those of a unit vector
# times the scale.
PROFILE_WORDS, WEIGHT_SCALE = 96, 255
# A vector's bytes are scaled by this. Those of a word are its unit vector times it.
BYTE_SCALE = 127.0
# In what an entity may keep, its own page counts as so many links to it.
_LINKS_A_PAGE = 8
# In place of an entity's key, this says that a use means no entity.
NIL_KEY = 0
# In place of a row of an entity table, likewise.
NIL_ROW = -1

# The stored name and the type of each field of `EntityTable`, in its order.
_COLUMNS = {
    "key": "i8", "title": "u1", "title_offsets": "i4", "page_id": "i8", "qid": "i4", "is_person": "?",
    "popularity": "i4", "name": "i8", "name_caseless": "u4", "name_length": "u1", "ends_in_capital": "?",
    "words": "u4", "words_offsets": "i4", "profile_offsets": "i4", "profile": "u4", "profile.weight": "u1",
}  # fmt: skip
_ARE_BOUNDS = [(name, holds_offsets(name)) for name in _COLUMNS]


class EntityTable(NamedTuple):
    """A row for each entity, sorted by key. Compiled loops take the table as it is."""

    keys: Array
    title_bytes: Array
    title_offsets: Array
    page_ids: Array  # 0 for none
    qids: Array  # Wikidata's number, or 0
    is_person: Array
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
        columns = columns | {"qid": columns["qid"].astype(np.int32, copy=False)}
        return cls(*[narrow(columns[name]) if is_bounds else columns[name] for name, is_bounds in _ARE_BOUNDS])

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

    def allowances(self, per_link: float, most: int, thrift: float, rows: slice = slice(None)) -> Array:
        """Returns how many words, or edges, each entity keeps. One that is seldom linked is seldom asked for."""
        links = np.maximum(self.popularity[rows], 1) + _LINKS_A_PAGE * (self.page_ids[rows] > 0)
        return np.minimum(np.ceil(per_link * links / thrift) if thrift else links + most, most).astype(np.int32)

    def title(self, row: int) -> str:
        """Returns the title of a row."""
        return self.title_bytes[self.title_offsets.item(row) : self.title_offsets.item(row + 1)].tobytes().decode()

    def titles(self, rows: Array) -> list[str]:
        """Returns the titles of many rows."""
        return strings_of(take({"title": self.title_bytes, "title_offsets": self.title_offsets}, rows), "title")

    def title_words(self, row: int) -> Array:
        """Returns the terms of a row's title."""
        return self.words[self.word_offsets[row] : self.word_offsets[row + 1]]

    def profile_words(self, row: int) -> Array:
        """Returns the terms of a row's profile."""
        return self.profile_terms[self.profile_offsets[row] : self.profile_offsets[row + 1]]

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
