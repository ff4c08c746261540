"""The ranker knows these features of each candidate: its counts, its mention's model, its title and its profile."""

from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, compiled, inlined, owners
from mentionary.kb.aliases import AliasTable
from mentionary.kb.entities import EntityTable
from mentionary.kb.profiles import WEIGHT_SCALE
from mentionary.steps.passage import Passage, Shortlist
from mentionary.steps.state import LinkingState
from mentionary.text import phrases as p
from mentionary.text.context_features import FIRST_WORD, ContextFeatures
from mentionary.text.contexts import Contexts
from mentionary.text.term_tables import new_slots, slot_of
from mentionary.text.word_weights import MIN_IDF, weight_of

# fmt: off
(
    BIAS, MODEL_LOG, MODEL, HAS_MODEL,
    ARTICLES, ARTICLE_SHARE, ALL_ARTICLES, LINKS, LINK_SHARE, CANDIDATES,
    FORM_ARTICLES, FORM_SHARE, ALL_FORM_ARTICLES, CASELESS_ARTICLES, CASELESS_SHARE, ALL_CASELESS_ARTICLES,
    IS_TITLE, IS_REDIRECT, IS_BARE_TITLE, IS_SHORT_TITLE, IS_SURNAME, IS_LISTED,
    SAME_SPELLING, SAME_CASE, MENTION_IN_TITLE, OTHER_WORDS, OTHER_WORDS_NEAR, OTHER_WORDS_IN_TEXT,
    POPULARITY, HAS_PAGE, IS_PERSON, PROFILE_SIZE, NEAR_COSINE, TEXT_COSINE, NEAR_GAP, TEXT_GAP,
    IS_LOWER_CASE, IS_SHOUTED, LENGTH, TEXT_LENGTH, CUT_LEFT, CUT_RIGHT, CUT_IDF,
    ONLY_SIMILAR, PHRASE_SHARE, TITLE_SHARE, WHOLE_PHRASE, SIMILARITY_GAP, SIMILAR_TITLES,
) = range(49)
# fmt: on
FEATURES = SIMILAR_TITLES + 1

_MIN_PROBABILITY = 3e-4
_UNLINKED_ARTICLES = 0.2


def features_of(state: LinkingState, passage: Passage, idf: Array) -> Array:
    """Returns an array of (shortlist rows, FEATURES), for a passage that has its `model_probabilities`."""
    (aliases, entities), forms, shortlist = state.known, state.forms, passage.shortlist
    x = np.zeros((len(shortlist.senses), FEATURES), np.float32)
    x[:, MODEL] = passage.model_probabilities
    x[:, CUT_LEFT : CUT_IDF + 1] = forms.cuts[passage.spans[owners(shortlist.offsets)]]
    _add_similarity(x, shortlist, forms.similar[passage.spans], forms.shares[passage.spans])
    _add_counts(x, shortlist, aliases, passage.alias_rows, passage.phrases)
    _add_contexts(x, shortlist, entities, passage.contexts, passage.phrases, passage.context_features, idf)
    return x


