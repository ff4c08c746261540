"""This module tells names from the other mentions: concepts, numbers and dates."""

import numpy as np

from mentionary.arrays import KEY_MASK, Array, text_keys
from mentionary.kb.aliases import AliasTable
from mentionary.spotting.learned_spotter import Found
from mentionary.text import phrases as p
from mentionary.text.analyzer import NO_CASE, WORD, Analysis

_HAS_CAPITALS = np.isin(np.arange(p.SHAPES), (p.CAPITAL, p.CAPITAL_THEN_LOWER, p.LOWER_THEN_CAPITAL))
_LAST_DAYS, _NO_DAYS = text_keys(["27", "28", "29"]), text_keys(["33", "34", "37"])


def are_names(aliases: AliasTable, analysis: Analysis, found: Found) -> Array:
    """Marks the mentions that are names."""
    tokens, is_single = analysis.tokens, found.ends - found.starts == 1
    # A number has no case, and neither has a word of some scripts: there, only numbers can be told from names.
    is_number = tokens.cases == NO_CASE
    is_number[is_number] = [not analysis.spellings[code][0].isalpha() for code in tokens.codes[is_number].tolist()]
    has_capitals = _HAS_CAPITALS[found.shapes]
    is_name = has_capitals | (found.are_proper & ~(is_single & (found.shapes == p.LOWER)))
    numbers = np.diff(np.append(0, np.cumsum(is_number))[[found.starts, found.ends]], axis=0)[0]
    words = found.ends - found.starts - numbers
    maybe_dates = np.flatnonzero(is_name & (words == 1))
    first_words = found.starts[maybe_dates] + is_number[found.starts[maybe_dates]]
    is_name[maybe_dates] = ~_are_months(aliases, tokens.vocabulary[tokens.codes[first_words], WORD])
    return is_name & (words > 0)


def _are_months(aliases: AliasTable, words: Array) -> Array:
    """In any language, a month is a word that the wiki links with the last days, but with no number beyond them."""
    days, words = np.append(_LAST_DAYS, _NO_DAYS), words[:, None]
    keys = np.stack([words * p.MULTIPLIER + days, days * p.MULTIPLIER + words]) & KEY_MASK
    is_known = (aliases.rows_of(keys.ravel()) >= 0).reshape(keys.shape).max(axis=0)
    return is_known[:, : len(_LAST_DAYS)].min(axis=1) & ~is_known[:, len(_LAST_DAYS) :].max(axis=1)
