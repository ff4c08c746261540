"""A phrase's words are compared with those of a catalogue's names."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
from cython.cimports.mentionary.kb.catalogue.name_features import NAME_SHARE, QUERY_SHARE, SPELLING
from cython.cimports.mentionary.kernels.ordering import holds
from cython.cimports.mentionary.kernels.views import Int64s, OutFloatRows, TermWeights, UInt32s
from cython.cimports.mentionary.text.kernels.terms import weight_of

if TYPE_CHECKING:
    from mentionary.arrays import Array
    from mentionary.kb.catalogue.name_table import NameTable


def compare_words(
    x: OutFloatRows,
    covered: OutFloatRows,
    queries: tuple[Array, Array, Array],
    table: NameTable,
    names: Int64s,
    idf: TermWeights,
    unseen_idf: float,
) -> None:
    """Adds the shares of weight that each pair of a query (terms, starts, ends) and a name have in common.

    It leaves in `covered` the share of the query's weight of each of its words that the name has. A word that the
    whole catalogue lacks may be misspelt, so it counts as far as the two are spelt alike.
    """
    terms: UInt32s = queries[0]
    starts: Int64s = queries[1]
    ends: Int64s = queries[2]
    offsets: Int64s = table.word_offsets
    words: UInt32s = table.words
    shared: float
    with cython.nogil:
        for pair in range(len(names)):
            start, length = starts[pair], min(ends[pair] - starts[pair], covered.shape[1])
            first, end = offsets[names[pair]], offsets[names[pair] + 1]
            total = shared = own_total = 1e-9
            for place in range(length):
                weight = weight_of(idf, terms[start + place])
                total += weight
                if holds(words, first, end, terms[start + place]):
                    covered[pair, place] = weight
                elif weight == unseen_idf:
                    covered[pair, place] = unseen_idf * x[pair, SPELLING]
                    shared += covered[pair, place]
            for word in range(first, end):
                own_total += weight_of(idf, words[word])
                if holds(terms, start, start + length, words[word]):
                    shared += weight_of(idf, words[word])
            x[pair, NAME_SHARE] = min(1.0, shared / own_total)
            for place in range(length):
                covered[pair, place] /= total
                x[pair, QUERY_SHARE] += covered[pair, place]
