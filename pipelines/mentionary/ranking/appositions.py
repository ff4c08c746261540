"""Two names side by side tell each other apart, where one is in the description of the other, or is its parent."""

from collections.abc import Iterator
from functools import cache, partial

import numpy as np

from mentionary.arrays import Array, pick
from mentionary.core.passages import Passages
from mentionary.kb.catalogue import name_features as n
from mentionary.kb.catalogue.name_index import NameMatches
from mentionary.text.codes import SENTENCE


def are_beside_their_descriptions(passages: Passages, matches: NameMatches, queries: Array, offsets: Array) -> Array:
    """Marks both of two neighbours' candidates where one is described by the other's name, as in `Perth, WA`."""
    marks, (_, gaps, starts, ends) = np.zeros(offsets[-1], bool), passages.contexts
    order = starts.argsort(kind="stable")
    lefts, rights = order[:-1], order[1:]
    are_neighbours = (ends[lefts] == starts[rights]) & (pick(gaps, ends[lefts].clip(max=len(gaps) - 1)) < SENTENCE)
    are_neighbours &= (queries[lefts] >= 0) & (queries[rights] >= 0) & (queries[lefts] != queries[rights])
    fitting = cache(partial(_fitting_pairs, matches))
    for left, right in zip(lefts[are_neighbours].tolist(), rights[are_neighbours].tolist(), strict=True):
        for one, other in (left, right), (right, left):
            described, describing = fitting(queries.item(one), queries.item(other))
            marks[offsets[one] + described] = marks[offsets[other] + describing] = True
    return marks


def _fitting_pairs(matches: NameMatches, query: int, other: int) -> Array:
    """Returns the ranks of the exact matches of two queries where the first's description has the second's name.

    So it is where the second lies above the first.
    """
    entities = matches.entities

    def exact(own: int) -> Iterator[tuple[int, int]]:
        ranks = matches.features[matches.offsets[own] : matches.offsets[own + 1], n.IS_EXACT].nonzero()[0]
        return zip(ranks.tolist(), matches.rows[matches.offsets[own] + ranks].tolist(), strict=True)

    names = [(rank, row, frozenset(entities.title_words(row).tolist())) for rank, row in exact(other)]
    profiles = ((rank, entities.profile(row).keys(), matches.hierarchy.lineage(row)[1:]) for rank, row in exact(query))
    pairs = [
        (rank, named)
        for rank, profile, above in profiles
        for named, row, words in names
        if (words and profile >= words) or row in above
    ]
    return np.array(pairs, np.int64).reshape(-1, 2).T
