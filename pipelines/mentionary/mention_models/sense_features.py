"""The columns that compare a use with a sense, in the default model."""

from mentionary.text.codes import FIRST_WORD

# The first four features compare the first four context features.
COSINE, GROWN_COSINE, SHARE, PRIOR, RARITY = range(FIRST_WORD, FIRST_WORD + 5)
FEATURES = RARITY + 1
