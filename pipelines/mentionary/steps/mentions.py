"""These records describe a document's mentions. Each of their arrays has a row for each span."""

from typing import NamedTuple

from mentionary.arrays import Array
from mentionary.text.spans import Spans


class Spotted(NamedTuple):
    """The mentions that the spotter found, in the order of the text."""

    spans: Spans
    is_name: Array
    link_probabilities: Array  # that an editor would link it
    bound_probabilities: Array  # that these are its bounds

    def select(self, rows: Array) -> "Spotted":
        """Returns some of the mentions."""
        return Spotted(self.spans.select(rows), *(column[rows] for column in self[1:]))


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
