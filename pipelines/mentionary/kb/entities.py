"""The entities: one row each, sorted by key.

key, page_id and qid (0 for none); title; popularity (articles that link to it); is_person; where its prose is
(partition, start, end); its title's words, of which the first `name_length` are its name, with that name's keys;
and its profile.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mentionary.arrays import Array, find_all, offsets_of, spread
from mentionary.artefacts.builds import Build
from mentionary.candidates.title_search import Titled
from mentionary.sources.wikipedia.site import without_qualifier
from mentionary.tables import Table, string_column
from mentionary.text.analyzer import CAPITALISED, LOWER_CASE, Analyzer, Tokens
from mentionary.text.phrases import analyze_each, describe
from mentionary.text.tokenizer import OPEN


def entities_path(build: Build) -> Path:
    return build.annotations / "entities.pack"


def title_index_path(build: Build) -> Path:
    return build.annotations / "title-index.pack"


def titled(entities: Table) -> Titled:
    return Titled(*(entities[name] for name in ("words_offsets", "words", "name_length", "popularity")))


def bare_entities(keys: Array, titles: Sequence[str]) -> Table:
    """Entities known by their titles alone."""
    kinds = {
        "page_id": np.int64,
        "qid": np.int64,
        "is_person": bool,
        "partition": np.int32,
        "start": np.int32,
        "end": np.int32,
    }
    return {
        "key": keys,
        **string_column("title", titles),
        **{name: np.zeros(len(keys), kind) for name, kind in kinds.items()},
    }


class Titles:
    """Titles cut into tokens. A title's name is the part before its qualifier."""

    def __init__(self, analyzer: Analyzer, titles: Sequence[str]) -> None:
        self.tokens, self.starts, self.ends, self.name_ends = analyze_each(
            analyzer, titles, [len(without_qualifier(title)) for title in titles]
        )

    def columns(self) -> Table:
        names = describe(self.tokens, self.starts, self.name_ends)
        last_cases = np.append(self.tokens.cases, LOWER_CASE)[self.name_ends - 1]
        return {
            "name": names.mentions,
            "name_caseless": names.caseless,
            "name_length": (self.name_ends - self.starts).astype(np.uint8),
            "ends_in_capital": (last_cases != LOWER_CASE) & (self.name_ends > self.starts),
            "words": self.tokens.terms[spread(self.starts, self.ends)],
            "words_offsets": offsets_of(self.ends - self.starts),
        }


def look_like_people(tokens: Tokens, starts: Array, ends: Array, given_names: Array) -> Array:
    """Two or three capitalised words, of which the first is a given name. `Orlando, Florida` is nobody."""
    capitals = offsets_of(tokens.cases == CAPITALISED)
    lengths = ends - starts
    likely = (lengths >= 2) & (lengths <= 3) & (capitals[ends] - capitals[starts] == lengths)
    breaks = offsets_of(tokens.gaps != OPEN)
    likely[likely] = breaks[ends[likely]] == breaks[starts[likely] + 1]
    likely[likely] = find_all(given_names, tokens.terms[starts[likely]].astype(np.int64)) >= 0
    return likely


def new_entities(analyzer: Analyzer, keys: Array, titles: Sequence[str], given_names: Array) -> Table:
    """Whole rows for entities that only a user has named."""
    cut = Titles(analyzer, titles)
    return {
        **bare_entities(keys, titles),
        **cut.columns(),
        "is_person": look_like_people(cut.tokens, cut.starts, cut.name_ends, given_names),
        "popularity": np.zeros(len(keys), np.int32),
        "profile_offsets": np.zeros(len(keys) + 1, np.int64),
        "profile": np.zeros(0, np.uint32),
        "profile.weight": np.zeros(0, np.uint8),
    }
