"""The columns that describe a mention's best candidate to the calibrator."""

# fmt: off
(
    BIAS, LOGIT, BEST, RUNNER_UP, TOTAL, CANDIDATES, IS_CUT, IS_KNOWN, LENGTH, IS_LOWER_CASE,
    IS_SHOUTED, SAME_SPELLING, POPULARITY, HAS_PAGE, IS_PERSON, MENTIONS, ARTICLES, ALL_ARTICLES, SENSES, IS_EXACT,
) = range(20)
# fmt: on
FEATURES = IS_EXACT + 1
