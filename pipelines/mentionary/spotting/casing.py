"""Where a text's case says nothing, as in headlines and lower-case text, words take the case that is usual for them."""

from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array
from mentionary.spotting.word_statistics import CAPITAL
from mentionary.text.analyzer import ALL_CAPITALS, CAPITALISED, LOWER_CASE, NO_CASE
from mentionary.text.tokenizer import SENTENCE

_SHOUTED_WORDS, _HEADLINE_WORDS = 2, 3
_ORDINARY_WORD = 0.3  # has a capital at most so often
_SMALL_WORD = 0.05


class Casing(NamedTuple):
    """This holds, for each token, its word's statistics, the case to go by, and whether that is a guess."""

    statistics: Array
    cases: Array
    is_guessed: Array


def read_casing(statistics: Array, cases: Array, gaps: Array, ignoring_case: bool = False) -> Casing:
    """Returns the casing of a text's tokens."""
    is_guessed = np.full(len(cases), True) if ignoring_case else _uninformative(cases, gaps, statistics[:, CAPITAL])
    usual = np.where(statistics[:, CAPITAL] > 0.5, CAPITALISED, LOWER_CASE)
    return Casing(statistics, np.where(is_guessed & (cases != NO_CASE), usual, cases).astype(np.uint8), is_guessed)


def _uninformative(cases: Array, gaps: Array, capital_shares: Array) -> Array:
    """Marks sentences with no capital, runs all in capitals, and runs in which ordinary words have one."""
    sentences, is_lower = np.cumsum(gaps >= SENTENCE), cases == LOWER_CASE
    has_capital, is_ordinary = ~is_lower & (cases != NO_CASE), capital_shares < _ORDINARY_WORD
    # Runs end at a sentence, and at the words that are set here. A headline may leave one small word in lower case.
    ends_shouting, ends_headline = is_lower | (cases == CAPITALISED), is_lower & np.roll(is_lower, 1)
    ends_headline |= is_lower & (capital_shares > _SMALL_WORD)
    shouts, headlines = (sentences + np.cumsum(ends) for ends in (ends_shouting, ends_headline))
    is_shouted = cases == ALL_CAPITALS
    is_shouted &= (_total(shouts, is_shouted) >= _SHOUTED_WORDS) & (_total(shouts, is_shouted & is_ordinary) > 0)
    telltales = _total(headlines, has_capital & is_ordinary & (gaps < SENTENCE))
    is_headline = has_capital & (telltales >= _HEADLINE_WORDS) & (telltales > 2 * _total(headlines, is_lower))
    return (_total(sentences, has_capital) == 0) | is_shouted | is_headline


def _total(runs: Array, marks: Array) -> Array:
    """Returns, for each token, the number of marks in its run."""
    return np.bincount(runs, marks)[runs]
