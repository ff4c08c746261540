"""A phrase is a run of tokens. Its keys say which mention it is, and how it is written."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mentionary.arrays import KEY_MASK, Array, offsets_of, text_key
from mentionary.text import analyzer as a
from mentionary.text.codes import (
    MULTIPLIER,
    OPEN,
)
from mentionary.text.kernels import token_loops

MAX_MENTION_WORDS = 16


class Phrases(NamedTuple):
    """The keys of some phrases, with a value for each in every array."""

    mentions: Array
    heads: Array  # key of the first two words, which tells the spotter how far to look
    forms: Array  # 32-bit key of the exact spelling
    caseless: Array  # the same, lower-cased
    shapes: Array


def mention_key(mention_text: str) -> int:
    """Returns the key of a mention's normalised text."""
    key = 0
    for word in mention_text.split(" "):
        key = (key * MULTIPLIER + text_key(word)) & KEY_MASK
    return key


def describe(tokens: a.Tokens, starts: Array, ends: Array) -> Phrases:
    """Returns the keys of each token range. An empty range has mention 0."""
    return Phrases(*token_loops.describe(*tokens, starts, ends))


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
