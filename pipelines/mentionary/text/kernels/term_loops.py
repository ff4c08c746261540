"""Hash tables of terms, filled and searched by linear probing."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.mentionary.kernels.views import Index, OutInt32s, OutUInt32s, Term, UInt32s, filled
from cython.cimports.mentionary.text.codes import FREE
from cython.cimports.mentionary.text.kernels.terms import slot_of, table_size

if TYPE_CHECKING:
    from mentionary.arrays import Array


def number_terms(terms: UInt32s) -> tuple[Array, Array]:
    """Returns each term's number among the distinct terms, and those in order of first appearance."""
    slots: OutInt32s = filled(np.empty(table_size(len(terms)), np.int32), -1)
    numbers: OutInt32s = np.empty(len(terms), np.int32)
    distinct: OutUInt32s = np.empty(len(terms), np.uint32)
    count = 0
    with cython.nogil:
        for i in range(len(terms)):
            slot = slot_of(slots, len(slots), distinct, terms[i])
            if slots[slot] < 0:
                slots[slot], distinct[count] = count, terms[i]
                count += 1
            numbers[i] = slots[slot]
    return numbers.base, distinct.base[:count]


def insert(table: OutUInt32s, terms: UInt32s) -> Array:
    """Puts terms into a table that has room for them all and one more, and returns their slots."""
    filling: UInt32s = table.base
    slots: OutInt32s = np.empty(len(terms), np.int32)
    with cython.nogil:
        for i in range(len(terms)):
            slots[i] = _probe(filling, terms[i])
            table[slots[i]] = terms[i]
    return slots.base


def slots_of(table: UInt32s, terms: UInt32s) -> Array:
    """Returns the slot that holds each term, or else the free one where it would be."""
    slots: OutInt32s = np.empty(len(terms), np.int32)
    with cython.nogil:
        for i in range(len(terms)):
            slots[i] = _probe(table, terms[i])
    return slots.base


@cython.cfunc
@cython.inline
@cython.nogil
def _probe(table: UInt32s, term: Term) -> Index:
    slot: Index = term & (len(table) - 1)
    while (table[slot] != term) & (table[slot] != FREE):
        slot = (slot + 1) & (len(table) - 1)
    return slot
