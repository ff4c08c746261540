"""The name index finds a catalogue's entities despite word order, inflection and spelling."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, highest_in_groups, offsets_of, run_offsets
from mentionary.kb.catalogue.catalogue_layer import MAX_NAMESAKES, Catalogue
from mentionary.kb.catalogue.hierarchy import Hierarchy
from mentionary.kb.catalogue.name_features import (
    COVERED_SHARE,
    EXAMPLES,
    IS_EXACT,
    IS_LOOSE,
    IS_MAIN,
    IS_SPELT_SO,
    MEANING,
    NAME_FEATURES,
    NAME_SHARE,
    PROMINENCE,
    QUERY_SHARE,
    SAME_WORDS,
    SPELLING,
    SUPPORT,
)
from mentionary.kb.catalogue.name_table import LOOSE, NO_VECTORS, NameTable, name_columns
from mentionary.kb.entities import EntityTable
from mentionary.kb.kernels import name_match_loops
from mentionary.kb.overrides import Overrides
from mentionary.learning.encoder import nearest_vectors
from mentionary.tables import Table, concatenate, sort_by, string_at
from mentionary.text import phrases as p
from mentionary.text.analyzer import Analyzer, Tokens
from mentionary.text.trigrams import cosines_between, nearest_names, trigrams_of

# These weights choose the name that fits best among an entity's.
_FIT = {SPELLING: 1, QUERY_SHARE: 0.3, NAME_SHARE: 0.3, IS_EXACT: 0.3, IS_MAIN: 0.05, IS_SPELT_SO: 0.05, IS_LOOSE: -0.1}
_LOOSE_SHARE = 0.2  # of its row's popularity
_PROMINENCE = 0.1  # where a document has too many matches to keep
_BY_SPELLING, _BY_MEANING = 64, 16
_QUERY_WORDS = 32
_QUERIES_AT_ONCE = 256


class _Queries(NamedTuple):
    texts: list[str]
    tokens: Tokens
    starts: Array
    ends: Array
    phrases: p.Phrases
    vectors: Array


class NameMatches(NamedTuple):
    """The entities whose names are like some queries. Query i has the matches `offsets[i]:offsets[i + 1]`."""

    offsets: Array
    rows: Array  # of `entities`
    features: Array  # by match and name feature
    entities: EntityTable  # with their own descriptions as profiles, even if the wiki has them too
    hierarchy: Hierarchy
    has_meaning: bool  # whether an encoder compared them


class NameIndex:
    """Matches phrases with the names of a catalogue, and with those that examples have given its entities."""

    def __init__(self, analyzer: Analyzer, catalogue: Catalogue, overrides: Overrides) -> None:
        self._analyzer, self._catalogue, self._overrides = analyzer, catalogue, overrides

    def knows(self, mentions: Array) -> Array:
        """Marks the mentions that are one of its names."""
        return self._catalogue.knows(mentions)

    def by_popularity(self, mentions: Array) -> tuple[Array, Array, Array]:
        """Returns pairs of a place in `mentions` and the key of an entity with that name, each with its share."""
        catalogue = self._catalogue
        named, found = catalogue.names.spelling(mentions, MAX_NAMESAKES)
        pairs, numbers = np.unique(named << 32 | catalogue.names.entities[found], return_inverse=True)
        (named, rows), is_close = np.divmod(pairs, 1 << 32), np.bincount(numbers, ~catalogue.name_kinds[found] & LOOSE)
        weights = (1 + catalogue.popularity[rows]) * np.where(is_close, 1, _LOOSE_SHARE)
        return named, catalogue.entities.keys[rows], weights / np.bincount(named, weights)[named]

    def match(self, texts: list[str], most: int) -> NameMatches:
        """Returns up to so many entities for each of at least one text."""
        parts = []
        for first in range(0, len(texts), _QUERIES_AT_ONCE):
            queries, rows, x = self._entities_matching(texts[first : first + _QUERIES_AT_ONCE])
            x[:, PROMINENCE] = self._catalogue.prominence(rows)
            kept = highest_in_groups(queries, _fits(x) + _PROMINENCE * x[:, PROMINENCE], most)
            parts.append((first + queries[kept], rows[kept], x[kept]))
        queries, rows, x = map(np.concatenate, zip(*parts, strict=True))
        offsets = offsets_of(np.bincount(queries, minlength=len(texts)))
        catalogue = self._catalogue
        return NameMatches(offsets, rows, x, catalogue.entities, catalogue.hierarchy, catalogue.encoder is not None)

    def _entities_matching(self, texts: list[str]) -> tuple[Array, Array, Array]:
        cut, encoder = p.analyze_each(self._analyzer, texts, [0] * len(texts))[:3], self._catalogue.encoder
        vectors = encoder.encode(texts) if encoder else NO_VECTORS
        queries, catalogue = _Queries(texts, *cut, p.describe(*cut), vectors), self._catalogue
        found = [_matching_names(catalogue.names, queries, catalogue)]
        if self._taught:
            found.append(_matching_names(self._taught[0], queries, catalogue, self._taught[1]))
        return _by_entity(concatenate(found))

    @cached_property
    def _taught(self) -> tuple[NameTable, Array] | None:
        """The phrases of a user's examples are names too. Each comes with its number of examples."""
        catalogue, names, rows, counts = self._catalogue, [], [], []
        for override in self._overrides.every:
            keys, examples = np.unique(override.taught, return_counts=True)
            for row, count in zip(catalogue.entities.rows_of(keys).tolist(), examples.tolist(), strict=True):
                if row >= 0 and override.name:
                    names.append(override.name)
                    rows.append(row)
                    counts.append(count)
        if not rows:
            return None
        columns = name_columns(self._analyzer, [string_at(name, "text", 0) for name in names])
        vectors = np.concatenate([name["vector"] for name in names]) if catalogue.encoder else NO_VECTORS
        columns["is_main"], idf = np.zeros(len(rows), bool), catalogue.names.trigrams.idf
        return NameTable.of(columns, np.array(rows), catalogue.popularity, vectors, idf), np.array(counts)


