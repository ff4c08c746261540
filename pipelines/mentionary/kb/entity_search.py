"""Entities are found by the start of a name, by its words, or by a misspelling."""

from bisect import bisect_left
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, chunks_of
from mentionary.artefacts.artefact import Artefact
from mentionary.kb.entities import EntityTable
from mentionary.sources.wikipedia.site import without_qualifier
from mentionary.storage.packs import read_pack
from mentionary.tables import Table, prefixed, unprefixed
from mentionary.text.trigrams import TrigramIndex, folded, index_trigrams, nearest_names, trigrams_of

_PREFIX = np.dtype("S20")
# A misspelling is looked for among the most popular titles: an eighth of all, within these bounds.
_SPELT_SHARE, _MIN_SPELT, _MAX_SPELT = 1 / 8, 50_000, 200_000
_CHUNK = 1 << 18
_POPULARITY_BOOST = 0.12


class SearchIndex(NamedTuple):
    """The index has every title in the order of its start, and the trigrams of the popular ones."""

    prefix_rows: Array
    popular_rows: Array
    boosts: Array
    trigrams: TrigramIndex

    def columns(self) -> Table:
        """Returns the arrays by their stored names."""
        return dict(zip(self._fields, self[:-1], strict=False)) | prefixed("trigrams", self.trigrams._asdict())

    def starting_with(self, entities: EntityTable, text: str, count: int) -> Array:
        """Returns the rows of the most popular entities whose titles start with a text."""
        start = _prefix(text)[: _PREFIX.itemsize - 1]
        first, end = (
            bisect_left(self.prefix_rows, bound, key=lambda row: _prefix(entities.title(row)))
            for bound in (start, start + b"\xff")
        )
        rows = self.prefix_rows[first:end]
        return rows if len(rows) <= count else rows[np.argpartition(-entities.popularity[rows], count)[:count]]

    def spelt_like(self, text: str, count: int) -> Array:
        """Returns the rows of the popular entities whose titles are spelt most like a text."""
        found = nearest_names(self.trigrams, trigrams_of([text], is_unfinished=len(text) > 3), self.boosts, count)
        return self.popular_rows[found[found >= 0]]


def _load(path: Path) -> SearchIndex:
    stored = read_pack(path)
    columns = (stored[name] for name in SearchIndex._fields[:-1])
    return SearchIndex._make([*columns, TrigramIndex(**unprefixed("trigrams", stored))])


SEARCH_INDEX = Artefact(
    "train-mentions", lambda build: build.models / "search.pack", _load, lambda _: index_for_search(EntityTable.empty())
)


def index_for_search(entities: EntityTable) -> SearchIndex:
    """Returns the index of some entities."""
    chunks = chunks_of(np.arange(len(entities.keys)), _CHUNK)
    prefixes = np.concatenate([np.array(list(map(_prefix, entities.titles(rows))), _PREFIX) for rows in chunks])
    order = np.argsort(prefixes, kind="stable").astype(np.int32)
    count = int(np.clip(_SPELT_SHARE * len(order), _MIN_SPELT, _MAX_SPELT))
    popular = np.argsort(-entities.popularity, kind="stable")[:count]
    boosts = (1 + _POPULARITY_BOOST * np.log1p(entities.popularity[popular])).astype(np.float32)
    trigrams = index_trigrams(trigrams_of(list(map(without_qualifier, entities.titles(popular)))))
    return SearchIndex(order, popular.astype(np.int32), boosts, trigrams)


def _prefix(text: str) -> bytes:
    return " ".join(folded(text).split()).encode()[: _PREFIX.itemsize]
