"""Rows are found in, and copied out of, several tables that have the same columns."""

from __future__ import annotations

from typing import Any

import cython
import numpy as np
from cython.cimports.cpython.buffer import PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from cython.cimports.libc.string import memcpy
from cython.cimports.mentionary.kernels.ordering import find
from cython.cimports.mentionary.kernels.views import ByteRows, Index, Int64Rows, Int64s, Marks, OutInt64s
from numpy.typing import NDArray

from mentionary.kernels.array_loops import find_in_int64s

_SLOTS_A_KEY = 8


@cython.final
@cython.cclass
class RowFinder:
    """Finds the first layer that has a key, unless an earlier one removes it."""

    _keys: list[NDArray[Any]]
    _removed: list[NDArray[Any]]
    _is_in_front: Marks  # by a key's low bits: whether a layer before the last may have it, or remove it
    _lookups_to_filter: Index

    def __init__(self, keys: list[NDArray[Any]], removed: list[NDArray[Any]]) -> None:
        self._keys, self._removed, self._is_in_front = keys, removed, np.ones(1, bool)
        self._lookups_to_filter = sum(map(len, keys[:-1]))

    def locate(self, wanted: OutInt64s) -> tuple[NDArray[Any], NDArray[Any]]:
        """Returns the layer and the row of each key, or -1 for both."""
        layer: Index = len(self._keys) - 1
        rows: OutInt64s = find_in_int64s(self._keys[layer], wanted.base)
        layers: OutInt64s = np.empty(len(wanted), np.int64)
        places: OutInt64s = np.empty(len(wanted), np.int64)
        is_in_front: Marks = self._filter(len(wanted))
        count: Index = 0
        with cython.nogil:
            for i in range(len(wanted)):
                layers[i], places[count] = layer if rows[i] >= 0 else -1, i
                count += is_in_front[wanted[i] & (len(is_in_front) - 1)]
        for layer in range(len(self._keys) - 2 if count else -1, -1, -1):
            found: OutInt64s = find_in_int64s(self._keys[layer], wanted.base.take(places.base[:count]))
            gone: Int64s = self._removed[layer]
            with cython.nogil:
                for number in range(count):
                    i = places[number]
                    if found[number] >= 0:
                        layers[i], rows[i] = layer, found[number]
                    elif rows[i] >= 0 and find(gone, wanted[i]) >= 0:
                        layers[i] = rows[i] = -1
        return layers.base, rows.base

    def locate_distinct(self, keys: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
        """Works as `locate`, but once for each key that has a row, and in their order."""
        wanted: OutInt64s = keys.astype(np.int64)
        wanted.base.sort()
        count: Index = 0
        for i in range(len(wanted)):
            if not count or wanted[i] != wanted[count - 1]:
                wanted[count], count = wanted[i], count + 1
        layers: OutInt64s
        rows: OutInt64s
        (layers, rows), count = self.locate(wanted.base[:count]), 0
        for i in range(len(rows)):
            layers[count], rows[count] = layers[i], rows[i]
            count += rows[i] >= 0
        return layers.base[:count], rows.base[:count]

    @cython.cfunc
    def _filter(self, lookups: Index) -> Marks:
        """It is made once as many keys have been looked up as making it reads."""
        if self._lookups_to_filter > 0:
            self._lookups_to_filter -= lookups
            if self._lookups_to_filter <= 0:
                keys = np.concatenate(self._keys[:-1] + self._removed[:-1])
                marks = np.zeros(1 << (_SLOTS_A_KEY * len(keys)).bit_length(), bool)
                marks[keys & (len(marks) - 1)] = True
                self._is_in_front = marks
        return self._is_in_front


@cython.final
@cython.cclass
class RowCopier:
    """Copies rows of any types as bytes. It holds the arrays, and reads them by their addresses."""

    _arrays: list[list[NDArray[Any]]]
    _kinds: list[tuple[Any, tuple[int, ...]]]
    _addresses: Int64Rows  # by column and layer
    _widths: Int64s  # of an item, in bytes
    _are_narrow: ByteRows  # by column and layer: whether its items, if they are offsets, have 32 bits
    _bounded_by: Int64s

    def __init__(self, arrays: list[list[NDArray[Any]]], bounded_by: Int64s) -> None:
        """`arrays` are contiguous, by column and layer. A ragged column is `bounded_by` an earlier one of offsets,
        which is bounded by itself, and any other by -1.
        """
        self._arrays, self._bounded_by = arrays, bounded_by
        self._kinds = [(own[0].dtype, own[0].shape[1:]) for own in arrays]
        self._addresses = np.array([[each.ctypes.data for each in own] for own in arrays], np.int64)
        self._are_narrow = np.array([[each.itemsize == 4 for each in own] for own in arrays], np.uint8)
        self._widths = np.array([kind.itemsize * np.prod(shape) for kind, shape in self._kinds], np.int64)

    def copy(self, layers: OutInt64s, rows: OutInt64s) -> list[NDArray[Any]]:
        """Returns each column, with some rows of some layers."""
        columns: list[Any] = []
        column: Index
        for column in range(len(self._widths)):
            bounds = self._bounded_by[column]
            if bounds == column:
                columns.append(self._offsets(column, layers, rows))
                continue
            kind, shape = self._kinds[column]
            columns.append(np.empty((len(rows) if bounds < 0 else columns[bounds].item(len(rows)), *shape), kind))
            target = cython.declare("Py_buffer")
            PyObject_GetBuffer(columns[column], cython.address(target), PyBUF_WRITABLE)
            with cython.nogil:
                self._fill(cython.cast(cython.p_uchar, target.buf), column, layers, rows)
            PyBuffer_Release(cython.address(target))
        return columns

    @cython.cfunc
    def _offsets(self, column: Index, layers: OutInt64s, rows: OutInt64s) -> Any:
        offsets: OutInt64s = np.zeros(len(rows) + 1, np.int64)
        with cython.nogil:
            for i in range(len(rows)):
                first = self._offset(column, layers[i], rows[i])
                offsets[i + 1] = offsets[i] + self._offset(column, layers[i], rows[i] + 1) - first
        is_narrow = self._are_narrow[column, self._are_narrow.shape[1] - 1] and not offsets[len(rows)] >> 31
        return offsets.base.astype(np.int32) if is_narrow else offsets.base

    @cython.cfunc
    @cython.inline
    @cython.nogil
    def _offset(self, column: Index, layer: Index, row: Index) -> Index:
        if self._are_narrow[column, layer]:
            return cython.cast(cython.p_int, self._addresses[column, layer])[row]
        return cython.cast(cython.p_longlong, self._addresses[column, layer])[row]

    @cython.cfunc
    @cython.nogil
    def _fill(self, target: cython.p_uchar, column: Index, layers: OutInt64s, rows: OutInt64s) -> cython.void:
        width, bounds = self._widths[column], self._bounded_by[column]
        first: Index
        size: Index
        for i in range(len(rows)):
            first, size = rows[i], width
            if bounds >= 0:
                first = self._offset(bounds, layers[i], rows[i])
                size = width * (self._offset(bounds, layers[i], rows[i] + 1) - first)
            memcpy(target, cython.cast(cython.p_uchar, self._addresses[column, layers[i]]) + first * width, size)
            target += size
