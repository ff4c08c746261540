"""A trigram index finds the names that are spelt most like a query, by the cosine of their tf-idf vectors.

Trigrams stay within a word, so the order of the words does not matter.
"""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, compiled, inlined, power_of_two

_SPACE, _NEWLINE = ord(" "), ord("\n")
_MIN_SLOTS, _MAX_SLOTS = 1 << 14, 1 << 20


class Trigrams(NamedTuple):
    """These are the distinct trigrams of each of some names, as hashes."""

    offsets: Array
    hashes: Array


class TrigramIndex(NamedTuple):
    """The index lists the names that have each trigram. A trigram's slot is the low bits of its hash."""

    offsets: Array  # by slot
    names: Array
    idf: Array  # by slot
    norms: Array  # by name


class _Folding(dict[int, str | None]):
    """This table for `str.translate` drops accents and dots, and makes a space of other punctuation."""

    def __missing__(self, point: int) -> str | None:
        character = chr(point)
        is_dropped = character in ".'’" or unicodedata.combining(character)
        is_kept = point == _NEWLINE or unicodedata.category(character)[0] in "LMN"
        self[point] = None if is_dropped else character if is_kept else " "
        return self[point]


_FOLDING = _Folding()


def folded(text: str) -> str:
    """Returns a text in lower case, without accents or punctuation."""
    return unicodedata.normalize("NFKD", text.casefold()).translate(_FOLDING)


def trigrams_of(names: Sequence[str], is_unfinished: bool = False) -> Trigrams:
    """Returns the trigrams of some names, which hold no line break. An unfinished name's last word may go on."""
    text = "\n".join([*map(folded, names), ""])
    return Trigrams(*_trigrams(np.frombuffer(bytearray(text.encode("utf-32-le")), np.uint32), is_unfinished))


def index_trigrams(trigrams: Trigrams, idf: Array | None = None) -> TrigramIndex:
    """Returns the index of some names. Given another index's `idf`, the two give cosines that can be compared."""
    count = len(trigrams.offsets) - 1
    slots = min(_MAX_SLOTS, max(_MIN_SLOTS, power_of_two(8 * count))) if idf is None else len(idf)
    offsets, names = _postings(trigrams, slots)
    if idf is None:
        idf = (1 + np.log((count + 1) / (np.diff(offsets) + 1))).astype(np.float32)
    return TrigramIndex(offsets, names, idf, _norms(trigrams, idf))


@compiled
def _trigrams(points: Array, is_unfinished: bool) -> tuple[Array, Array]:
    offsets, hashes = np.zeros((points == _NEWLINE).sum() + 1, np.int64), np.empty(len(points), np.uint32)
    name = count = 0
    for place, point in enumerate(points):
        if point == _NEWLINE:
            name += 1
            offsets[name] = count
        elif point != _SPACE and not (is_unfinished and points[place + 1] == _NEWLINE):
            before = max(int(points[place - 1]), _SPACE) if place else _SPACE
            hashes[count] = _hash(before, int(point), max(int(points[place + 1]), _SPACE))
            earlier = offsets[name]
            while hashes[earlier] != hashes[count]:
                earlier += 1
            count += earlier == count
    return offsets, hashes[:count].copy()


@inlined
def _hash(first: int, second: int, third: int) -> int:
    return ((first << 42 | second << 21 | third) * 0x2545F4914F6CDD1D >> 32) & 0xFFFFFFFF


@compiled
def _postings(trigrams: Trigrams, slots: int) -> tuple[Array, Array]:
    offsets, names = np.zeros(slots + 2, np.int64), np.empty(len(trigrams.hashes), np.int32)
    for trigram in trigrams.hashes:
        offsets[(trigram & (slots - 1)) + 2] += 1
    offsets = np.cumsum(offsets)
    for name in range(len(trigrams.offsets) - 1):
        for trigram in trigrams.hashes[trigrams.offsets[name] : trigrams.offsets[name + 1]]:
            slot = (trigram & (slots - 1)) + 1
            names[offsets[slot]] = name
            offsets[slot] += 1
    return offsets[:-1].copy(), names


@compiled
def _norms(trigrams: Trigrams, idf: Array) -> Array:
    squares = np.full(len(trigrams.offsets) - 1, 1e-9, np.float32)
    for name in range(len(squares)):
        for trigram in trigrams.hashes[trigrams.offsets[name] : trigrams.offsets[name + 1]]:
            squares[name] += idf[trigram & (len(idf) - 1)] ** 2
    return np.sqrt(squares)


@compiled
def nearest_names(index: TrigramIndex, queries: Trigrams, boosts: Array, count: int) -> Array:
    """Returns the names with the highest cosine times boost, or -1, as (queries, count)."""
    found = np.full((len(queries.offsets) - 1, count), -1, np.int64)
    sums, met = np.zeros(len(index.norms), np.float32), np.empty(len(index.norms) + 1, np.int32)
    for query in range(len(found)):
        seen, merits, worst = 0, np.zeros(count, np.float32), 0
        for trigram in queries.hashes[queries.offsets[query] : queries.offsets[query + 1]]:
            slot = trigram & (len(index.idf) - 1)
            weight = index.idf[slot] ** 2
            for name in index.names[index.offsets[slot] : index.offsets[slot + 1]]:
                met[seen] = name
                seen += sums[name] == 0
                sums[name] += weight
        for name in met[:seen]:
            merit, sums[name] = sums[name] * boosts[name] / index.norms[name], 0
            if merit > merits[worst]:
                merits[worst], found[query, worst] = merit, name
                worst = int(merits.argmin())
    return found


@compiled
def cosines_between(index: TrigramIndex, trigrams: Trigrams, queries: Array, names: Array) -> Array:
    """Returns the cosine of each pair of a query, whose `trigrams` these are, and a name."""
    sums, norms = np.zeros(len(names), np.float32), _norms(trigrams, index.idf)
    for pair, query in enumerate(queries):
        for trigram in trigrams.hashes[trigrams.offsets[query] : trigrams.offsets[query + 1]]:
            slot = trigram & (len(index.idf) - 1)
            listed = index.names[index.offsets[slot] : index.offsets[slot + 1]]
            place = np.searchsorted(listed, names[pair])
            if place < len(listed) and listed[place] == names[pair]:
                sums[pair] += index.idf[slot] ** 2
    return np.minimum(sums / (norms[queries] * index.norms[names]), 1)
