"""The alias table says which entities each mention can mean, and how often the wiki uses it for each."""

from typing import NamedTuple, Self

import numpy as np

from mentionary.arrays import Array, find, find_all, narrow, offsets_of, owners, pick, spread, sum_runs
from mentionary.artefacts.artefact import Artefact
from mentionary.storage.packs import read_pack
from mentionary.tables import Table, holds_offsets, take

# The ways in which a mention can name an entity, as bits of `AliasTable.name_kinds`.
TITLE, REDIRECT, BARE_TITLE, SHORT_TITLE, SURNAME, LISTED = NAME_KINDS = tuple(1 << bit for bit in range(6))
EXACT = TITLE | REDIRECT
# A shortlist takes so many senses, and a mention's model covers as many.
MAX_MODELLED_SENSES = 32

# The stored name and the type of each field of `AliasTable`, in its order.
_COLUMNS = {
    "key": "i8", "head": "u4", "length": "u1", "is_possessive": "?",
    "senses_offsets": "i4", "senses": "i8", "senses.links": "i4", "senses.votes": "i4", "senses.names": "u1",
    "forms_offsets": "i4", "forms": "u4", "forms.sense": "u2", "forms.votes": "i4",
}  # fmt: skip
_ARE_BOUNDS = [(name, holds_offsets(name)) for name in _COLUMNS]


class Sense(NamedTuple):
    """One entity that a mention can mean, with the wiki's evidence for that."""

    entity: int  # its key
    links: int
    articles: int
    name_kinds: int


class AliasTable(NamedTuple):
    """A row for each mention, sorted by key. Compiled loops take the table as it is."""

    keys: Array
    heads: Array  # the key of the first two words
    lengths: Array  # in words
    is_possessive: Array
    # The senses of row i are `sense_offsets[i]:sense_offsets[i + 1]` of the next four, the most used first.
    sense_offsets: Array
    senses: Array  # entity keys
    link_counts: Array
    article_counts: Array
    name_kinds: Array
    # Likewise, the spellings with which the mention was linked.
    form_offsets: Array
    forms: Array
    form_senses: Array  # positions among the row's senses
    form_article_counts: Array

    @classmethod
    def from_columns(cls, columns: Table) -> Self:
        """Returns the table that some stored columns make up."""
        return cls(*[narrow(columns[name]) if is_bounds else columns[name] for name, is_bounds in _ARE_BOUNDS])

    @classmethod
    def empty(cls) -> Self:
        """Returns a table with no rows."""
        return cls(*(np.zeros(int(name.endswith("_offsets")), kind) for name, kind in _COLUMNS.items()))

    def columns(self) -> Table:
        """Returns the arrays by their stored names."""
        return dict(zip(_COLUMNS, self, strict=True))

    def row_of(self, mention: int) -> int:
        """Returns the row of a mention's key, or -1."""
        return find(self.keys, mention)

    def rows_of(self, mentions: Array) -> Array:
        """Returns the row of each mention's key, or -1."""
        return find_all(self.keys, mentions)

    def take(self, rows: Array) -> Self:
        """Returns a copy of some rows."""
        return self.from_columns(take(self.columns(), rows))

    def sense_range(self, row: int) -> slice:
        """Returns where the senses of a row are in the arrays by sense."""
        return slice(self.sense_offsets[row], self.sense_offsets[row + 1])

    def senses_of(self, mention: int) -> list[Sense]:
        """Returns a mention's senses, the most used first. An unknown mention has none."""
        if (row := self.row_of(mention)) < 0:
            return []
        own, columns = self.sense_range(row), (self.senses, self.link_counts, self.article_counts, self.name_kinds)
        return list(map(Sense, *(column[own].tolist() for column in columns)))

    def articles_of(self, rows: Array) -> Array:
        """Returns the number of articles that link the mention of each row. Row -1 has none."""
        firsts, ends = pick(self.sense_offsets, rows), np.where(rows >= 0, self.sense_offsets[rows + 1], 0)
        return sum_runs(self.article_counts[spread(firsts, ends)], offsets_of(ends - firsts))

    def usual_shares(self, rows: Array) -> Array:
        """Returns each row's share of articles for its most used sense.

        A title or redirect counts as one more article, so that a name that nobody links has a share too.
        """
        firsts = self.sense_offsets[rows]
        is_exact = self.name_kinds[firsts] & EXACT > 0
        return (self.article_counts[firsts] + is_exact) / (self.articles_of(rows) + is_exact + 0.5)

    def usual_senses(self, rows: Array) -> Array:
        """Returns the key of the most used sense of each row."""
        return self.senses[self.sense_offsets[rows]]

    def used_sense_counts(self) -> Array:
        """Returns, for each row, the number of its senses that some article uses."""
        return sum_runs(self.article_counts > 0, self.sense_offsets)

    def with_senses(self, is_kept: Array) -> Self:
        """Returns the same rows with just the senses that are marked."""
        before, firsts = offsets_of(is_kept), self.sense_offsets[owners(self.form_offsets)]
        senses = firsts + self.form_senses
        kept = {"senses": is_kept, "forms": is_kept[senses]}
        columns = self.columns() | {"forms.sense": (before[senses] - before[firsts]).astype(self.form_senses.dtype)}
        offsets = {f"{name}_offsets": offsets_of(own)[columns[f"{name}_offsets"]] for name, own in kept.items()}
        columns = {name: column[kept.get(name.partition(".")[0], slice(None))] for name, column in columns.items()}
        return self.from_columns(columns | offsets)

    def blank_row(self, key: int, head: int, length: int) -> Self:
        """Returns a table of one row with no senses, for a phrase that the wiki does not know."""
        blank = self.take(np.zeros(0, np.int64))
        return blank._replace(
            keys=np.array([key], self.keys.dtype),
            heads=np.array([head], self.heads.dtype),
            lengths=np.array([length], self.lengths.dtype),
            is_possessive=np.zeros(1, bool),
            sense_offsets=np.zeros(2, np.int32),
            form_offsets=np.zeros(2, np.int32),
        )


ALIASES = Artefact(
    "extend",
    lambda build: build.annotations / "dictionary.pack",
    lambda path: AliasTable.from_columns(read_pack(path)),
    lambda _: AliasTable.empty(),
)
