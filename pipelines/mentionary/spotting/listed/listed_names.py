"""Each use of a user's name in raw text gets the probability that it is meant as that name, and with those bounds."""

from functools import cached_property, partial

import numpy as np

from mentionary.arrays import NO_ROWS, Array, find_all, offsets_of, spread
from mentionary.core.batch import NameUses, TokenTable
from mentionary.kb.catalogue.catalogue_layer import Catalogue
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.kb.lexicon import CERTAIN
from mentionary.learning.probabilities import sigmoid
from mentionary.spotting.link_probability import likely_phrases
from mentionary.spotting.listed.bounds import in_order, with_longer_ranges
from mentionary.spotting.listed.marks import Marks
from mentionary.spotting.listed.neighbours import Neighbours
from mentionary.spotting.listed.spellings import Logits, SpellingJudge
from mentionary.spotting.listed.surroundings import IN_MID_SENTENCE, Surroundings, word_facts
from mentionary.spotting.overlaps import best_apart
from mentionary.spotting.taught_shapes import TAUGHT_PROBABILITY
from mentionary.text.analyzer import Analysis
from mentionary.text.codes import LOWER_CASE, PUNCTUATED, WORD
from mentionary.text.memo import Memo
from mentionary.text.phrases import mention_key

# The logit of a use that labelled texts vouch for, so that only its probability of being a mention counts.
SURE_LOGIT = 20.0
_IF_NOT_COUNTED = 0.3, 0.6  # the range of what is expected of such a use before its marks are counted
# Logits, chosen on the -dev sets.
_AFTER_A_NAME, _BEFORE_A_NAME, _PUNCTUATED, _BEFORE_A_LEGAL_FORM = 4.0, 1.5, 2.0, 2.0
_A_SURNAME_AT_FIRST, _ORDINARY_ELSEWHERE = 4.0, 2.0
# The probability that a word before a name is part of the mention, if the catalogue's names have it, and if not.
_IF_A_QUALIFIER, _IF_ANY_WORD = 0.4, 0.1
_TOO_COMMON_TO_QUALIFY = 5.2
_NO_USES = NameUses(NO_ROWS, NO_ROWS, NO_ROWS, np.zeros(0), np.zeros(0))


