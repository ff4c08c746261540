"""Texts that mark every mention show how often a phrase is one, and which words beside a name belong to it."""

import numpy as np

from mentionary.arrays import NO_ROWS, Array
from mentionary.kb.catalogue.usage import KeyedValues
from mentionary.kb.overrides import Overrides

_EXPECTATION_AS_USES = 1.5


class Marks:
    """The counts of all of a release's examples, under the keys of `Neighbours`."""

    def __init__(self, overrides: Overrides) -> None:
        shown = [each.marks for each in overrides.every if each.marks]
        keys, places = np.unique(np.concatenate([NO_ROWS, *(each["key"] for each in shown)]), return_inverse=True)
        is_for = np.concatenate([NO_ROWS, *(each["is_for"] for each in shown)])
        self._for, self._all = (KeyedValues(keys, np.bincount(places, each)) for each in (is_for, None))

    def have(self, keys: Array) -> Array:
        """Marks the keys that some span bears on."""
        return self._all.of(keys) > 0

    def shares(self, keys: Array, expected: Array) -> Array:
        """Returns the share of the spans that speak for each key. With few, it stays near what was expected."""
        return (self._for.of(keys) + _EXPECTATION_AS_USES * expected) / (self._all.of(keys) + _EXPECTATION_AS_USES)
