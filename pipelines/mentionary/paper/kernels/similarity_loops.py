"""The first paper's features and its scrambled contexts."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.libc.math import log, lrint
from cython.cimports.mentionary.kernels.views import (
    Bytes,
    Doubles,
    Floats,
    Index,
    Int64s,
    OutBytes,
    OutDoubleRows,
    OutInt32s,
    OutInt64Rows,
    OutInt64s,
    OutUInt32s,
    UInt32s,
    filled,
)
from cython.cimports.mentionary.paper.kernels.draws import BitGenerator, bits_of, draw_below
from cython.cimports.mentionary.paper.sizes import SIMILARITIES
from cython.cimports.mentionary.text.codes import OPEN, SECTION, SIDE_WORDS
from cython.cimports.mentionary.text.kernels.terms import index_of, slot_of, table_size, window

if TYPE_CHECKING:
    from mentionary.arrays import Array
    from mentionary.text.contexts import Contexts


def ranks(values: Doubles, senses: Int64s, count: Index, limit: Index) -> Array:
    """Ranks the highest positive values of each sense, and gives the rest -1. Of equal ones, the earlier wins."""
    found: OutInt64s = filled(np.empty(len(values), np.int64), -1)
    best: OutInt64Rows = np.empty((count, limit + 1), np.int64)
    sizes: OutInt64s = np.zeros(count, np.int64)
    with cython.nogil:
        for row in range(len(values)):
            if not values[row]:
                continue
            sense, place = senses[row], sizes[senses[row]]
            while place and values[best[sense, place - 1]] < values[row]:
                best[sense, place] = best[sense, place - 1]
                place -= 1
            best[sense, place], sizes[sense] = row, min(limit, sizes[sense] + 1)
        for sense in range(count):
            for place in range(sizes[sense]):
                found[best[sense, place]] = place
    return found.base


def similarities(contexts: Contexts, terms: UInt32s, numbers: UInt32s, values: Floats, count: Index) -> Array:
    """Returns the four similarities of each use to each of so many parts, whose sorted `terms` these are."""
    words: UInt32s = contexts.terms
    gaps: Bytes = contexts.gaps
    starts: Int64s = contexts.starts
    ends: Int64s = contexts.ends
    features: OutDoubleRows = np.zeros((len(starts), SIMILARITIES * count))
    seen_in: OutInt64s = filled(np.empty(len(terms), np.int64), -1)
    firsts: OutInt32s = filled(np.empty(table_size(8 * len(terms)), np.int32), -1)
    with cython.nogil:
        for place in range(len(terms) - 1, -1, -1):
            firsts[slot_of(firsts, len(firsts), terms, terms[place])] = place
        for use in range(len(starts) if len(terms) else 0):
            left, right = window(gaps, starts[use], ends[use], SIDE_WORDS)
            for token in range(left, right):
                word = index_of(firsts, terms, words[token])
                while 0 <= word < len(terms) and terms[word] == words[token]:
                    column = SIMILARITIES * numbers[word]
                    if seen_in[word] != use:
                        features[use, column] += 1
                        features[use, column + 2] += values[word]
                    features[use, column + 1] += 1
                    features[use, column + 3] += values[word]
                    seen_in[word] = use
                    word += 1
            length = log(max(right - left, 1) + 1)
            for column in range(features.shape[1]):
                features[use, column] /= length
    return features.base


def scramble(
    contexts: Contexts, kept: float, noise: float, pool: OutUInt32s, size: Index, generator: np.random.BitGenerator
) -> tuple[Array, ...]:
    """Returns the fields of scrambled `Contexts`, of at most `size` words. Each mention stays, in the middle."""
    words: UInt32s = contexts.terms
    gaps: Bytes = contexts.gaps
    starts: Int64s = contexts.starts
    ends: Int64s = contexts.ends
    new_terms: OutUInt32s = np.empty(size, np.uint32)
    new_gaps: OutBytes = np.full(size, OPEN, np.uint8)
    new_starts: OutInt64s = np.empty(len(starts), np.int64)
    drawn: OutUInt32s = np.empty(size, np.uint32)
    bits, position = bits_of(generator), 0
    with cython.nogil:
        for use in range(len(starts)):
            start, end = starts[use], ends[use]
            left, right = window(gaps, start, end, SIDE_WORDS)
            own = right - left - (end - start)
            for place in range(own):
                drawn[place] = words[left + place if left + place < start else left + place + end - start]
            count = _draw(bits, drawn, own, lrint(kept * own))
            added = _draw(bits, pool, len(pool), lrint(noise * own))
            for place in range(added):
                drawn[count + place] = pool[place]
            count = _draw(bits, drawn, count + added, count + added)
            for place in range(count):
                new_terms[position + place + (end - start if place >= count // 2 else 0)] = drawn[place]
            new_gaps[position], new_starts[use] = SECTION, position + count // 2
            for token in range(start, end):
                new_terms[new_starts[use] + token - start] = words[token]
            position += count + end - start
    new_ends = new_starts.base + contexts.ends - contexts.starts
    return new_terms.base[:position], new_gaps.base[:position], new_starts.base, new_ends


@cython.cfunc
@cython.nogil
def _draw(bits: cython.pointer[BitGenerator], words: OutUInt32s, size: Index, count: Index) -> Index:
    """Draws from `words[:size]` without replacement, by shuffling the front in place. Returns how many it drew."""
    for place in range(min(count, size)):
        other = place + draw_below(bits, size - place)
        words[place], words[other] = words[other], words[place]
    return min(count, size)
