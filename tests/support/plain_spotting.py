"""Spotting in plain Python and NumPy, which its compiled loops have to agree with."""

import numpy as np

from mentionary.arrays import KEY_MASK, Array, find_all, offsets_of, text_keys
from mentionary.artefacts.artefact import Base
from mentionary.artefacts.basis import WORD_WEIGHTS
from mentionary.kb.aliases import ALIASES, AliasTable
from mentionary.kb.lexicon import Lexicon
from mentionary.reading import case_features as c
from mentionary.spotting import proposal_features as f
from mentionary.spotting import word_columns as h
from mentionary.spotting.learned_spotter import Found
from mentionary.spotting.proposal_features import Proposals
from mentionary.spotting.word_columns import CAPITAL, SEEN
from mentionary.spotting.word_statistics import WORD_STATISTICS
from mentionary.text import phrases as p
from mentionary.text.analyzer import Analysis, Tokens
from mentionary.text.codes import (
    ALL_CAPITALS,
    CAPITAL_THEN_LOWER,
    CAPITALISED,
    CASE,
    LOWER,
    LOWER_CASE,
    LOWER_THEN_CAPITAL,
    MULTIPLIER,
    NO_CASE,
    OPEN,
    OPENING,
    PUNCTUATED,
    SENTENCE,
    SHAPES,
    SHOUTED,
    WORD,
)
from mentionary.text.codes import CAPITAL as CAPITAL_SHAPE
from mentionary.text.spans import look_like_people

_SHOUTED_WORDS, _HEADLINE_WORDS, _LONG_HEADLINE_WORDS = 2, 2, 5
_SMALL_WORD, _ORDINARY_WORD, _SURE_NAME, _WELL_KNOWN, _USUALLY_A_NAME = 0.05, 0.3, 0.97, 0.2, 0.79
_HAS_CAPITALS = np.isin(np.arange(SHAPES), (CAPITAL_SHAPE, CAPITAL_THEN_LOWER, LOWER_THEN_CAPITAL, SHOUTED))
_LAST_DAYS, _NO_DAYS = text_keys(["27", "28", "29"]), text_keys(["33", "34", "37"])


def known_phrases(tokens, keys):
    """The row and the shape of each known phrase, by its token range, in order."""
    ranges = [
        (start, end)
        for start in range(len(tokens.codes))
        for end in range(start + 1, min(start + p.MAX_MENTION_WORDS, len(tokens.codes)) + 1)
        if (tokens.gaps[start + 1 : end] < SENTENCE).all()
    ]
    phrases = p.describe(tokens, *np.array(ranges).T)
    found = zip(ranges, find_all(keys, phrases.mentions).tolist(), phrases.shapes.tolist(), strict=True)
    return {own: (row, shape) for own, row, shape in found if row >= 0}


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


def _total(runs, marks):
    return np.bincount(runs, marks)[runs]


def are_names(base: Base, analysis: Analysis, found: Found) -> Array:
    """Marks the mentions that are names."""
    tokens, is_single = analysis.tokens, found.ends - found.starts == 1
    is_name = _HAS_CAPITALS[found.shapes] | (found.are_proper & ~(is_single & (found.shapes == LOWER)))
    # A sentence's first word is a name if it is one elsewhere.
    is_name |= (
        is_single
        & (found.shapes == OPENING)
        & np.isin(tokens.codes[found.starts], tokens.codes[found.starts[is_name & is_single]])
    )
    is_number = _are_numbers(analysis)
    words = found.ends - found.starts - np.diff(offsets_of(is_number)[[found.starts, found.ends]], axis=0)[0]
    maybe_dates = np.flatnonzero(is_name & (words == 1))
    first_words = tokens.codes[found.starts[maybe_dates] + is_number[found.starts[maybe_dates]]]
    is_letter = np.array([len(analysis.spellings[code]) == 1 for code in first_words.tolist()], bool)
    is_letter &= is_single[maybe_dates] & (tokens.cases[found.starts[maybe_dates]] == CAPITALISED)
    is_name[maybe_dates] = ~(is_letter | _are_months(base[ALIASES], tokens.vocabulary[first_words, WORD]))
    return is_name & (words > 0) & ~_are_offices(base, tokens, found)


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
    keys = np.stack([words * MULTIPLIER + days, days * MULTIPLIER + words]) & KEY_MASK
    is_known = (aliases.rows_of(keys.ravel()) >= 0).reshape(keys.shape).max(axis=0)
    return is_known[:, : len(_LAST_DAYS)].min(axis=1) & ~is_known[:, len(_LAST_DAYS) :].max(axis=1)


