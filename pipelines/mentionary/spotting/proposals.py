"""The spotter's model chooses among proposals, which are known phrases and runs of capitals."""

from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array
from mentionary.kb.aliases import AliasTable
from mentionary.spotting.kernels import proposal_loops
from mentionary.spotting.lexicon import Lexicon
from mentionary.spotting.link_probability import matches
from mentionary.text.analyzer import Tokens

# fmt: off
(
    BIAS, IS_KNOWN, LOG_PROBABILITY, LINK_PROBABILITY, LOWER_PROBABILITY, CAPITAL_PROBABILITY,
    IS_PROPER, ARTICLES, CONFIDENCE, IS_NAMED,
    IS_ONE_WORD, IS_TWO_WORDS, LENGTH, _UNUSED, IS_OPENING, IS_SHOUTED, IS_PUNCTUATED, LOWER_WORDS,
    WEAKEST_JOIN, LEAST_CAPITAL, OUTER_PROBABILITY, INNER_PROBABILITY, CROSSING_PROBABILITY, FIRST_OF_WORDS,
) = range(24)  # stored models have their weights in this order
# Then these, for the first and the last word, and the two words on each side.
HAS_CAPITAL, HAS_NO_CASE, IS_GIVEN_NAME, IS_ADJACENT, CAPITAL_SHARE, HOW_SEEN, LEFT_JOIN, RIGHT_JOIN, BORDERS = range(9)
# fmt: on
WORDS_DESCRIBED, WORD_FEATURES = 6, BORDERS + 1
FEATURES = FIRST_OF_WORDS + WORDS_DESCRIBED * WORD_FEATURES


class Proposals(NamedTuple):
    """These token ranges may overlap, and are in the order of their starts."""

    starts: Array
    ends: Array
    rows: Array  # of the alias table, or -1
    shapes: Array


def propose(tokens: Tokens, cases: Array, statistics: Array, lexicon: Lexicon) -> Proposals:
    """Returns the proposals of a text."""
    known = matches(tokens, 0, len(tokens.codes), lexicon.keys, lexicon.reach)
    return Proposals(*proposal_loops.propose(tokens, cases, statistics, lexicon.probabilities, *known))


def proposal_features(
    found: Proposals,
    gaps: Array,
    cases: Array,
    statistics: Array,
    is_given_name: Array,
    lexicon: Lexicon,
    aliases: AliasTable,
) -> Array:
    """Returns an array of (proposals, FEATURES)."""
    x = np.zeros((len(found.starts), FEATURES), np.float32)
    proposal_loops.add_known(x, found.rows, found.shapes, lexicon, aliases)
    proposal_loops.add_words(x, found, gaps, cases, statistics, is_given_name)
    proposal_loops.add_rivals(x, found.starts, found.ends)
    return x


def settle(starts: Array, ends: Array, probabilities: Array, size: int) -> tuple[Array, Array]:
    """Returns the proposals that do not overlap and put the most words within right bounds.

    It also returns each one's share of the probabilities of the proposals at its place.
    """
    return proposal_loops.settle(starts, ends, probabilities, size)
