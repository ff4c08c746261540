"""Keys, and the small array routines that every layer shares.

Every key is a 63-bit hash: it fits SQL's BIGINT, and sorted keys are evenly spread, which makes a range
of keys a partition and lets a look-up guess where to start.
"""

import json
from collections.abc import Sequence
from itertools import repeat
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt
import xxhash

from mentionary.errors import MentionaryError
from mentionary.kernels import array_loops

Array: TypeAlias = npt.NDArray[Any]

KEY_BITS = 63
KEY_MASK = (1 << KEY_BITS) - 1
NO_ROWS = np.zeros(0, np.int64)


def text_key(text: str) -> int:
    """Hashes a string alike in every process. It may hold half of a surrogate pair."""
    return xxhash.xxh3_64_intdigest(text.encode("utf-8", "surrogatepass")) & KEY_MASK


def text_keys(texts: Sequence[str]) -> Array:
    """Gives what `text_key` would for each, but faster."""
    encoded = map(str.encode, texts, repeat("utf-8"), repeat("surrogatepass"))  # no Python runs for any of them
    return np.fromiter(map(xxhash.xxh3_64_intdigest, encoded), np.uint64, len(texts)).view(np.int64) & KEY_MASK


def digest(*parts: object) -> str:
    """Returns a short, stable name for some JSON-like values."""
    return xxhash.xxh3_64_hexdigest(json.dumps(parts, sort_keys=True).encode())


def array_digest(*arrays: Array) -> int:
    """Returns a key for the contents of some arrays."""
    state = xxhash.xxh3_64()
    for array in arrays:
        state.update(array.nbytes.to_bytes(8, "little"))
        state.update(array.tobytes())
    return state.intdigest() & KEY_MASK


def scramble(numbers: Array) -> Array:
    """Returns a key for each integer, such as a page id, by the SplitMix64 finaliser."""
    x = numbers.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return ((x ^ (x >> np.uint64(31))) >> np.uint64(1)).astype(np.int64)


def pair_keys(firsts: Array, seconds: Array) -> Array:
    """Returns one key for each two."""
    return firsts ^ (seconds >> 1)


def bucket_of(key: int, buckets: int) -> int:
    """Returns the number of the range that a key falls in, when keys are cut into so many even ranges."""
    return key * buckets >> KEY_BITS


def bucket_slice(keys: Array, bucket: int, buckets: int) -> slice:
    """Returns the rows of sorted keys that fall in a bucket. The number of buckets is a power of two."""
    width = (1 << KEY_BITS) // buckets
    first, last = bucket * width, (bucket + 1) * width - 1
    return slice(int(np.searchsorted(keys, first)), int(np.searchsorted(keys, last, side="right")))


def find(keys: Array, key: int) -> int:
    """Returns the row of a key among sorted, distinct keys, or -1."""
    return array_loops.find_one(keys, key)


def find_all(keys: Array, wanted: Array) -> Array:
    """Returns the row of each wanted key, or -1. The keys may be terms."""
    find_in = array_loops.find_in_terms if keys.itemsize == 4 else array_loops.find_in_int64s
    return find_in(keys, wanted.astype(np.int64, copy=False))


def pick(values: Array, rows: Array, missing: Any = 0) -> Array:
    """Returns `values[rows]`, with a stand-in where the row is -1."""
    if not len(values):
        return np.full((len(rows), *values.shape[1:]), missing, values.dtype)
    picked = values.take(rows, axis=0)
    picked[rows < 0] = missing
    return picked


def offsets_of(lengths: Array | Sequence[int]) -> Array:
    """Returns the bounds of runs with some lengths. There is one more bound than there are runs."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(lengths, dtype=np.int64, out=offsets[1:])
    return offsets


def narrow(offsets: Array) -> Array:
    """Returns some bounds in 32 bits, as the tables that linking reads have them."""
    if offsets.itemsize == 4:
        return offsets
    expect_narrow(offsets.item(-1))
    return offsets.astype(np.int32)


def expect_narrow(items: int) -> None:
    """Refuses a number of items that 32-bit bounds cannot count."""
    if items >> 31:
        raise MentionaryError(f"A table would list {items:,} items, and its limit is {(1 << 31) - 1:,}.")


def lengths_of(offsets: Array) -> Array:
    """Returns the length of each row of a ragged array."""
    return offsets[1:] - offsets[:-1]


def owners(offsets: Array) -> Array:
    """Returns, for each item of a ragged array, the number of the row that it is in."""
    return array_loops.owners(offsets.astype(np.int64, copy=False))


def spread(starts: Array, ends: Array) -> Array:
    """Returns the numbers of all the ranges `start:end`, one range after another."""
    return array_loops.spread(starts.astype(np.int64, copy=False), ends.astype(np.int64, copy=False))


def run_starts(*columns: Array) -> Array:
    """Marks each row that differs from the one before it in any column."""
    starts = np.zeros(len(columns[0]), bool)
    starts[:1] = True
    for column in columns:
        starts[1:] |= column[1:] != column[:-1]
    return starts


def distinct(*keys: Array) -> Array:
    """Returns the keys of some arrays, once each and sorted. Sorting beats `np.unique`'s hashing."""
    ordered = np.sort(np.concatenate(keys))
    return ordered[run_starts(ordered)]


def run_offsets(*columns: Array) -> Array:
    """Returns the bounds of the runs of equal rows."""
    return np.concatenate((run_starts(*columns).nonzero()[0], [len(columns[0])]))


def ranks_in_runs(*columns: Array) -> Array:
    """Returns 0, 1, 2 and so on along each run of equal rows."""
    offsets = run_offsets(*columns)
    return np.arange(offsets[-1]) - np.repeat(offsets[:-1], lengths_of(offsets))


def sum_runs(values: Array, offsets: Array) -> Array:
    """Returns the sum of each row of a ragged array of whole numbers."""
    totals = offsets_of(values)
    return totals[offsets[1:]] - totals[offsets[:-1]]


def power_of_two(at_least: int) -> int:
    """Returns the least power of two that reaches a number."""
    return 1 << max(0, at_least - 1).bit_length()


def highest_in_groups(groups: Array, values: Array, most: int | Array) -> Array:
    """Marks the `most` highest values of each group, which may be given by group. Of equal ones, the earlier win."""
    is_kept = np.ones(len(groups), bool)
    if not isinstance(most, int) or len(groups) > most:
        order = np.lexsort((-values, groups))
        is_kept[order] = ranks_in_runs(groups[order]) < (most if isinstance(most, int) else most[groups[order]])
    return is_kept


def chunks_of(values: Array, size: int) -> list[Array]:
    """Cuts an array into views of at most `size` rows. An empty one gives one view."""
    return np.array_split(values, 1 + len(values) // size)


def slices_of_size(offsets: Array, size: int) -> list[slice]:
    """Cuts the rows of a ragged array into slices that hold about `size` items each."""
    cuts = run_offsets(offsets[:-1] // size).tolist() if offsets[-1] > size else [0, len(offsets) - 1]
    return list(map(slice, cuts[:-1], cuts[1:]))
