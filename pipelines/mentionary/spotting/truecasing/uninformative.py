"""Case says nothing in headlines and in lower-case text. This module finds such stretches."""

import numpy as np

from mentionary.arrays import Array, compiled
from mentionary.spotting.word_statistics import CAPITAL, SEEN
from mentionary.text.analyzer import ALL_CAPITALS, CAPITALISED, LOWER_CASE, NO_CASE
from mentionary.text.tokenizer import SENTENCE

_SHOUTED_WORDS, _HEADLINE_WORDS, _LONG_HEADLINE_WORDS = 2, 2, 5
# These are shares of a word's uses that have a capital.
_SMALL_WORD, _ORDINARY_WORD, _SURE_NAME = 0.05, 0.3, 0.97
_WELL_KNOWN = 0.2  # about 40 uses


@compiled
def are_uninformative(cases: Array, gaps: Array, statistics: Array) -> Array:
    """Marks careless sentences, runs all in capitals, and runs in which ordinary words have a capital."""
    sentences, is_lower, is_inner = np.cumsum(gaps >= SENTENCE), cases == LOWER_CASE, gaps < SENTENCE
    shares = statistics[:, CAPITAL]
    has_capital, is_ordinary = ~is_lower & (cases != NO_CASE), shares < _ORDINARY_WORD
    # A phone gives the first word a capital by itself, so `Flights to london` is as careless as `flights`.
    slips = _total(sentences, is_lower & (shares > _SURE_NAME) & (statistics[:, SEEN] > _WELL_KNOWN))
    is_careless = (_total(sentences, has_capital) == 0) | (
        is_lower & (slips > _total(sentences, has_capital & is_inner))
    )
    # Runs end at a sentence, and at the words that are set here. A headline may leave one small word in lower case.
    shouts = sentences + np.cumsum(is_lower | (cases == CAPITALISED))
    headlines = sentences + np.cumsum(is_lower & (np.roll(is_lower, 1) | (shares > _SMALL_WORD)))
    is_shouted = cases == ALL_CAPITALS
    is_shouted &= (_total(shouts, is_shouted) >= _SHOUTED_WORDS) & (_total(shouts, is_shouted & is_ordinary) > 0)
    telltales = _total(headlines, has_capital & is_ordinary & is_inner)
    is_headline = has_capital & (telltales >= _HEADLINE_WORDS) & (telltales > 2 * _total(headlines, is_lower))
    # In a longer sentence, such a run is a name: `Reporters Without Borders`.
    is_headline &= _total(headlines, ~is_inner) > 0
    is_headline &= (_total(sentences, has_capital | is_lower) == _total(headlines, has_capital | is_lower)) | (
        telltales >= _LONG_HEADLINE_WORDS
    )
    return (is_careless | is_shouted | is_headline) & (cases != NO_CASE)


@compiled
def _total(runs: Array, marks: Array) -> Array:
    """Returns, for each token, the number of marks in its run."""
    totals = np.zeros(runs[-1] + 1 if len(runs) else 0, np.int64)
    for token in range(len(runs)):
        totals[runs[token]] += marks[token]
    return totals[runs]
