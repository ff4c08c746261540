"""A phrase that an article links once, or the article's own title, also annotates its other occurrences there."""

from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, compiled, find
from mentionary.text.analyzer import WORD, Tokens
from mentionary.text.phrases import extended
from mentionary.text.tokenizer import SENTENCE

ORIGINAL, FROM_LINK, FROM_TITLE = range(3)
_FILTER_SIZE = 1 << 14


class Pairs(NamedTuple):
    """The distinct mentions of page p are the rows `offsets[p]:offsets[p + 1]`, sorted."""

    offsets: Array
    mentions: Array
    first_terms: Array
    lengths: Array


@compiled
def title_overlaps(terms: Array, starts: Array, ends: Array, offsets: Array, words: Array, titles: Array) -> Array:
    """Returns shared words over all words, for each token range and its title, a row of the ragged `words`."""
    overlaps = np.empty(len(starts))
    for i in range(len(starts)):
        title, shared = words[offsets[titles[i]] : offsets[titles[i] + 1]], 0
        for term in terms[starts[i] : ends[i]]:
            shared += term in title
        overlaps[i] = shared / max(1, ends[i] - starts[i] + len(title) - shared)
    return overlaps


@compiled
def are_in_titles(
    terms: Array, starts: Array, ends: Array, offsets: Array, words: Array, lengths: Array, titles: Array
) -> Array:
    """Marks each token range that is whole words of the first `lengths` words of its title (-1 for none).

    In "Biomedical engineering", a later "engineering" need not mean what the linked one did.
    """
    found = np.zeros(len(starts), np.bool_)
    for i in range(len(starts)):
        if titles[i] >= 0:
            size, first = ends[i] - starts[i], offsets[titles[i]]
            for place in range(first, first + lengths[titles[i]] - size + 1):
                matched = 0
                while matched < size and words[place + matched] == terms[starts[i] + matched]:
                    matched += 1
                found[i] |= matched == size
    return found


@compiled
def find_repeats(tokens: Tokens, starts: Array, ends: Array, is_linked: Array, pairs: Pairs) -> tuple[Array, Array]:
    """Returns the first token and the pair of each unlinked occurrence on each page, leftmost and longest."""
    codes, gaps, vocabulary = tokens
    found_starts, found_pairs, count = np.empty(len(codes), np.int64), np.empty(len(codes), np.int64), 0
    reach = np.zeros(_FILTER_SIZE, np.uint8)
    for page in range(len(starts)):
        first, last = pairs.offsets[page], pairs.offsets[page + 1]
        reach[:] = 0
        for pair in range(first, last):
            slot = pairs.first_terms[pair] & (_FILTER_SIZE - 1)
            reach[slot] = max(reach[slot], pairs.lengths[pair])
        start = starts[page]
        while start < ends[page]:
            key, best = 0, -1
            longest = reach[vocabulary[codes[start], WORD] & (_FILTER_SIZE - 1)]
            for token in range(start, min(start + longest, ends[page])):
                if is_linked[token] or (token > start and gaps[token] >= SENTENCE):
                    break
                key = extended(key, vocabulary[codes[token], WORD])
                row = find(pairs.mentions[first:last], key)
                best = best if row < 0 else first + row
            if best >= 0:
                found_starts[count], found_pairs[count] = start, best
                count += 1
            start += pairs.lengths[best] if best >= 0 else 1
    return found_starts[:count].copy(), found_pairs[:count].copy()
