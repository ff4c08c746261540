"""A profile holds an entity's typical words, from its page and from around the links to it, whatever their anchor."""

import numpy as np

from mentionary.arrays import Array, lengths_of, narrow, offsets_of, spread, sum_runs
from mentionary.kb.entities import PROFILE_WORDS, EntityTable
from mentionary.kb.kernels import profile_loops
from mentionary.text.contexts import Contexts, windows

LINK_SIDE_WORDS = 25
MAX_LINKS = 100
PAGE_WORDS = 600
_WORDS_A_LINK = 4


def summarise(contexts: Contexts, is_page: Array, offsets: Array, idf: Array) -> tuple[Array, Array, Array]:
    """Returns the offsets, terms and weights (bytes of a unit vector) of the profile of each run of contexts."""
    lefts, rights = windows(contexts.gaps, contexts.starts, contexts.ends, LINK_SIDE_WORDS)
    summariser = profile_loops.Summariser(contexts, lefts, rights, is_page, idf)
    offsets, terms, weights = summariser.profiles(offsets, sum_runs(rights - lefts, offsets))
    return narrow(offsets), terms, weights


def pruned(entities: EntityTable, thrift: float) -> EntityTable:
    """Returns some entities with as much of their whole profiles as is stored. The weights stay as they are."""
    starts = entities.profile_offsets[:-1]
    sizes = np.minimum(lengths_of(entities.profile_offsets), entities.allowances(_WORDS_A_LINK, PROFILE_WORDS, thrift))
    kept = spread(starts, starts + sizes)
    return entities._replace(
        profile_offsets=narrow(offsets_of(sizes)),
        profile_terms=entities.profile_terms[kept],
        profile_weights=entities.profile_weights[kept],
    )
