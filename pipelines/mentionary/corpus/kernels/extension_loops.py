"""Comparing links with titles, and finding the unlinked repeats of links."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.mentionary.kernels.ordering import find_between, holds
from cython.cimports.mentionary.kernels.views import (
    Bytes,
    Int32s,
    Int64s,
    Key,
    Marks,
    OutBytes,
    OutDoubles,
    OutInt64s,
    OutMarks,
    UInt32s,
)
from cython.cimports.mentionary.text.codes import SENTENCE, WORD
from cython.cimports.mentionary.text.kernels.terms import extended

if TYPE_CHECKING:
    from mentionary.arrays import Array
    from mentionary.corpus.extension import Pairs
    from mentionary.text.analyzer import Tokens

_FILTER_SIZE = 1 << 14


def title_overlaps(
    terms: UInt32s, starts: Int64s, ends: Int64s, offsets: Int32s, words: UInt32s, titles: Int64s
) -> Array:
    """Returns shared words over all words, for each token range and its title, a row of the ragged `words`."""
    overlaps: OutDoubles = np.empty(len(starts))
    with cython.nogil:
        for i in range(len(starts)):
            first, end, shared = offsets[titles[i]], offsets[titles[i] + 1], 0.0
            for token in range(starts[i], ends[i]):
                if holds(words, first, end, terms[token]):
                    shared += 1
            overlaps[i] = shared / max(1.0, ends[i] - starts[i] + end - first - shared)
    return overlaps.base


def are_in_titles(
    terms: UInt32s, starts: Int64s, ends: Int64s, offsets: Int32s, words: UInt32s, lengths: Bytes, titles: Int64s
) -> Array:
    """Marks each token range that is whole words of the first `lengths` words of its title (-1 for none).

    In "Biomedical engineering", a later "engineering" need not mean what the linked one did.
    """
    found: OutMarks = np.zeros(len(starts), bool)
    with cython.nogil:
        for i in range(len(starts)):
            if titles[i] < 0:
                continue
            size, first = ends[i] - starts[i], offsets[titles[i]]
            for place in range(first, first + lengths[titles[i]] - size + 1):
                matched = 0
                while matched < size and words[place + matched] == terms[starts[i] + matched]:
                    matched += 1
                found[i] |= matched == size
    return found.base


def find_repeats(tokens: Tokens, starts: Int64s, ends: Int64s, is_linked: Marks, pairs: Pairs) -> tuple[Array, Array]:
    """Returns the first token and the pair of each unlinked occurrence on each page, leftmost and longest."""
    codes: Int32s = tokens.codes
    gaps: Bytes = tokens.gaps
    words: Int64s = np.ascontiguousarray(tokens.vocabulary[:, WORD])
    offsets: Int64s = pairs.offsets
    mentions: Int64s = pairs.mentions
    first_terms: UInt32s = pairs.first_terms
    lengths: Int64s = pairs.lengths
    found_starts: OutInt64s = np.empty(len(codes), np.int64)
    found_pairs: OutInt64s = np.empty(len(codes), np.int64)
    reach: OutBytes = np.zeros(_FILTER_SIZE, np.uint8)
    count = 0
    with cython.nogil:
        for page in range(len(starts)):
            reach[:] = 0
            for pair in range(offsets[page], offsets[page + 1]):
                slot = first_terms[pair] & (_FILTER_SIZE - 1)
                reach[slot] = max(reach[slot], lengths[pair])
            start = starts[page]
            while start < ends[page]:
                key, best = 0, -1
                for token in range(start, min(start + reach[words[codes[start]] & (_FILTER_SIZE - 1)], ends[page])):
                    if is_linked[token] or (token > start and gaps[token] >= SENTENCE):
                        break
                    key = extended(key, words[codes[token]])
                    row = find_between(mentions, offsets[page], offsets[page + 1], key)
                    best = best if row < 0 else row
                if best >= 0:
                    found_starts[count], found_pairs[count] = start, best
                    count += 1
                start += lengths[best] if best >= 0 else 1
    return found_starts.base[:count].copy(), found_pairs.base[:count].copy()


def range_digests(terms: UInt32s, gaps: Bytes, lefts: Int64s, rights: Int64s) -> Array:
    """Returns a key for the words and the gaps of each token range, wherever it is."""
    digests: OutInt64s = np.empty(len(lefts), np.int64)
    with cython.nogil:
        for i in range(len(lefts)):
            key: Key = 0
            for token in range(lefts[i], rights[i]):
                word: Key = terms[token]
                key = extended(key, word << 8 | gaps[token])
            digests[i] = key
    return digests.base
