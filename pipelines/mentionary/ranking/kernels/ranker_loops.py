"""The ranker's features, which `ranker_features` lists, are filled in."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.libc.math import log, log1p, sqrt
from cython.cimports.mentionary.kb.entities import WEIGHT_SCALE
from cython.cimports.mentionary.kernels.ordering import holds, prefetch_range, sum_between
from cython.cimports.mentionary.kernels.views import (
    Bytes,
    Doubles,
    FloatBlocks,
    FloatRows,
    Floats,
    Index,
    Int32s,
    Int64Rows,
    Int64s,
    Marks,
    OutDoubles,
    OutFloatRows,
    OutInt32Rows,
    OutInt32s,
    OutUInt32s,
    Term,
    TermWeights,
    UInt16s,
    UInt32s,
    filled,
)
from cython.cimports.mentionary.ranking.ranker_features import (
    ALL_ARTICLES,
    ARTICLE_SHARE,
    ARTICLES,
    BIAS,
    CANDIDATES,
    CASELESS_ARTICLES,
    CUT_IDF,
    CUT_LEFT,
    CUT_RIGHT,
    FORM_ARTICLES,
    HAS_MODEL,
    HAS_PAGE,
    IS_LISTED,
    IS_LOWER_CASE,
    IS_PERSON,
    IS_SHOUTED,
    IS_TITLE,
    LENGTH,
    LINK_SHARE,
    LINKS,
    MENTION_IN_TITLE,
    MODEL,
    MODEL_LOG,
    NEAR_COSINE,
    NEAR_GAP,
    ONLY_SIMILAR,
    OTHER_WORDS,
    OTHER_WORDS_IN_TEXT,
    OTHER_WORDS_NEAR,
    PHRASE_SHARE,
    POPULARITY,
    PROFILE_SIZE,
    SAME_CASE,
    SAME_SPELLING,
    SIMILAR_TITLES,
    SIMILARITY_GAP,
    TEXT_COSINE,
    TEXT_GAP,
    TEXT_LENGTH,
    TITLE_SHARE,
    WHOLE_PHRASE,
)
from cython.cimports.mentionary.text.codes import (
    CAPITAL,
    FIRST_WORD,
    LOWER,
    LOWER_THEN_CAPITAL,
    MIN_IDF,
    OPENING,
    SHOUTED,
)
from cython.cimports.mentionary.text.kernels.terms import index_of, slot_of, table_size, weight_of

if TYPE_CHECKING:
    from mentionary.core.batch import LookUpForms
    from mentionary.core.passages import Passages
    from mentionary.kb.aliases import AliasTable
    from mentionary.kb.entities import EntityTable
    from mentionary.text.phrases import Phrases

_MIN_PROBABILITY = 3e-4
_UNLINKED_ARTICLES = 0.2
_MOST_SENSES = 1 << 16  # that a spelling can refer to


def add_similarity(x: OutFloatRows, passages: Passages, forms: LookUpForms) -> None:
    """Adds the models' probabilities, what was cut from each phrase, and how like it the similar titles are."""
    spans: Int64s = passages.mentions
    modelled: Doubles = passages.model_probabilities
    offsets: Int64s = passages.shortlist.offsets
    senses: Int64s = passages.shortlist.senses
    keys: Int64s = passages.shortlist.keys
    cuts: FloatRows = forms.cuts
    similar: Int64Rows = forms.similar
    shares: FloatBlocks = forms.shares
    likest: float
    with cython.nogil:
        for use in range(len(spans)):
            span, count, likest = spans[use], 0, 0.0
            for rank in range(similar.shape[1] if similar[span, 0] else 0):
                count += 1 if similar[span, rank] else 0
                likest = max(likest, shares[span, rank, 0] * sqrt(shares[span, rank, 1]))
            for row in range(offsets[use], offsets[use + 1]):
                x[row, MODEL] = modelled[row]
                x[row, CUT_LEFT], x[row, CUT_RIGHT], x[row, CUT_IDF] = cuts[span, 0], cuts[span, 1], cuts[span, 2]
                if not count:
                    continue
                x[row, SIMILARITY_GAP], x[row, SIMILAR_TITLES] = -likest, log1p(count)
                if senses[row] < 0:
                    x[row, BIAS], x[row, ONLY_SIMILAR], x[row, MODEL] = 1, 1, 0
                for rank in range(count):
                    if similar[span, rank] == keys[row]:
                        x[row, PHRASE_SHARE], x[row, TITLE_SHARE] = shares[span, rank, 0], shares[span, rank, 1]
                        x[row, WHOLE_PHRASE] = shares[span, rank, 0] > 0.999
                        x[row, SIMILARITY_GAP] += shares[span, rank, 0] * sqrt(shares[span, rank, 1])


