"""The spotter's model chooses among proposals, which are known phrases and runs of capitals."""

from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, compiled, inlined
from mentionary.kb.aliases import AliasTable
from mentionary.spotting import word_statistics as h
from mentionary.spotting.lexicon import Lexicon
from mentionary.spotting.link_probability import matches
from mentionary.text import phrases as p
from mentionary.text.analyzer import ALL_CAPITALS, LOWER_CASE, NO_CASE, Tokens
from mentionary.text.tokenizer import OPEN, SENTENCE

# fmt: off
(
    BIAS, IS_KNOWN, LOG_PROBABILITY, LINK_PROBABILITY, LOWER_PROBABILITY, CAPITAL_PROBABILITY,
    IS_PROPER, ARTICLES, CONFIDENCE, IS_NAMED,
    IS_ONE_WORD, IS_TWO_WORDS, LENGTH, _UNUSED, IS_OPENING, IS_SHOUTED, IS_PUNCTUATED, LOWER_WORDS,
    WEAKEST_JOIN, LEAST_CAPITAL, OUTER_PROBABILITY, INNER_PROBABILITY, CROSSING_PROBABILITY, FIRST_OF_WORDS,
) = range(24)  # stored models have their weights in this order
# Then these, for the first and the last word, and the two words on each side.
HAS_CAPITAL, HAS_NO_CASE, IS_GIVEN_NAME, IS_ADJACENT, CAPITAL_SHARE, SEEN, JOINS_LEFT, JOINS_RIGHT, BORDERS = range(9)
# fmt: on
_WORD_FEATURES = BORDERS + 1
FEATURES = FIRST_OF_WORDS + 6 * _WORD_FEATURES

_MAX_NAME_WORDS = 8
_MIN_PROBABILITY_BYTE = 30  # 1.4%
_MIN_JOIN = 0.02


class Proposals(NamedTuple):
    """These token ranges may overlap, and are in the order of their starts."""

    starts: Array
    ends: Array
    rows: Array  # of the alias table, or -1
    shapes: Array


@compiled
def propose(tokens: Tokens, cases: Array, statistics: Array, lexicon: Lexicon) -> Proposals:
    """Returns the proposals of a text."""
    size, count = len(tokens.codes), 0
    offsets, rows = matches(tokens, 0, size, lexicon.keys, lexicon.reach)
    found = np.empty((4, len(rows) + _MAX_NAME_WORDS * size), np.int64)
    for start in range(size):
        known, named = offsets[start + 1] - offsets[start], 0
        if LOWER_CASE < cases[start] < NO_CASE:
            named = 1
            while (
                named < _MAX_NAME_WORDS
                and start + named < size
                and _goes_on(tokens.gaps, cases, statistics, start + named)
            ):
                named += 1
        for length in range(1, 1 + max(known, named)):
            end, row = start + length, rows[offsets[start] + length - 1] if length <= known else -1
            is_name = length <= named and cases[end - 1] != LOWER_CASE
            if is_name or row >= 0:
                shape = p.shape_of(tokens, start, end)
                if is_name or lexicon.probabilities[row, shape] >= _MIN_PROBABILITY_BYTE:
                    found[0, count], found[1, count], found[2, count], found[3, count] = start, end, row, shape
                    count += 1
    return Proposals(found[0, :count].copy(), found[1, :count].copy(), found[2, :count].copy(), found[3, :count].copy())


@inlined
def _goes_on(gaps: Array, cases: Array, statistics: Array, token: int) -> bool:
    """A name may hold the lower-case words that links do, such as `of` and `van`."""
    joins = max(statistics[token, h.JOINS_LEFT], statistics[token, h.JOINS_RIGHT])
    return gaps[token] == OPEN and (cases[token] != LOWER_CASE or joins > _MIN_JOIN)