@compiled
def _add_counts(x: Array, shortlist: Shortlist, aliases: AliasTable, alias_rows: Array, phrases: p.Phrases) -> None:
    """`x[:, MODEL]` holds the probabilities that the models gave, or -1 where there is none."""
    for use in range(len(alias_rows)):
        if alias_rows[use] < 0:
            continue
        first, end = aliases.sense_offsets[alias_rows[use]], aliases.sense_offsets[alias_rows[use] + 1]
        all_articles, all_links = aliases.article_counts[first:end].sum(), aliases.link_counts[first:end].sum()
        by_form = np.zeros((2, end - first))
        for form in range(aliases.form_offsets[alias_rows[use]], aliases.form_offsets[alias_rows[use] + 1]):
            by_form[0, aliases.form_senses[form]] += aliases.form_article_counts[form] * (
                aliases.forms[form] == phrases.forms[use]
            )
            is_spelt_so = aliases.forms[form] == phrases.caseless[use]
            by_form[1, aliases.form_senses[form]] += aliases.form_article_counts[form] * is_spelt_so
        form_totals = by_form[0].sum(), by_form[1].sum()
        count = (shortlist.senses[shortlist.offsets[use] : shortlist.offsets[use + 1]] >= 0).sum()
        for row in range(shortlist.offsets[use], shortlist.offsets[use] + count):
            sense = shortlist.senses[row]
            share = (aliases.article_counts[sense] + _UNLINKED_ARTICLES) / (all_articles + _UNLINKED_ARTICLES * count)
            x[row, BIAS], x[row, HAS_MODEL] = 1, x[row, MODEL] >= 0
            x[row, MODEL] = x[row, MODEL] if x[row, HAS_MODEL] else share
            x[row, MODEL_LOG] = np.log(max(x[row, MODEL], _MIN_PROBABILITY))
            x[row, ARTICLES], x[row, ALL_ARTICLES] = np.log1p(aliases.article_counts[sense]), np.log1p(all_articles)
            x[row, LINKS], x[row, LINK_SHARE] = (
                np.log1p(aliases.link_counts[sense]),
                aliases.link_counts[sense] / (all_links + 0.5),
            )
            x[row, ARTICLE_SHARE], x[row, CANDIDATES] = np.log(share), np.log(count)
            for kind, column in enumerate((FORM_ARTICLES, CASELESS_ARTICLES)):
                articles = by_form[kind, sense - first]
                x[row, column] = np.log1p(articles)
                x[row, column + 1] = np.log(max((articles + 0.5 * share) / (form_totals[kind] + 0.5), _MIN_PROBABILITY))
                x[row, column + 2] = np.log1p(form_totals[kind])
            for bit in range(IS_LISTED + 1 - IS_TITLE):
                x[row, IS_TITLE + bit] = aliases.name_kinds[sense] >> bit & 1


@compiled
def _add_similarity(x: Array, shortlist: Shortlist, similar: Array, shares: Array) -> None:
    for use in range(len(similar)):
        if not similar[use, 0]:
            continue
        likeness, count = shares[use, :, 0] * np.sqrt(shares[use, :, 1]), np.count_nonzero(similar[use])
        for row in range(shortlist.offsets[use], shortlist.offsets[use + 1]):
            x[row, SIMILARITY_GAP], x[row, SIMILAR_TITLES] = -likeness.max(), np.log1p(count)
            if shortlist.senses[row] < 0:
                x[row, BIAS], x[row, ONLY_SIMILAR], x[row, MODEL] = 1, 1, 0
            for rank in range(count):
                if similar[use, rank] == shortlist.keys[row]:
                    x[row, PHRASE_SHARE], x[row, TITLE_SHARE] = shares[use, rank, 0], shares[use, rank, 1]
                    x[row, WHOLE_PHRASE] = shares[use, rank, 0] > 0.999
                    x[row, SIMILARITY_GAP] += likeness[rank]


class _Bag(NamedTuple):
    """A bag holds a text's telling words. `near` marks those around the use in hand. A missing word's place is -1,
    where both arrays hold zero.
    """

    slots: Array
    terms: Array
    weights: Array
    near: Array


