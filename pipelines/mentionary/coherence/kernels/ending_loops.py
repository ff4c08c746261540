"""The senses whose titles end alike are raised."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.mentionary.kernels.views import Bytes, Index, Int32s, Int64s, Marks, OutDoubles, OutInt64s, UInt32s
from cython.cimports.mentionary.text.kernels.terms import extended

if TYPE_CHECKING:
    from mentionary.arrays import Array
    from mentionary.core.passages import Shortlist
    from mentionary.kb.entities import EntityTable
    from mentionary.text.contexts import Contexts

# In texts at large, an ending has about this share of the uses that could have it. That counts as so many uses.
_USUAL_SHARE, _USUAL_USES = 0.03, 8
_ROUNDS, _SUREST = 20, 0.999
_FEWEST_WORDS = 2  # of an ending


def endings(shortlist: Shortlist, entities: EntityTable, contexts: Contexts) -> Array:
    """Returns the key of the words by which each candidate's name goes on after the mention, or 0."""
    offsets: Int64s = shortlist.offsets
    rows: Int64s = shortlist.entities
    words: UInt32s = entities.words
    word_offsets: Int32s = entities.word_offsets
    name_lengths: Bytes = entities.name_lengths
    is_person: Marks = entities.is_person
    terms: UInt32s = contexts.terms
    starts: Int64s = contexts.starts
    ends: Int64s = contexts.ends
    keys: OutInt64s = np.zeros(len(rows), np.int64)
    with cython.nogil:
        for use in range(len(starts)):
            length = ends[use] - starts[use]
            for row in range(offsets[use], offsets[use + 1]):
                entity = rows[row]
                if not length or name_lengths[entity] < length + _FEWEST_WORDS or is_person[entity]:
                    continue
                first, matched = word_offsets[entity], 0
                while matched < length and words[first + matched] == terms[starts[use] + matched]:
                    matched += 1
                for word in range(first + length, first + name_lengths[entity] if matched == length else 0):
                    keys[row] = extended(keys[row], words[word])
    return keys.base


def reweigh(
    probabilities: OutDoubles, offsets: Int64s, mentions: Int64s, rows: Int64s, uses: Int64s, runs: Int64s
) -> None:
    """Raises the candidates of each run of `rows`, which has one ending. A use's probabilities keep their sum."""
    shares: OutDoubles = np.empty(len(rows))
    with cython.nogil:
        for run in range(len(runs) - 1):
            first, end, other = runs[run], runs[run + 1], runs[run] + 1
            while other < end and mentions[uses[other]] == mentions[uses[first]]:
                other += 1
            if other >= end:
                continue
            for place in range(first, end):
                total = 1e-9
                for row in range(offsets[uses[place]], offsets[uses[place] + 1]):
                    total += probabilities[row]
                shares[place] = min(probabilities[rows[place]] / total, _SUREST)
            factor = max(1.0, _odds_factor(shares, first, end))
            for place in range(first, end):
                probabilities[rows[place]] *= factor
                for row in range(offsets[uses[place]], offsets[uses[place] + 1]):
                    probabilities[row] /= 1 + (factor - 1) * shares[place]


@cython.cfunc
@cython.nogil
def _odds_factor(shares: OutDoubles, first: Index, end: Index) -> float:
    factor = 1.0
    for _ in range(_ROUNDS):
        uses = _USUAL_USES * _USUAL_SHARE
        for place in range(first, end):
            uses += factor * shares[place] / (1 + (factor - 1) * shares[place])
        factor = uses / (end - first + _USUAL_USES - uses) * (1 - _USUAL_SHARE) / _USUAL_SHARE
    return factor
