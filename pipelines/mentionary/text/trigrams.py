"""A trigram index finds the names that are spelt most like a query, by the cosine of their tf-idf vectors.

Trigrams stay within a word, so the order of the words does not matter.
"""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, lengths_of
from mentionary.text.kernels import trigram_loops
from mentionary.text.term_tables import into_slots, number_terms, slots_of, term_weights


class Trigrams(NamedTuple):
    """The distinct trigrams of each of some names, as hashes."""

    offsets: Array
    hashes: Array


class TrigramIndex(NamedTuple):
    """The index lists the names that have each trigram."""

    hashes: Array  # by slot
    offsets: Array  # by slot
    names: Array
    idf: Array  # a table of `term_weights`
    norms: Array  # by name


class _Folding(dict[int, str | None]):
    """A table for `str.translate` that drops accents and dots, and makes a space of other punctuation."""

    def __missing__(self, point: int) -> str | None:
        character = chr(point)
        is_dropped = character in ".'’" or unicodedata.combining(character)
        is_kept = character == "\n" or unicodedata.category(character)[0] in "LMN"
        self[point] = None if is_dropped else character if is_kept else " "
        return self[point]


_FOLDING = _Folding()
_ASCII_FOLDING = (
    "".join((_FOLDING[point] or " ").lower() for point in range(128)).encode().ljust(256),
    bytes(point for point in range(128) if _FOLDING[point] is None),
)


def folded(text: str) -> str:
    """Returns a text in lower case, without accents or punctuation."""
    if text.isascii():  # a table of bytes is ten times as fast
        return text.encode().translate(*_ASCII_FOLDING).decode()
    return unicodedata.normalize("NFKD", text.casefold()).translate(_FOLDING)


def trigrams_of(names: Sequence[str], is_unfinished: bool = False) -> Trigrams:
    """Returns the trigrams of some names, which hold no line break. An unfinished name's last word may go on."""
    return trigrams_in("\n".join([*map(folded, names), ""]), is_unfinished)


def trigrams_in(text: str, is_unfinished: bool = False) -> Trigrams:
    """Works as `trigrams_of`, on names that are `folded` already and each end in a line break."""
    points = np.frombuffer(text.encode("utf-32-le"), np.uint32)
    return Trigrams(*trigram_loops.trigrams(points, text.count("\n"), is_unfinished))


def index_trigrams(trigrams: Trigrams, idf: Array | None = None) -> TrigramIndex:
    """Returns the index of some names. Given another index's `idf`, the two give cosines that can be compared."""
    numbers, distinct = number_terms(trigrams.hashes)
    hashes, slots = into_slots(distinct)
    offsets, names = trigram_loops.postings(trigrams.offsets, slots[numbers], len(hashes))
    if idf is None:
        unseen = 1 + np.log(len(trigrams.offsets))
        idf = term_weights(distinct, unseen - np.log1p(lengths_of(offsets)[slots]), unseen)
    return TrigramIndex(hashes, offsets, names, idf, trigram_loops.norms(*trigrams, idf))


def nearest_names(index: TrigramIndex, queries: Trigrams, boosts: Array, count: int) -> Array:
    """Returns the names with the highest cosine times boost, or -1, as (queries, count)."""
    hashes, offsets, names, idf, norms = index
    slots = slots_of(hashes, queries.hashes)
    return trigram_loops.nearest_names(offsets, names, idf, norms, *queries, slots, boosts, count)


def cosines_between(index: TrigramIndex, trigrams: Trigrams, queries: Array, names: Array) -> Array:
    """Returns the cosine of each pair of a query, whose `trigrams` these are, and a name."""
    slots = slots_of(index.hashes, trigrams.hashes)
    products = trigram_loops.products(index.offsets, index.names, index.idf, *trigrams, slots, queries, names)
    norms = trigram_loops.norms(*trigrams, index.idf)
    return np.minimum(products / (norms[queries] * index.norms[names]), 1)
