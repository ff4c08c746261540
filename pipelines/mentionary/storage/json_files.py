"""A stored JSON document carries its format version and a checksum of its content."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import xxhash

from mentionary.storage.files import FORMAT_VERSION, check_format, damaged, writing
from mentionary.storage.object_store import fetched


def write_json(path: Path, document: Mapping[str, Any]) -> None:
    """Stores a document."""
    with writing(path) as file:
        file.write(_sealed({"format": FORMAT_VERSION, **document}))


def read_json(path: Path) -> dict[str, Any]:
    """Returns a stored document, checked."""
    try:
        return parse_json(path, fetched(path).read_bytes())
    except OSError as error:
        raise damaged(path, error) from error


def parse_json(path: Path, data: bytes) -> dict[str, Any]:
    """Returns the document in the bytes of a stored file, checked."""
    try:
        document = json.loads(data)
        check_format(path, document["format"])
        del document["seal"]
        if data != _sealed(document):
            raise ValueError("its checksum does not match")
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise damaged(path, error) from error
    return {name: value for name, value in document.items() if name != "format"}


def _sealed(document: dict[str, Any]) -> bytes:
    seal = "xxh3:" + xxhash.xxh3_64_hexdigest(json.dumps(document).encode())
    return json.dumps(document | {"seal": seal}, indent=1).encode()
