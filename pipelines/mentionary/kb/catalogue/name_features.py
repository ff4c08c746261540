"""The columns that say how well a catalogue's entity fits a use. The name index fills in the first ones."""

# fmt: off
(
    # Of the entity's name that fits best:
    SPELLING, IS_EXACT, IS_SPELT_SO, QUERY_SHARE, NAME_SHARE, SAME_WORDS, IS_MAIN, IS_LOOSE,
    # Of all its names that were found:
    MEANING, SUPPORT, COVERED_SHARE, EXAMPLES,
    PROMINENCE,
) = range(13)
# fmt: on
NAME_FEATURES = PROMINENCE + 1
FEATURES = NAME_FEATURES + 7
DESCRIBED_NEAR, DESCRIBED_IN_TEXT, BESIDE, NAMED_ELSEWHERE, LIKE_OTHERS, KIN, BIAS = range(NAME_FEATURES, FEATURES)
