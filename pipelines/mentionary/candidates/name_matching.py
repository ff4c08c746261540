"""This step finds a span's candidates in a catalogue, despite word order, inflection, spelling and abbreviations."""

import re
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, highest_in_groups, offsets_of, run_offsets
from mentionary.candidates.kernels import candidate_loops
from mentionary.kb.catalogue.catalogue_layer import MAX_NAMESAKES, Catalogue
from mentionary.kb.catalogue.name_table import NO_VECTORS, CutNames, NameTable
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.learning.encoder import nearest_vectors
from mentionary.steps.mentions import NameMatches
from mentionary.steps.state import LinkingState
from mentionary.tables import Table, concatenate, sort_by, string_at
from mentionary.text import phrases as p
from mentionary.text.abbreviations import defined_abbreviations
from mentionary.text.trigrams import cosines_between, nearest_names, trigrams_of

# fmt: off
(
    # Of the entity's name that fits best:
    SPELLING, IS_EXACT, IS_SPELT_SO, QUERY_SHARE, NAME_SHARE, SAME_WORDS, IS_MAIN,
    # Of all its names that were found:
    MEANING, SUPPORT, COVERED_SHARE, EXAMPLES,
) = range(11)
# fmt: on
NAME_FEATURES = EXAMPLES + 1

# These weights choose the name that fits best among an entity's.
_FIT = {SPELLING: 1, QUERY_SHARE: 0.3, NAME_SHARE: 0.3, IS_EXACT: 0.3, IS_MAIN: 0.05, IS_SPELT_SO: 0.05}
_PROMINENCE = 0.1  # where a document has too many matches to keep
_BY_SPELLING, _BY_MEANING = 64, 16
_MAX_QUERY_CHARACTERS = 300
_QUERY_WORDS = 32
_QUERIES_AT_ONCE = 256
_DOCUMENT_MATCHES = 1_000_000
_WORD = re.compile(r"\w+")


class _Queries(NamedTuple):
    cut: CutNames
    phrases: p.Phrases
    vectors: Array


