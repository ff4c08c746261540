"""These records describe a document's mentions. Each of their arrays has a row for each span."""

from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, pick
from mentionary.text.spans import Spans, enclosing_rows, overlap_any


class Spotted(NamedTuple):
    """The mentions that the spotter found, in the order of the text."""

    spans: Spans
    is_name: Array
    link_probabilities: Array  # that an editor would link it
    bound_probabilities: Array  # that these are its bounds

    @classmethod
    def for_certain(cls, spans: Spans) -> "Spotted":
        """Returns some spans as names that leave no doubt."""
        return cls(spans, np.ones(len(spans.starts), bool), *np.ones((2, len(spans.starts))))

    def overlaid(self, others: "Spotted", cuts_names: bool) -> "Spotted":
        """Returns these mentions with some others. Those yield to a longer name around them, unless they cut names."""
        if not cuts_names:
            others = others.select(~pick(self.is_name, enclosing_rows(*others.spans[:2], *self.spans[:2])))
        kept = self.select(~overlap_any(*self.spans[:2], *others.spans[:2]))
        joined = Spotted(
            kept.spans.followed_by(others.spans), *map(np.concatenate, zip(kept[1:], others[1:], strict=True))
        )
        return joined.select(np.lexsort((joined.spans.ends, joined.spans.starts)))

    def select(self, rows: Array) -> "Spotted":
        """Returns some of the mentions."""
        return Spotted(self.spans.select(rows), *(column[rows] for column in self[1:]))


class SymbolName(NamedTuple):
    """These characters of the plain text are a title, with the symbols at their end."""

    start: int
    end: int
    is_sure: bool  # whether the symbols cannot be the sentence's own
    entity: int


class LookUpForms(NamedTuple):
    """What is looked up for each span: the span itself or a part of it, and for an unknown phrase similar titles."""

    spans: Spans
    cuts: Array  # (spans, 3): whether words were cut on the left, on the right, and their highest idf
    similar: Array  # (spans, ranks): the key of an entity with a similar title, or 0
    shares: Array  # (spans, ranks, 2): the shares of the phrase and of that title that are in both

    @property
    def is_cut(self) -> Array:
        """Marks the spans that lost words which may have mattered."""
        return (self.cuts[:, 0] > 0) | (self.cuts[:, 1] > 0)


class ContextEntities(NamedTuple):
    """Nobody asked about these mentions. Each is taken in its usual sense, and only gives evidence."""

    spans: Spans
    entities: Array  # keys
    probabilities: Array


class NameMatches(NamedTuple):
    """These are the catalogue's candidates for some queries. Query i has the rows `offsets[i]:offsets[i + 1]`.

    A query is a span's words, with the abbreviations that the text defines spelt out. Spans may share one.
    """

    queries: Array  # by span: its query, or -1
    is_spelt_out: Array  # by span: whether it is a defined abbreviation
    offsets: Array
    rows: Array  # of the catalogue
    features: Array  # (rows, features): how well the entity's names fit the query
