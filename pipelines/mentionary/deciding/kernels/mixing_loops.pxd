from mentionary.kernels.views cimport Bytes, DoubleRows, Doubles, Index, Int64Rows, Int64s, OutDoubles, OutInt64s


cdef class Mixer:
    cdef Int64s _offsets, _entities, _answers
    cdef Bytes _sources
    cdef Doubles _claims, _own_shares
    cdef Int64Rows _inherited
    cdef DoubleRows _inherited_probabilities
    cdef bint _has_merges

    # The mention in hand has so many distinct answers. These three arrays have a value for each.
    cdef Index count
    cdef OutInt64s candidates  # the row of the candidates that gave it the most
    cdef OutDoubles probabilities
    cdef OutDoubles _largest_parts
    cdef OutInt64s _deciders
    cdef Index best  # a place in those arrays, or -1
    cdef Index decider
    cdef Index _blocked
    cdef double _blocked_probability

    cdef void mix(self, Index mention) nogil
    cdef Index answer(self, Index place) nogil
    cdef double total(self) nogil
    cdef double probability_of(self, Index answer) nogil
    cdef Index _take_source(self, Index first, Index end) nogil
    cdef void _inherit(self, Index mention) nogil
    cdef void _leave(self, double share) nogil
    cdef void _add(self, Index candidate, double probability, Index source, Index earlier) nogil
    cdef void _choose(self) nogil
