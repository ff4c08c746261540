"""These loops weigh whether a word in lower case means its entity. `ordinary_words` is their face."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.libc.math import sqrt
from cython.cimports.mentionary.kb.profiles import WEIGHT_SCALE
from cython.cimports.mentionary.kernels.ordering import find, holds
from cython.cimports.mentionary.kernels.views import (
    Bytes,
    Doubles,
    Int32s,
    Int64s,
    Marks,
    OutDoubles,
    OutInt64s,
    OutMarks,
    TermWeights,
    UInt16s,
    UInt32s,
)
from cython.cimports.mentionary.text.contexts import SIDE_WORDS
from cython.cimports.mentionary.text.kernels.terms import weight_of
from cython.cimports.mentionary.text.phrases import LOWER
from cython.cimports.mentionary.text.word_weights import MIN_IDF

if TYPE_CHECKING:
    from mentionary.arrays import Array
    from mentionary.kb.entities import EntityTable
    from mentionary.kb.knowledge_base import KnowledgeView
    from mentionary.steps.mentions import Spotted
    from mentionary.text.phrases import Phrases

# A word needs this cosine between its context and its entity's profile, if no link to the entity was spelt so, if the
# title lacks the word, or if the word is seldom linked. They were set by reading the links of unlabelled news.
_IF_NEVER_SPELT_SO, _IF_NOT_IN_TITLE, _IF_SELDOM_LINKED = 0.08, 0.03, 0.01
_ENOUGH_ARTICLES = 20
_SELDOM, _OFTEN = 0.15, 0.5  # link probabilities


def ordinary_words(spotted: Spotted, rows: Int64s) -> Array:
    """Returns the spotted words in lower case that have a candidate, are no name, and that no user asked for."""
    starts: Int64s = spotted.spans.starts
    ends: Int64s = spotted.spans.ends
    shapes: Bytes = spotted.spans.phrases.shapes
    is_name: Marks = spotted.is_name
    probabilities: Doubles = spotted.link_probabilities
    uses: OutInt64s = np.empty(len(rows), np.int64)
    count = 0
    with cython.nogil:
        for use in range(len(rows)):
            is_word: cython.bint = ends[use] - starts[use] == 1 and shapes[use] == LOWER and not is_name[use]
            if is_word and rows[use] >= 0 and probabilities[use] < 1:
                uses[count], count = use, count + 1
    return uses.base[:count]


def are_spelt_otherwise(known: KnowledgeView, phrases: Phrases, uses: Int64s, rows: Int64s) -> Array:
    """Marks the uses that are spelt as no link to their entity is, where the links are enough to show that."""
    mentions: Int64s = phrases.mentions
    spellings: UInt32s = phrases.forms
    caseless: UInt32s = phrases.caseless
    aliases: Int64s = known.aliases.keys
    form_offsets: Int64s = known.aliases.form_offsets
    forms: UInt32s = known.aliases.forms
    form_senses: UInt16s = known.aliases.form_senses
    sense_offsets: Int64s = known.aliases.sense_offsets
    senses: Int64s = known.aliases.senses
    article_counts: Int32s = known.aliases.article_counts
    keys: Int64s = known.entities.keys
    name_caseless: UInt32s = known.entities.name_caseless
    marks: OutMarks = np.empty(len(uses), bool)
    with cython.nogil:
        for number in range(len(uses)):
            use, alias, articles = uses[number], find(aliases, mentions[uses[number]]), 0
            is_linked_so: cython.bint = False
            for form in range(form_offsets[alias] if alias >= 0 else 0, form_offsets[alias + 1] if alias >= 0 else 0):
                sense = sense_offsets[alias] + form_senses[form]
                if senses[sense] == keys[rows[use]]:
                    is_linked_so |= forms[form] == spellings[use]
                    articles = article_counts[sense]
            # A few links cannot show every ending of a word, but they do show its case.
            is_shown: cython.bint = articles >= _ENOUGH_ARTICLES or name_caseless[rows[use]] == caseless[use]
            marks[number] = is_shown and not is_linked_so
    return marks.base


def take_back_misfits(
    probabilities: OutDoubles,
    uses: Int64s,
    is_spelt_otherwise: Marks,
    rows: Int64s,
    entities: EntityTable,
    places: Int64s,
    terms: UInt32s,
    idf: TermWeights,
) -> None:
    """Zeroes the link probability of each use whose context fits its entity's profile less than it needs to."""
    word_offsets: Int64s = entities.word_offsets
    words: UInt32s = entities.words
    offsets: Int64s = entities.profile_offsets
    profile: UInt32s = entities.profile_terms
    weights: Bytes = entities.profile_weights
    with cython.nogil:
        for number in range(len(uses)):
            use, row, own = uses[number], rows[uses[number]], terms[places[uses[number]]]
            if is_spelt_otherwise[number]:
                needed = _IF_NEVER_SPELT_SO
            elif probabilities[use] < _OFTEN and not holds(words, word_offsets[row], word_offsets[row + 1], own):
                needed = _IF_NOT_IN_TITLE
            elif probabilities[use] < _SELDOM:
                needed = _IF_SELDOM_LINKED
            else:
                continue
            product, squares = 0.0, 1e-9
            for token in range(max(0, places[use] - SIDE_WORDS), min(len(terms), places[use] + SIDE_WORDS)):
                weight = weight_of(idf, terms[token])
                if weight >= MIN_IDF and terms[token] != own:
                    squares += weight**2
                    for word in range(offsets[row], offsets[row + 1]):
                        if profile[word] == terms[token]:
                            product += weight * weights[word]
            if product / sqrt(squares) / WEIGHT_SCALE < needed:
                probabilities[use] = 0
