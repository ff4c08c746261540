"""The scanner's passes work on this growing buffer of code points. `text_buffer.pxd` has the ways to search it."""

from __future__ import annotations

import cython
from cython.cimports.cpython.mem import PyMem_Free, PyMem_Realloc
from cython.cimports.cpython.unicode import PyUnicode_4BYTE_KIND, PyUnicode_AsUCS4, PyUnicode_FromKindAndData
from cython.cimports.libc.string import memmove
from cython.cimports.mentionary.kernels.views import Index
from cython.cimports.mentionary.sources.wikipedia.kernels.text_buffer import start_of


class Text:
    """A text that can grow at its end, and shrink anywhere in one pass from left to right."""

    def __cinit__(self, string: str = "") -> None:
        self._reserve(1)
        self.add_string(string)

    def __dealloc__(self) -> None:
        PyMem_Free(self.characters)

    def _reserve(self, more: Index) -> cython.int:
        if self.size + more > self._capacity:
            capacity = max(self.size + more, 2 * self._capacity)
            grown = PyMem_Realloc(self.characters, capacity * cython.sizeof(cython.Py_UCS4))
            if not grown:
                raise MemoryError
            self.characters, self._capacity = cython.cast(cython.pointer[cython.Py_UCS4], grown), capacity
        return 0

    def add(self, character: cython.Py_UCS4) -> cython.int:
        self._reserve(1)
        self.characters[self.size] = character
        self.size += 1
        return 0

    def add_range(self, other: Text, start: Index, end: Index) -> cython.int:
        """Appends a range of another text."""
        self._reserve(end - start)
        memmove(self.characters + self.size, other.characters + start, (end - start) * cython.sizeof(cython.Py_UCS4))
        self.size += end - start
        return 0

    def add_string(self, string: str) -> cython.int:
        self._reserve(len(string))
        PyUnicode_AsUCS4(string, self.characters + self.size, len(string), False)
        self.size += len(string)
        return 0

    def string(self, start: Index, end: Index) -> str:
        return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, self.characters + start, end - start)

    def replace(self, start: Index, end: Index, shorter: str) -> cython.void:
        """Replaces a range that comes after the last one. Places from `end` on hold until `finish_replacing`."""
        kept: Index = start - self._read
        if self._written < self._read:
            memmove(self.characters + self._written, self.characters + self._read, kept * cython.sizeof(cython.Py_UCS4))
        self._written, self._read = self._written + kept, end
        for character in shorter:
            self.characters[self._written] = character
            self._written += 1

    def finish_replacing(self) -> cython.void:
        """Closes the gaps that `replace` has left."""
        self.replace(self.size, self.size, "")
        self.size, self._read, self._written = self._written, 0, 0

    def remove_all(self, unwanted: str) -> cython.void:
        """Removes every occurrence of a string."""
        place = start_of(self, unwanted, 0, self.size)
        while place < self.size:
            self.replace(place, place + len(unwanted), "")
            place = start_of(self, unwanted, place + len(unwanted), self.size)
        self.finish_replacing()
