# Searching and sorting, inlined into the kernels that use them.

from mentionary.kernels.views cimport Index, Int32s, Int64s, Integers, Key, OutDoubles, OutInt64s

cdef extern from *:
    # Asking for many rows of a mapped table before reading any overlaps the waits for memory.
    void prefetch "__builtin_prefetch"(const void* address) nogil

cdef enum:
    CACHE_LINE = 64
    JUMPS = 4  # among evenly spread keys, so many guesses land beside the right one


cdef inline Index find_between(Integers keys, Index first, Index end, Key key) nogil:
    """Returns the row of a key among the sorted, distinct `keys[first:end]`, or -1."""
    if end <= first:
        return -1
    cdef Index row = first
    cdef double slope = slope_of(keys, first, end)
    for _ in range(JUMPS):
        row = jump(keys, first, end, key, row, slope)
    return search_around(keys, first, end, key, row)


cdef inline Index find(Int64s keys, Key key) nogil:
    """Returns the row of a key among sorted, distinct keys, or -1."""
    return find_between(keys, 0, len(keys), key)


cdef inline double slope_of(Integers keys, Index first, Index end) nogil:
    return (end - first - 1) / (<double>keys[end - 1] - <double>keys[first] + 1)


cdef inline Index jump(Integers keys, Index first, Index end, Key key, Index row, double slope) nogil:
    return <Index>min(end - 1.0, max(<double>first, row + 0.5 + (<double>key - <double>keys[row]) * slope))


cdef inline Index search_around(Integers keys, Index first, Index end, Key key, Index row) nogil:
    cdef Index low = row, high = row, step = 1
    while keys[low] > key and low > first:
        low, high, step = max(first, low - step), low, 2 * step
    while keys[high] < key and high < end - 1:
        low, high, step = high, min(end - 1, high + step), 2 * step
    low = lower_bound(keys, low, high, key)
    return low if keys[low] == key else -1


cdef inline Index lower_bound(Integers values, Index low, Index high, Key value) nogil:
    """Returns the first place in the sorted `values[low:high]` that is not below a value, or `high`."""
    cdef Index middle
    while low < high:
        middle = (low + high) >> 1
        if values[middle] < value:
            low = middle + 1
        else:
            high = middle
    return low


cdef inline void prefetch_range(Integers values, Index first, Index end) nogil:
    """Asks for `values[first:end]` ahead of its use."""
    while first < end:
        prefetch(&values[first])
        first += CACHE_LINE // sizeof(values[0])


cdef inline bint holds(Integers values, Index first, Index end, Key value) nogil:
    """Tells whether a value is among `values[first:end]`."""
    cdef Index place
    for place in range(first, end):
        if values[place] == value:
            return True
    return False


cdef inline Index slot_of_key(OutInt64s table, Key key) nogil:
    """Returns the slot of a hash table that holds a key, which is not 0, or else the empty one where it belongs."""
    cdef Index slot = (key * 0x2545F4914F6CDD1DLL >> 32) & (len(table) - 1)
    while table[slot] and table[slot] != key:
        slot = (slot + 1) & (len(table) - 1)
    return slot


cdef inline Key sum_between(Int32s values, Index first, Index end) nogil:
    """Returns the sum of `values[first:end]`."""
    cdef Key total = 0
    cdef Index place
    for place in range(first, end):
        total += values[place]
    return total


cdef inline Index keep_highest(OutInt64s items, Index size, OutDoubles values, Index limit) nogil:
    """Puts first those of `items[:size]` with the highest `values[item]`, in order, and returns how many it kept.

    Of equal values, the lower item wins. The items after the kept ones are overwritten.
    """
    cdef Index kept = min(size, limit), place
    for place in range(kept // 2 - 1, -1, -1):
        _sift(items, kept, values, place)
    for place in range(kept, size if kept else 0):
        if _is_worse(values, items[0], items[place]):
            items[0] = items[place]
            _sift(items, kept, values, 0)
    for place in range(kept - 1, 0, -1):
        items[0], items[place] = items[place], items[0]
        _sift(items, place, values, 0)
    return kept


cdef inline bint _is_worse(OutDoubles values, Key item, Key other) nogil:
    return (values[item] < values[other]) | ((values[item] == values[other]) & (item > other))


cdef inline void _sift(OutInt64s heap, Index size, OutDoubles values, Index place) nogil:
    cdef Key item = heap[place]
    cdef Index child = 2 * place + 1
    while child < size:
        if child + 1 < size:
            child += _is_worse(values, heap[child + 1], heap[child])
        if not _is_worse(values, heap[child], item):
            break
        heap[place], place, child = heap[child], child, 2 * child + 1
    heap[place] = item
