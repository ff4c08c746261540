"""The columns of the type model's features."""

# A use has so many features, of which 0 is none. The first few say which words the name has.
WIDTH, OF_WORDS, OF_NAME = 32, 9, 15
LENGTH_AND_SHAPE = 9
