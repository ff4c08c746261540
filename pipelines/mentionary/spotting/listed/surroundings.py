"""What stands around a phrase: more capitals, which make it part of a longer name, or a legal form."""

from functools import cached_property

import numpy as np

from mentionary.arrays import Array, pick
from mentionary.text.analyzer import Analysis
from mentionary.text.codes import ALL_CAPITALS, CAPITALISED, LOWER_CASE, OPEN, SENTENCE
from mentionary.text.languages.frequencies import SMALL_WORD, zipf_in
from mentionary.text.languages.naming import naming_of
from mentionary.text.memo import Memo

IN_MID_SENTENCE, OPENING_A_SENTENCE, WHATEVER_ITS_CASE, AFTER_A_SIGIL = range(4)
# On the Zipf scale. A capital says nothing on a word this common where it opens a sentence, in a headline, or anywhere.
_OPENER, _HEADLINE_WORD, _NEVER_IN_A_NAME = 4.8, 4.5, 6.2


def word_facts(language: str) -> Memo[tuple[float, bool, bool]]:
    """Returns how common each spelling is, whether it is a legal form, and whether it is a day or a month."""
    zipf, naming = zipf_in(language), naming_of(language)
    return Memo(lambda word: (zipf(word), naming.is_legal_form(word), word.lower() in naming.calendar))


class Surroundings:
    """Describes token ranges of one analysis."""

    def __init__(self, analysis: Analysis, facts: Memo[tuple[float, bool, bool]]) -> None:
        self._analysis, tokens = analysis, analysis.tokens
        by_token = np.array(list(map(facts.__getitem__, analysis.spellings))).reshape(-1, 3)[tokens.codes]
        self.zipfs, self._is_legal_form, self._is_date = by_token[:, 0], by_token[:, 1] > 0, by_token[:, 2] > 0
        self.cases, self._gaps = tokens.cases, np.append(tokens.gaps, SENTENCE)
        self._has_capital, self._is_opening = np.isin(self.cases, (CAPITALISED, ALL_CAPITALS)), tokens.gaps >= SENTENCE

    def places(self, starts: Array) -> Array:
        """Returns the kind of place that each range is in, which is what its case can be trusted to say."""
        places = np.where(self._is_caseless[starts], WHATEVER_ITS_CASE, self._is_opening[starts] * OPENING_A_SENTENCE)
        if "$" in (text := self._analysis.text):
            before = (text[start - 1 : start] for start in self._analysis.starts[starts].tolist())
            places[[each == "$" for each in before]] = AFTER_A_SIGIL
        return places

    @cached_property
    def name_words(self) -> Array:
        """Marks the tokens whose capital shows that they are in a name."""
        is_telling = self.zipfs < np.where(self._is_opening, _OPENER, _NEVER_IN_A_NAME)
        return self._has_capital & is_telling & ~self._is_caseless & ~self._is_date

    def follow_a_name(self, starts: Array) -> Array:
        """Marks such ranges as `Blair` in `Tony Blair`."""
        return pick(self.name_words, starts - 1) & (self._gaps[starts] == OPEN) & self._has_capital[starts]

    def go_on_as_a_name(self, ends: Array) -> Array:
        """Marks such ranges as `Tony` in `Tony Blair`."""
        is_next = np.append(self.name_words & ~self._is_legal_form, False)[ends]
        return is_next & (self._gaps[ends] == OPEN) & self._has_capital[ends - 1]

    def precede_a_legal_form(self, ends: Array) -> Array:
        """Marks such ranges as `Acme` in `Acme, Inc.`"""
        is_next = np.append(self._is_legal_form & self._has_capital, False)[ends]
        return is_next & (self._gaps[ends] < SENTENCE) & self._has_capital[ends - 1]

    @cached_property
    def plain_words(self) -> Array:
        """Marks the tokens that say something, and are in no name by their case."""
        return (self.zipfs < SMALL_WORD) & (self.cases == LOWER_CASE)

    @cached_property
    def _is_caseless(self) -> Array:
        """Marks the tokens of a sentence with no capital, or with capitals on all that says something."""
        sentences = np.cumsum(self._is_opening) - 1
        capitals, lower, everyday = (
            np.bincount(sentences, marks)
            for marks in (
                self._has_capital,
                self.plain_words,
                self._has_capital & ~self._is_opening & (self.zipfs > _HEADLINE_WORD),
            )
        )
        return ((capitals == 0) | ((lower == 0) & (everyday >= 2)))[sentences]
