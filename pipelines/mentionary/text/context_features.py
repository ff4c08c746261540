"""A model sees these features of a use of a mention: how it is written, its two neighbours, and the words around it."""

from typing import NamedTuple

from mentionary.arrays import Array
from mentionary.text.contexts import Contexts
from mentionary.text.kernels import context_loops

# Each use starts with these four features; its distinct context words follow.
FORM, CASELESS, LEFT, RIGHT, FIRST_WORD = range(5)


class ContextFeatures(NamedTuple):
    """The features of use i are the rows `offsets[i]:offsets[i + 1]` of the other arrays."""

    offsets: Array
    terms: Array
    values: Array  # for words: nearness times idf, scaled to unit length
    nearness: Array
    tokens: Array  # where each was read, or -1


def read_context_features(contexts: Contexts, forms: Array, caseless: Array, idf: Array) -> ContextFeatures:
    """Returns the features of each use. `forms` and `caseless` hold the keys of its spelling."""
    return ContextFeatures(*context_loops.FeatureReader(contexts, idf).read(forms, caseless))
