"""A term table is a small hash table of 32-bit terms, for use inside compiled loops."""

import numpy as np

from mentionary.arrays import Array, compiled, inlined


@compiled
def new_slots(capacity: int) -> Array:
    """Returns an empty hash table for `slot_of`."""
    size = 16
    while size < 2 * capacity:
        size *= 2
    return np.full(size, -1, np.int32)


@inlined
def slot_of(slots: Array, terms: Array, term: int) -> int:
    """Returns the slot that holds the term's index in `terms`, or else the empty slot (-1) where that index belongs."""
    slot = int(term) & (len(slots) - 1)
    # One test that seldom holds, with `&`: whether a slot is filled is a branch that cannot be predicted.
    while (slots[slot] >= 0) & (terms[slots[slot]] != term):
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@compiled
def number_terms(terms: Array) -> tuple[Array, Array]:
    """Returns each term's number among the distinct terms, and those in order of first appearance."""
    slots = new_slots(len(terms))
    numbers, distinct = np.empty(len(terms), np.int32), np.empty(len(terms), np.uint32)
    count = 0
    for i in range(len(terms)):
        slot = slot_of(slots, distinct, terms[i])
        if slots[slot] < 0:
            slots[slot], distinct[count] = count, terms[i]
            count += 1
        numbers[i] = slots[slot]
    return numbers, distinct[:count]
