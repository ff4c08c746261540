"""Case says nothing in headlines and in lower-case text. This module finds such stretches."""

from mentionary.arrays import Array
from mentionary.spotting.kernels import headline_loops


def are_uninformative(cases: Array, gaps: Array, statistics: Array) -> Array:
    """Marks careless sentences, runs all in capitals, and runs in which ordinary words have a capital."""
    return headline_loops.CaseJudge(cases, gaps, statistics).marks()
