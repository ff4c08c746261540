"""A phrase that an article links once, or the article's own title, also annotates its other occurrences there."""

from typing import NamedTuple

from mentionary.arrays import Array

ORIGINAL, FROM_LINK, FROM_TITLE = range(3)


class Pairs(NamedTuple):
    """The distinct mentions of page p are the rows `offsets[p]:offsets[p + 1]`, sorted."""

    offsets: Array
    mentions: Array
    first_terms: Array
    lengths: Array
