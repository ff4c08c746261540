"""What a user's texts have shown of a catalogue's names and rows."""

import json
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple, Self

import numpy as np

from mentionary.arrays import NO_ROWS, Array, find_all, pick
from mentionary.tables import Table, prefixed, string_at, string_column, unprefixed


class KeyedValues(NamedTuple):
    """A number for each of some sorted keys."""

    keys: Array = NO_ROWS
    values: Array = np.zeros(0, np.float32)

    def of(self, wanted: Array) -> Array:
        """Returns the values of some keys, in their shape. Any other key has 0."""
        return pick(self.values, find_all(self.keys, wanted.ravel())).reshape(wanted.shape)


class Usage(NamedTuple):
    """How the names are used. `spotting.listed.neighbours` makes the keys."""

    names: KeyedValues = KeyedValues()  # by a name in one case: what its logit of being meant gains
    neighbours: KeyedValues = KeyedValues()  # likewise by a word beside any name
    joins: KeyedValues = KeyedValues()  # by a word before any name: the probability that it is part of the mention

    @classmethod
    def from_columns(cls, columns: Table) -> Self:
        """Returns the usage that some stored columns make up."""
        return cls(*(KeyedValues(**unprefixed(name, columns)) for name in cls._fields))

    def columns(self) -> Table:
        """Returns the arrays by their stored names."""
        parts = (prefixed(name, each._asdict()) for name, each in self._asdict().items())
        return {name: column for part in parts for name, column in part.items()}


class Learnt(NamedTuple):
    """All that a corpus has taught a catalogue. The first two are by the rows' qualified ids."""

    names: Mapping[str, Sequence[str]] = MappingProxyType({})  # acronyms
    words: Mapping[str, Sequence[str]] = MappingProxyType({})  # they count as part of the description
    usage: Usage = Usage()
    normaliser: str | None = None  # the fingerprint of the one that made the keys

    @classmethod
    def from_columns(cls, columns: Table) -> Self:
        """Returns what some stored columns make up."""
        names, words, normaliser = json.loads(string_at(columns, "json", 0))
        return cls(names, words, Usage.from_columns(unprefixed("usage", columns)), normaliser)

    def columns(self) -> Table:
        """Returns the arrays by their stored names."""
        described = json.dumps([dict(self.names), dict(self.words), self.normaliser], sort_keys=True)
        return string_column("json", [described]) | prefixed("usage", self.usage.columns())