def proposal_features(
    found: Proposals,
    gaps: Array,
    cases: Array,
    statistics: Array,
    is_given_name: Array,
    lexicon: Lexicon,
    aliases: AliasTable,
) -> Array:
    """Returns an array of (proposals, f.FEATURES)."""
    x = np.zeros((len(found.starts), f.FEATURES), np.float32)
    for i, row in enumerate(found.rows):
        start, end, shape = found.starts[i], found.ends[i], found.shapes[i]
        if row >= 0:
            x[i, f.IS_KNOWN], x[i, f.IS_PROPER] = 1, lexicon.is_proper[row]
            x[i, f.LINK_PROBABILITY] = lexicon.probabilities[row, shape] / 255
            x[i, f.LOG_PROBABILITY] = np.log(x[i, f.LINK_PROBABILITY] + 0.05)
            x[i, f.LOWER_PROBABILITY] = lexicon.probabilities[row, LOWER] / 255
            x[i, f.CAPITAL_PROBABILITY] = lexicon.probabilities[row, CAPITAL_SHAPE] / 255
            usual = aliases.sense_offsets[row]
            articles = aliases.article_counts[usual : aliases.sense_offsets[row + 1]].sum()
            x[i, f.ARTICLES], x[i, f.CONFIDENCE] = np.log1p(articles), aliases.article_counts[usual] / (articles + 0.5)
            x[i, f.IS_NAMED] = aliases.name_kinds[usual] > 0
        x[i, f.BIAS], x[i, f.IS_ONE_WORD], x[i, f.IS_TWO_WORDS] = 1, end - start == 1, end - start == 2
        x[i, f.LENGTH], x[i, f.IS_OPENING] = end - start, gaps[start] >= SENTENCE
        x[i, f.IS_SHOUTED], x[i, f.IS_PUNCTUATED] = cases[end - 1] == ALL_CAPITALS, shape == PUNCTUATED
        x[i, f.WEAKEST_JOIN] = x[i, f.LEAST_CAPITAL] = 1
        for token in range(start, end):
            x[i, f.LOWER_WORDS] += cases[token] == LOWER_CASE
            x[i, f.LEAST_CAPITAL] = min(x[i, f.LEAST_CAPITAL], statistics[token, h.CAPITAL])
            if token > start:
                left = statistics[token - 1, h.JOINS_RIGHT + (LOWER_CASE < cases[token - 1] < NO_CASE)]
                right = statistics[token, h.JOINS_LEFT + (LOWER_CASE < cases[token] < NO_CASE)]
                x[i, f.WEAKEST_JOIN] = min(x[i, f.WEAKEST_JOIN], np.sqrt(left * right))
        for place, token in enumerate((start, end - 1, start - 1, end, start - 2, end + 1)):
            is_left = place % 2 == 0
            if place > 1 and not (0 <= token < len(cases) and gaps[token + is_left] == OPEN):
                continue
            if place > 3 and not x[i, f.FIRST_OF_WORDS + (place - 2) * f.WORD_FEATURES + f.IS_ADJACENT]:
                continue
            at, has_capital = f.FIRST_OF_WORDS + place * f.WORD_FEATURES, LOWER_CASE < cases[token] < NO_CASE
            x[i, at + f.HAS_CAPITAL], x[i, at + f.HAS_NO_CASE] = has_capital, cases[token] == NO_CASE
            x[i, at + f.IS_GIVEN_NAME], x[i, at + f.IS_ADJACENT] = has_capital and is_given_name[token], 1
            x[i, at + f.CAPITAL_SHARE], x[i, at + f.HOW_SEEN] = statistics[token, h.CAPITAL], statistics[token, h.SEEN]
            x[i, at + f.LEFT_JOIN] = statistics[token, h.JOINS_LEFT + has_capital]
            x[i, at + f.RIGHT_JOIN] = statistics[token, h.JOINS_RIGHT + has_capital]
            x[i, at + f.BORDERS] = np.sqrt(statistics[token, h.BEFORE_LINK if is_left else h.AFTER_LINK])
    _add_rivals(x, found.starts, found.ends)
    return x