def add_counts(x: OutFloatRows, passages: Passages, aliases: AliasTable) -> None:
    """Adds each sense's counts. Where `x[:, MODEL]` is -1, for want of a model, its share of articles stands in."""
    alias_rows: Int64s = passages.alias_rows
    offsets: Int64s = passages.shortlist.offsets
    senses: Int64s = passages.shortlist.senses
    sense_offsets: Int32s = aliases.sense_offsets
    articles: Int32s = aliases.article_counts
    links: Int32s = aliases.link_counts
    name_kinds: Bytes = aliases.name_kinds
    spellings = _Spellings(aliases, passages.phrases)
    with cython.nogil:
        for use in range(len(alias_rows)):
            alias, count = alias_rows[use], 0
            if alias < 0:
                continue
            first, end = sense_offsets[alias], sense_offsets[alias + 1]
            all_articles, all_links = sum_between(articles, first, end), sum_between(links, first, end)
            while offsets[use] + count < offsets[use + 1] and senses[offsets[use] + count] >= 0:
                count += 1
            log_articles, log_count = log1p(all_articles), log(count)
            spellings.take(use, alias, end - first)
            for row in range(offsets[use], offsets[use] + count):
                sense = senses[row]
                share = (articles[sense] + _UNLINKED_ARTICLES) / (all_articles + _UNLINKED_ARTICLES * count)
                x[row, BIAS], x[row, HAS_MODEL] = 1, x[row, MODEL] >= 0
                x[row, MODEL] = x[row, MODEL] if x[row, HAS_MODEL] else share
                x[row, MODEL_LOG] = log(max(x[row, MODEL], _MIN_PROBABILITY))
                x[row, ARTICLES], x[row, ALL_ARTICLES] = log(1 + articles[sense]), log_articles
                x[row, LINKS], x[row, LINK_SHARE] = log(1 + links[sense]), links[sense] / (all_links + 0.5)
                x[row, ARTICLE_SHARE], x[row, CANDIDATES] = log(share), log_count
                spellings.describe(x, row, sense - first, share)
                for bit in range(IS_LISTED + 1 - IS_TITLE):
                    x[row, IS_TITLE + bit] = name_kinds[sense] >> bit & 1


@cython.final
@cython.cclass
class _Spellings:
    """Counts the articles that link a mention as one use spells it, and as it would in lower case."""

    _offsets: Int32s
    _forms: UInt32s
    _senses: UInt16s
    _articles: Int32s
    _as_spelt: UInt32s
    _caseless: UInt32s
    # These hold for the use in hand.
    _by_sense: OutInt32Rows
    _totals: cython.double[2]

    def __init__(self, aliases: AliasTable, phrases: Phrases) -> None:
        self._offsets, self._forms, self._senses = aliases.form_offsets, aliases.forms, aliases.form_senses
        self._articles, self._as_spelt, self._caseless = aliases.form_article_counts, phrases.forms, phrases.caseless
        self._by_sense = np.empty((2, _MOST_SENSES), np.int32)

    @cython.cfunc
    @cython.nogil
    def take(self, use: Index, alias: Index, senses: Index) -> cython.void:
        for kind in range(2):
            wanted: Term = self._caseless[use] if kind else self._as_spelt[use]
            self._totals[kind], self._by_sense[kind, : min(senses, _MOST_SENSES)] = 0, 0
            for form in range(self._offsets[alias], self._offsets[alias + 1]):
                if self._forms[form] == wanted:
                    self._totals[kind] += self._articles[form]
                    self._by_sense[kind, self._senses[form]] += self._articles[form]

    @cython.cfunc
    @cython.nogil
    def describe(self, x: OutFloatRows, row: Index, sense: Index, share: float) -> cython.void:
        for kind in range(2):
            column = CASELESS_ARTICLES if kind else FORM_ARTICLES
            articles = self._by_sense[kind, sense] if sense < _MOST_SENSES else 0
            x[row, column], x[row, column + 2] = log(1 + articles), log(1 + self._totals[kind])
            x[row, column + 1] = log(max((articles + 0.5 * share) / (self._totals[kind] + 0.5), _MIN_PROBABILITY))