class ListedNames:
    """Finds a catalogue's names and, once some texts mark every mention, the phrases of examples."""

    def __init__(self, kb: KnowledgeBase) -> None:
        self._analyzer, self._language = kb.analyzer, kb.build.site.language
        self._catalogue, self._overrides = kb.catalogue, kb.overrides

    def uses(self, table: TokenTable) -> NameUses:
        """Returns all the phrases of a batch that have the normal form of such a name."""
        analysis, neighbours = table.analysis, Neighbours(table.analysis)
        uses = self._of_catalogue(self._catalogue, table, neighbours) if self._catalogue else _NO_USES
        if self._overrides.count_marks:
            uses = self._with_marked(uses, analysis, neighbours)
        if not len(uses.starts):
            return uses
        is_lower = analysis.tokens.cases[uses.starts] == LOWER_CASE
        return with_longer_ranges(uses, is_lower, neighbours, partial(self._joins, analysis))

    def likely_beside(self, table: TokenTable, starts: Array, ends: Array) -> tuple[Array, Array]:
        """Returns the longest uses of a catalogue's names that are likely meant, and overlap none of some ranges."""
        assert self._catalogue
        uses = self._of_catalogue(self._catalogue, table, Neighbours(table.analysis))
        is_taken = np.zeros(len(table.documents), bool)
        is_taken[spread(starts, ends)] = True
        taken = offsets_of(is_taken)
        uses = uses.select((uses.logits > 0) & (taken[uses.starts] == taken[uses.ends]))
        chosen = best_apart(uses.starts, uses.ends, (uses.ends - uses.starts).astype(float))[0]
        return uses.starts[chosen], uses.ends[chosen]

    def _of_catalogue(self, catalogue: Catalogue, table: TokenTable, neighbours: Neighbours) -> NameUses:
        analysis = table.analysis
        starts, ends, rows, shapes = likely_phrases(analysis.tokens, catalogue.lexicon, CERTAIN)
        if not len(starts):
            return _NO_USES
        around, mentions = Surroundings(analysis, self._word_facts), catalogue.lexicon.keys[rows]
        characters = map(slice, analysis.starts[starts].tolist(), analysis.ends[ends - 1].tolist())
        by_place = np.array(list(map(self._by_spelling.__getitem__, map(analysis.text.__getitem__, characters))))
        logits = by_place[np.arange(len(starts)), places := around.places(starts)]
        _, firsts, names = np.unique(table.documents[starts] << 32 | rows, return_index=True, return_inverse=True)
        follows, is_lower = around.follow_a_name(starts), around.cases[ends - 1] == LOWER_CASE
        logits -= _AFTER_A_NAME * follows + _BEFORE_A_NAME * around.go_on_as_a_name(ends)
        logits += _BEFORE_A_LEGAL_FORM * around.precede_a_legal_form(ends) - _PUNCTUATED * (shapes == PUNCTUATED)
        logits -= _A_SURNAME_AT_FIRST * (follows[firsts][names] & ~follows & ~is_lower)
        logits -= _ORDINARY_ELSEWHERE * (
            (np.bincount(names, is_lower)[names] > 0) & ~is_lower & (places == IN_MID_SENTENCE)
        )
        if len(catalogue.usage.names.keys):
            logits += catalogue.usage.names.of(neighbours.name_keys(mentions, ends))
            logits += catalogue.usage.neighbours.of(neighbours.word_keys(starts, ends)).sum(axis=1)
        return NameUses(starts, ends, mentions, logits, np.ones(len(starts)))

    def _with_marked(self, listed: NameUses, analysis: Analysis, neighbours: Neighbours) -> NameUses:
        """A phrase that labelled texts have is a mention as often as they mark it, whichever source links it."""
        lexicon, marks = self._overrides.lexicon, self._marks
        starts, ends, rows, shapes = likely_phrases(analysis.tokens, lexicon, 0)
        names = neighbours.name_keys(lexicon.keys[rows], ends)
        is_counted = marks.have(names) & (shapes != PUNCTUATED)
        own = is_counted | (lexicon.probabilities[rows, shapes] >= TAUGHT_PROBABILITY)
        starts, ends, mentions = starts[own], ends[own], lexicon.keys[rows[own]]
        shares = marks.shares(names[own], sigmoid(listed.logits_at(starts, ends)).clip(*_IF_NOT_COUNTED))
        marked = NameUses(starts, ends, mentions, np.full(len(starts), SURE_LOGIT), shares)
        return in_order(marked, listed.select(marked.rows_at(listed.starts, listed.ends) < 0))

    def _joins(self, analysis: Analysis, keys: Array, qualifying: Array) -> Array:
        joins = np.zeros(len(keys))
        if self._catalogue and len(rows := (qualifying >= 0).nonzero()[0]):
            codes = analysis.tokens.codes[qualifying[rows]]
            terms = analysis.tokens.vocabulary[codes, WORD] & 0xFFFFFFFF
            zipfs = np.array([self._word_facts[analysis.spellings[code]][0] for code in codes.tolist()])
            expected = np.where(find_all(self._catalogue.qualifiers, terms) >= 0, _IF_A_QUALIFIER, _IF_ANY_WORD)
            learnt = self._catalogue.usage.joins.of(keys[rows])
            joins[rows] = np.maximum(expected, learnt) * (zipfs < _TOO_COMMON_TO_QUALIFY)
        return self._marks.shares(keys, joins) if self._overrides.count_marks else joins

    @cached_property
    def _by_spelling(self) -> Memo[Logits]:
        assert self._catalogue
        judge, spellings, words_of = (
            SpellingJudge(self._language),
            self._catalogue.spellings,
            self._analyzer.mention_text,
        )
        return Memo(lambda phrase: judge.logits(phrase, spellings(mention_key(words_of(phrase)))))

    @cached_property
    def _word_facts(self) -> Memo[tuple[float, bool, bool]]:
        return word_facts(self._language)

    @cached_property
    def _marks(self) -> Marks:
        return Marks(self._overrides)
