"""This module tells names from the other mentions: concepts, titles of office, numbers and dates."""

import re

import numpy as np

from mentionary.arrays import KEY_MASK, Array, offsets_of, text_keys
from mentionary.artefacts.artefact import Base
from mentionary.artefacts.basis import WORD_WEIGHTS
from mentionary.kb.aliases import ALIASES, AliasTable
from mentionary.spotting.learned_spotter import Found
from mentionary.spotting.word_statistics import CAPITAL, WORD_STATISTICS
from mentionary.text import phrases as p
from mentionary.text.analyzer import CAPITALISED, NO_CASE, WORD, Analysis, Tokens
from mentionary.text.spans import look_like_people
from mentionary.text.tokenizer import OPEN

_HAS_CAPITALS = np.isin(np.arange(p.SHAPES), (p.CAPITAL, p.CAPITAL_THEN_LOWER, p.LOWER_THEN_CAPITAL, p.SHOUTED))
_LAST_DAYS, _NO_DAYS = text_keys(["27", "28", "29"]), text_keys(["33", "34", "37"])
_USUALLY_A_NAME = 0.79  # the share of a word's uses that have a capital
_NUMBERS = re.compile(r"\d++(?:[-–/:]\d++)*+")


def are_names(base: Base, analysis: Analysis, found: Found) -> Array:
    """Marks the mentions that are names."""
    tokens, is_single = analysis.tokens, found.ends - found.starts == 1
    is_name = _HAS_CAPITALS[found.shapes] | (found.are_proper & ~(is_single & (found.shapes == p.LOWER)))
    # A sentence's first word is a name if it is one elsewhere.
    is_name |= (
        is_single & (found.shapes == p.OPENING) & tokens.spelt_like(found.starts[is_name & is_single])[found.starts]
    )
    is_number = _are_numbers(analysis)
    words = found.ends - found.starts - np.diff(offsets_of(is_number)[[found.starts, found.ends]], axis=0)[0]
    maybe_dates = np.flatnonzero(is_name & (words == 1))
    first_words = tokens.codes[found.starts[maybe_dates] + is_number[found.starts[maybe_dates]]]
    is_letter = np.array([len(analysis.spellings[code]) == 1 for code in first_words.tolist()], bool)
    is_letter &= is_single[maybe_dates] & (tokens.cases[found.starts[maybe_dates]] == CAPITALISED)
    is_name[maybe_dates] = ~(is_letter | _are_months(base[ALIASES], tokens.vocabulary[first_words, WORD]))
    return is_name & (words > 0) & ~_are_offices(base, tokens, found)


def are_scores(analysis: Analysis, found: Found) -> Array:
    """Marks runs of numbers that are not written as one, as `4 6-4` in the score `6-4 6-4` is not."""
    numbers = np.diff(offsets_of(_are_numbers(analysis))[[found.starts, found.ends]], axis=0)[0]
    is_score = (numbers == found.ends - found.starts) & (numbers > 1) & bool(analysis.text)
    for row in np.flatnonzero(is_score).tolist():
        start, end = analysis.starts[found.starts[row]], analysis.ends[found.ends[row] - 1]
        goes_back = start > 1 and _NUMBERS.fullmatch(analysis.text, start - 2, end)
        is_score[row] = goes_back or not (whole := _NUMBERS.match(analysis.text, start)) or whole.end() != end
    return is_score


def _are_numbers(analysis: Analysis) -> Array:
    """A number has no case, and neither has a word of some scripts."""
    is_number = analysis.tokens.cases == NO_CASE
    is_number[is_number] = [
        not analysis.spellings[code][0].isalpha() for code in analysis.tokens.codes[is_number].tolist()
    ]
    return is_number


def _are_offices(base: Base, tokens: Tokens, found: Found) -> Array:
    """Marks what ends in an ordinary word right before a person's name: `Finance Minister`."""
    is_office = np.zeros(len(found.starts), bool)
    rows = np.flatnonzero((found.ends[:-1] == found.starts[1:]) & (tokens.gaps[found.starts[1:]] == OPEN))
    if len(rows):
        is_person = look_like_people(
            tokens, found.starts[rows + 1], found.ends[rows + 1], base[WORD_WEIGHTS].given_names
        )
        shares = base[WORD_STATISTICS].of(tokens.vocabulary[tokens.codes[found.ends[rows] - 1]])[:, CAPITAL]
        is_office[rows] = is_person & (shares < _USUALLY_A_NAME) & (found.link_probabilities[rows] < 1)
    return is_office


def _are_months(aliases: AliasTable, words: Array) -> Array:
    """In any language, a month is a word that the wiki links with the last days, but with no number beyond them."""
    days, words = np.append(_LAST_DAYS, _NO_DAYS), words[:, None]
    keys = np.stack([words * p.MULTIPLIER + days, days * p.MULTIPLIER + words]) & KEY_MASK
    is_known = (aliases.rows_of(keys.ravel()) >= 0).reshape(keys.shape).max(axis=0)
    return is_known[:, : len(_LAST_DAYS)].min(axis=1) & ~is_known[:, len(_LAST_DAYS) :].max(axis=1)
