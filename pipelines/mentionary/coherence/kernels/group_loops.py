"""Uses are put into mention groups, their candidates into slots, and the groups' verdicts are taken back."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.libc.math import sqrt
from cython.cimports.mentionary.coherence.groups import (
    BY_CONTEXT,
    BY_PROBABILITY,
    CONSIDERED,
    GROUP_SIZE,
    PHRASE_WORDS,
    WIDTH,
)
from cython.cimports.mentionary.kb.entities import BYTE_SCALE
from cython.cimports.mentionary.kernels.dense import add_bytes, dot, widen
from cython.cimports.mentionary.kernels.ordering import keep_highest, prefetch
from cython.cimports.mentionary.kernels.views import (
    ByteVectors,
    DoubleRows,
    Doubles,
    Index,
    Int32Rows,
    Int64Rows,
    Int64s,
    OutDoubles,
    OutFloatRows,
    OutFloats,
    OutInt32Rows,
    OutInt64Rows,
    OutInt64s,
)

if TYPE_CHECKING:
    from mentionary.arrays import Array
    from mentionary.core.passages import Passages

_MIN_PROBABILITY = 1e-9


def in_groups(
    order: Int64s, passages: Int64s, offsets: Int64s, fixed: Int64s, certainties: Doubles
) -> tuple[Array, Array]:
    """Returns the uses that have a candidate, in groups, and their bounds. Only groups with an undecided use are kept.

    A passage's groups are of even size, so that no mention is left with hardly any others.
    """
    own: OutInt64s = np.empty(len(order), np.int64)
    members: OutInt64s = np.empty(len(order), np.int64)
    bounds: OutInt64s = np.zeros(len(order) + 1, np.int64)
    groups: Index = 0
    with cython.nogil:
        for passage in range(len(passages) - 1):
            count: Index = 0
            for number in range(passages[passage], passages[passage + 1]):
                use = own[count] = order[number]
                count += fixed[use] >= 0 if certainties[use] else offsets[use + 1] > offsets[use]
            parts: Index = (count + GROUP_SIZE - 1) // GROUP_SIZE
            for part in range(parts):
                first, end, undecided = count * part // parts, count * (part + 1) // parts, 0
                for number in range(first, end):
                    members[bounds[groups] + number - first] = own[number]
                    undecided += 0 if certainties[own[number]] else 1
                if undecided:
                    bounds[groups + 1] = bounds[groups] + end - first
                    groups += 1
    return members.base[: bounds[groups]], bounds.base[: groups + 1]


def read_words(
    word_rows: Int64s, origin: Index, passages: Passages, members: Int64s, side: Index
) -> tuple[Array, Array]:
    """Returns `window` and `phrase` of some uses, from each token's row of the word vectors, counted from `origin`.

    A window reaches twice as far as it has room for.
    """
    starts: Int64s = passages.contexts.starts
    ends: Int64s = passages.contexts.ends
    bounds: Int64s = passages.bounds
    lefts: Int64s = passages.lefts
    rights: Int64s = passages.rights
    window: OutInt32Rows = np.empty((len(members), 2 * side), np.int32)
    phrase: OutInt32Rows = np.empty((len(members), 3 * PHRASE_WORDS), np.int32)
    passage: Index = 0
    with cython.nogil:
        window[:, :] = -1
        for use in range(len(members)):
            while members[use] >= bounds[passage + 1]:
                passage += 1
            start, end, left, right = starts[members[use]] - origin, ends[members[use]] - origin, side, side
            first, last = lefts[passage] - origin, rights[passage] - origin
            for token in range(start - 1, max(first, start - 2 * side) - 1, -1):
                if word_rows[token] >= 0 and left > 0:
                    left -= 1
                    window[use, left] = word_rows[token]
            for token in range(start, min(last, start + 2 * side + 1)):
                if word_rows[token] >= 0 and right < 2 * side:
                    window[use, right] = word_rows[token]
                    right += 1
            for step in range(PHRASE_WORDS):
                phrase[use, step] = word_rows[start - 1 - step] if start - step > first else -1
                phrase[use, PHRASE_WORDS + step] = word_rows[start + step] if start + step < end else -1
                phrase[use, 2 * PHRASE_WORDS + step] = word_rows[end + step] if end + step < last else -1
    return window.base, phrase.base


def context_fits(
    members: Int64s, offsets: Int64s, rows: Int64s, stored: ByteVectors, window: Int32Rows, words: ByteVectors
) -> Array:
    """Returns how well each candidate fits the words of its use's window. It is 0 where all of them get a slot."""
    size, width = words.shape[1], stored.shape[1]
    fits: OutDoubles = np.zeros(len(rows))
    context: OutFloats = np.empty(size, np.float32)
    scratch: OutFloats = np.empty(size, np.float32)
    vector, scale = cython.address(scratch[0]), 1 / BYTE_SCALE
    with cython.nogil:
        for use in range(len(members)):
            first, end = offsets[members[use]], offsets[members[use] + 1]
            if end - first <= WIDTH:
                continue
            for row in range(first, end):
                for dimension in range(0, width if rows[row] >= 0 else 0, 64):
                    prefetch(cython.address(stored[rows[row], dimension]))
            context[:] = 0
            for place in range(window.shape[1]):
                if window[use, place] >= 0:
                    add_bytes(cython.address(context[0]), cython.address(words[window[use, place], 0]), scale, size)
            for row in range(first, end):
                if rows[row] >= 0:
                    widen(vector, cython.address(stored[rows[row], 0]), width, size)
                    fits[row] = dot(vector, cython.address(context[0]), size) / (sqrt(dot(vector, vector, size)) + 1e-9)
    return fits.base


