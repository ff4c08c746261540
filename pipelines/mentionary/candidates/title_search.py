"""A phrase that the wiki has never used gets, as candidates, the entities whose titles share its telling words."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, offsets_of, owners, ranks_in_runs, run_offsets
from mentionary.artefacts.artefact import Artefact
from mentionary.candidates.kernels import title_loops
from mentionary.kb.entities import EntityTable
from mentionary.storage.packs import read_pack
from mentionary.tables import Table, concatenate, sort_by, where

SIMILAR = 6
MIN_SHARE = 0.5
PAIR_MULTIPLIER = 0x9E3779B1
_ENTITIES_A_WORD = 400
_MAX_PAIR_GAP = 3  # among the crowded words of a title
_TERM_BITS = 32
_TITLES_A_CHUNK = 1 << 18
# Even the commonest word counts for something, and a qualifier's words for little.
WORD_WEIGHT, QUALIFIER_WEIGHT = 0.3, 0.3
TITLE_POWER, POPULARITY_POWER = 0.4, 0.05


class TitleIndex(NamedTuple):
    """The index lists, for each word, the entities that have it in their titles."""

    terms: Array  # sorted
    offsets: Array
    rows: Array  # of the most popular entities with that word in their title


TITLE_INDEX = Artefact(
    "extend", lambda build: build.annotations / "title-index.pack", lambda path: TitleIndex(**read_pack(path))
)


def index_titles(entities: EntityTable, part: int = 0, parts: int = 1) -> TitleIndex:
    """Returns the index of some entities' titles, for one of so many even ranges of terms.

    A word lists only its most popular entities. So two words that both have more are listed as a pair too, which
    finds an obscure title that is made of common words.
    """
    crowded = _crowded_words(entities.words)
    by_chunk = [
        [
            where(each, each["term"].astype(np.int64) * parts >> _TERM_BITS == part)
            for each in _postings(entities, first, crowded)
        ]
        for first in range(0, len(entities.word_offsets), _TITLES_A_CHUNK)
    ]
    postings = concatenate([each for of_one_gap in zip(*by_chunk, strict=True) for each in of_one_gap])
    postings = sort_by(postings, postings["term"], -entities.popularity[postings["row"]])
    postings = where(postings, ranks_in_runs(postings["term"]) < _ENTITIES_A_WORD)
    offsets = run_offsets(postings["term"]) if len(postings["term"]) else offsets_of([])
    return TitleIndex(postings["term"][offsets[:-1]].astype(np.int64), offsets, postings["row"])


def _crowded_words(words: Array) -> Array:
    ordered = np.sort(words)
    later = ordered[_ENTITIES_A_WORD:]
    return np.unique(later[later == ordered[:-_ENTITIES_A_WORD]])


def _postings(entities: EntityTable, first: int, crowded: Array) -> Iterator[Table]:
    """Yields the words of one chunk of titles, and then its pairs of crowded words at each gap."""
    offsets = entities.word_offsets[first : first + _TITLES_A_CHUNK + 1]
    words, rows = entities.words[offsets[0] : offsets[-1]], (first + owners(offsets - offsets[0])).astype(np.int32)
    yield {"term": words, "row": rows}
    is_crowded = np.isin(words, crowded)
    words, rows = words[is_crowded], rows[is_crowded]
    for gap in range(1, _MAX_PAIR_GAP + 1):
        firsts = np.flatnonzero(rows[gap:] == rows[:-gap])
        yield {"term": _pair_keys(words[firsts], words[firsts + gap]), "row": rows[firsts]}


def _pair_keys(firsts: Array, seconds: Array) -> Array:
    """Returns a term for each pair of words, in either order. One that meets a word's only adds titles to compare."""
    return (np.minimum(firsts, seconds) * np.uint32(PAIR_MULTIPLIER) + np.maximum(firsts, seconds)).astype(np.uint32)


def search(
    index: TitleIndex, entities: EntityTable, idf: Array, terms: Array, starts: Array, ends: Array, are_people: Array
) -> tuple[Array, Array]:
    """Returns entity rows or -1, as (phrases, ranks), and the shares of phrase and title in both, as (phrases, ranks,
    2).

    A title must hold half of the phrase's weight; of a person's name, as much as the first and last words have.
    """
    return title_loops.TitleSearcher(index, _ENTITIES_A_WORD, entities, idf).search(terms, starts, ends, are_people)