@compiled
def _add_contexts(
    x: Array,
    shortlist: Shortlist,
    entities: EntityTable,
    contexts: Contexts,
    phrases: p.Phrases,
    context_features: ContextFeatures,
    idf: Array,
) -> None:
    bag = _bag_of(contexts.terms, idf)
    for use in range(len(contexts.starts)):
        words = range(context_features.offsets[use] + FIRST_WORD, context_features.offsets[use + 1])
        for feature in words:
            bag.near[bag.slots[slot_of(bag.slots, bag.terms, context_features.terms[feature])]] = (
                context_features.values[feature]
            )
        mention, shape = contexts.terms[contexts.starts[use] : contexts.ends[use]], phrases.shapes[use]
        ends_in_capital = shape in (p.LOWER_THEN_CAPITAL, p.CAPITAL, p.OPENING, p.SHOUTED)
        best_near = best_in_text = 0.0
        for row in range(shortlist.offsets[use], shortlist.offsets[use + 1]):
            entity = shortlist.entities[row]
            x[row, SAME_SPELLING] = entities.name_caseless[entity] == phrases.caseless[use]
            x[row, SAME_CASE] = len(mention) > 1 and entities.ends_in_capital[entity] == ends_in_capital
            x[row, POPULARITY], x[row, HAS_PAGE] = np.log1p(entities.popularity[entity]), entities.page_ids[entity] > 0
            x[row, IS_PERSON] = entities.is_person[entity]
            x[row, IS_LOWER_CASE], x[row, IS_SHOUTED] = shape == p.LOWER, shape == p.SHOUTED
            x[row, LENGTH], x[row, TEXT_LENGTH] = min(len(mention), 5), np.log(min(len(contexts.terms), 1000))
            title = entities.words[entities.word_offsets[entity] : entities.word_offsets[entity + 1]]
            _compare_title(x[row], title, mention, bag, idf)
            _compare_profile(x[row], entities, entity, bag)
            best_near, best_in_text = max(best_near, x[row, NEAR_COSINE]), max(best_in_text, x[row, TEXT_COSINE])
        for row in range(shortlist.offsets[use], shortlist.offsets[use + 1]):
            x[row, NEAR_GAP], x[row, TEXT_GAP] = x[row, NEAR_COSINE] - best_near, x[row, TEXT_COSINE] - best_in_text
        for feature in words:
            bag.near[bag.slots[slot_of(bag.slots, bag.terms, context_features.terms[feature])]] = 0


@compiled
def _bag_of(terms: Array, idf: Array) -> _Bag:
    size, count = len(terms) + 1, 0
    bag = _Bag(new_slots(8 * size), np.empty(size, np.uint32), np.zeros(size), np.zeros(size))
    for term in terms:
        if weight_of(idf, term) >= MIN_IDF:
            slot = slot_of(bag.slots, bag.terms, term)
            if bag.slots[slot] < 0:
                bag.slots[slot], bag.terms[count] = count, term
                count += 1
            bag.weights[bag.slots[slot]] += 1
    squares = 1e-9
    for word in range(count):
        bag.weights[word] = np.sqrt(bag.weights[word]) * weight_of(idf, bag.terms[word])
        squares += bag.weights[word] ** 2
    for word in range(count):
        bag.weights[word] /= np.sqrt(squares)
    return bag


@inlined
def _compare_title(x: Array, title: Array, mention: Array, bag: _Bag, idf: Array) -> None:
    shared = others = 0
    total = near = in_text = 0.0
    for term in title:
        if term in mention:
            shared += 1
            continue
        others += 1
        if weight_of(idf, term) >= MIN_IDF:
            place, weight = bag.slots[slot_of(bag.slots, bag.terms, term)], weight_of(idf, term)
            total += weight
            near += weight * (bag.near[place] > 0)
            in_text += weight * (place >= 0)
    x[MENTION_IN_TITLE], x[OTHER_WORDS] = min(1.0, shared / len(mention)), np.log1p(others)
    x[OTHER_WORDS_NEAR], x[OTHER_WORDS_IN_TEXT] = near / (total + 1), in_text / (total + 1)


@inlined
def _compare_profile(x: Array, entities: EntityTable, entity: int, bag: _Bag) -> None:
    first, end = entities.profile_offsets[entity], entities.profile_offsets[entity + 1]
    near = in_text = 0.0
    for word in range(first, end):
        place = bag.slots[slot_of(bag.slots, bag.terms, entities.profile_terms[word])]
        near += entities.profile_weights[word] * bag.near[place]
        in_text += entities.profile_weights[word] * bag.weights[place]
    x[PROFILE_SIZE] = np.log1p(end - first)
    x[NEAR_COSINE], x[TEXT_COSINE] = np.sqrt(near / WEIGHT_SCALE), np.sqrt(in_text / WEIGHT_SCALE)
