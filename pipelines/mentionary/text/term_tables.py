"""A term is a 32-bit key of a word, a trigram or a feature. These hash tables number terms, and hold their weights.

A stored table has a power of two of slots. A term is in the slot of its low bits, or else in the next that was free,
so no two terms share one. A term that the table lacks leads to a free slot.
"""

import numpy as np

from mentionary.arrays import Array, power_of_two
from mentionary.text.codes import FREE
from mentionary.text.kernels import term_loops


def number_terms(terms: Array) -> tuple[Array, Array]:
    """Returns each term's number among the distinct terms, and those in order of first appearance."""
    return term_loops.number_terms(terms)


def into_slots(terms: Array) -> tuple[Array, Array]:
    """Returns the term of each slot, and the slot of each of some distinct terms. The first are found the fastest."""
    table = np.full(power_of_two(2 * len(terms) + 1), FREE, np.uint32)
    return table, term_loops.insert(table, terms.astype(np.uint32, copy=False))


def slots_of(table: Array, terms: Array) -> Array:
    """Returns the slot of each term, or of each word's key, given the term of each slot."""
    return term_loops.slots_of(table, np.ravel(terms).astype(np.uint32, copy=False)).reshape(np.shape(terms))


def term_weights(terms: Array, weights: Array | float, unseen: float) -> Array:
    """Returns a table in which some distinct terms have weights, and all others the weight `unseen`."""
    table, slots = into_slots(terms)
    by_slot = np.full(len(table), unseen, np.float32)
    by_slot[slots] = weights
    return np.column_stack([table, by_slot.view(np.uint32)])


def weights_of(table: Array, terms: Array) -> Array:
    """Returns the weight of each term in a table of `term_weights`."""
    return table[:, 1].view(np.float32)[slots_of(table[:, 0], terms)]


def highest_weight(table: Array) -> float:
    """Returns the highest weight of a table. Among idfs, it is that of the terms which the table lacks."""
    return float(table[:, 1].view(np.float32).max())
