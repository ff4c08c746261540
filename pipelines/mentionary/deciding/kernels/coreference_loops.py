"""Short forms take after the longer names in their document: `Nardelli` after `Bob Nardelli`.

The rules are set by hand, since editors hardly ever link a short form of a name that they have already linked.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.libc.math import sqrt
from cython.cimports.mentionary.core.batch import EVIDENCE, INHERITED
from cython.cimports.mentionary.core.precedence import CATALOGUE, FIRST_OF_USERS, WIKI, WITHDRAWN
from cython.cimports.mentionary.deciding.kernels.mixing_loops import Mixer
from cython.cimports.mentionary.kb.entities import NIL_ROW
from cython.cimports.mentionary.kernels.ordering import find, holds, lower_bound, slot_of_key
from cython.cimports.mentionary.kernels.views import (
    Bytes,
    Index,
    Int32s,
    Int64Rows,
    Int64s,
    Key,
    Marks,
    OutBytes,
    OutDoubleRows,
    OutDoubles,
    OutInt64Rows,
    OutInt64s,
    TermWeights,
    UInt32s,
    filled,
)
from cython.cimports.mentionary.text.codes import CASE, CASELESS, LOWER, LOWER_CASE, MIN_IDF, OPEN
from cython.cimports.mentionary.text.kernels.terms import (
    extended,
    initials_of,
    looks_like_a_person,
    table_size,
    weight_of,
)

if TYPE_CHECKING:
    from mentionary.arrays import Array
    from mentionary.core.batch import Batch, MentionTable
    from mentionary.text.word_weights import WordWeights

_MAX_NAME_WORDS = 8
_SURNAME_ODDS, _GIVEN_NAME_ODDS = 50.0, 8.0
_TITLED_SHARE, _ACRONYM_SHARE, _NAMESAKE_SHARE = 0.8, 0.9, 0.9
_PART_BOOST, _UNCLAIMED_SHARE = 8.0, 0.6
_MIN_GUESS = 0.1
_OFFERS_TRIED = 32  # to each side
# The part of a name that it offers as a short form.
_END, _START, _INITIALS = range(3)
# What is known of a name, as bits.
_LOOKS_LIKE_A_PERSON, _HAS_HONORIFIC, _OFFERS, _IS_PERSON, _HAS_ENTITY, _STARTS_AS_ITS_TITLE = 1, 2, 4, 8, 16, 32
# The antecedents that a short form asks for.
_PEOPLE, _POSSIBLE_PEOPLE, _OTHERS, _ANY = range(4)


def namesakes(mentions: MentionTable) -> Array:
    """Returns, for each mention, the first of its document that is spelt alike but for case, and is as much a name."""
    documents: Int64s = mentions.documents
    caseless: UInt32s = mentions.spans.phrases.caseless
    keys: Int64s = mentions.spans.phrases.mentions
    is_name: Marks = mentions.is_name
    table: OutInt64s = np.zeros(table_size(len(documents)), np.int64)
    firsts: OutInt64s = np.empty(len(table), np.int64)
    found: OutInt64s = np.empty(len(documents), np.int64)
    with cython.nogil:
        for mention in range(len(documents)):
            key: Key = extended(extended(2 * documents[mention] + is_name[mention], keys[mention]), caseless[mention])
            slot = slot_of_key(table, key)
            if not table[slot]:
                table[slot], firsts[slot] = key, mention
            found[mention] = firsts[slot] if keys[mention] else mention
    return found.base


@cython.final
@cython.cclass
class Coreference:
    """Fills in the columns of the phase `resolve`, which start out as those of mentions that take after nothing."""

    _mixer: Mixer
    _inherits: cython.bint
    _codes: Int32s
    _gaps: Bytes
    _vocabulary: Int64Rows
    _terms: UInt32s
    _letters: Int64s
    _idf: TermWeights
    # By mention.
    _documents: Int64s
    _starts: Int64s
    _ends: Int64s
    _is_known: Marks
    _is_name: Marks
    _alias_rows: Int64s
    _long_forms: Int64s
    _namesakes: Int64s
    _full_names: OutInt64s
    _antecedents: OutInt64s
    _own_shares: OutDoubles
    _inherited: OutInt64Rows
    _inherited_probabilities: OutDoubleRows
    _ranks: OutBytes  # higher ones are resolved first; 0 is no name
    _facts: OutBytes
    _answers: OutInt64s
    _tops: OutDoubles  # the probability of the answer, or -1 where a user has decided
    _vote_keys: OutInt64s  # a hash table of pairs of a name and an answer
    _votes: OutDoubles
    _surest: OutInt64s  # by first namesake: the surest use with the answer that has the most votes
    # Sorted by key, and then by start.
    _offer_keys: Int64s
    _offer_starts: Int64s
    _offer_mentions: Int64s
    _offer_parts: Int64s
    # Of the known aliases and entities.
    _sense_offsets: Int32s
    _senses: Int64s
    _articles: Int32s
    _entities: Int64s
    _is_person: Marks
    _word_offsets: Int32s
    _words: UInt32s

    def __init__(
        self, batch: Batch, is_known: Marks, words: WordWeights, honorifics: Int64s, inherits: cython.bint
    ) -> None:
        tokens, mentions, (aliases, entities) = batch.tokens, batch.mentions, batch.known
        self._mixer, self._inherits, self._idf = Mixer(mentions, batch.candidates), inherits, words.idf
        self._codes, self._gaps, self._vocabulary = tokens.analysis.tokens
        self._terms, self._letters, self._documents = tokens.terms, tokens.letters, mentions.documents
        self._starts, self._ends, self._is_known = mentions.spans.starts, mentions.spans.ends, is_known
        self._is_name, self._alias_rows = mentions.is_name, aliases.rows_of(mentions.spans.phrases.mentions)
        self._long_forms, self._namesakes = mentions.long_forms, mentions.namesakes
        self._full_names, self._antecedents, self._own_shares = (
            mentions.full_names,
            mentions.antecedents,
            mentions.own_shares,
        )
        self._inherited, self._inherited_probabilities = mentions.inherited, mentions.inherited_probabilities
        self._sense_offsets, self._senses, self._articles = (
            aliases.sense_offsets,
            aliases.senses,
            aliases.article_counts,
        )
        self._entities, self._is_person = entities.keys, entities.is_person
        self._word_offsets, self._words = entities.word_offsets, entities.words
        size = len(self._starts)
        self._ranks, self._facts = np.zeros(size, np.uint8), np.zeros(size, np.uint8)
        self._answers, self._tops = np.empty(size, np.int64), np.empty(size)
        self._vote_keys, self._votes = np.zeros(table_size(size), np.int64), np.zeros(table_size(size))
        self._surest = filled(np.empty(size, np.int64), -1)
        offers = self._offers(
            mentions.spans.starts.argsort(kind="stable"), self._rank(mentions, words.given_names, honorifics)
        )
        offers = offers.take(offers[0].argsort(kind="stable"), axis=1)
        self._offer_keys, self._offer_starts, self._offer_mentions, self._offer_parts = offers

    def follow_names(self) -> None:
        """Longer names go first, so that a chain of ever shorter forms agrees."""
        with cython.nogil:
            for rank in range(2 * _MAX_NAME_WORDS, 0, -1):
                for mention in range(len(self._ranks)):
                    if self._ranks[mention] == rank:
                        self._follow_longer_name(mention)
                        self._vote(mention)
                for mention in range(len(self._ranks)):
                    if self._ranks[mention] == rank:
                        self._find_surest(mention)
                for mention in range(len(self._ranks)):
                    if self._ranks[mention] == rank:
                        self._follow_namesake(mention)
                        self._judge(mention)

    def follow_definitions(self, batch: Batch) -> None:
        """Gives an abbreviation the candidates of its long form. It keeps those of its own that fit those words."""
        offsets: Int64s = batch.candidates.offsets
        rows: Int64s = batch.candidates.entities
        sources: Bytes = batch.candidates.sources
        claims: OutDoubles = batch.candidates.probabilities
        is_spelt_out: Marks = batch.mentions.is_spelt_out
        profile_offsets: Int32s = batch.known.entities.profile_offsets
        profile: UInt32s = batch.known.entities.profile_terms
        with cython.nogil:
            for mention in range(len(self._starts)):
                long = self._long_forms[mention]
                if long < 0 or long == mention:
                    continue
                self._full_names[mention] = long
                self._mixer.mix(mention)
                is_listed: cython.bint = is_spelt_out[mention] and self._mixer.decider == CATALOGUE
                self._mixer.mix(long)
                if is_listed and self._mixer.decider == CATALOGUE:  # it was matched as the whole mention before it
                    continue
                unclaimed = max(0.0, 1 - self._mixer.total())
                self._take_after(mention, long if unclaimed < 0.5 else -1, unclaimed, 1)
                for row in range(offsets[mention], offsets[mention + 1]):
                    if sources[row] == WIKI and not self._has_words_of(rows[row], long, profile_offsets, profile):
                        claims[row] = WITHDRAWN

    @cython.cfunc
    def _rank(self, mentions: MentionTable, given_names: Int64s, honorifics: Int64s) -> Index:
        """Returns the number of words in all names."""
        shapes: Bytes = mentions.spans.phrases.shapes
        roles: Bytes = mentions.roles
        words: Index = 0
        with cython.nogil:
            for mention in range(len(shapes)):
                start, end = self._starts[mention], self._ends[mention]
                if not 0 < end - start <= _MAX_NAME_WORDS or shapes[mention] == LOWER or roles[mention] == EVIDENCE:
                    continue
                is_whole: cython.bint = self._is_known[mention]
                if end - start > 1 and find(honorifics, self._vocabulary[self._codes[start], CASELESS]) >= 0:
                    self._facts[mention], is_whole = _HAS_HONORIFIC, False
                elif looks_like_a_person(self._codes, self._gaps, self._vocabulary, start, end, given_names):
                    self._facts[mention], is_whole = _LOOKS_LIKE_A_PERSON, True
                # `Mr Brown` is as long as `Gordon Brown`, but has to come after it.
                self._ranks[mention], words = 2 * (end - start) - 1 + is_whole, words + end - start
        return words

    @cython.cfunc
    def _offers(self, order: Int64s, words: Index) -> Array:
        """Returns the key, the start, the mention and the part of each short form that a name may have."""
        found: OutInt64Rows = np.empty((4, 2 * words), np.int64)
        count: Index = 0
        with cython.nogil:
            for number in range(len(order)):
                mention, start, end = order[number], self._starts[order[number]], self._ends[order[number]]
                if self._ranks[mention] <= 2 or self._vocabulary[self._codes[start], CASE] == LOWER_CASE:
                    continue
                first, head = count, self._head_end(mention)
                # The `Enron scandal` is not called `Enron`.
                is_a_kind: cython.bint = self._vocabulary[self._codes[end - 1], CASE] == LOWER_CASE
                for cut in range(start + 1, end):
                    if not is_a_kind:
                        found[0, count], found[3, count], count = self._key(mention, start, cut), _START, count + 1
                    if cut < head:
                        found[0, count], found[3, count], count = self._key(mention, cut, end), _END, count + 1
                if self._initials(mention):
                    found[0, count], found[3, count], count = self._initials(mention), _INITIALS, count + 1
                for offer in range(first, count):
                    found[1, offer], found[2, offer] = start, mention
                self._facts[mention] |= _OFFERS
        return found.base[:, :count]

    @cython.cfunc
    @cython.nogil
    def _follow_longer_name(self, mention: Index) -> cython.void:
        if self._inherits and self._long_forms[mention] >= 0:
            return
        start, end, facts = self._starts[mention], self._ends[mention], self._facts[mention]
        words, rest = self._key(mention, start, end), self._key(mention, start + 1, end)
        letters = self._initials(mention) if end == start + 1 else 0
        # An antecedent outranks a title of the same spelling: `Mr Kennedy` is no wrestler after `Charles Kennedy`.
        if facts & _HAS_HONORIFIC and self._follow_titled(mention, self._nearest(rest, mention, _POSSIBLE_PEOPLE), 1):
            return
        # `Roald Dahl` is a whole name, even after `Roald Dahl Plass`.
        offer = self._nearest(words, mention, _PEOPLE) if end == start + 1 or not self._is_known[mention] else -1
        if offer >= 0:
            self._blend(mention, offer, self._person_share(mention, offer))
            return
        offer = self._nearest(letters, mention, _OTHERS)
        if offer >= 0:
            self._mixer.mix(self._offer_mentions[offer])
            self._blend(mention, offer, _ACRONYM_SHARE * sqrt(self._mixer.total()))
            return
        offer = self._nearest(words, mention, _OTHERS)
        if offer >= 0:
            self._lean(mention, self._offer_mentions[offer])
            return
        is_strange: cython.bint = not (self._is_known[mention] or facts & _LOOKS_LIKE_A_PERSON)
        may_have_title: cython.bint = is_strange and end == start + 2 == self._head_end(mention)  # `Senator Kennedy`
        if may_have_title and self._follow_titled(mention, self._nearest(rest, mention, _PEOPLE), _TITLED_SHARE):
            return
        offer = self._nearest(letters, mention, _ANY)
        offer = offer if offer >= 0 else self._nearest(words, mention, _ANY)
        self._full_names[mention] = self._offer_mentions[offer] if offer >= 0 else -1

    @cython.cfunc
    @cython.nogil
    def _follow_titled(self, mention: Index, offer: Index, share: float) -> cython.bint:
        if offer >= 0:
            self._blend(mention, offer, share)
            self._facts[mention] &= ~_OFFERS
        return offer >= 0

    @cython.cfunc
    @cython.nogil
    def _vote(self, mention: Index) -> cython.void:
        self._mixer.mix(mention)
        self._answers[mention], self._tops[mention] = self._mixer.answer(self._mixer.best), 0
        if self._mixer.decider >= FIRST_OF_USERS:
            self._tops[mention] = -1
        elif self._mixer.best >= 0:
            self._tops[mention] = self._mixer.probabilities[self._mixer.best]
            self._votes[self._ballot(mention)] += self._tops[mention]

    @cython.cfunc
    @cython.nogil
    def _find_surest(self, mention: Index) -> cython.void:
        first, votes = self._namesakes[mention], self._votes[self._ballot(mention)]
        other = self._surest[first]
        lead = votes - self._votes[self._ballot(other)] if other >= 0 else 1.0
        if self._tops[mention] > 0 and (lead > 0 or (lead == 0 and self._tops[mention] > self._tops[other])):
            self._surest[first] = mention

    @cython.cfunc
    @cython.nogil
    def _ballot(self, mention: Index) -> Index:
        key: Key = (self._namesakes[mention] + 1 << 32) + self._answers[mention] + 1
        slot = slot_of_key(self._vote_keys, key)
        self._vote_keys[slot] = key
        return slot

    @cython.cfunc
    @cython.nogil
    def _follow_namesake(self, mention: Index) -> cython.void:
        """A name means one thing in a text, unless the words around a use leave little doubt of another."""
        surest = self._surest[self._namesakes[mention]]
        is_open: cython.bint = (
            self._is_name[mention] and self._antecedents[mention] < 0 and 0 <= self._tops[mention] <= 0.5
        )
        if is_open and surest >= 0 and self._answers[surest] != self._answers[mention]:
            self._mixer.mix(surest)
            self._take_after(mention, surest, 1 - _NAMESAKE_SHARE, _NAMESAKE_SHARE)

    @cython.cfunc
    @cython.nogil
    def _judge(self, mention: Index) -> cython.void:
        """Records what kind of antecedent a name is. Only an unknown one goes by its looks."""
        if not self._facts[mention] & _OFFERS:
            return
        self._mixer.mix(mention)
        best = self._mixer.answer(self._mixer.best)
        if self._facts[mention] & _LOOKS_LIKE_A_PERSON and not self._is_known[mention]:
            self._facts[mention] |= _IS_PERSON
        if best != NIL_ROW and (self._is_known[mention] or self._mixer.probabilities[self._mixer.best] > _MIN_GUESS):
            self._facts[mention] |= _HAS_ENTITY | (_IS_PERSON if self._is_person[best] else 0)
            if holds(
                self._words, self._word_offsets[best], self._word_offsets[best + 1], self._terms[self._starts[mention]]
            ):
                self._facts[mention] |= _STARTS_AS_ITS_TITLE

    @cython.cfunc
    @cython.nogil
    def _nearest(self, key: Key, mention: Index, wanted: Index) -> Index:
        """Returns the last offer of a short form before a mention, or else the first after it, or -1."""
        first = lower_bound(self._offer_keys, 0, len(self._offer_keys), key)
        if not key or first == len(self._offer_keys) or self._offer_keys[first] != key:
            return -1
        end = lower_bound(self._offer_keys, first, len(self._offer_keys), key + 1)
        after = lower_bound(self._offer_starts, first, end, self._starts[mention] + 1)
        for offer in range(after - 1, max(first, after - _OFFERS_TRIED) - 1, -1):
            if self._suits(offer, mention, wanted):
                return offer
        for offer in range(after, min(end, after + _OFFERS_TRIED)):
            if self._suits(offer, mention, wanted):
                return offer
        return -1

    @cython.cfunc
    @cython.nogil
    def _suits(self, offer: Index, mention: Index, wanted: Index) -> cython.bint:
        facts, part = self._facts[self._offer_mentions[offer]], self._offer_parts[offer]
        if not facts & _OFFERS or self._ranks[self._offer_mentions[offer]] <= self._ranks[mention]:
            return False
        if wanted == _ANY:
            return True
        if wanted == _OTHERS:
            return facts & _HAS_ENTITY != 0 and (part == _INITIALS or not facts & _IS_PERSON)
        if part == _START:
            # What only looks like a person may be "Victoria Station", and "Senator Kennedy" is not called "Senator".
            return facts & _IS_PERSON != 0 and facts & _STARTS_AS_ITS_TITLE != 0
        may_be_one: cython.bint = facts & (_LOOKS_LIKE_A_PERSON | _HAS_HONORIFIC) != 0 or not facts & _HAS_ENTITY
        return facts & _IS_PERSON != 0 or (wanted == _POSSIBLE_PEOPLE and may_be_one)

    @cython.cfunc
    @cython.nogil
    def _person_share(self, mention: Index, offer: Index) -> float:
        """`Nardelli` is nearly sure to be the person. `France`, after `Anatole France`, is not."""
        alias = self._alias_rows[mention]
        if alias < 0:
            return 1
        odds = _GIVEN_NAME_ODDS if self._offer_parts[offer] == _START else _SURNAME_ODDS
        sense = self._sense_offsets[alias]
        if sense < self._sense_offsets[alias + 1]:
            usual = find(self._entities, self._senses[sense])
            self._mixer.mix(self._offer_mentions[offer])
            if not self._is_person[usual] and self._mixer.probability_of(usual) < _MIN_GUESS:
                odds /= 1 + sqrt(self._articles[sense])
        return odds / (1 + odds)

    @cython.cfunc
    @cython.nogil
    def _blend(self, mention: Index, offer: Index, share: float) -> cython.void:
        longer = self._full_names[mention] = self._offer_mentions[offer]
        self._mixer.mix(longer)
        self._take_after(mention, longer if share > 0.5 else -1, 1 - share, share)

    @cython.cfunc
    @cython.nogil
    def _take_after(self, mention: Index, antecedent: Index, own_share: float, share: float) -> cython.void:
        """Gives a mention a share of the likeliest answers that are in the mixer, which this uses up."""
        if not self._inherits:
            return
        self._antecedents[mention], self._own_shares[mention] = antecedent, own_share
        for rank in range(INHERITED):
            best: Index = -1
            for place in range(self._mixer.count):
                if self._mixer.probabilities[place] > (self._mixer.probabilities[best] if best >= 0 else 0):
                    best = place
            self._inherited[mention, rank] = self._mixer.candidates[best] if best >= 0 else -1
            if best >= 0:
                self._inherited_probabilities[mention, rank] = share * self._mixer.probabilities[best]
                self._mixer.probabilities[best] = 0

    @cython.cfunc
    @cython.nogil
    def _lean(self, mention: Index, longer: Index) -> cython.void:
        """`Red Sox` is likely the `Boston Red Sox`, but `New York` is not the `New York Times`: its senses decide."""
        self._full_names[mention] = longer
        self._mixer.mix(longer)
        if not self._inherits or self._mixer.best < 0:
            return
        candidate, answer = self._mixer.candidates[self._mixer.best], self._mixer.answer(self._mixer.best)
        probability = self._mixer.probabilities[self._mixer.best]
        self._mixer.mix(mention)
        before, unclaimed = self._mixer.answer(self._mixer.best), max(0.0, 1 - self._mixer.total())
        gain = probability * (_PART_BOOST - 1) * self._mixer.probability_of(answer)
        self._own_shares[mention], self._inherited[mention, 0] = 1 / (1 + gain), candidate
        self._inherited_probabilities[mention, 0] = (gain + probability * _UNCLAIMED_SHARE * unclaimed) / (1 + gain)
        self._mixer.mix(mention)
        if before != answer == self._mixer.answer(self._mixer.best):
            self._antecedents[mention] = longer

    @cython.cfunc
    @cython.nogil
    def _has_words_of(self, entity: Index, long: Index, profile_offsets: Int32s, profile: UInt32s) -> cython.bint:
        """Tells whether an entity's title and profile have most of a long form's telling words."""
        words = shared = 0
        for token in range(self._starts[long], self._ends[long]):
            term = self._terms[token]
            if weight_of(self._idf, term) >= MIN_IDF and not holds(self._terms, self._starts[long], token, term):
                is_in_title = holds(self._words, self._word_offsets[entity], self._word_offsets[entity + 1], term)
                words += 1
                shared += is_in_title or holds(profile, profile_offsets[entity], profile_offsets[entity + 1], term)
        return 2 * shared > words

    @cython.cfunc
    @cython.nogil
    def _head_end(self, mention: Index) -> Index:
        """What follows a comma or a word like `of` names something else: `Dallas, Texas`, `Henry I of England`."""
        for token in range(self._starts[mention] + 1, self._ends[mention]):
            is_lower: cython.bint = self._vocabulary[self._codes[token - 1], CASE] == LOWER_CASE
            if self._gaps[token] != OPEN or (is_lower and weight_of(self._idf, self._terms[token - 1]) < MIN_IDF):
                return token
        return self._ends[mention]

    @cython.cfunc
    @cython.nogil
    def _key(self, mention: Index, start: Index, end: Index) -> Key:
        key: Key = self._documents[mention] + 1
        for token in range(start, end):
            key = extended(key, self._terms[token])
        return key >> 1

    @cython.cfunc
    @cython.nogil
    def _initials(self, mention: Index) -> Key:
        key = initials_of(self._codes, self._vocabulary, self._letters, self._starts[mention], self._ends[mention])
        return extended(key, 2 * self._documents[mention]) >> 1 if key else 0