@compiled
def proposal_features(
    found: Proposals,
    gaps: Array,
    cases: Array,
    statistics: Array,
    is_given_name: Array,
    lexicon: Lexicon,
    aliases: AliasTable,
) -> Array:
    """Returns an array of (proposals, FEATURES)."""
    x = np.zeros((len(found.starts), FEATURES), np.float32)
    for i, row in enumerate(found.rows):
        start, end, shape = found.starts[i], found.ends[i], found.shapes[i]
        if row >= 0:
            x[i, IS_KNOWN], x[i, IS_PROPER] = 1, lexicon.is_proper[row]
            x[i, LINK_PROBABILITY] = lexicon.probabilities[row, shape] / 255
            x[i, LOG_PROBABILITY] = np.log(x[i, LINK_PROBABILITY] + 0.05)
            x[i, LOWER_PROBABILITY] = lexicon.probabilities[row, p.LOWER] / 255
            x[i, CAPITAL_PROBABILITY] = lexicon.probabilities[row, p.CAPITAL] / 255
            usual = aliases.sense_offsets[row]
            articles = aliases.article_counts[usual : aliases.sense_offsets[row + 1]].sum()
            x[i, ARTICLES], x[i, CONFIDENCE] = np.log1p(articles), aliases.article_counts[usual] / (articles + 0.5)
            x[i, IS_NAMED] = aliases.name_kinds[usual] > 0
        x[i, BIAS], x[i, IS_ONE_WORD], x[i, IS_TWO_WORDS] = 1, end - start == 1, end - start == 2
        x[i, LENGTH], x[i, IS_OPENING] = end - start, gaps[start] >= SENTENCE
        x[i, IS_SHOUTED], x[i, IS_PUNCTUATED] = cases[end - 1] == ALL_CAPITALS, shape == p.PUNCTUATED
        x[i, WEAKEST_JOIN] = x[i, LEAST_CAPITAL] = 1
        for token in range(start, end):
            x[i, LOWER_WORDS] += cases[token] == LOWER_CASE
            x[i, LEAST_CAPITAL] = min(x[i, LEAST_CAPITAL], statistics[token, h.CAPITAL])
            if token > start:
                left = statistics[token - 1, h.JOINS_RIGHT + (LOWER_CASE < cases[token - 1] < NO_CASE)]
                right = statistics[token, h.JOINS_LEFT + (LOWER_CASE < cases[token] < NO_CASE)]
                x[i, WEAKEST_JOIN] = min(x[i, WEAKEST_JOIN], np.sqrt(left * right))
        for place, token in enumerate((start, end - 1, start - 1, end, start - 2, end + 1)):
            is_left = place % 2 == 0
            if place > 1 and not (0 <= token < len(cases) and gaps[token + is_left] == OPEN):
                continue
            if place > 3 and not x[i, FIRST_OF_WORDS + (place - 2) * _WORD_FEATURES + IS_ADJACENT]:
                continue
            at, has_capital = FIRST_OF_WORDS + place * _WORD_FEATURES, LOWER_CASE < cases[token] < NO_CASE
            x[i, at + HAS_CAPITAL], x[i, at + HAS_NO_CASE] = has_capital, cases[token] == NO_CASE
            x[i, at + IS_GIVEN_NAME], x[i, at + IS_ADJACENT] = has_capital and is_given_name[token], 1
            x[i, at + CAPITAL_SHARE], x[i, at + SEEN] = statistics[token, h.CAPITAL], statistics[token, h.SEEN]
            x[i, at + JOINS_LEFT] = statistics[token, h.JOINS_LEFT + has_capital]
            x[i, at + JOINS_RIGHT] = statistics[token, h.JOINS_RIGHT + has_capital]
            x[i, at + BORDERS] = np.sqrt(statistics[token, h.BEFORE_LINK if is_left else h.AFTER_LINK])
    _add_rivals(x, found.starts, found.ends)
    return x


@compiled
def _add_rivals(x: Array, starts: Array, ends: Array) -> None:
    for i in range(len(starts)):
        for j in range(i + 1, len(starts)):
            if starts[j] >= ends[i]:
                break
            own, other = CROSSING_PROBABILITY, CROSSING_PROBABILITY
            if ends[j] <= ends[i]:
                own, other = INNER_PROBABILITY, OUTER_PROBABILITY
            elif starts[j] == starts[i]:
                own, other = OUTER_PROBABILITY, INNER_PROBABILITY
            x[i, own], x[j, other] = max(x[i, own], x[j, LINK_PROBABILITY]), max(x[j, other], x[i, LINK_PROBABILITY])


@compiled
def settle(starts: Array, ends: Array, probabilities: Array, size: int) -> tuple[Array, Array]:
    """Returns the proposals that do not overlap and put the most words within right bounds.

    It also returns each one's share of the probabilities of the proposals at its place.
    """
    best, picks, claims, row = np.zeros(size + 1), np.full(size + 1, -1), np.zeros(size), len(starts) - 1
    for token in range(size - 1, -1, -1):
        best[token] = best[token + 1]
        while row >= 0 and starts[row] == token:
            claims[token : ends[row]] += probabilities[row]
            gain = probabilities[row] * (ends[row] - token) + best[ends[row]]
            if gain > best[token]:
                best[token], picks[token] = gain, row
            row -= 1
    chosen, token, count = np.empty(size, np.int64), 0, 0
    while token < size:
        chosen[count] = picks[token]
        count += picks[token] >= 0
        token = ends[picks[token]] if picks[token] >= 0 else token + 1
    shares = np.array([probabilities[each] / claims[starts[each] : ends[each]].max() for each in chosen[:count]])
    return chosen[:count], shares
