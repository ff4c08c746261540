from libc.math cimport INFINITY, exp

from mentionary.kernels.views cimport Index, OutDoubles


cdef inline void softmax_in_place(OutDoubles values) nogil:
    """Turns logits into probabilities."""
    softmax_of_first(values, len(values))


cdef inline void softmax_of_first(OutDoubles values, Index size) nogil:
    """Turns the first so many logits into probabilities."""
    cdef double top = -INFINITY, total = 0
    cdef Index place
    for place in range(size):
        top = max(top, values[place])
    for place in range(size):
        values[place] = exp(values[place] - top)
        total += values[place]
    for place in range(size):
        values[place] /= total
