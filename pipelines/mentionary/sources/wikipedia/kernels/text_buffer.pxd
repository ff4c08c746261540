from libc.stddef cimport wchar_t

from mentionary.kernels.views cimport Index

cdef extern from "wchar.h":
    const wchar_t* wmemchr(const wchar_t* text, wchar_t wanted, size_t length) nogil

cdef enum:
    END = 0x110000  # in place of a character past the end
    EDGE = 1  # marks both ends of each anchor while the text around it is cleaned; XML cannot hold it
    NOTHING = 2  # stands where something invisible was, so that letters after it do not join the link before it


cdef class Text:
    cdef Py_UCS4* characters
    cdef Index size
    cdef Index _capacity
    cdef Index _read
    cdef Index _written

    cdef int _reserve(self, Index more) except -1
    cdef int add(self, Py_UCS4 character) except -1
    cdef int add_range(self, Text other, Index start, Index end) except -1
    cdef int add_string(self, str string) except -1
    cdef str string(self, Index start, Index end)
    cdef void replace(self, Index start, Index end, str shorter) noexcept
    cdef void finish_replacing(self) noexcept
    cdef void remove_all(self, str unwanted) noexcept


cdef inline Py_UCS4 at(Text text, Index place, Index end) noexcept:
    """Returns a character, or END from `end` on."""
    return text.characters[place] if place < end else <Py_UCS4>END


cdef inline Index place_of(Text text, Py_UCS4 wanted, Index start, Index end) noexcept:
    """Returns where a character first is in a range, or `end`."""
    if start >= end:
        return end
    cdef const wchar_t* found = wmemchr(<wchar_t*>text.characters + start, wanted, end - start)
    return found - <wchar_t*>text.characters if found else end


cdef inline bint is_at(Text text, str wanted, Index place, Index end) noexcept:
    """Tells whether the range from a place on starts with a string."""
    cdef Index number
    for number in range(len(wanted)):
        if at(text, place + number, end) != <Py_UCS4>wanted[number]:
            return False
    return True


cdef inline Index start_of(Text text, str wanted, Index start, Index end) noexcept:
    """Returns where a string, which is not empty, first is in a range, or `end`."""
    start = place_of(text, wanted[0], start, end)
    while start < end and not is_at(text, wanted, start, end):
        start = place_of(text, wanted[0], start + 1, end)
    return start


cdef inline Index after_any(Text text, str skipped, Index start, Index end) noexcept:
    """Returns the first place in a range that has none of some characters, or `end`."""
    while start < end and text.characters[start] in skipped:
        start += 1
    return start


cdef inline Index before_any(Text text, str skipped, Index start, Index end) noexcept:
    """Returns where a range ends without some trailing characters."""
    while end > start and text.characters[end - 1] in skipped:
        end -= 1
    return end


cdef inline (Index, Index) stripped(Text text, Index start, Index end) noexcept:
    """Returns a range without the white space around it."""
    while start < end and text.characters[start].isspace():
        start += 1
    while end > start and text.characters[end - 1].isspace():
        end -= 1
    return start, end


cdef inline bint is_letter(Py_UCS4 character) noexcept:
    r"""Tells whether a character matches `[^\W\d_]`."""
    return character != END and character.isalnum() and not character.isdecimal()


cdef inline bint is_in_words(Py_UCS4 character) noexcept:
    r"""Tells whether a character matches `\w`."""
    return character != END and (character.isalnum() or character == "_")


cdef inline Index label_end(Text text, Index place, Index end) noexcept:
    """Returns where a link's label ends. It may hold single brackets; one opened there is closed before the link is."""
    cdef Index closing
    while place < end:
        if text.characters[place] == "[":
            closing = place + 1
            while closing < end and text.characters[closing] not in "[]":
                closing += 1
            if at(text, closing, end) == "]" and (at(text, closing + 1, end) != "]" or at(text, closing + 2, end) == "]"):
                place = closing
            elif at(text, place + 1, end) == "[":
                break
        elif text.characters[place] == "]" and at(text, place + 1, end) == "]":
            break
        place += 1
    return place


cdef inline Index argument_end(Text text, Index place, Index end) noexcept:
    """Returns the place of the next pipe that is outside a link, or `end`."""
    cdef Index closing
    while place < end and text.characters[place] != "|":
        if text.characters[place] == "[" and at(text, place + 1, end) == "[":
            closing = label_end(text, place + 2, end)
            place = closing + 1 if is_at(text, "]]", closing, end) else place
        place += 1
    return place


cdef inline Index value_start(Text text, Index start, Index end) noexcept:
    """Returns the place after an argument's `name=`, or `start` if it has no name."""
    cdef Index place = start
    while place < end and text.characters[place] not in "=[]<":
        place += 1
    return place + 1 if at(text, place, end) == "=" else start
