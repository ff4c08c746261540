"""Rows are found in, and copied out of, several tables that have the same columns."""

from __future__ import annotations

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.string import memcpy
from cython.cimports.mentionary.kernels.ordering import find
from cython.cimports.mentionary.kernels.views import Index, Int64Rows, Int64s, OutInt64s
from numpy.typing import NDArray

from mentionary.kernels.array_loops import find_in_int64s


def locate(keys: list[NDArray[Any]], removed: list[NDArray[Any]], wanted: Int64s) -> tuple[NDArray[Any], NDArray[Any]]:
    """Returns the first layer that has each wanted key, and its row there. Both are -1 if an earlier one removes it."""
    layers: OutInt64s = np.empty(len(wanted), np.int64)
    rows: OutInt64s = np.empty(len(wanted), np.int64)
    layers[:], rows[:] = -1, -1
    layer: Index
    for layer in range(len(keys) - 1, -1, -1):
        found: OutInt64s = find_in_int64s(keys[layer], wanted.base)
        gone: Int64s = removed[layer]
        with cython.nogil:
            for i in range(len(wanted)):
                if found[i] >= 0:
                    layers[i], rows[i] = layer, found[i]
                elif rows[i] >= 0 and find(gone, wanted[i]) >= 0:
                    layers[i] = rows[i] = -1
    return layers.base, rows.base


@cython.final
@cython.cclass
class RowCopier:
    """Copies rows of any types as bytes. It holds the arrays, and reads them by their addresses."""

    _arrays: list[list[NDArray[Any]]]
    _kinds: list[tuple[Any, tuple[int, ...]]]
    _addresses: Int64Rows  # by column and layer
    _widths: Int64s  # of an item, in bytes
    _bounded_by: Int64s

    def __init__(self, arrays: list[list[NDArray[Any]]], bounded_by: Int64s) -> None:
        """`arrays` are contiguous, by column and layer. A ragged column is `bounded_by` an earlier one of offsets,
        which is bounded by itself, and any other by -1.
        """
        self._arrays, self._bounded_by = arrays, bounded_by
        self._kinds = [(own[0].dtype, own[0].shape[1:]) for own in arrays]
        self._addresses = np.array([[each.ctypes.data for each in own] for own in arrays], np.int64)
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
            target: cython.uchar[::1] = columns[column].ravel().view(np.uint8)
            if len(target):
                with cython.nogil:
                    self._fill(cython.address(target[0]), column, layers, rows)
        return columns

    @cython.cfunc
    def _offsets(self, column: Index, layers: OutInt64s, rows: OutInt64s) -> Any:
        offsets: OutInt64s = np.zeros(len(rows) + 1, np.int64)
        with cython.nogil:
            for i in range(len(rows)):
                own = cython.cast(cython.p_longlong, self._addresses[column, layers[i]])
                offsets[i + 1] = offsets[i] + own[rows[i] + 1] - own[rows[i]]
        return offsets.base

    @cython.cfunc
    @cython.nogil
    def _fill(self, target: cython.p_uchar, column: Index, layers: OutInt64s, rows: OutInt64s) -> cython.void:
        width, bounds = self._widths[column], self._bounded_by[column]
        first: Index
        size: Index
        for i in range(len(rows)):
            first, size = rows[i], width
            if bounds >= 0:
                own = cython.cast(cython.p_longlong, self._addresses[bounds, layers[i]])
                first, size = own[rows[i]], width * (own[rows[i] + 1] - own[rows[i]])
            memcpy(target, cython.cast(cython.p_uchar, self._addresses[column, layers[i]]) + first * width, size)
            target += size
