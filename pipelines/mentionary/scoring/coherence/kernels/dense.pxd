# Arithmetic on rows of vectors. Each function is written so that a compiler may use vector instructions.

from libc.math cimport sqrt

from mentionary.kernels.views cimport Index

cdef enum:
    LANES = 16


cdef inline float dot(const float* first, const float* second, Index size) nogil:
    """Returns a dot product. A compiler may not reorder one sum, so this keeps several."""
    cdef float[LANES] sums
    cdef float total = 0
    cdef Index lane, done = 0
    for lane in range(LANES):
        sums[lane] = 0
    while done + LANES <= size:
        for lane in range(LANES):
            sums[lane] += first[done + lane] * second[done + lane]
        done += LANES
    for lane in range(done, size):
        total += first[lane] * second[lane]
    for lane in range(4):
        total += (sums[lane] + sums[lane + 4]) + (sums[lane + 8] + sums[lane + 12])
    return total


cdef inline void add_scaled(float* total, const float* vector, float scale, Index size) nogil:
    """Adds a multiple of a vector to another."""
    cdef Index place
    for place in range(size):
        total[place] += scale * vector[place]


cdef inline void make_unit(float* vector, Index size) nogil:
    """Scales a vector to unit length, unless it is zero."""
    cdef float scale = 1 / (sqrt(dot(vector, vector, size)) + 1e-9)
    cdef Index place
    for place in range(size):
        vector[place] *= scale
