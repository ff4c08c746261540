"""What the ranker knows of each candidate: counts, its mention's model, its title and its profile."""

from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, compiled, inlined
from mentionary.kb.profiles import WEIGHT_SCALE
from mentionary.text import phrases as p
from mentionary.text.context_features import FIRST_WORD, Cues
from mentionary.text.contexts import Contexts
from mentionary.text.word_weights import MIN_IDF, new_slots, slot_of, weight_of

# fmt: off
(
    BIAS, MODEL_LOG, MODEL, HAS_MODEL,
    VOTES, VOTE_SHARE, ALL_VOTES, LINKS, LINK_SHARE, CANDIDATES,
    FORM_VOTES, FORM_SHARE, ALL_FORM_VOTES, CASELESS_VOTES, CASELESS_SHARE, ALL_CASELESS_VOTES,
    IS_TITLE, IS_REDIRECT, IS_BARE_TITLE, IS_SHORT_TITLE, IS_SURNAME, IS_LISTED,
    SAME_SPELLING, SAME_CASE, MENTION_IN_TITLE, OTHER_WORDS, OTHER_WORDS_NEAR, OTHER_WORDS_IN_TEXT,
    POPULARITY, HAS_PAGE, IS_PERSON, PROFILE_SIZE, NEAR_COSINE, TEXT_COSINE, NEAR_GAP, TEXT_GAP,
    IS_LOWER_CASE, IS_SHOUTED, LENGTH, TEXT_LENGTH, CUT_LEFT, CUT_RIGHT, CUT_IDF,
    ONLY_SIMILAR, PHRASE_SHARE, TITLE_SHARE, WHOLE_PHRASE, SIMILARITY_GAP, SIMILAR_TITLES,
) = range(49)
# fmt: on
FEATURES = SIMILAR_TITLES + 1

_MIN_CHANCE = 3e-4
_UNLINKED_VOTES = 0.2


class Senses(NamedTuple):
    """Columns of the dictionary."""

    offsets: Array
    links: Array
    votes: Array
    names: Array
    form_offsets: Array
    forms: Array
    form_senses: Array
    form_votes: Array


class Entities(NamedTuple):
    """Columns of the entities."""

    page_id: Array
    popularity: Array
    is_person: Array
    name_caseless: Array
    ends_in_capital: Array
    word_offsets: Array
    words: Array
    profile_offsets: Array
    profile: Array
    profile_weights: Array


class Shortlist(NamedTuple):
    """The candidates of use i are `offsets[i]:offsets[i + 1]`."""

    offsets: Array
    senses: Array  # rows of the dictionary's senses, or -1 for an entity that only has a similar title
    keys: Array
    entities: Array  # rows of the entities


@compiled
def add_counts(x: Array, shortlist: Shortlist, senses: Senses, entries: Array, phrases: p.Phrases) -> None:
    """`x[:, MODEL]` holds the chances that the models gave, or -1 where there is none."""
    for use in range(len(entries)):
        if entries[use] < 0:
            continue
        first, end = senses.offsets[entries[use]], senses.offsets[entries[use] + 1]
        all_votes, all_links = senses.votes[first:end].sum(), senses.links[first:end].sum()
        by_form = np.zeros((2, end - first))
        for form in range(senses.form_offsets[entries[use]], senses.form_offsets[entries[use] + 1]):
            by_form[0, senses.form_senses[form]] += senses.form_votes[form] * (senses.forms[form] == phrases.forms[use])
            is_spelt_so = senses.forms[form] == phrases.caseless[use]
            by_form[1, senses.form_senses[form]] += senses.form_votes[form] * is_spelt_so
        form_totals = by_form[0].sum(), by_form[1].sum()
        count = (shortlist.senses[shortlist.offsets[use] : shortlist.offsets[use + 1]] >= 0).sum()
        for row in range(shortlist.offsets[use], shortlist.offsets[use] + count):
            sense = shortlist.senses[row]
            share = (senses.votes[sense] + _UNLINKED_VOTES) / (all_votes + _UNLINKED_VOTES * count)
            x[row, BIAS], x[row, HAS_MODEL] = 1, x[row, MODEL] >= 0
            x[row, MODEL] = x[row, MODEL] if x[row, HAS_MODEL] else share
            x[row, MODEL_LOG] = np.log(max(x[row, MODEL], _MIN_CHANCE))
            x[row, VOTES], x[row, ALL_VOTES] = np.log1p(senses.votes[sense]), np.log1p(all_votes)
            x[row, LINKS], x[row, LINK_SHARE] = np.log1p(senses.links[sense]), senses.links[sense] / (all_links + 0.5)
            x[row, VOTE_SHARE], x[row, CANDIDATES] = np.log(share), np.log(count)
            for kind, column in enumerate((FORM_VOTES, CASELESS_VOTES)):
                votes = by_form[kind, sense - first]
                x[row, column] = np.log1p(votes)
                x[row, column + 1] = np.log(max((votes + 0.5 * share) / (form_totals[kind] + 0.5), _MIN_CHANCE))
                x[row, column + 2] = np.log1p(form_totals[kind])
            for bit in range(IS_LISTED + 1 - IS_TITLE):
                x[row, IS_TITLE + bit] = senses.names[sense] >> bit & 1


