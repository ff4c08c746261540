# What the kernels of all folders ask of terms and tokens, inlined into them.

from libc.string cimport memcpy

from mentionary.arrays cimport KEY_MASK
from mentionary.kernels.ordering cimport find
from mentionary.kernels.views cimport (
    Bytes, Index, Int32s, Int64Rows, Int64s, Key, OutInt32s, OutInt64s, OutUInt32s, Term, TermWeights, UInt32s,
)
from mentionary.text.codes cimport (
    ALL_CAPITALS, CAPITALISED, CAPITAL_THEN_LOWER, CASE, FREE, LOWER, LOWER_CASE, MAX_SIDE_WORDS, MIN_IDF, MULTIPLIER,
    OPEN, OPENING_THEN_LOWER, PUNCTUATED, SECTION, SENTENCE, SHOUTED, WORD,
)

ctypedef fused Terms:
    UInt32s
    OutUInt32s


cdef inline Index table_size(Index capacity) nogil:
    """Returns the number of slots of a hash table for so many terms."""
    cdef Index size = 16
    while size < 2 * capacity:
        size *= 2
    return size


cdef inline Index slot_of(OutInt32s slots, Index size, Terms terms, Term term) nogil:
    """Returns which of `slots[:size]` holds a term's index in `terms`, or else the empty one (-1) where it belongs."""
    cdef Index slot = term & (size - 1)
    # One test that seldom holds, with `&`: whether a slot is filled is a branch that cannot be predicted.
    while (slots[slot] >= 0) & (terms[max(slots[slot], 0)] != term):
        slot = (slot + 1) & (size - 1)
    return slot


cdef inline Index index_of(OutInt32s slots, Terms terms, Term term) nogil:
    """Returns a term's index in `terms`, which must not be empty, or -1."""
    if slots[term & (len(slots) - 1)] < 0:  # the usual case, in a table that is mostly empty
        return -1
    return slots[slot_of(slots, len(slots), terms, term)]


cdef inline float weight_of(TermWeights table, Term term) nogil:
    """Returns a term's weight, or for one that the table lacks, the weight in the free slot where it would be."""
    cdef Index slot = term & (len(table) - 1)
    cdef float weight
    while (table[slot, 0] != term) & (table[slot, 0] != FREE):
        slot = (slot + 1) & (len(table) - 1)
    memcpy(&weight, &table[slot, 1], sizeof(float))
    return weight


cdef inline Key extended(Key key, Key word) nogil:
    """Returns the key of a phrase with one more word. The empty phrase has key 0."""
    return (key * MULTIPLIER + word) & KEY_MASK


cdef inline Index shape_of(Int32s codes, Bytes gaps, Int64Rows vocabulary, Index start, Index end) nogil:
    """Returns the shape of a token range that is not empty."""
    cdef bint is_shouted = True
    cdef Index token
    for token in range(start, end):
        if token > start and gaps[token] != OPEN:
            return PUNCTUATED
        is_shouted &= vocabulary[codes[token], CASE] == ALL_CAPITALS
    if is_shouted:
        return SHOUTED
    cdef Index ends_in_capital = vocabulary[codes[end - 1], CASE] != LOWER_CASE
    if vocabulary[codes[start], CASE] == LOWER_CASE:
        return LOWER + ends_in_capital
    return (OPENING_THEN_LOWER if gaps[start] >= SENTENCE else CAPITAL_THEN_LOWER) + ends_in_capital


cdef inline (Index, Index) window(Bytes gaps, Index start, Index end, Index side_words) nogil:
    """Returns the token bounds of a context. With `side_words` of -1, they are those of the mention's sentence."""
    cdef Index left = start, right = end
    cdef Index first = max(0, start - MAX_SIDE_WORDS), last = min(len(gaps), end + MAX_SIDE_WORDS)
    while first < left < len(gaps) and (gaps[left] < SENTENCE or (gaps[left] != SECTION and start - left <= side_words)):
        left -= 1
    while right < last and (gaps[right] < SENTENCE or (gaps[right] != SECTION and right - end <= side_words)):
        right += 1
    return left, right


cdef inline bint looks_like_a_person(
    Int32s codes, Bytes gaps, Int64Rows vocabulary, Index start, Index end, Int64s given_names
) nogil:
    """Tells whether a token range is two or three capitalised words that start with a given name."""
    cdef Index token
    if not 2 <= end - start <= 3:
        return False
    for token in range(start, end):
        if vocabulary[codes[token], CASE] != CAPITALISED or (token > start and gaps[token] != OPEN):
            return False
    return find(given_names, <Term>vocabulary[codes[start], WORD]) >= 0


cdef inline Key initials_of(Int32s codes, Int64Rows vocabulary, Int64s letters, Index start, Index end) nogil:
    """Returns one key for an acronym and for the names that spell it out, and 0 for a range that is neither."""
    cdef Key key = 0
    cdef Index token, count = 0
    if end == start + 1:
        return letters[codes[start]] if vocabulary[codes[start], CASE] == ALL_CAPITALS else 0
    for token in range(start, end):
        if vocabulary[codes[token], CASE] == CAPITALISED:
            key, count = extended(key, letters[codes[token]]), count + 1
    return key if count > 1 else 0


cdef inline Index telling_tokens(
    UInt32s terms, TermWeights idf, Index first, Index end, OutInt64s found, Index count
) nogil:
    """Appends a range's tokens that say something to `found[:count]`, which has one place to spare. Returns the count.

    With hardly a branch to mispredict, the look-ups wait for memory together.
    """
    cdef Index token
    for token in range(first, end):
        found[count] = token
        count += weight_of(idf, terms[token]) >= MIN_IDF
    return count