def add_entities(x: OutFloatRows, passages: Passages, entities: EntityTable) -> None:
    """Adds what is known of each entity, and how its name is like the phrase."""
    offsets: Int64s = passages.shortlist.offsets
    rows: Int64s = passages.shortlist.entities
    starts: Int64s = passages.contexts.starts
    ends: Int64s = passages.contexts.ends
    shapes: Bytes = passages.phrases.shapes
    caseless: UInt32s = passages.phrases.caseless
    name_caseless: UInt32s = entities.name_caseless
    ends_in_capital: Marks = entities.ends_in_capital
    popularity: Int32s = entities.popularity
    page_ids: Int64s = entities.page_ids
    is_person: Marks = entities.is_person
    bounds: Int64s = passages.bounds
    lefts: Int64s = passages.lefts
    rights: Int64s = passages.rights
    with cython.nogil:
        for use in range(len(starts)):
            shape, length = shapes[use], ends[use] - starts[use]
            has_capital: cython.bint = shape in (LOWER_THEN_CAPITAL, CAPITAL, OPENING, SHOUTED)
            for row in range(offsets[use], offsets[use + 1]):
                entity = rows[row]
                x[row, SAME_SPELLING] = name_caseless[entity] == caseless[use]
                x[row, SAME_CASE] = length > 1 and ends_in_capital[entity] == has_capital
                x[row, POPULARITY], x[row, HAS_PAGE] = log(1.0 + popularity[entity]), page_ids[entity] > 0
                x[row, IS_PERSON] = is_person[entity]
                x[row, IS_LOWER_CASE], x[row, IS_SHOUTED] = shape == LOWER, shape == SHOUTED
                x[row, LENGTH] = min(length, 5)
        for passage in range(len(lefts)):
            text_length = log(min(rights[passage] - lefts[passage], 1000))
            for row in range(offsets[bounds[passage]], offsets[bounds[passage + 1]]):
                x[row, TEXT_LENGTH] = text_length


