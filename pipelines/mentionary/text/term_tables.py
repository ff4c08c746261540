"""A term is a 32-bit key of a word. This module numbers terms, by a small hash table."""

from mentionary.arrays import Array
from mentionary.text.kernels import token_loops


def number_terms(terms: Array) -> tuple[Array, Array]:
    """Returns each term's number among the distinct terms, and those in order of first appearance."""
    return token_loops.number_terms(terms)
