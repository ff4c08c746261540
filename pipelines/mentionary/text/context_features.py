"""A model sees these features of a use of a mention: how it is written, its two neighbours, and the words around it."""

from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array
from mentionary.text.contexts import Contexts
from mentionary.text.kernels import context_loops


class ContextFeatures(NamedTuple):
    """The features of use i are the rows `offsets[i]:offsets[i + 1]` of the other arrays."""

    offsets: Array
    terms: Array
    values: Array  # for words: nearness times idf, scaled to unit length
    nearness: Array
    tokens: Array  # where each was read, or -1


def read_context_features(
    contexts: Contexts, forms: Array, caseless: Array, idf: Array, is_wanted: Array | None = None
) -> ContextFeatures:
    """Returns the features of each use, or of those marked. `forms` and `caseless` hold the keys of its spelling."""
    reader = context_loops.FeatureReader(contexts, idf, np.ones(len(forms), bool) if is_wanted is None else is_wanted)
    return ContextFeatures(*reader.read(forms, caseless))
