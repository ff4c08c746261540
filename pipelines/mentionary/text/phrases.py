"""A phrase is a run of tokens. Its keys say which mention it is, and how it is written."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mentionary.arrays import KEY_MASK, Array, compiled, inlined, offsets_of, text_key
from mentionary.text import analyzer as a
from mentionary.text.tokenizer import OPEN, SENTENCE

MAX_MENTION_WORDS = 16

# A phrase's shape: the case of its first and last word, or that punctuation runs through it. The first word of
# a sentence is capitalised whatever it is, so it has shapes of its own.
LOWER, LOWER_THEN_CAPITAL, CAPITAL_THEN_LOWER, CAPITAL, OPENING_THEN_LOWER, OPENING, SHOUTED, PUNCTUATED = range(8)
SHAPES = 8

MULTIPLIER = 0x5851F42D4C957F2D


class Phrases(NamedTuple):
    """These are the keys of some phrases, with a value for each in every array."""

    mentions: Array
    heads: Array  # key of the first two words, which tells the spotter how far to look
    forms: Array  # 32-bit key of the exact spelling
    caseless: Array  # the same, lower-cased
    shapes: Array


@inlined
def extended(key: int, word: int) -> int:
    """Returns the key of a phrase with one more word. The empty phrase has key 0."""
    return (key * MULTIPLIER + word) & KEY_MASK


def mention_key(mention_text: str) -> int:
    """Returns the key of a mention's normalised text."""
    key = 0
    for word in mention_text.split(" "):
        key = (key * MULTIPLIER + text_key(word)) & KEY_MASK
    return key


@inlined
def shape_of(tokens: a.Tokens, start: int, end: int) -> int:
    """Returns the shape of a token range."""
    codes, gaps, vocabulary = tokens
    shouted = True
    for token in range(start, end):
        if token > start and gaps[token] != OPEN:
            return PUNCTUATED
        shouted &= vocabulary[codes[token], a.CASE] == a.ALL_CAPITALS
    if shouted:
        return SHOUTED
    ends_in_capital = int(vocabulary[codes[end - 1], a.CASE] != a.LOWER_CASE)
    if vocabulary[codes[start], a.CASE] == a.LOWER_CASE:
        return LOWER + ends_in_capital
    return (OPENING_THEN_LOWER if gaps[start] >= SENTENCE else CAPITAL_THEN_LOWER) + ends_in_capital


@compiled
def describe(tokens: a.Tokens, starts: Array, ends: Array) -> Phrases:
    """Returns the keys of each token range. An empty range has mention 0."""
    size = len(starts)
    mentions, heads = np.zeros(size, np.int64), np.zeros(size, np.uint32)
    forms, caseless, shapes = np.zeros(size, np.uint32), np.zeros(size, np.uint32), np.zeros(size, np.uint8)
    for i in range(size):
        if ends[i] <= starts[i]:
            continue
        shapes[i] = shape_of(tokens, starts[i], ends[i])
        # "Turkey" at the start of a sentence is weaker evidence than "Turkey" inside one: count it apart.
        mention, form, lowered = 0, 1 + (shapes[i] == OPENING and ends[i] == starts[i] + 1), 3
        for token in range(starts[i], ends[i]):
            row = tokens.vocabulary[tokens.codes[token]]
            mention = extended(mention, row[a.WORD])
            form, lowered = extended(form, row[a.FORM]), extended(lowered, row[a.CASELESS])
            if token == starts[i] + 1:
                heads[i] = mention & 0xFFFFFFFF
        mentions[i], forms[i], caseless[i] = mention, form & 0xFFFFFFFF, lowered & 0xFFFFFFFF
    return Phrases(mentions, heads, forms, caseless, shapes)


def analyze_each(
    analyzer: a.Analyzer, texts: Sequence[str], cuts: Sequence[int]
) -> tuple[a.Tokens, Array, Array, Array]:
    """Tokenises many names in one go, each as if in mid-sentence.

    Returns the tokens and, for each name, its first token, the one after it, and the one after `cuts[i]` characters.
    """
    analysis = analyzer.analyze("\n\n".join(texts))
    offsets = offsets_of([len(text) + 2 for text in texts])
    starts, ends = analysis.covering(offsets[:-1], offsets[1:])
    analysis.tokens.gaps[starts[ends > starts]] = OPEN
    return analysis.tokens, starts, ends, analysis.covering(offsets[:-1], offsets[:-1] + np.array(cuts, np.int64))[1]
