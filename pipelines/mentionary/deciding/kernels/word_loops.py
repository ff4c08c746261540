"""Which spotted mentions are worth showing? An ordinary word has to be linked often, and to fit its context.

Editors link `scrapped` in articles on ships, and rightly. So no score tells that elsewhere it is just a verb.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.libc.math import sqrt
from cython.cimports.mentionary.core.batch import (
    ASKED,
    KEPT,
    NO_ENTITY,
    NOT_ASKED,
    OUT_OF_CONTEXT,
    SELDOM_LINKED,
    SURNAME,
    UNKNOWN_NAME,
)
from cython.cimports.mentionary.core.precedence import CATALOGUE, FIRST_OF_USERS
from cython.cimports.mentionary.kb.entities import WEIGHT_SCALE
from cython.cimports.mentionary.kernels.ordering import holds
from cython.cimports.mentionary.kernels.views import (
    Bytes,
    Doubles,
    Index,
    Int32s,
    Int64s,
    Marks,
    OutBytes,
    TermWeights,
    UInt16s,
    UInt32s,
)
from cython.cimports.mentionary.text.codes import LOWER, MIN_IDF, SIDE_WORDS
from cython.cimports.mentionary.text.kernels.terms import weight_of

if TYPE_CHECKING:
    from mentionary.arrays import Array
    from mentionary.core.batch import Batch

# A phrase that editors seldom link is a mention only if the linker is sure of it.
_MIN_PROBABILITY_OF_BOTH = 0.05
# A word needs more, the more articles have it: nothing more at the idf of a rare word, and all of this so far below.
_IF_COMMON, _FROM_RARE_TO_COMMON = 0.5, 2.5
# A word needs this cosine between its context and its entity's profile, if no link to the entity was spelt so, if the
# title lacks the word, or if the word is seldom linked. They were set by reading the links of unlabelled news.
_IF_NEVER_SPELT_SO, _IF_NOT_IN_TITLE, _IF_SELDOM_LINKED = 0.08, 0.03, 0.01
_ENOUGH_ARTICLES = 20
_SELDOM, _OFTEN = 0.15, 0.5  # link probabilities


def reasons_to_drop(batch: Batch, idf: TermWeights, rare_idf: float, weekdays: UInt32s) -> Array:
    """Returns why each mention of raw text is no link, or KEPT. The terms in `weekdays` are no names."""
    mentions, words = batch.mentions, _OrdinaryWords(batch, idf)
    roles: Bytes = mentions.roles
    is_name: Marks = mentions.is_name
    is_linked: Marks = mentions.is_linked
    link_probabilities: Doubles = mentions.link_probabilities
    scores: Doubles = mentions.scores
    answers: Int64s = mentions.best.answers
    antecedents: Int64s = mentions.antecedents
    deciders: Int64s = mentions.best.deciders
    starts: Int64s = mentions.spans.starts
    ends: Int64s = mentions.spans.ends
    terms: UInt32s = batch.tokens.terms
    is_person: Marks = batch.known.entities.is_person
    reasons: OutBytes = np.empty(len(roles), np.uint8)
    with cython.nogil:
        for row in range(len(roles)):
            is_surname: cython.bint = (
                roles[row] == SURNAME and antecedents[row] >= 0 and answers[row] >= 0 and is_person[answers[row]]
            )
            is_proper: cython.bint = is_name[row]
            floor: float = _MIN_PROBABILITY_OF_BOTH
            if ends[row] - starts[row] == 1 and deciders[row] != CATALOGUE and deciders[row] < FIRST_OF_USERS:
                is_proper = is_proper and not holds(weekdays, 0, len(weekdays), terms[starts[row]])
                commonness = min(1.0, (rare_idf - weight_of(idf, terms[starts[row]])) / _FROM_RARE_TO_COMMON)
                floor = max(floor, _IF_COMMON * commonness)
            if roles[row] != ASKED and not is_surname:
                reasons[row] = NOT_ASKED
            elif not is_linked[row]:
                reasons[row] = UNKNOWN_NAME if is_proper else NO_ENTITY
            elif is_proper or link_probabilities[row] == 1:
                reasons[row] = KEPT
            elif link_probabilities[row] * scores[row] < floor:
                reasons[row] = SELDOM_LINKED
            else:
                reasons[row] = KEPT if words.fits(row, answers[row], link_probabilities[row]) else OUT_OF_CONTEXT
    return reasons.base


@cython.final
@cython.cclass
class _OrdinaryWords:
    _idf: TermWeights
    _terms: UInt32s
    _token_offsets: Int64s
    # By mention.
    _documents: Int64s
    _starts: Int64s
    _ends: Int64s
    _shapes: Bytes
    _spellings: UInt32s
    _caseless: UInt32s
    _alias_rows: Int64s
    # Of the known aliases.
    _form_offsets: Int32s
    _forms: UInt32s
    _form_senses: UInt16s
    _sense_offsets: Int32s
    _senses: Int64s
    _article_counts: Int32s
    # Of the known entities.
    _keys: Int64s
    _name_caseless: UInt32s
    _word_offsets: Int32s
    _words: UInt32s
    _profile_offsets: Int32s
    _profile: UInt32s
    _weights: Bytes

    def __init__(self, batch: Batch, idf: TermWeights) -> None:
        mentions, (aliases, entities) = batch.mentions, batch.known
        self._idf, self._terms, self._token_offsets = idf, batch.tokens.terms, batch.tokens.offsets
        self._documents, self._alias_rows = mentions.documents, mentions.alias_rows
        self._starts, self._ends, phrases = mentions.spans
        self._shapes, self._spellings, self._caseless = phrases.shapes, phrases.forms, phrases.caseless
        self._form_offsets, self._forms, self._form_senses = aliases.form_offsets, aliases.forms, aliases.form_senses
        self._sense_offsets, self._senses, self._article_counts = (
            aliases.sense_offsets,
            aliases.senses,
            aliases.article_counts,
        )
        self._keys, self._name_caseless = entities.keys, entities.name_caseless
        self._word_offsets, self._words = entities.word_offsets, entities.words
        self._profile_offsets, self._profile = entities.profile_offsets, entities.profile_terms
        self._weights = entities.profile_weights

    @cython.cfunc
    @cython.nogil
    def fits(self, mention: Index, entity: Index, link_probability: float) -> cython.bint:
        """Tells whether a mention is no word in lower case, or has as much to do with its entity as it needs to."""
        if self._ends[mention] - self._starts[mention] != 1 or self._shapes[mention] != LOWER:
            return True
        if self._is_spelt_otherwise(mention, entity):
            return self._cosine(mention, entity) >= _IF_NEVER_SPELT_SO
        own = self._terms[self._starts[mention]]
        if link_probability < _OFTEN and not holds(
            self._words, self._word_offsets[entity], self._word_offsets[entity + 1], own
        ):
            return self._cosine(mention, entity) >= _IF_NOT_IN_TITLE
        return link_probability >= _SELDOM or self._cosine(mention, entity) >= _IF_SELDOM_LINKED

    @cython.cfunc
    @cython.nogil
    def _is_spelt_otherwise(self, mention: Index, entity: Index) -> cython.bint:
        """Tells whether no link to the entity is spelt so, where the links are enough to show that."""
        alias, articles = self._alias_rows[mention], 0
        for form in range(
            self._form_offsets[alias] if alias >= 0 else 0, self._form_offsets[alias + 1] if alias >= 0 else 0
        ):
            sense = self._sense_offsets[alias] + self._form_senses[form]
            if self._senses[sense] == self._keys[entity]:
                if self._forms[form] == self._spellings[mention]:
                    return False
                articles = self._article_counts[sense]
        # A few links cannot show every ending of a word, but they do show its case.
        return articles >= _ENOUGH_ARTICLES or self._name_caseless[entity] == self._caseless[mention]

    @cython.cfunc
    @cython.nogil
    def _cosine(self, mention: Index, entity: Index) -> float:
        place, document, product, squares = self._starts[mention], self._documents[mention], 0.0, 1e-9
        first = max(self._token_offsets[document], place - SIDE_WORDS)
        for token in range(first, min(self._token_offsets[document + 1], place + SIDE_WORDS)):
            term = self._terms[token]
            weight = weight_of(self._idf, term)
            if weight >= MIN_IDF and term != self._terms[place]:
                squares += weight**2
                for word in range(self._profile_offsets[entity], self._profile_offsets[entity + 1]):
                    if self._profile[word] == term:
                        product += weight * self._weights[word]
        return product / sqrt(squares) / WEIGHT_SCALE
