"""The spotter's model chooses among proposals, which are known phrases and runs of capitals."""

from typing import NamedTuple

from mentionary.arrays import Array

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
    """Token ranges that may overlap, in the order of their starts."""

    starts: Array
    ends: Array
    rows: Array  # of the alias table, or -1
    shapes: Array
