"""Editors link `scrapped` in articles on ships, and rightly. So no score tells that elsewhere it is just a verb."""

from dataclasses import dataclass

import numpy as np

from mentionary.arrays import Array, compiled
from mentionary.kb.aliases import AliasTable
from mentionary.kb.entities import EntityTable
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.kb.profiles import WEIGHT_SCALE
from mentionary.steps.candidate_scores import NIL_ROW
from mentionary.steps.state import LinkingState
from mentionary.text import phrases as p
from mentionary.text.contexts import SIDE_WORDS
from mentionary.text.word_weights import MIN_IDF, weight_of

# A word needs this cosine between its context and its entity's profile, if no link to the entity was spelt so, if the
# title lacks the word, or if the word is seldom linked. They were set by reading the links of unlabelled news.
_IF_NEVER_SPELT_SO, _IF_NOT_IN_TITLE, _IF_SELDOM_LINKED = 0.08, 0.03, 0.01
_ENOUGH_ARTICLES = 20
_SELDOM, _OFTEN = 0.15, 0.5  # link probabilities


@dataclass(frozen=True)
class DoubtOrdinaryWords:
    """Takes back a spotted word in lower case whose context has too little to do with its entity."""

    kb: KnowledgeBase

    def run(self, state: LinkingState) -> None:
        if not (spotted := state.spotted):
            return
        spans, rows, probabilities = spotted.spans, state.best.rows[: state.asked], spotted.link_probabilities
        is_word = (spans.ends - spans.starts == 1) & (spans.phrases.shapes == p.LOWER) & ~spotted.is_name
        uses = np.flatnonzero(is_word & (rows != NIL_ROW) & (probabilities < 1))
        if not len(uses):
            return
        (aliases, entities), terms, words = state.known, state.analysis.tokens.terms, spans.select(uses)
        rows, alias_rows = rows[uses], aliases.rows_of(words.phrases.mentions)
        is_linked_so, articles = _spellings(aliases, alias_rows, words.phrases.forms, entities.keys[rows])
        # A few links cannot show every ending of a word, but they do show its case.
        is_spelt_otherwise = ~is_linked_so & (
            (articles >= _ENOUGH_ARTICLES) | (entities.name_caseless[rows] == words.phrases.caseless)
        )
        needed = np.select(
            [
                is_spelt_otherwise,
                ~_are_in_titles(entities, rows, terms[words.starts]) & (probabilities[uses] < _OFTEN),
                probabilities[uses] < _SELDOM,
            ],
            [_IF_NEVER_SPELT_SO, _IF_NOT_IN_TITLE, _IF_SELDOM_LINKED],
        )
        own = np.flatnonzero(needed)
        fits = _fits(entities, rows[own], terms, words.starts[own], self.kb.words.idf)
        probabilities[uses[own[fits < needed[own]]]] = 0


@compiled
def _spellings(aliases: AliasTable, alias_rows: Array, forms: Array, keys: Array) -> tuple[Array, Array]:
    """Marks the uses that are spelt as some link to their entity is, and counts the articles with any such link."""
    marks, articles = np.zeros(len(keys), np.bool_), np.zeros(len(keys), np.int64)
    for use, row in enumerate(alias_rows):
        if row >= 0:
            for place in range(aliases.form_offsets[row], aliases.form_offsets[row + 1]):
                sense = aliases.sense_offsets[row] + aliases.form_senses[place]
                if aliases.senses[sense] == keys[use]:
                    marks[use] |= aliases.forms[place] == forms[use]
                    articles[use] = aliases.article_counts[sense]
    return marks, articles


@compiled
def _are_in_titles(entities: EntityTable, rows: Array, terms: Array) -> Array:
    marks = np.zeros(len(rows), np.bool_)
    for use, row in enumerate(rows):
        marks[use] = terms[use] in entities.words[entities.word_offsets[row] : entities.word_offsets[row + 1]]
    return marks


@compiled
def _fits(entities: EntityTable, rows: Array, terms: Array, places: Array, idf: Array) -> Array:
    """Returns the cosine between each entity's profile and the telling words around its place."""
    fits = np.zeros(len(rows))
    for use, row in enumerate(rows):
        own = slice(entities.profile_offsets[row], entities.profile_offsets[row + 1])
        profile, weights = entities.profile_terms[own], entities.profile_weights[own]
        product, squares = 0.0, 1e-9
        for term in terms[max(0, places[use] - SIDE_WORDS) : places[use] + SIDE_WORDS]:
            weight = weight_of(idf, term)
            if weight >= MIN_IDF and term != terms[places[use]]:
                squares += weight**2
                for word in range(len(profile)):
                    product += weight * weights[word] * (profile[word] == term)
        fits[use] = product / np.sqrt(squares) / WEIGHT_SCALE
    return fits
