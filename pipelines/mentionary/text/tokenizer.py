"""The tokeniser cuts text into tokens, and records what lies between them. Punctuation is a gap, never a token."""

from mentionary.arrays import Array
from mentionary.text.kernels import token_loops

# The gap before a token, from weakest to strongest. A PERIOD is settled later, as OPEN or SENTENCE.
OPEN, BROKEN, PERIOD, SENTENCE, PARAGRAPH, SECTION = range(6)


def tokenize(points: Array, classes: Array) -> tuple[Array, Array, Array]:
    """Returns the start, the end and the preceding gap of each token."""
    return token_loops.tokenize(points, classes)


def number_spellings(points: Array, starts: Array, ends: Array) -> tuple[Array, Array]:
    """Returns a code for each token, equal for equal spellings, and the first token that has each code."""
    return token_loops.number_spellings(points, starts, ends)