@cython.final
@cython.cclass
class WordBag:
    """Holds one passage's telling words, to compare titles and profiles with."""

    _text: UInt32s
    _idf: TermWeights
    _word_offsets: Int32s
    _words: UInt32s
    _profile_offsets: Int32s
    _profile_terms: UInt32s
    _profile_weights: Bytes
    _slots: OutInt32s
    _terms: OutUInt32s
    _filled: OutInt32s  # the slot of each term
    _count: Index
    # These go by one more than a word's index in `_terms`, so that a missing word finds a zero.
    _weights: OutDoubles
    _near: OutDoubles  # of the words around the use in hand

    def __init__(self, passages: Passages, entities: EntityTable) -> None:
        self._text, self._idf = passages.contexts.terms, passages.idf
        self._word_offsets, self._words = entities.word_offsets, entities.words
        self._profile_offsets, self._profile_terms = entities.profile_offsets, entities.profile_terms
        self._profile_weights, size, self._count = (
            entities.profile_weights,
            (passages.rights - passages.lefts).max() + 1,
            0,
        )
        self._slots, self._terms = filled(np.empty(table_size(8 * size), np.int32), -1), np.zeros(size, np.uint32)
        self._weights, self._near, self._filled = np.zeros(size), np.zeros(size), np.empty(size, np.int32)

    def add_fits(self, x: OutFloatRows, passages: Passages) -> None:
        """Adds how each candidate's title and profile fit the words around its use, and the whole passage."""
        offsets: Int64s = passages.shortlist.offsets
        rows: Int64s = passages.shortlist.entities
        starts: Int64s = passages.contexts.starts
        ends: Int64s = passages.contexts.ends
        bounds: Int64s = passages.context_features.offsets
        firsts: Int64s = passages.bounds
        lefts: Int64s = passages.lefts
        rights: Int64s = passages.rights
        passage: Index = -1
        terms: UInt32s = passages.context_features.terms
        values: Floats = passages.context_features.values
        with cython.nogil:
            for use in range(len(starts)):
                if offsets[use] == offsets[use + 1]:
                    continue
                if use >= firsts[passage + 1]:
                    while use >= firsts[passage + 1]:
                        passage += 1
                    for row in range(offsets[use], offsets[firsts[passage + 1]]):
                        first, end = self._profile_offsets[rows[row]], self._profile_offsets[rows[row] + 1]
                        prefetch_range(self._profile_terms, first, end)
                        prefetch_range(self._words, self._word_offsets[rows[row]], self._word_offsets[rows[row] + 1])
                    self._take(lefts[passage], rights[passage])
                for feature in range(bounds[use] + FIRST_WORD, bounds[use + 1]):
                    self._near[self._place_of(terms[feature])] = values[feature]
                best_near: float = 0
                best_in_text: float = 0
                for row in range(offsets[use], offsets[use + 1]):
                    self._compare_title(x, row, rows[row], starts[use], ends[use])
                    self._compare_profile(x, row, rows[row])
                    best_near = max(best_near, x[row, NEAR_COSINE])
                    best_in_text = max(best_in_text, x[row, TEXT_COSINE])
                for row in range(offsets[use], offsets[use + 1]):
                    x[row, NEAR_GAP] = x[row, NEAR_COSINE] - best_near
                    x[row, TEXT_GAP] = x[row, TEXT_COSINE] - best_in_text
                for feature in range(bounds[use] + FIRST_WORD, bounds[use + 1]):
                    self._near[self._place_of(terms[feature])] = 0

    @cython.cfunc
    @cython.nogil
    def _take(self, left: Index, right: Index) -> cython.void:
        for word in range(self._count):
            self._slots[self._filled[word]], self._weights[word + 1] = -1, 0
        count, squares = 0, 1e-9
        for token in range(left, right):
            if weight_of(self._idf, self._text[token]) >= MIN_IDF:
                slot = slot_of(self._slots, len(self._slots), self._terms, self._text[token])
                if self._slots[slot] < 0:
                    self._slots[slot], self._terms[count], self._filled[count] = count, self._text[token], slot
                    count += 1
                self._weights[self._slots[slot] + 1] += 1
        for word in range(count):
            self._weights[word + 1] = sqrt(self._weights[word + 1]) * weight_of(self._idf, self._terms[word])
            squares += self._weights[word + 1] ** 2
        for word in range(count):
            self._weights[word + 1] /= sqrt(squares)
        self._count = count

    @cython.cfunc
    @cython.inline
    @cython.nogil
    def _place_of(self, term: Term) -> Index:
        return index_of(self._slots, self._terms, term) + 1

    @cython.cfunc
    @cython.nogil
    def _compare_title(self, x: OutFloatRows, row: Index, entity: Index, start: Index, end: Index) -> cython.void:
        shared = others = total = near = in_text = 0.0
        for word in range(self._word_offsets[entity], self._word_offsets[entity + 1]):
            term = self._words[word]
            if holds(self._text, start, end, term):
                shared += 1
                continue
            others, weight = others + 1, weight_of(self._idf, term)
            if weight >= MIN_IDF:
                place, total = self._place_of(term), total + weight
                near += weight if self._near[place] > 0 else 0
                in_text += weight if place else 0
        x[row, MENTION_IN_TITLE] = min(1.0, shared / (end - start)) if end > start else 1.0
        x[row, OTHER_WORDS] = log(1 + others)
        x[row, OTHER_WORDS_NEAR], x[row, OTHER_WORDS_IN_TEXT] = near / (total + 1), in_text / (total + 1)

    @cython.cfunc
    @cython.nogil
    def _compare_profile(self, x: OutFloatRows, row: Index, entity: Index) -> cython.void:
        first, end = self._profile_offsets[entity], self._profile_offsets[entity + 1]
        near = in_text = 0.0
        for word in range(first, end):
            place = self._place_of(self._profile_terms[word])
            if place:
                near += self._profile_weights[word] * self._near[place]
                in_text += self._profile_weights[word] * self._weights[place]
        x[row, PROFILE_SIZE] = log(1 + end - first)
        x[row, NEAR_COSINE], x[row, TEXT_COSINE] = sqrt(near / WEIGHT_SCALE), sqrt(in_text / WEIGHT_SCALE)
