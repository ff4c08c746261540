"""A bz2 file can be read from the middle, so that one file keeps many workers busy.

bz2 compresses in independent blocks. Each starts with a 48-bit mark, at any bit of a byte, and carries its own
checksum. Wrapped in a header and a trailer, a block is a whole stream. This holds for multistream files too.
"""

import io
from collections.abc import Iterator
from typing import IO

_BLOCK_MARK, _END_MARK = 0x314159265359, 0x177245385090
_WINDOW, _MARK_BYTES = 1 << 20, 7
_TRAILER_BITS = 96  # the end mark, a checksum and the padding fit in these
_MAX_BLOCK_BITS = 8 << 21  # a block holds 900 kB at most, and hardly grows when it will not compress


def blocks(file: IO[bytes], start: int) -> Iterator[tuple[int, bytes]]:
    """Yields the file offset and the decompressed bytes of each block that begins at or after `start`."""
    data, searched, marks, is_read = b"", 0, list[int](), False
    file.seek(start)
    while True:
        while len(marks) < 3 and not is_read:
            data += (more := file.read(_WINDOW))
            is_read = not more or (bool(marks) and 8 * len(data) - marks[-1] > 2 * _MAX_BLOCK_BITS)
            end = len(data) if is_read else max(searched, len(data) - _MARK_BYTES)
            marks += _marks(data, _BLOCK_MARK, searched, end) + [8 * len(data)] * is_read
            searched = end
        if len(marks) < 2:
            return
        # About once in a thousand dumps, compressed bits look like a mark by chance.
        if (block := _decompress(data, marks[0], marks[1])) is None and len(marks) > 2:
            del marks[1]
            block = _decompress(data, marks[0], marks[1])
        if block is None:
            raise OSError(f"the bz2 block at byte {start + marks[0] // 8:,} does not decompress")
        yield start + marks[0] // 8, block
        used = marks[1] // 8
        data, start, searched, marks = data[used:], start + used, searched - used, [m - 8 * used for m in marks[1:]]


def _marks(data: bytes, mark: int, start: int, end: int) -> list[int]:
    """Returns the bit positions of a mark that begins within the bytes `start..end`, in order."""
    found = []
    for shift in range(8):
        whole_bytes, position = (mark << (8 - shift)).to_bytes(7)[1:6], start
        while (position := data.find(whole_bytes, position + 1, end + 5)) >= 0:
            bit = 8 * (position - 1) + shift
            if _bits(data, bit, bit + 48) == mark:
                found.append(bit)
    return sorted(found)


def _bits(data: bytes, start: int, end: int) -> int:
    return (int.from_bytes(data[start // 8 : (end + 7) // 8]) >> (-end % 8)) & ((1 << (end - start)) - 1)


def _decompress(data: bytes, start: int, following: int) -> bytes | None:
    end = min(_marks(data, _END_MARK, max(start // 8, following // 8 - 64), following // 8), default=following)
    if not 80 < end - start <= _MAX_BLOCK_BITS:
        return None
    checksum = _bits(data, start + 48, start + 80)
    length = end - start + 80
    stream = ((_bits(data, start, end) << 48 | _END_MARK) << 32 | checksum) << (-length % 8)
    return _decompress_stream(b"BZh9" + stream.to_bytes((length + 7) // 8))


def _decompress_stream(stream: bytes) -> bytes | None:
    """Returns None unless it is one whole stream. This library is five times as fast as `bz2`, and checks as much."""
    import indexed_bzip2

    try:
        with indexed_bzip2.IndexedBzip2File(io.BytesIO(stream), parallelization=1) as file:
            block = file.read()
            return block if file.tell_compressed() > 8 * len(stream) - _TRAILER_BITS else None
    except (RuntimeError, ValueError):
        return None
