"""A phrase that the wiki has never used gets, as candidates, the entities whose titles share its telling words."""

from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, narrow, offsets_of, owners, pick, ranks_in_runs, run_offsets
from mentionary.artefacts.artefact import Artefact
from mentionary.candidates.kernels import title_loops
from mentionary.candidates.title_weights import (
    PAIR_MULTIPLIER,
    POPULARITY_POWER,
    SIMILAR,
    TITLE_POWER,
)
from mentionary.kb.changed.changed_pages import ChangedPages
from mentionary.kb.entities import ENTITIES, EntityTable
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.storage.packs import read_pack
from mentionary.tables import Table, concatenate, sort_by, where

_ENTITIES_A_WORD = 400
_MAX_PAIR_GAP = 3  # among the crowded words of a title


class TitleIndex(NamedTuple):
    """The index lists, for each word, the entities that have it in their titles."""

    terms: Array  # sorted
    offsets: Array
    rows: Array  # of the most popular entities with that word in their title


TITLE_INDEX = Artefact(
    "extend", lambda build: build.annotations / "title-index.pack", lambda path: TitleIndex(**read_pack(path))
)


def index_titles(entities: EntityTable) -> TitleIndex:
    """Returns the whole index at once. A build runs the same three functions in parts."""
    rows = slice(0, len(entities.word_offsets) - 1)
    return index_postings(title_postings(entities, rows, crowded_words(entities.words)), entities)


def crowded_words(words: Array) -> Array:
    """Returns the words that more titles have than the index lists for one term."""
    ordered = np.sort(words)
    later = ordered[_ENTITIES_A_WORD:]
    return np.unique(later[later == ordered[:-_ENTITIES_A_WORD]])


def title_postings(entities: EntityTable, titles: slice, crowded: Array) -> Table:
    """Returns a `term` and a `row` for each word of some titles, and each pair of crowded words with its `gap`.

    A word lists only its most popular entities, so the pairs find an obscure title that is made of common words.
    """
    offsets = entities.word_offsets[titles.start : titles.stop + 1]
    words = entities.words[offsets[0] : offsets[-1]]
    rows = (titles.start + owners(offsets - offsets[0])).astype(np.int32)
    postings = [{"term": words, "row": rows, "gap": np.zeros(len(rows), np.uint8)}]
    is_crowded = np.isin(words, crowded)
    words, rows = words[is_crowded], rows[is_crowded]
    for gap in range(1, _MAX_PAIR_GAP + 1):
        firsts = np.flatnonzero(rows[gap:] == rows[:-gap])
        pairs = _pair_keys(words[firsts], words[firsts + gap])
        postings.append({"term": pairs, "row": rows[firsts], "gap": np.full(len(pairs), gap, np.uint8)})
    return concatenate(postings)


def index_postings(postings: Table, entities: EntityTable) -> TitleIndex:
    """Returns the index of some terms, given all their postings."""
    postings = sort_by(postings, postings["term"], -entities.popularity[postings["row"]], postings["gap"])
    postings = where(postings, ranks_in_runs(postings["term"]) < _ENTITIES_A_WORD)
    offsets = run_offsets(postings["term"]) if len(postings["term"]) else offsets_of([])
    return TitleIndex(postings["term"][offsets[:-1]], narrow(offsets), postings["row"])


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


def similar_titles(
    kb: KnowledgeBase, terms: Array, starts: Array, ends: Array, are_people: Array
) -> tuple[Array, Array]:
    """Works as `search` on all of a release's wiki, and returns the entities' keys, or NIL_KEY."""
    parts = [
        (kb.base[ENTITIES], kb.base[TITLE_INDEX]),
        *((own, TitleIndex(**index)) for own, index in kb.wiki.retitled()),
    ]
    found = [search(index, own, kb.words.idf, terms, starts, ends, are_people) for own, index in parts]
    keys = [pick(own.keys, rows.ravel()).reshape(rows.shape) for (own, _), (rows, _) in zip(parts, found, strict=True)]
    if not isinstance(kb.wiki, ChangedPages):
        return keys[0], found[0][1]
    return _best_of(kb.wiki, np.hstack(keys[::-1]), np.hstack([shares for _, shares in found[::-1]]))


def _best_of(wiki: ChangedPages, keys: Array, shares: Array) -> tuple[Array, Array]:
    """Keeps the best of what several indexes found, but for entities that have gone. A moved one may come twice."""
    popularity = wiki.popularity_of(keys.ravel()).reshape(keys.shape)
    is_repeated = np.tril(keys[:, :, None] == keys[:, None, :], -1).any(axis=2)
    merits = shares[..., 0] * shares[..., 1] ** TITLE_POWER * (1.0 + popularity) ** POPULARITY_POWER * ~is_repeated
    phrases, places = np.arange(len(keys))[:, None], np.argsort(-merits, axis=1, kind="stable")[:, :SIMILAR]
    # They stay in the order that they were found in, so that a phrase which no change bears on scores as it did.
    best = phrases, np.sort(places + keys.shape[1] * (merits[phrases, places] <= 0), axis=1) % keys.shape[1]
    return keys[best] * (merits[best] > 0), shares[best] * (merits[best] > 0)[..., None]