@compiled
def add_similarity(x: Array, shortlist: Shortlist, similar: Array, shares: Array) -> None:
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
    """The telling words of a text. `near` marks those around the use in hand. Both arrays end in a zero."""

    slots: Array
    terms: Array
    weights: Array
    near: Array


@compiled
def add_contexts(
    x: Array, shortlist: Shortlist, entities: Entities, contexts: Contexts, phrases: p.Phrases, cues: Cues, idf: Array
) -> None:
    bag = _bag_of(contexts.terms, idf)
    for use in range(len(contexts.starts)):
        words = range(cues.offsets[use] + FIRST_WORD, cues.offsets[use + 1])
        for cue in words:
            bag.near[_place(bag, cues.terms[cue])] = cues.values[cue]
        mention, shape = contexts.terms[contexts.starts[use] : contexts.ends[use]], phrases.shapes[use]
        ends_in_capital = shape in (p.LOWER_THEN_CAPITAL, p.CAPITAL, p.OPENING, p.SHOUTED)
        best_near = best_in_text = 0.0
        for row in range(shortlist.offsets[use], shortlist.offsets[use + 1]):
            entity = shortlist.entities[row]
            x[row, SAME_SPELLING] = entities.name_caseless[entity] == phrases.caseless[use]
            x[row, SAME_CASE] = len(mention) > 1 and entities.ends_in_capital[entity] == ends_in_capital
            x[row, POPULARITY], x[row, HAS_PAGE] = np.log1p(entities.popularity[entity]), entities.page_id[entity] > 0
            x[row, IS_PERSON] = entities.is_person[entity]
            x[row, IS_LOWER_CASE], x[row, IS_SHOUTED] = shape == p.LOWER, shape == p.SHOUTED
            x[row, LENGTH], x[row, TEXT_LENGTH] = min(len(mention), 5), np.log(min(len(contexts.terms), 1000))
            title = entities.words[entities.word_offsets[entity] : entities.word_offsets[entity + 1]]
            _compare_title(x[row], title, mention, bag, idf)
            _compare_profile(x[row], entities, entity, bag)
            best_near, best_in_text = max(best_near, x[row, NEAR_COSINE]), max(best_in_text, x[row, TEXT_COSINE])
        for row in range(shortlist.offsets[use], shortlist.offsets[use + 1]):
            x[row, NEAR_GAP], x[row, TEXT_GAP] = x[row, NEAR_COSINE] - best_near, x[row, TEXT_COSINE] - best_in_text
        for cue in words:
            bag.near[_place(bag, cues.terms[cue])] = 0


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
def _place(bag: _Bag, term: int) -> int:
    """A word that the text lacks gets -1, where the arrays hold zero."""
    place = bag.slots[term & (len(bag.slots) - 1)]
    # One test that seldom holds: whether the text has the word is a branch that cannot be predicted.
    if (place >= 0) & (bag.terms[place] != term):
        return bag.slots[slot_of(bag.slots, bag.terms, term)]
    return place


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
            place, weight = _place(bag, term), weight_of(idf, term)
            total += weight
            near += weight * (bag.near[place] > 0)
            in_text += weight * (place >= 0)
    x[MENTION_IN_TITLE], x[OTHER_WORDS] = min(1.0, shared / len(mention)), np.log1p(others)
    x[OTHER_WORDS_NEAR], x[OTHER_WORDS_IN_TEXT] = near / (total + 1), in_text / (total + 1)


@inlined
def _compare_profile(x: Array, entities: Entities, entity: int, bag: _Bag) -> None:
    first, end = entities.profile_offsets[entity], entities.profile_offsets[entity + 1]
    near = in_text = 0.0
    for word in range(first, end):
        place = _place(bag, entities.profile[word])
        near += entities.profile_weights[word] * bag.near[place]
        in_text += entities.profile_weights[word] * bag.weights[place]
    x[PROFILE_SIZE] = np.log1p(end - first)
    x[NEAR_COSINE], x[TEXT_COSINE] = np.sqrt(near / WEIGHT_SCALE), np.sqrt(in_text / WEIGHT_SCALE)
