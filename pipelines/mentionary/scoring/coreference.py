"""Short forms of names take after the longer names in the same text: `Nardelli` after `Bob Nardelli`.

The rules are set by hand, since editors hardly ever link a short form of a name that they have already linked.
"""

from bisect import bisect, insort
from collections import defaultdict
from dataclasses import dataclass
from itertools import groupby
from math import sqrt
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.scoring.kernels import short_form_loops
from mentionary.scoring.short_forms import acronym_at, initials_of
from mentionary.steps.candidate_scores import NIL_ROW, Probabilities
from mentionary.steps.state import LinkingState
from mentionary.text.analyzer import LOWER_CASE
from mentionary.text.spans import look_like_people
from mentionary.text.tokenizer import OPEN
from mentionary.text.word_weights import MIN_IDF, WordWeights

_SURNAME_ODDS, _GIVEN_NAME_ODDS = 50.0, 8.0
_TITLED_SHARE = 0.8
_ACRONYM_SHARE = 0.9
_NAMESAKE_BOOST = 8.0
_UNCLAIMED_SHARE = 0.6
_MIN_GUESS = 0.1

ShortForm = tuple[int, ...] | str  # words, or an acronym's letters


class _Name(NamedTuple):
    """A span that may be a short form, or have one."""

    span: int
    start: int
    end: int
    rank: int  # higher ones are resolved first
    is_unknown: bool
    looks_like_a_person: bool  # only an unknown name goes by its looks


class _Antecedent(NamedTuple):
    start: int
    span: int
    begins_so: bool  # whether the short form is how the name starts


@dataclass(frozen=True)
class ResolveCoreference:
    """Moves the probabilities of each short form towards those of its longer name."""

    kb: KnowledgeBase

    def run(self, state: LinkingState) -> None:
        if len(names := self._names(state)) < 2:
            return
        resolver = _Resolver(state, self.kb.words)
        # Longer names go first, so that a chain of ever shorter forms agrees. Those of one rank ignore each other.
        for _, peers in groupby(names, attrgetter("rank")):
            antecedents = [name for name in peers if resolver.follow_longer_name(name)]
            for name in antecedents:
                resolver.offer_short_forms(name)

    def _names(self, state: LinkingState) -> list[_Name]:
        tokens, spans = state.analysis.tokens, state.spans
        if len(rows := short_form_loops.may_corefer(tokens, spans, state.is_spelt_out)) < 2:
            return []
        starts, ends, is_unknown = spans.starts[rows], spans.ends[rows], ~self.kb.knows(spans.phrases.mentions[rows])
        is_new_person = is_unknown & look_like_people(tokens, starts, ends, self.kb.words.given_names)
        # `Mr Brown` is as long as `Gordon Brown`, but has to come after it.
        ranks = 2 * (ends - starts) - (is_unknown & ~is_new_person)
        order, columns = np.lexsort((starts, -ranks)), (rows, starts, ends, ranks, is_unknown, is_new_person)
        return list(map(_Name, *(column[order].tolist() for column in columns)))


