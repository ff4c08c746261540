"""A name table holds the names of a catalogue's entities, to be found by mention, by spelling and by meaning."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from mentionary.arrays import Array, find_all, offsets_of, pick, run_offsets, spread
from mentionary.tables import Table, prefixed, unprefixed
from mentionary.text.analyzer import Tokens
from mentionary.text.phrases import describe
from mentionary.text.trigrams import TrigramIndex, index_trigrams, trigrams_of

NO_VECTORS = np.zeros((0, 0), np.int8)
# A popular entity is found by a name that is a little less like the query.
_POPULARITY_BOOST = 0.06


# What is known of a name, as bits: that of a person, a place or a firm; of an ordinary thing; cut from a longer one;
# an acronym that a corpus has shown.
PROPER, COMMON, SHORTENED, LEARNT = 1, 2, 4, 8


class CutNames(NamedTuple):
    """Some names with their tokens. Name i is the tokens `starts[i]:ends[i]`."""

    texts: Sequence[str]
    tokens: Tokens
    starts: Array
    ends: Array


class NameTable(NamedTuple):
    """A row for each name. Compiled loops take the table as it is."""

    entities: Array  # rows of the catalogue
    is_main: Array  # whether it is its entity's name, not an alias
    forms: Array  # the key of its exact spelling
    boosts: Array
    word_offsets: Array
    words: Array
    vectors: Array  # an encoder's, as bytes; empty without one
    # The names of `mentions[i]` are `by_mention[mention_offsets[i]:mention_offsets[i + 1]]`, the most popular first.
    mentions: Array  # sorted
    mention_offsets: Array
    by_mention: Array
    trigrams: TrigramIndex

    @classmethod
    def of(
        cls, names: CutNames, entities: Array, is_main: Array, popularity: Array, vectors: Array, idf: Array | None
    ) -> Self:
        """Returns the table of some names. With an `idf`, it weighs trigrams as another table does."""
        texts, tokens, starts, ends = names
        phrases, boosts = describe(tokens, starts, ends), 1 + _POPULARITY_BOOST * np.log1p(popularity[entities])
        order = np.lexsort((-boosts, phrases.mentions))
        offsets = run_offsets(phrases.mentions[order])
        words = offsets_of(ends - starts), tokens.terms[spread(starts, ends)]
        by_mention = phrases.mentions[order[offsets[:-1]]], offsets, order.astype(np.int32)
        columns = entities.astype(np.int32), is_main, phrases.forms, boosts.astype(np.float32)
        return cls(*columns, *words, vectors, *by_mention, index_trigrams(trigrams_of(texts), idf))

    @classmethod
    def from_columns(cls, columns: Table) -> Self:
        """Returns the table that some stored columns make up."""
        index = TrigramIndex(**unprefixed("trigrams", columns))
        return cls._make([*(columns[name] for name in cls._fields[:-1]), index])

    def columns(self) -> Table:
        """Returns the arrays by their stored names."""
        return dict(zip(self._fields, self[:-1], strict=False)) | prefixed("trigrams", self.trigrams._asdict())

    def qualifiers(self) -> Array:
        """Returns the sorted terms that some name has before its last word."""
        is_last = np.zeros(len(self.words) + 1, bool)
        is_last[self.word_offsets] = True
        return np.unique(self.words[~is_last[1:]]).astype(np.int64)

    def spelling(self, mentions: Array, at_most: int) -> tuple[Array, Array]:
        """Returns pairs: a place in `mentions`, and a name that is that mention."""
        rows = find_all(self.mentions, mentions)
        firsts = pick(self.mention_offsets, rows)
        ends = np.where(rows >= 0, np.minimum(self.mention_offsets[rows + 1], firsts + at_most), 0)
        return np.arange(len(rows)).repeat(ends - firsts), self.by_mention[spread(firsts, ends)].astype(np.int64)
