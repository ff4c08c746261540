# Random draws without the GIL, from one of NumPy's bit generators.

from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.stdint cimport uint32_t

from mentionary.kernels.views cimport Index

# This is the start of `bitgen_t`, from NumPy's C interface for random numbers.
ctypedef struct BitGenerator:
    void* state
    void* next_uint64
    uint32_t (*next_uint32)(void* state) noexcept nogil


cdef inline BitGenerator* bits_of(generator) except NULL:
    """Returns the C side of a bit generator, which the caller has to keep alive."""
    return <BitGenerator*>PyCapsule_GetPointer(generator.capsule, "BitGenerator")


cdef inline Index draw_below(BitGenerator* bits, Index bound) nogil:
    """Returns what `RandomState.randint(bound)` would."""
    cdef Index mask = 0, drawn = 0
    while mask < bound - 1:
        mask = 2 * mask + 1
    while mask:
        drawn = bits.next_uint32(bits.state) & mask
        if drawn < bound:
            break
    return drawn
