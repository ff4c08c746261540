"""A phrase that an article links once, or the article's own title, also annotates its other occurrences there."""

from typing import NamedTuple

from mentionary.arrays import Array
from mentionary.corpus.kernels import extension_loops
from mentionary.text.analyzer import Tokens

ORIGINAL, FROM_LINK, FROM_TITLE = range(3)


class Pairs(NamedTuple):
    """The distinct mentions of page p are the rows `offsets[p]:offsets[p + 1]`, sorted."""

    offsets: Array
    mentions: Array
    first_terms: Array
    lengths: Array


def title_overlaps(terms: Array, starts: Array, ends: Array, offsets: Array, words: Array, titles: Array) -> Array:
    """Returns shared words over all words, for each token range and its title, a row of the ragged `words`."""
    return extension_loops.title_overlaps(terms, starts, ends, offsets, words, titles)


def are_in_titles(
    terms: Array, starts: Array, ends: Array, offsets: Array, words: Array, lengths: Array, titles: Array
) -> Array:
    """Marks each token range that is whole words of the first `lengths` words of its title (-1 for none).

    In "Biomedical engineering", a later "engineering" need not mean what the linked one did.
    """
    return extension_loops.are_in_titles(terms, starts, ends, offsets, words, lengths, titles)


def find_repeats(tokens: Tokens, starts: Array, ends: Array, is_linked: Array, pairs: Pairs) -> tuple[Array, Array]:
    """Returns the first token and the pair of each unlinked occurrence on each page, leftmost and longest."""
    return extension_loops.find_repeats(tokens, starts, ends, is_linked, pairs)
