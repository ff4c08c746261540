"""A name table holds the names of a catalogue's entities, to be found by mention, by spelling and by meaning."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from mentionary.arrays import Array, distinct, find_all, offsets_of, pick, run_offsets, spread
from mentionary.tables import Table, prefixed, string_column, unprefixed
from mentionary.text.analyzer import Analyzer
from mentionary.text.codes import LOWER_CASE
from mentionary.text.phrases import analyze_each, describe
from mentionary.text.trigrams import TrigramIndex, folded, index_trigrams, trigrams_in

NO_VECTORS = np.zeros((0, 0), np.int8)
# A popular entity is found by a name that is a little less like the query.
_POPULARITY_BOOST = 0.06


# What is known of a name, as bits: that of a person, a place or a firm; of an ordinary thing; cut from a longer one;
# an acronym that a corpus has shown; a synonym that is only broad or related.
PROPER, COMMON, SHORTENED, LEARNT, LOOSE = 1, 2, 4, 8, 16


def name_columns(analyzer: Analyzer, texts: Sequence[str]) -> Table:
    """Returns what a name table needs to know of each of some names."""
    tokens, starts, ends, _ = analyze_each(analyzer, texts, [0] * len(texts))
    phrases, used = describe(tokens, starts, ends), spread(starts, ends)
    return {
        "mention": phrases.mentions,
        "head": phrases.heads,
        "form": phrases.forms,
        "words_offsets": offsets_of(ends - starts),
        "words": tokens.terms[used],
        "words.is_lower": tokens.cases[used] == LOWER_CASE,
        **string_column("spelling", [folded(text) + "\n" for text in texts]),
    }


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
    def of(cls, names: Table, entities: Array, popularity: Array, vectors: Array, idf: Array | None) -> Self:
        """Returns the table of `name_columns` and `is_main`. With an `idf`, it weighs trigrams as another does."""
        mentions, boosts = names["mention"], 1 + _POPULARITY_BOOST * np.log1p(popularity[entities])
        order = np.lexsort((-boosts, mentions))
        offsets = run_offsets(mentions[order])
        by_mention = mentions[order[offsets[:-1]]], offsets, order.astype(np.int32)
        columns = entities.astype(np.int32), names["is_main"], names["form"], boosts.astype(np.float32)
        trigrams = index_trigrams(trigrams_in(names["spelling"].tobytes().decode()), idf)
        return cls(*columns, names["words_offsets"], names["words"], vectors, *by_mention, trigrams)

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
        return distinct(self.words[~is_last[1:]]).astype(np.int64)

    def spelling(self, mentions: Array, at_most: int) -> tuple[Array, Array]:
        """Returns pairs: a place in `mentions`, and a name that is that mention."""
        rows = find_all(self.mentions, mentions)
        firsts = pick(self.mention_offsets, rows)
        ends = np.where(rows >= 0, np.minimum(self.mention_offsets[rows + 1], firsts + at_most), 0)
        return np.arange(len(rows)).repeat(ends - firsts), self.by_mention[spread(firsts, ends)].astype(np.int64)
