"""Files that appear whole or not at all: JSON documents, and packs of memory-mapped arrays.

A pack is a magic string, the length of its JSON header, the header, the arrays, each aligned to 64 bytes, and
a checksum of all that.
"""

import json
import math
import mmap
import os
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
import xxhash

from mentionary.arrays import Array
from mentionary.errors import MentionaryError

FORMAT_VERSION = 1
_MAGIC = b"MENTPACK"
_ALIGNMENT = 64


@contextmanager
def writing(path: Path) -> Iterator[IO[bytes]]:
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    try:
        with temporary.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def checksum(path: Path) -> str:
    state = xxhash.xxh3_64()
    with path.open("rb") as file:
        while block := file.read(1 << 22):
            state.update(block)
    return state.hexdigest()


def damaged(path: Path, cause: object) -> MentionaryError:
    return MentionaryError(f"{path} is missing or damaged ({cause}). Restore it from a backup, or build again.")


def write_json(path: Path, document: Mapping[str, Any]) -> None:
    with writing(path) as file:
        file.write(json.dumps({"format": FORMAT_VERSION, **document}, indent=1).encode())


def read_json(path: Path) -> dict[str, Any]:
    try:
        document = json.loads(path.read_bytes())
        _check_format(path, document.pop("format"))
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise damaged(path, error) from error
    return document


def write_pack(path: Path, arrays: Mapping[str, Array]) -> None:
    layout = {name: (array.dtype.str, list(array.shape)) for name, array in arrays.items()}
    _write(path, layout, {name: [array] for name, array in arrays.items()})


def read_pack(path: Path, verify: bool = False) -> dict[str, Array]:
    """Verifying reads the whole file, so it is for small packs. A file that was cut short is always noticed."""
    try:
        with path.open("rb") as file:
            # A private mapping gives writable arrays, so numba compiles each loop once, not once more for read-only.
            data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
        if data[:8] != _MAGIC:
            raise ValueError("not a pack")
        position = 16 + int.from_bytes(data[8:16], "little")
        header = json.loads(data[16:position])
        _check_format(path, header["format"])
        arrays = {}
        for name, (dtype, shape) in header["arrays"].items():
            position += -position % _ALIGNMENT
            arrays[name] = np.frombuffer(data, dtype, math.prod(shape), position).reshape(shape)
            position += arrays[name].nbytes
        if position + 8 != len(data) or (verify and xxhash.xxh3_64_digest(memoryview(data)[:-8]) != data[-8:]):
            raise ValueError("its checksum does not match")
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise damaged(path, error) from error
    return arrays


def merge_packs(path: Path, parts: Sequence[Path]) -> None:
    """Join packs end to end, holding one part at a time. Arrays named `*_offsets` index ragged arrays."""
    layout: dict[str, tuple[str, list[int]]] = {}
    for part in parts:
        for name, array in read_pack(part).items():
            if name in layout:
                layout[name][1][0] += len(array) - name.endswith("_offsets")
            else:
                layout[name] = (array.dtype.str, list(array.shape))
    _write(path, layout, {name: _pieces(parts, name) for name in layout})


def _pieces(parts: Sequence[Path], name: str) -> Iterator[Array]:
    total = 0
    for number, part in enumerate(parts):
        array = read_pack(part)[name]
        if name.endswith("_offsets"):
            yield array[1 if number else 0 :] + total
            total += int(array[-1])
        else:
            yield array


def _write(path: Path, layout: Mapping[str, object], pieces: Mapping[str, Iterable[Array]]) -> None:
    header = json.dumps({"format": FORMAT_VERSION, "arrays": layout}).encode()
    state = xxhash.xxh3_64()
    with writing(path) as file:

        def put(data: bytes | memoryview) -> None:
            file.write(data)
            state.update(data)

        put(_MAGIC + len(header).to_bytes(8, "little") + header)
        for name in layout:
            put(bytes(-file.tell() % _ALIGNMENT))
            for piece in pieces[name]:
                put(np.ascontiguousarray(piece).reshape(-1).view(np.uint8).data)
        file.write(state.digest())


def _check_format(path: Path, version: int) -> None:
    if version > FORMAT_VERSION:
        raise MentionaryError(f"{path} has format {version}, from a newer Mentionary. Upgrade the package to open it.")
