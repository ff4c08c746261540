"""The columns of the case model's features."""

from mentionary.spotting.word_columns import SEEN

# fmt: off
# These hold for the word and for each adjacent neighbour. A name is a known phrase of several words that mostly has
# capitals, and a concept one that mostly has none. Each counts by its link probability.
(
    IS_THERE, CAPITAL_LOGIT, IS_GIVEN_NAME, IS_SURNAME, HAS_NO_CASE,
    STARTS_NAME, IN_NAME, ENDS_NAME, IN_CONCEPT, NAME_LENGTH, NAME_ARTICLES,
    AS_CAPITAL, AS_LOWER, AS_SHOUTED, ARTICLES,
    # The most that any use of the word in the text has.
    EVER_STARTS_NAME, EVER_ENDS_NAME, EVER_AFTER_GIVEN_NAME, EVER_BEFORE_NAME, USES,
    FIRST_STATISTIC,
) = range(21)
# fmt: on
WORD_FEATURES = FIRST_STATISTIC + SEEN + 1
FEATURES = 3 * WORD_FEATURES  # the word's own come first, so `IS_THERE` is the bias
