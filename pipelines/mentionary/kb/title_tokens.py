"""Titles as tokens, and the rows of entities that are known by a title alone."""

from collections.abc import Sequence

import numpy as np

from mentionary.arrays import Array, offsets_of, spread
from mentionary.kb.entities import EntityTable
from mentionary.sources.wikipedia.site import without_qualifier
from mentionary.tables import Table, string_column
from mentionary.text.analyzer import Analyzer
from mentionary.text.codes import LOWER_CASE
from mentionary.text.phrases import Phrases, analyze_each, describe
from mentionary.text.spans import look_like_people


class TitleTokens:
    """A title's name is the part before its qualifier."""

    def __init__(self, analyzer: Analyzer, titles: Sequence[str]) -> None:
        self.tokens, self.starts, self.ends, self.name_ends = analyze_each(
            analyzer, titles, [len(without_qualifier(title)) for title in titles]
        )

    @property
    def names(self) -> Phrases:
        """Returns the keys of each title's name."""
        return describe(self.tokens, self.starts, self.name_ends)

    def columns(self) -> Table:
        """Returns the columns of the entity table that follow from the titles' words."""
        names = self.names
        last_cases = np.append(self.tokens.cases, LOWER_CASE)[self.name_ends - 1]
        return {
            "name": names.mentions,
            "name_caseless": names.caseless,
            "name_length": (self.name_ends - self.starts).astype(np.uint8),
            "ends_in_capital": (last_cases != LOWER_CASE) & (self.name_ends > self.starts),
            "words": self.tokens.terms[spread(self.starts, self.ends)],
            "words_offsets": offsets_of(self.ends - self.starts),
        }


def bare_entities(keys: Array, titles: Sequence[str]) -> Table:
    """Returns the first columns of the entity table, for entities that are known by their titles alone."""
    kinds = {"page_id": np.int64, "qid": np.int32, "is_person": bool}
    return {
        "key": keys,
        **string_column("title", titles),
        **{name: np.zeros(len(keys), kind) for name, kind in kinds.items()},
    }


def new_entities(analyzer: Analyzer, keys: Array, titles: Sequence[str], given_names: Array) -> EntityTable:
    """Returns whole rows for entities that only a user has named."""
    cut = TitleTokens(analyzer, titles)
    columns = {
        **bare_entities(keys, titles),
        **cut.columns(),
        "is_person": look_like_people(cut.tokens, cut.starts, cut.name_ends, given_names),
        "popularity": np.zeros(len(keys), np.int32),
        "profile_offsets": np.zeros(len(keys) + 1, np.int64),
        "profile": np.zeros(0, np.uint32),
        "profile.weight": np.zeros(0, np.uint8),
    }
    return EntityTable.from_columns(columns)
