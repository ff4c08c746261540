"""Reads a bz2 file from the middle, so that one file keeps many workers busy.

bz2 compresses in independent blocks. Each starts with a 48-bit mark, at any bit of a byte, and carries its own
checksum. Wrapped in a header and a trailer, a block is a whole stream. This holds for multistream files too.
"""

import bz2
import itertools
import mmap
from collections.abc import Iterator
from pathlib import Path

_BLOCK_MARK, _END_MARK = 0x314159265359, 0x177245385090
_SEARCH_WINDOW = 1 << 20
_MAX_BLOCK_BITS = 8 << 21  # a block holds 900 kB at most, and hardly grows when it will not compress


def blocks(path: Path, start: int) -> Iterator[tuple[int, bytes]]:
    """The file offset and the decompressed bytes of each block that begins at or after `start`."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        marks = itertools.chain(_marks(data, _BLOCK_MARK, start, len(data)), [8 * len(data)])
        first = next(marks)
        for following in marks:
            block = _decompress(data, first, following)
            if block is None:  # about once in a thousand dumps, compressed bits look like a mark by chance
                following = next(marks, following)
                block = _decompress(data, first, following)
            if block is None:
                raise OSError(f"the bz2 block at byte {first // 8:,} does not decompress")
            yield first // 8, block
            first = following


def _marks(data: mmap.mmap, mark: int, start: int, end: int) -> Iterator[int]:
    """Bit positions of a mark that begins within the bytes `start..end`, in order."""
    for low in range(start, end, _SEARCH_WINDOW):
        high = min(low + _SEARCH_WINDOW, end)
        found = []
        for shift in range(8):
            whole_bytes = (mark << (8 - shift)).to_bytes(7)[1:6]
            position = low
            while (position := data.find(whole_bytes, position + 1, high + 5)) >= 0:
                bit = 8 * (position - 1) + shift
                if _bits(data, bit, bit + 48) == mark:
                    found.append(bit)
        yield from sorted(found)


def _bits(data: mmap.mmap, start: int, end: int) -> int:
    return (int.from_bytes(data[start // 8 : (end + 7) // 8]) >> (-end % 8)) & ((1 << (end - start)) - 1)


def _decompress(data: mmap.mmap, start: int, following: int) -> bytes | None:
    end = next(_marks(data, _END_MARK, max(start // 8, following // 8 - 64), following // 8), following)
    if not 80 < end - start <= _MAX_BLOCK_BITS:
        return None
    checksum = _bits(data, start + 48, start + 80)
    length = end - start + 80
    stream = ((_bits(data, start, end) << 48 | _END_MARK) << 32 | checksum) << (-length % 8)
    decompressor = bz2.BZ2Decompressor()
    try:
        block = decompressor.decompress(b"BZh9" + stream.to_bytes((length + 7) // 8))
    except OSError:
        return None
    return block if decompressor.eof and not decompressor.unused_data else None