def cut_to_width(members: Int64s, offsets: Int64s, probabilities: Doubles, fits: Doubles) -> Array:
    """Returns a candidate's row or -1, as (uses, WIDTH): the likeliest few, then those that fit the context best."""
    slots: OutInt64Rows = np.empty((len(members), WIDTH), np.int64)
    values: OutDoubles = np.empty(max(len(probabilities), CONSIDERED))
    order: OutInt64s = np.empty(len(probabilities), np.int64)
    ranks: OutInt64s = np.empty(CONSIDERED, np.int64)
    with cython.nogil:
        slots[:, :] = -1
        for use in range(len(slots)):
            first, size = offsets[members[use]], offsets[members[use] + 1] - offsets[members[use]]
            for number in range(size):
                order[number], values[number] = number, _floored(probabilities[first + number])
            size = keep_highest(order, size, values, CONSIDERED)
            for rank in range(min(size, WIDTH)):
                slots[use, rank] = first + order[rank]
            if size > WIDTH:
                for rank in range(BY_PROBABILITY, size):
                    ranks[rank - BY_PROBABILITY], values[rank] = rank, fits[first + order[rank]]
                keep_highest(ranks, size - BY_PROBABILITY, values, BY_CONTEXT)
                values[:size] = 0  # of equal values, the likelier candidate comes first
                for number in range(keep_highest(ranks, BY_CONTEXT, values, BY_CONTEXT)):
                    slots[use, BY_PROBABILITY + number] = first + order[ranks[number]]
    return slots.base


@cython.cfunc
@cython.nogil
def _floored(probability: float) -> cython.float:
    return max(probability, _MIN_PROBABILITY)


def by_slot(
    slots: OutInt64Rows,
    members: Int64s,
    rows: Int64s,
    probabilities: Doubles,
    priors: Doubles,
    fixed: Int64s,
    certainties: Doubles,
    keys: Int64s,
) -> tuple[Array, ...]:
    """Returns `asked`, and by use and slot the entity's row or -1, its key, its probability and its prior.

    A use that is fixed has just that entity, and loses its `slots`.
    """
    shape = len(slots), WIDTH
    asked: OutInt64s = np.empty(len(slots), np.int64)
    slot_rows: OutInt64Rows = np.empty(shape, np.int64)
    slot_keys: OutInt64Rows = np.zeros(shape, np.int64)
    slot_probabilities: OutFloatRows = np.zeros(shape, np.float32)
    slot_priors: OutFloatRows = np.zeros(shape, np.float32)
    with cython.nogil:
        slot_rows[:, :] = -1
        for use in range(len(slots)):
            own = asked[use] = members[use]
            if certainties[own]:
                asked[use], slot_rows[use, 0], slot_keys[use, 0] = -1, fixed[own], keys[fixed[own]]
                slot_probabilities[use, 0] = slot_priors[use, 0] = certainties[own]
                slots[use, :] = -1
            for slot in range(WIDTH):
                candidate: Index = slots[use, slot]
                if candidate >= 0:
                    slot_rows[use, slot], slot_keys[use, slot] = rows[candidate], keys[rows[candidate]]
                    slot_probabilities[use, slot], slot_priors[use, slot] = (
                        _floored(probabilities[candidate]),
                        priors[candidate],
                    )
    return asked.base, slot_rows.base, slot_keys.base, slot_probabilities.base, slot_priors.base


def put_verdicts(revised: OutDoubles, slots: Int64Rows, values: DoubleRows) -> None:
    """Gives the rows of the shortlist that have a slot their new probabilities."""
    with cython.nogil:
        for use in range(len(slots)):
            for slot in range(slots.shape[1]):
                if slots[use, slot] >= 0:
                    revised[slots[use, slot]] = values[use, slot]


def share_out(revised: OutDoubles, old: Doubles, offsets: Int64s) -> None:
    """Lets the candidates that are still at -1, having got no slot, keep their share of whatever the others leave."""
    with cython.nogil:
        for use in range(len(offsets) - 1):
            left_before = left_now = 1.0
            for row in range(offsets[use], offsets[use + 1]):
                if revised[row] >= 0:
                    left_before, left_now = left_before - old[row], left_now - revised[row]
            for row in range(offsets[use], offsets[use + 1]):
                if revised[row] < 0:
                    revised[row] = old[row] * max(left_now, 0.0) / (max(left_before, 0.0) + 1e-9)
