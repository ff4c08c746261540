"""A profile holds an entity's typical words, from its page and from around the links to it, whatever their anchor."""

from mentionary.arrays import Array, sum_runs
from mentionary.kb.kernels import profile_loops
from mentionary.text.contexts import Contexts, windows

LINK_SIDE_WORDS = 25
MAX_LINKS = 100
PAGE_WORDS = 600


def summarise(contexts: Contexts, is_page: Array, offsets: Array, idf: Array) -> tuple[Array, Array, Array]:
    """Returns the offsets, terms and weights (bytes of a unit vector) of the profile of each run of contexts."""
    lefts, rights = windows(contexts.gaps, contexts.starts, contexts.ends, LINK_SIDE_WORDS)
    summariser = profile_loops.Summariser(contexts, lefts, rights, is_page, idf)
    return summariser.profiles(offsets, sum_runs(rights - lefts, offsets))