class MatchNames:
    """Matches the spans that are a name of the catalogue's, and those that the wiki does not know."""

    def __init__(self, kb: KnowledgeBase, catalogue: Catalogue) -> None:
        self._kb, self._catalogue = kb, catalogue

    def run(self, state: LinkingState) -> None:
        numbers, is_spelt_out = dict[str, int](), np.zeros(len(state.spans.starts), bool)
        queries, long_forms = np.full(len(is_spelt_out), -1), self._long_forms(state)
        for span, written in self._wanted(state).items():
            is_spelt_out[span] = written in long_forms
            query = long_forms.get(written) or _WORD.sub(lambda word: long_forms.get(word[0], word[0]), written)
            queries[span] = numbers.setdefault(" ".join(query[:_MAX_QUERY_CHARACTERS].split()), len(numbers))
        if numbers:
            state.name_matches = NameMatches(queries, is_spelt_out, *self.match(list(numbers)))

    def match(self, texts: list[str]) -> tuple[Array, Array, Array]:
        """Returns the offsets, the rows and the features of some queries' candidates, as in `NameMatches`."""
        most, parts = max(1, _DOCUMENT_MATCHES // len(texts)), []
        for first in range(0, len(texts), _QUERIES_AT_ONCE):
            queries, rows, x = self._entities_matching(texts[first : first + _QUERIES_AT_ONCE])
            fits = _fits(x) + _PROMINENCE * self._catalogue.prominence(rows)
            kept = highest_in_groups(queries, fits, most)
            parts.append((first + queries[kept], rows[kept], x[kept]))
        queries, rows, x = map(np.concatenate, zip(*parts, strict=True))
        return offsets_of(np.bincount(queries, minlength=len(texts))), rows, x

    def _entities_matching(self, texts: list[str]) -> tuple[Array, Array, Array]:
        cut, encoder = self._cut(texts), self._catalogue.encoder
        vectors = encoder.encode(texts) if encoder else NO_VECTORS
        queries, catalogue = _Queries(cut, p.describe(*cut[1:]), vectors), self._catalogue
        found = [_matching_names(catalogue.names, queries, catalogue)]
        if self._taught:
            found.append(_matching_names(self._taught[0], queries, catalogue, self._taught[1]))
        return _by_entity(concatenate(found))

    def _wanted(self, state: LinkingState) -> dict[int, str]:
        """Returns the words to match, by span. A name that the wiki has, and the catalogue lacks, is the wiki's."""
        spans, forms, text = state.spans, state.forms.spans, state.plain.text
        is_listed = self._catalogue.knows(forms.phrases.mentions) & ~state.forms.is_cut
        is_unknown = (self._kb.wiki.aliases.rows_of(spans.phrases.mentions) < 0) & (spans.ends > spans.starts)
        wanted = {}
        for span in np.flatnonzero(is_listed | is_unknown).tolist():
            if is_listed[span] and forms.ends[span] != spans.ends[span]:
                wanted[span] = state.text_of(forms, span)
            elif state.given is not None and span < state.asked:
                wanted[span] = text[slice(*state.given[span])].strip()
            else:
                wanted[span] = state.text_of(spans, span)
        return wanted

    def _long_forms(self, state: LinkingState) -> dict[str, str]:
        """Where a span ends at an abbreviation's bracket, that span is all of its long form."""
        text, analysis, spans = state.plain.text, state.analysis, state.spans.select(np.arange(state.asked))
        spans = spans.select(np.flatnonzero(spans.ends > spans.starts))
        starts = dict(zip(analysis.ends[spans.ends - 1].tolist(), analysis.starts[spans.starts].tolist(), strict=True))
        return {
            short: text[min(start, starts.get(end, start)) : end]
            for short, (start, end) in defined_abbreviations(text).items()
        }

    def _cut(self, texts: list[str]) -> CutNames:
        return CutNames(texts, *p.analyze_each(self._kb.analyzer, texts, [0] * len(texts))[:3])

    @cached_property
    def _taught(self) -> tuple[NameTable, Array] | None:
        """The phrases of a user's examples are names too. Each comes with its number of examples."""
        catalogue, names, rows, counts = self._catalogue, [], [], []
        for override in self._kb.overrides.among(self._kb.overrides.mentions).values():
            keys, examples = np.unique(override.taught, return_counts=True)
            for row, count in zip(catalogue.entities.rows_of(keys).tolist(), examples.tolist(), strict=True):
                if row >= 0 and override.name:
                    names.append(override.name)
                    rows.append(row)
                    counts.append(count)
        if not rows:
            return None
        cut = self._cut([string_at(name, "text", 0) for name in names])
        vectors = np.concatenate([name["vector"] for name in names]) if catalogue.encoder else NO_VECTORS
        is_main, idf = np.zeros(len(rows), bool), catalogue.names.trigrams.idf
        return NameTable.of(cut, np.array(rows), is_main, catalogue.popularity, vectors, idf), np.array(counts)


def _matching_names(names: NameTable, queries: _Queries, catalogue: Catalogue, examples: Array | None = None) -> Table:
    """Returns a row for each pair of a query and a name that is like it."""
    texts, tokens, starts, ends = queries.cut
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
    if examples is not None:
        x[:, EXAMPLES] = np.log1p(examples[name])
    words = tokens.terms, starts[query], ends[query]
    candidate_loops.compare_words(x, covered, words, names, name, catalogue.idf, catalogue.unseen_idf)
    x[:, SAME_WORDS] = (x[:, QUERY_SHARE] * x[:, NAME_SHARE]) ** 4
    return {"query": query, "row": names.entities[name].astype(np.int64), "features": x, "covered": covered}


def _fits(x: Array) -> Array:
    return x[:, list(_FIT)] @ list(_FIT.values())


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
