"""How many similar titles a phrase gets, and how they are weighed."""

SIMILAR = 6
MIN_SHARE = 0.5
PAIR_MULTIPLIER = 0x9E3779B1
# Even the commonest word counts for something, and a qualifier's words for little.
WORD_WEIGHT, QUALIFIER_WEIGHT = 0.3, 0.3
TITLE_POWER, POPULARITY_POWER = 0.4, 0.05
