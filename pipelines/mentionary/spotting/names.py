"""Names are told from the other mentions: concepts, titles of office, numbers and dates."""

import re
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, text_keys
from mentionary.artefacts.artefact import Base
from mentionary.artefacts.basis import WORD_WEIGHTS
from mentionary.kb.aliases import ALIASES
from mentionary.spotting.kernels import name_loops
from mentionary.spotting.word_statistics import WORD_STATISTICS
from mentionary.text.analyzer import Analysis

_DAYS = np.array([text_keys(["27", "28", "29"]), text_keys(["33", "34", "37"])])  # in every month, and in none
_NUMBERS = re.compile(r"\d++(?:[-–/:]\d++)*+")


class Found(NamedTuple):
    """Token ranges in the order of their starts, with what tells whether they are names."""

    starts: Array
    ends: Array
    shapes: Array
    are_proper: Array
    link_probabilities: Array
    bound_probabilities: Array

    def select(self, rows: Array) -> "Found":
        """Returns some of the ranges."""
        return Found(*[column[rows] for column in self])


def are_names(base: Base, analysis: Analysis, found: Found, word_kinds: tuple[Array, Array]) -> Array:
    """Marks the mentions that are names."""
    tokens = analysis.tokens
    judge = name_loops.NameJudge(tokens, *found[:4])
    judge.drop_dates(*word_kinds, base[ALIASES].keys, _DAYS)
    judge.drop_offices(
        found.link_probabilities, base[WORD_WEIGHTS].given_names, base[WORD_STATISTICS].of(tokens.vocabulary)
    )
    return judge.names()


def are_scores(analysis: Analysis, found: Found, is_number: Array) -> Array:
    """Marks runs of numbers that are not written as one, as `4 6-4` in the score `6-4 6-4` is not."""
    codes, is_score = analysis.tokens.codes, np.zeros(len(found.starts), bool)
    for row in name_loops.runs_of_numbers(codes, is_number, found.starts, found.ends):
        start, end = analysis.starts[found.starts[row]], analysis.ends[found.ends[row] - 1]
        goes_back = start > 1 and _NUMBERS.fullmatch(analysis.text, start - 2, end)
        is_score[row] = goes_back or not (whole := _NUMBERS.match(analysis.text, start)) or whole.end() != end
    return is_score
