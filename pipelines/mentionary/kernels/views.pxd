# The types that kernels take. Arguments may be read-only and strided; what a kernel writes to is contiguous.

from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t

ctypedef Py_ssize_t Index
ctypedef int64_t Key
ctypedef uint32_t Term

ctypedef const int64_t[:] Int64s
ctypedef const int32_t[:] Int32s
ctypedef const uint32_t[:] UInt32s
ctypedef const uint16_t[:] UInt16s
ctypedef const uint8_t[:] Bytes
ctypedef const uint8_t[:] Marks
ctypedef const float[:] Floats
ctypedef const double[:] Doubles
ctypedef const int64_t[:, :] Int64Rows
ctypedef const int32_t[:, :] Int32Rows
ctypedef const uint16_t[:, :] UInt16Rows
ctypedef const uint8_t[:, :] ByteRows
ctypedef const float[:, :] FloatRows
ctypedef const double[:, :] DoubleRows
ctypedef const float[:, :, :] FloatBlocks
# Loops along a contiguous row can use vector instructions.
ctypedef const int8_t[:, ::1] ByteVectors
ctypedef const int16_t[:, ::1] ShortVectors
ctypedef const float[:, ::1] FloatVectors
ctypedef const double[:, ::1] DoubleVectors
ctypedef const float[::1] FloatVector
ctypedef const float[:, :, ::1] SlotVectors

# In each slot, a term and the bits of its weight. `text.term_tables` makes these.
ctypedef const uint32_t[:, ::1] TermWeights

ctypedef int64_t[::1] OutInt64s
ctypedef int32_t[::1] OutInt32s
ctypedef uint32_t[::1] OutUInt32s
ctypedef uint16_t[::1] OutUInt16s
ctypedef uint8_t[::1] OutBytes
ctypedef uint8_t[::1] OutMarks
ctypedef float[::1] OutFloats
ctypedef double[::1] OutDoubles
ctypedef int64_t[:, ::1] OutInt64Rows
ctypedef int32_t[:, ::1] OutInt32Rows
ctypedef uint16_t[:, ::1] OutUInt16Rows
ctypedef float[:, ::1] OutFloatRows
ctypedef double[:, ::1] OutDoubleRows
ctypedef float[:, :, ::1] OutFloatBlocks

ctypedef fused Integers:
    Int64s
    Int32s
    UInt32s


cdef inline object filled(object array, object value):
    """Returns a new array with one value throughout. `np.full` is Python, and costs as much as a small kernel."""
    array.fill(value)
    return array
