"""A phrase's link probability depends on how it is written. This module estimates it, and finds known phrases."""

from typing import NamedTuple

import numpy as np

from mentionary.arrays import NO_ROWS, Array, find_all
from mentionary.kb.aliases import AliasTable
from mentionary.kb.base_segment import BaseSegment
from mentionary.kb.lexicon import Lexicon
from mentionary.spotting.kernels import lexicon_loops
from mentionary.text.analyzer import Tokens
from mentionary.text.codes import LOWER, PUNCTUATED, SHAPES, WORD

_SMOOTHING = 2.0


def to_byte(probabilities: Array | float) -> Array:
    """Returns probabilities as bytes. Square roots keep small ones apart."""
    return np.rint(255 * np.sqrt(probabilities)).astype(np.uint8)


def estimate(seen: Array, linked: Array, is_name: Array, lengths: Array) -> Array:
    """Returns link probabilities as (phrases, shapes), from the articles that hold and link a phrase so.

    A shape with few sightings leans on the phrase's others, so `new york` is spotted. Punctuation changes what a
    phrase is, and a word that is seen in lower case is an ordinary word (`us`), so those lean on nothing.
    """
    unseen = np.where(is_name, np.where(lengths > 1, 0.5, 0.2), 0.0)
    overall = (linked.sum(axis=1) + _SMOOTHING * unseen) / (seen.sum(axis=1) + _SMOOTHING)
    expected = np.repeat(overall[:, None], SHAPES, axis=1)
    expected[:, PUNCTUATED] = 0
    expected[(lengths == 1) & (seen[:, LOWER] > 0), LOWER] = 0
    return np.minimum(1, (linked + _SMOOTHING * expected) / (seen + _SMOOTHING))


class WikiPhrases(NamedTuple):
    """The `matches` of the wiki's phrases in some tokens, with a lexicon and an alias table that have their rows."""

    offsets: Array
    rows: Array
    lexicon: Lexicon
    aliases: AliasTable

    def likely(self, tokens: Tokens, floor: int) -> tuple[Array, Array, Array, Array]:
        """Works as `likely_phrases`."""
        return lexicon_loops.likely_phrases(tokens, self.lexicon.probabilities, self.offsets, self.rows, floor)


def wiki_phrases(wiki: BaseSegment, tokens: Tokens) -> WikiPhrases:
    """Finds all of a wiki's phrases, however unlikely."""
    offsets, phrases = lexicon_loops.phrase_keys(tokens, 0, len(tokens.codes), wiki.reaches, 1)
    lexicon, aliases, rows = wiki.lexicon_for(phrases)
    return WikiPhrases(offsets, rows, lexicon, aliases)


def matches(tokens: Tokens, lexicon: Lexicon) -> tuple[Array, Array]:
    """Returns offsets and rows: for each token, the row or -1 of its phrase of 1, 2, 3... words."""
    if not len(lexicon.keys):
        return np.zeros(len(tokens.codes) + 1, np.int64), lexicon.keys
    offsets, phrases = lexicon_loops.phrase_keys(tokens, 0, len(tokens.codes), [lexicon.reach], 1)
    return offsets, find_all(lexicon.keys, phrases)


def likely_phrases(tokens: Tokens, lexicon: Lexicon, floor: int) -> tuple[Array, Array, Array, Array]:
    """Returns the start, the end, the row and the shape of every phrase whose probability reaches a floor."""
    return lexicon_loops.likely_phrases(tokens, lexicon.probabilities, *matches(tokens, lexicon), floor)


def sightings(tokens: Tokens, starts: Array, ends: Array, link_ends: Array, keys: Array, reach: Array) -> Array:
    """Returns row, shape and whether it is linked, in one number, for each phrase and shape of each token range.

    `link_ends` holds, at a link's first token, the token after it. Phrases inside a longer link are not counted:
    they could not have been linked.
    """
    word_rows, by_page = find_all(keys, tokens.vocabulary[:, WORD]), [NO_ROWS]
    for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
        offsets, phrases = lexicon_loops.phrase_keys(tokens, start, end, [reach], 2)
        by_page.append(lexicon_loops.sightings(tokens, start, link_ends, word_rows, offsets, find_all(keys, phrases)))
    return np.concatenate(by_page)