def _add_rivals(x: Array, starts: Array, ends: Array) -> None:
    for i in range(len(starts)):
        for j in range(i + 1, len(starts)):
            if starts[j] >= ends[i]:
                break
            own, other = f.CROSSING_PROBABILITY, f.CROSSING_PROBABILITY
            if ends[j] <= ends[i]:
                own, other = f.INNER_PROBABILITY, f.OUTER_PROBABILITY
            elif starts[j] == starts[i]:
                own, other = f.OUTER_PROBABILITY, f.INNER_PROBABILITY
            x[i, own], x[j, other] = (
                max(x[i, own], x[j, f.LINK_PROBABILITY]),
                max(x[j, other], x[i, f.LINK_PROBABILITY]),
            )


def count_words(tokens: Tokens, starts: Array, ends: Array, links: Array) -> Array:
    """Returns each vocabulary row's trials, and then its hits, for each share. `links` numbers each token's link."""
    codes, gaps, vocabulary = tokens
    counts, cases = np.zeros((len(vocabulary), 2 * h.SHARES), np.int32), vocabulary[:, CASE].astype(np.uint8)
    for page in range(len(starts)):
        for token in range(starts[page], ends[page]):
            code = codes[token]
            has_capital = int(LOWER_CASE < cases[code] < NO_CASE)
            if gaps[token] < SENTENCE and cases[code] != NO_CASE:
                counts[code, h.CAPITAL] += 1
                counts[code, h.SHARES + h.CAPITAL] += has_capital
            for other, joins, borders in (
                (token - 1, h.JOINS_LEFT, h.AFTER_LINK),
                (token + 1, h.JOINS_RIGHT, h.BEFORE_LINK),
            ):
                counts[code, borders] += 1
                if starts[page] <= other < ends[page] and links[other] and gaps[max(token, other)] == OPEN:
                    counts[code, h.SHARES + borders] += links[other] != links[token]
                    if LOWER_CASE < cases[codes[other]] < NO_CASE:
                        counts[code, joins + has_capital] += 1
                        counts[code, h.SHARES + joins + has_capital] += links[other] == links[token]
    return counts


def add_other_uses(x: Array, gaps: Array, words: Array) -> None:
    """`jobs` is a name in a text that has `steve jobs`."""
    most = np.zeros((len(x) and words.max() + 1, c.USES + 1 - c.EVER_STARTS_NAME), np.float32)
    for token, word in enumerate(words):
        after_given_name = before_name = 0.0
        if token and gaps[token] == OPEN:
            after_given_name = x[token - 1, c.IS_GIVEN_NAME] * x[token - 1, c.FIRST_STATISTIC + h.CAPITAL]
        if token + 1 < len(x) and gaps[token + 1] == OPEN:
            before_name = x[token + 1, c.FIRST_STATISTIC + h.CAPITAL]
        for column, value in enumerate([x[token, c.STARTS_NAME], x[token, c.ENDS_NAME], after_given_name, before_name]):
            most[word, column] = max(most[word, column], value)
        most[word, -1] += 1
    most[:, -1] = np.log(np.maximum(most[:, -1], 1))
    x[:, c.EVER_STARTS_NAME : c.USES + 1] = most[words]
