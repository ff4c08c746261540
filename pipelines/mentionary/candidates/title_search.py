"""A phrase that the wiki has never used gets, as candidates, the entities whose titles share its telling words."""

from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, compiled, find, inlined, offsets_of, owners, ranks_in_runs, run_offsets
from mentionary.artefacts.artefact import Artefact
from mentionary.kb.entities import EntityTable
from mentionary.storage.packs import read_pack
from mentionary.text.word_weights import weight_of

SIMILAR = 6
MIN_SHARE = 0.5
_ENTITIES_A_WORD = 400
# Even the commonest word counts for something, and a qualifier's words for little.
_WORD_WEIGHT, _QUALIFIER_WEIGHT = 0.3, 0.3
_TITLE_POWER, _POPULARITY_POWER = 0.4, 0.05


class TitleIndex(NamedTuple):
    """The index lists, for each word, the entities that have it in their titles."""

    terms: Array  # sorted
    offsets: Array
    rows: Array  # of the most popular entities with that word in their title


TITLE_INDEX = Artefact(
    "extend", lambda build: build.annotations / "title-index.pack", lambda path: TitleIndex(**read_pack(path))
)


def index_titles(entities: EntityTable) -> TitleIndex:
    """Returns the index of some entities' titles."""
    rows = owners(entities.word_offsets).astype(np.int32)
    order = np.lexsort((-entities.popularity[rows], entities.words))
    order = order[ranks_in_runs(entities.words[order]) < _ENTITIES_A_WORD]
    offsets = run_offsets(entities.words[order]) if len(order) else offsets_of([])
    return TitleIndex(entities.words[order[offsets[:-1]]].astype(np.int64), offsets, rows[order])


@compiled
def search(
    index: TitleIndex, entities: EntityTable, idf: Array, terms: Array, starts: Array, ends: Array, are_people: Array
) -> tuple[Array, Array]:
    """Returns entity rows or -1, as (phrases, ranks), and the shares of phrase and title in both, as (phrases, ranks,
    2).

    A title must hold half of the phrase's weight; of a person's name, as much as the first and last words have.
    """
    found, shares = np.full((len(starts), SIMILAR), -1), np.zeros((len(starts), SIMILAR, 2), np.float32)
    merits = np.empty(SIMILAR)
    for phrase in range(len(starts)):
        words = terms[starts[phrase] : ends[phrase]]
        weights = np.array([weight_of(idf, word) + _WORD_WEIGHT for word in words], np.float64)
        total, merits[:] = weights.sum(), -np.inf
        unread, floor = total, (weights[0] + weights[-1] if are_people[phrase] else MIN_SHARE * total) - 1e-6
        for rarest in np.argsort(-weights):
            if unread < floor:  # the commoner words alone cannot reach the floor
                break
            unread -= weights[rarest]
            entry = find(index.terms, int(words[rarest]))
            rows = index.rows[index.offsets[entry] : index.offsets[entry + 1]] if entry >= 0 else index.rows[:0]
            for number, shared in enumerate(_shared(entities, rows, words, weights)):
                row = rows[number]
                if shared < floor or row in found[phrase]:
                    continue
                of_title = min(1.0, shared / _title_weight(entities, row, idf))
                merit = shared * of_title**_TITLE_POWER * (1 + entities.popularity[row]) ** _POPULARITY_POWER
                worst = merits.argmin()
                if merit > merits[worst]:
                    merits[worst], found[phrase, worst] = merit, row
                    shares[phrase, worst, 0], shares[phrase, worst, 1] = shared / total, of_title
    return found, shares


@compiled
def _shared(entities: EntityTable, rows: Array, words: Array, weights: Array) -> Array:
    """Returns the weight of the words that each title holds. Reading ahead overlaps the waits for memory."""
    firsts, ends, shared = entities.word_offsets[rows], entities.word_offsets[rows + 1], np.zeros(len(rows))
    openers = entities.words[firsts]
    for number in range(len(rows)):
        for place, word in enumerate(words):
            is_held = openers[number] == word
            for other in range(firsts[number] + 1, ends[number]):
                is_held |= entities.words[other] == word
            shared[number] += weights[place] * is_held
    return shared


@inlined
def _title_weight(entities: EntityTable, row: int, idf: Array) -> float:
    whole = 0.0
    for place, word in enumerate(entities.words[entities.word_offsets[row] : entities.word_offsets[row + 1]]):
        is_name = place < entities.name_lengths[row]
        whole += (weight_of(idf, word) + _WORD_WEIGHT) * (1.0 if is_name else _QUALIFIER_WEIGHT)
    return whole
