"""Files that appear whole or not at all: JSON documents, and packs of memory-mapped arrays.

A pack is a magic string, the length of its JSON header, the header, the arrays, each aligned to 64 bytes, and
a checksum of all that.
"""

import json
import math
import mmap
import os
import re
import sys
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
import xxhash

from mentionary.arrays import Array
from mentionary.errors import Damaged
from mentionary.storage.object_store import FULL_DISK, fetched, upload, where

FORMAT_VERSION = 1
_MAGIC = b"MENTPACK"
_ALIGNMENT = 64
# A private mapping gives writable arrays, so numba compiles each loop once, not once more for read-only. Nothing is
# ever written, so Linux is told to reserve no memory for it (MAP_NORESERVE), or it would refuse a whole wiki's tables.
_MAPPING = mmap.MAP_PRIVATE | (0x4000 if sys.platform == "linux" else 0)
# Older JSON files have no seal. One changed byte cannot hide both its name and the start of its value.
_SEAL = re.compile(rb'\n "seal":|: "xxh3:')


@contextmanager
def writing(path: Path) -> Iterator[IO[bytes]]:
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    try:
        with temporary.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        upload(temporary, path)
        temporary.replace(path)
    except OSError as error:
        if error.errno in FULL_DISK:
            raise _no_room(path) from error
        raise
    finally:
        temporary.unlink(missing_ok=True)


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return checksum_of(file)


def checksum_of(file: IO[bytes], size: int = sys.maxsize) -> str:
    state = xxhash.xxh3_64()
    while block := file.read(min(size, 1 << 22)):
        state.update(block)
        size -= len(block)
    return state.hexdigest()


def damaged(path: Path, cause: object) -> Exception:
    if getattr(cause, "errno", None) in FULL_DISK:
        return _no_room(path)
    return Damaged(f"{where(path)} is missing or damaged ({cause}). Restore it from a backup, or build again.")


def _no_room(path: Path) -> OSError:
    return OSError(f"The disk is full, so {path} cannot be written. Free some space, and run the same command again.")


def write_json(path: Path, document: Mapping[str, Any]) -> None:
    with writing(path) as file:
        file.write(_sealed({"format": FORMAT_VERSION, **document}))


def read_json(path: Path) -> dict[str, Any]:
    try:
        return parse_json(path, fetched(path).read_bytes())
    except OSError as error:
        raise damaged(path, error) from error


def parse_json(path: Path, data: bytes) -> dict[str, Any]:
    try:
        document = json.loads(data)
        _check_format(path, document["format"])
        document.pop("seal", None)
        if _SEAL.search(data) and data != _sealed(document):
            raise ValueError("its checksum does not match")
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise damaged(path, error) from error
    return {name: value for name, value in document.items() if name != "format"}


def _sealed(document: dict[str, Any]) -> bytes:
    seal = "xxh3:" + xxhash.xxh3_64_hexdigest(json.dumps(document).encode())
    return json.dumps(document | {"seal": seal}, indent=1).encode()


def write_pack(path: Path, arrays: Mapping[str, Array]) -> None:
    layout = {name: (array.dtype.str, list(array.shape)) for name, array in arrays.items()}
    _write(path, layout, {name: [array] for name, array in arrays.items()})


def read_pack(path: Path, verify: bool = False) -> dict[str, Array]:
    """Verifying reads the whole file, so it is for small packs. A file that was cut short is always noticed."""
    try:
        with fetched(path).open("rb") as file:
            data = mmap.mmap(file.fileno(), 0, _MAPPING)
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
    except (OSError, ValueError, KeyError, TypeError, SyntaxError) as error:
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
        raise Damaged(f"{where(path)} has format {version}, from a newer Mentionary. Upgrade the package to open it.")
