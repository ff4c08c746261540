# Arithmetic on rows of vectors. Each sum is kept in lanes, so that it rounds alike with any vector instructions.

from libc.math cimport sqrt

from mentionary.kernels.views cimport Index

cdef extern from *:
    """
    #if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
    #define VECTORISED __attribute__((target_clones("avx2", "default"), unused)) static
    #else
    #define VECTORISED __attribute__((unused)) static
    #endif

    VECTORISED void product(
        float* out, const float* vector, const float* matrix, Py_ssize_t rows, Py_ssize_t columns, Py_ssize_t stride
    ) {
        Py_ssize_t done = 0;
        #define BLOCKS_OF(WIDTH) for (; done + WIDTH <= columns; done += WIDTH) { \
            float sums[WIDTH] = {0}; \
            for (Py_ssize_t row = 0; row < rows; row++) \
                for (int lane = 0; lane < WIDTH; lane++) sums[lane] += vector[row] * matrix[row * stride + done + lane]; \
            for (int lane = 0; lane < WIDTH; lane++) out[done + lane] = sums[lane]; \
        }
        BLOCKS_OF(48) BLOCKS_OF(24) BLOCKS_OF(8) BLOCKS_OF(4) BLOCKS_OF(1)
    }

    typedef float Lanes __attribute__((vector_size(32), aligned(4), may_alias));

    VECTORISED float dot(const float* first, const float* second, Py_ssize_t size) {
        Lanes even = {0}, odd = {0};
        Py_ssize_t done = 0;
        float rest = 0;
        for (; done + 16 <= size; done += 16) {
            even += *(const Lanes*)(first + done) * *(const Lanes*)(second + done);
            odd += *(const Lanes*)(first + done + 8) * *(const Lanes*)(second + done + 8);
        }
        for (; done < size; done++) rest += first[done] * second[done];
        even += odd;
        return rest + (((even[0] + even[4]) + (even[2] + even[6])) + ((even[1] + even[5]) + (even[3] + even[7])));
    }

    VECTORISED void add_scaled(float* restrict total, const float* restrict vector, float scale, Py_ssize_t size) {
        for (Py_ssize_t place = 0; place < size; place++) total[place] += scale * vector[place];
    }

    VECTORISED void add_bytes(float* restrict total, const signed char* restrict bytes, float scale, Py_ssize_t size) {
        for (Py_ssize_t place = 0; place < size; place++) total[place] += scale * bytes[place];
    }

    VECTORISED void widen(float* restrict vector, const signed char* restrict bytes, Py_ssize_t width, Py_ssize_t size) {
        if (width == size) {
            for (Py_ssize_t place = 0; place < size; place++) vector[place] = bytes[place];
            return;
        }
        for (int shift = 30; size > 0; shift -= 2, vector += width, size -= width)
            for (Py_ssize_t place = 0; place < (size < width ? size : width); place++)
                vector[place] = (int)((unsigned)bytes[place] << shift) >> 30;
    }
    """
    # Sets `out` to a vector times a matrix. BLAS rounds a row by its place in the batch, and this does not.
    void product(float* out, const float* vector, const float* matrix, Index rows, Index columns, Index stride) nogil
    float dot(const float* first, const float* second, Index size) nogil
    void add_scaled(float* total, const float* vector, float scale, Index size) nogil
    void add_bytes(float* total, const signed char* bytes, float scale, Index size) nogil
    # Fewer bytes than dimensions hold four each, in two signed bits: the lowest have the first `width` dimensions.
    void widen(float* vector, const signed char* bytes, Index width, Index size) nogil


cdef inline void make_unit(float* vector, Index size) nogil:
    """Scales a vector to unit length, unless it is zero."""
    cdef float scale = 1 / (sqrt(dot(vector, vector, size)) + 1e-9)
    cdef Index place
    for place in range(size):
        vector[place] *= scale