class _Resolver:
    """The short forms that one text's names have offered so far."""

    def __init__(self, state: LinkingState, words: WordWeights) -> None:
        tokens = state.analysis.tokens
        self._state, self._scores = state, state.candidate_scores
        self._terms, self._cases = tokens.terms.tolist(), tokens.cases.tolist()
        is_small_word = (tokens.cases == LOWER_CASE) & (words.idf_of(tokens.terms) < MIN_IDF)
        self._opens_tail = ((tokens.gaps != OPEN) | np.roll(is_small_word, 1)).tolist()
        self._of_people: dict[ShortForm, list[_Antecedent]] = defaultdict(list)
        self._of_others: dict[ShortForm, list[_Antecedent]] = defaultdict(list)

    def follow_longer_name(self, name: _Name) -> bool:
        """Lets a name take after the one that it is short for, if any. Returns whether it can have short forms too."""
        start, words = name.start, tuple(self._terms[name.start : name.end])
        letters = acronym_at(self._state.analysis, start) if len(words) == 1 else ""
        # `Roald Dahl` is a whole name, even after `Roald Dahl Plass`.
        if (len(words) == 1 or name.is_unknown) and (person := _nearest(self._of_people.get(words), start)):
            self._blend(name, person, self._person_share(name, person))
        elif spelt_out := _nearest(self._of_others.get(letters), start):
            self._blend(name, spelt_out, _ACRONYM_SHARE * sum(self._probabilities(spelt_out).values()) ** 0.5)
        elif namesake := _nearest(self._of_others.get(words), start):
            self._lean(name, namesake)
        elif self._may_be_title_and_surname(name) and (titled := _nearest(self._of_people.get(words[1:]), start)):
            self._blend(name, titled, _TITLED_SHARE)
            return False
        return len(words) > 1 and self._cases[start] != LOWER_CASE

    def offer_short_forms(self, name: _Name) -> None:
        """Records the ends, the starts and the acronym by which later names may refer to this one."""
        entities, words = self._state.known.entities, tuple(self._terms[name.start : name.end])
        probabilities = self._scores[name.span].probabilities()
        best = max(probabilities, key=probabilities.__getitem__, default=NIL_ROW)
        is_known = best != NIL_ROW and (not name.is_unknown or probabilities[best] > _MIN_GUESS)
        is_person = name.looks_like_a_person or bool(is_known and entities.is_person[best])
        if not (is_person or is_known):
            return
        offered, antecedent = (
            self._of_people if is_person else self._of_others,
            _Antecedent(name.start, name.span, False),
        )
        for cut in range(1, self._head_length(name)):
            insort(offered[words[cut:]], antecedent)
        # What only looks like a person may be "Victoria Station", and then "Victoria" is something else.
        # And "Senator Kennedy" does not make "Senator" his name.
        if is_known and (not is_person or words[0] in entities.title_words(best)):
            for cut in range(1, len(words)):
                insort(offered[words[:cut]], _Antecedent(name.start, name.span, True))
        if is_known and len(initials := initials_of(self._state.analysis, name.start, name.end)) > 1:
            insort(self._of_others[initials], antecedent)

    def _head_length(self, name: _Name) -> int:
        """What follows a comma or a word like `of` names something else: `Dallas, Texas`, `Henry I of England`."""
        return next((at for at in range(name.start + 1, name.end) if self._opens_tail[at]), name.end) - name.start

    def _may_be_title_and_surname(self, name: _Name) -> bool:
        return (
            name.is_unknown and not name.looks_like_a_person and name.end - name.start == 2 == self._head_length(name)
        )

    def _probabilities(self, antecedent: _Antecedent) -> Probabilities:
        return self._scores[antecedent.span].probabilities()

    def _person_share(self, name: _Name, person: _Antecedent) -> float:
        """`Nardelli` is nearly sure to be the person. `France`, after `Anatole France`, is not."""
        aliases, entities = self._state.known
        if (alias_row := aliases.row_of(int(self._state.spans.phrases.mentions[name.span]))) < 0:
            return 1.0
        odds, senses = _GIVEN_NAME_ODDS if person.begins_so else _SURNAME_ODDS, aliases.sense_range(alias_row)
        if senses.stop > senses.start:
            usual = entities.row_of(int(aliases.senses[senses.start]))
            if not entities.is_person[usual] and self._probabilities(person).get(usual, 0) < 0.1:
                odds /= 1 + sqrt(aliases.article_counts[senses.start])
        return odds / (1 + odds)

    def _blend(self, name: _Name, antecedent: _Antecedent, share: float) -> None:
        scores = self._scores[name.span]
        mixed = {row: (1 - share) * probability for row, probability in scores.wiki.items()}
        for row, probability in self._probabilities(antecedent).items():
            mixed[row] = mixed.get(row, 0) + share * probability
        scores.wiki, scores.antecedent = mixed, antecedent.span if share > 0.5 else None

    def _lean(self, name: _Name, antecedent: _Antecedent) -> None:
        """`Red Sox` is likely the `Boston Red Sox`, but `New York` is not the `New York Times`: its senses decide."""
        if not (longer := self._probabilities(antecedent)):
            return
        scores = self._scores[name.span]
        best, before = max(longer, key=longer.__getitem__), max(scores.wiki, key=scores.wiki.__getitem__, default=None)
        own, unclaimed = scores.wiki.get(best, 0), 1 - sum(scores.wiki.values())
        gain = longer[best] * (_NAMESAKE_BOOST - 1) * own
        mixed = scores.wiki | {best: own + gain + longer[best] * _UNCLAIMED_SHARE * unclaimed}
        scores.wiki = {row: probability / (1 + gain) for row, probability in mixed.items()}
        if before != best == max(mixed, key=mixed.__getitem__):
            scores.antecedent = antecedent.span


def _nearest(antecedents: list[_Antecedent] | None, start: int) -> _Antecedent | None:
    """Returns the last one before a token, or else the first one after it."""
    return antecedents[max(0, bisect(antecedents, start, key=attrgetter("start")) - 1)] if antecedents else None