def _matching_names(names: NameTable, queries: _Queries, catalogue: Catalogue, examples: Array | None = None) -> Table:
    """Returns a row for each pair of a query and a name that is like it."""
    texts, tokens, starts, ends = queries[:4]
    trigrams = trigrams_of(texts)
    spelt = nearest_names(names.trigrams, trigrams, names.boosts, _BY_SPELLING)
    owners, exact = names.spelling(queries.phrases.mentions, MAX_NAMESAKES)
    pairs = [np.nonzero(spelt >= 0)[0] << 32 | spelt[spelt >= 0], exact_pairs := owners << 32 | exact]
    if len(queries.vectors):
        meant = nearest_vectors(queries.vectors, names.vectors, _BY_MEANING)
        pairs.append((np.arange(len(texts))[:, None] << 32 | meant).ravel())
    distinct = np.unique(np.concatenate(pairs))
    query, name = distinct >> 32, distinct & 0xFFFFFFFF
    x, covered = np.zeros((len(distinct), NAME_FEATURES), np.float32), np.zeros((len(distinct), _QUERY_WORDS), "f4")
    x[:, SPELLING] = cosines_between(names.trigrams, trigrams, query, name)
    x[:, IS_EXACT], x[:, IS_MAIN] = np.isin(distinct, exact_pairs), names.is_main[name]
    x[:, IS_SPELT_SO] = names.forms[name] == queries.phrases.forms[query]
    if catalogue.encoder:
        x[:, MEANING] = catalogue.encoder.cosines(queries.vectors[query], names.vectors[name])
    if examples is None:
        x[:, IS_LOOSE] = catalogue.name_kinds[name] & LOOSE > 0
    else:
        x[:, EXAMPLES] = np.log1p(examples[name])
    words = tokens.terms, starts[query], ends[query]
    name_match_loops.compare_words(x, covered, words, names, name, catalogue.idf, catalogue.unseen_idf)
    x[:, SAME_WORDS] = (x[:, QUERY_SHARE] * x[:, NAME_SHARE]) ** 4
    return {"query": query, "row": names.entities[name].astype(np.int64), "features": x, "covered": covered}


def _fits(x: Array) -> Array:
    return (x[:, list(_FIT)] * list(_FIT.values())).sum(axis=1)


def _by_entity(found: Table) -> tuple[Array, Array, Array]:
    """Returns the query, the row and the features of each pair of a query and an entity."""
    found = sort_by(found, found["query"], found["row"], -_fits(found["features"]))
    x, firsts = found["features"], run_offsets(found["query"], found["row"])[:-1]
    best = x[firsts]
    if len(firsts):
        best[:, MEANING] = np.maximum.reduceat(x[:, MEANING], firsts)
        best[:, SUPPORT] = np.log1p(np.add.reduceat(x[:, SPELLING] ** 2, firsts)) * (1 - best[:, SAME_WORDS])
        best[:, COVERED_SHARE] = np.maximum.reduceat(found["covered"], firsts).sum(axis=1)
        best[:, EXAMPLES] = np.maximum.reduceat(x[:, EXAMPLES] * (x[:, SPELLING] * x[:, QUERY_SHARE]) ** 2, firsts)
    return found["query"][firsts], found["row"][firsts], best
