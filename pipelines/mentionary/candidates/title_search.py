"""A phrase that the wiki has never used gets, as candidates, the entities whose titles share its telling words."""

from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, offsets_of, owners, ranks_in_runs, run_offsets
from mentionary.artefacts.artefact import Artefact
from mentionary.candidates.kernels import title_loops
from mentionary.kb.entities import EntityTable
from mentionary.storage.packs import read_pack

SIMILAR = 6
MIN_SHARE = 0.5
PAIR_MULTIPLIER = 0x9E3779B1
_ENTITIES_A_WORD = 400
_MAX_PAIR_GAP = 3  # among the crowded words of a title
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


def index_titles(entities: EntityTable) -> TitleIndex:
    """Returns the index of some entities' titles.

    A word lists only its most popular entities. So two words that both have more are listed as a pair too, which
    finds an obscure title that is made of common words.
    """
    rows = owners(entities.word_offsets).astype(np.int32)
    distinct, counts = np.unique(entities.words, return_counts=True)
    is_crowded = np.isin(entities.words, distinct[counts > _ENTITIES_A_WORD])
    crowded, crowded_rows = entities.words[is_crowded], rows[is_crowded]
    keys, key_rows = [entities.words], [rows]
    for gap in range(1, _MAX_PAIR_GAP + 1):
        firsts = np.flatnonzero(crowded_rows[gap:] == crowded_rows[:-gap])
        keys.append(_pair_keys(crowded[firsts], crowded[firsts + gap]))
        key_rows.append(crowded_rows[firsts])
    terms, rows = np.concatenate(keys), np.concatenate(key_rows)
    order = np.lexsort((-entities.popularity[rows], terms))
    order = order[ranks_in_runs(terms[order]) < _ENTITIES_A_WORD]
    offsets = run_offsets(terms[order]) if len(order) else offsets_of([])
    return TitleIndex(terms[order[offsets[:-1]]].astype(np.int64), offsets, rows[order])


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
