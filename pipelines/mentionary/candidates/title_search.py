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
_MAX_PAIR_GAP = 3  # among the crowded words of a title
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


@compiled
def _pair_keys(firsts: Array, seconds: Array) -> Array:
    """Returns a term for each pair of words, in either order. One that meets a word's only adds titles to compare."""
    return (np.minimum(firsts, seconds) * np.uint32(0x9E3779B1) + np.maximum(firsts, seconds)).astype(np.uint32)


@compiled
def _titles_with(index: TitleIndex, word: int, phrase: Array) -> Array:
    """Returns the rows listed under a word and, if that list was cut, under its pairs with a phrase's words."""
    rows = _listed(index, word)
    if len(rows) == _ENTITIES_A_WORD:
        for pair in _pair_keys(np.full(len(phrase), word, np.uint32), phrase):
            rows = np.concatenate((rows, _listed(index, pair)))
    return rows


@compiled
def _listed(index: TitleIndex, term: int) -> Array:
    place = find(index.terms, int(term))
    return index.rows[index.offsets[place] : index.offsets[place + 1]] if place >= 0 else index.rows[:0]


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
            rows = _titles_with(index, words[rarest], words)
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
