"""These loops put a passage's uses into the slots of mention groups, and take the groups' verdicts back."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.mentionary.kernels.ordering import keep_highest
from cython.cimports.mentionary.kernels.views import (
    DoubleRows,
    Doubles,
    FloatRows,
    Index,
    Int32s,
    Int64Rows,
    Int64s,
    OutDoubles,
    OutFloatRows,
    OutInt32Rows,
    OutInt32s,
    OutInt64Rows,
    OutInt64s,
    OutUInt32s,
)
from cython.cimports.mentionary.scoring.coherence.groups import (
    BY_CONTEXT,
    BY_PROBABILITY,
    CONSIDERED,
    PHRASE_WORDS,
    WIDTH,
)
from cython.cimports.mentionary.text.kernels.terms import slot_of, table_size

if TYPE_CHECKING:
    from mentionary.arrays import Array

_MIN_PROBABILITY = 1e-9


def read_words(word_rows: Int64s, starts: Int64s, ends: Int64s, side: Index) -> tuple[Array, Array]:
    """Returns `window` and `phrase` of some token ranges. A window reaches twice as far as it has room for."""
    window: OutInt32Rows = np.empty((len(starts), 2 * side), np.int32)
    phrase: OutInt32Rows = np.empty((len(starts), 3 * PHRASE_WORDS), np.int32)
    size = len(word_rows)
    with cython.nogil:
        window[:, :] = -1
        for use in range(len(starts)):
            start, end, left, right = starts[use], ends[use], side, side
            for token in range(start - 1, max(0, start - 2 * side) - 1, -1):
                if word_rows[token] >= 0 and left > 0:
                    left -= 1
                    window[use, left] = word_rows[token]
            for token in range(start, min(size, start + 2 * side + 1)):
                if word_rows[token] >= 0 and right < 2 * side:
                    window[use, right] = word_rows[token]
                    right += 1
            for step in range(PHRASE_WORDS):
                phrase[use, step] = word_rows[start - 1 - step] if step < start else -1
                phrase[use, PHRASE_WORDS + step] = word_rows[start + step] if start + step < end else -1
                phrase[use, 2 * PHRASE_WORDS + step] = word_rows[end + step] if end + step < size else -1
    return window.base, phrase.base


def cut_to_width(offsets: Int64s, probabilities: Doubles, fits: Doubles) -> Array:
    """Returns a candidate's row or -1, as (uses, WIDTH)."""
    slots: OutInt64Rows = np.empty((len(offsets) - 1, WIDTH), np.int64)
    values: OutDoubles = np.empty(max(len(probabilities), CONSIDERED))
    order: OutInt64s = np.empty(len(probabilities), np.int64)
    ranks: OutInt64s = np.empty(CONSIDERED, np.int64)
    with cython.nogil:
        slots[:, :] = -1
        for use in range(len(slots)):
            first, size = offsets[use], offsets[use + 1] - offsets[use]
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
    slots: Int64Rows, rows: Int64s, probabilities: Doubles, priors: Doubles, listed: Int64s, keys: Int64s
) -> tuple[Array, ...]:
    """Returns the last five arguments by use and slot. An empty slot has -1 for a row, and else 0."""
    shape = len(slots), WIDTH
    slot_rows: OutInt64Rows = np.empty(shape, np.int64)
    slot_probabilities: OutFloatRows = np.zeros(shape, np.float32)
    slot_priors: OutFloatRows = np.zeros(shape, np.float32)
    slot_listed: OutInt64Rows = np.empty(shape, np.int64)
    slot_keys: OutInt64Rows = np.zeros(shape, np.int64)
    with cython.nogil:
        slot_rows[:, :], slot_listed[:, :] = -1, -1
        for use in range(len(slots)):
            for slot in range(WIDTH):
                candidate: Index = slots[use, slot]
                if candidate >= 0:
                    slot_rows[use, slot], slot_listed[use, slot] = rows[candidate], listed[candidate]
                    slot_probabilities[use, slot] = _floored(probabilities[candidate])
                    slot_priors[use, slot], slot_keys[use, slot] = priors[candidate], keys[candidate]
    return slot_rows.base, slot_probabilities.base, slot_priors.base, slot_listed.base, slot_keys.base


def number_entities(rows: Int64Rows, probabilities: FloatRows, popularity: Int32s) -> tuple[Array, ...]:
    """Returns a group's distinct entities, and `places`, `sizes` and `popularity` of its `Subgraph`."""
    capacity, count = len(rows) * rows.shape[1], 0
    slots: OutInt32s = np.empty(table_size(capacity), np.int32)
    terms: OutUInt32s = np.empty(capacity, np.uint32)
    entities: OutInt64s = np.empty(capacity, np.int64)
    own_popularity: OutDoubles = np.empty(capacity)
    places: OutInt64Rows = np.empty((len(rows), rows.shape[1]), np.int64)
    sizes: OutInt64s = np.zeros(len(rows), np.int64)
    with cython.nogil:
        slots[:] = -1
        for use in range(len(rows)):
            for column in range(rows.shape[1]):
                row: Index = rows[use, column]
                slot = slot_of(slots, len(slots), terms, row)
                if slots[slot] < 0:
                    slots[slot], terms[count], entities[count] = count, row, row
                    own_popularity[count] = 1.0 + (popularity[row] if row >= 0 else 0)
                    count += 1
                places[use, column] = slots[slot]
                sizes[use] += probabilities[use, column] != 0
    return entities.base[:count], places.base, sizes.base, own_popularity.base[:count]


def say_of(mentions: Int64s) -> Array:
    """Returns how much say each use has on each other."""
    say: OutFloatRows = np.empty((len(mentions), len(mentions)), np.float32)
    with cython.nogil:
        for voter in range(len(mentions)):
            uses: Index = 0
            for use in range(len(mentions)):
                uses += mentions[use] == mentions[voter]
            for use in range(len(mentions)):
                say[use, voter] = 0 if mentions[use] == mentions[voter] else 1.0 / uses
    return say.base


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
