"""A release's overrides are also packed into a few files, so that opening it costs the same however many there are.

Those are a copy. A release that has none, or a damaged one, is opened from its rows and their files.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import numpy as np

from mentionary.arrays import offsets_of
from mentionary.errors import Damaged
from mentionary.registry.rows import OverrideRef, Spotting
from mentionary.storage.checked_files import CheckedFiles
from mentionary.storage.layout import changes_path, override_path
from mentionary.storage.object_store import fetched
from mentionary.storage.packs import arrays_in, read_pack
from mentionary.storage.stacks import Layer, Stack, files_to_merge, layers_in, store_layers
from mentionary.tables import Table, bytes_column, items_of, string_at, string_column
from mentionary.text.codes import SHAPES

_LAYER = "overrides"
_ALWAYS_MERGED_BYTES, _MAX_MERGED_BYTES = 128 << 10, 1 << 30
_SPOTTING = {
    "head": np.int64,
    "length": np.uint8,
    "is_proper": bool,
    "probabilities": np.uint8,
    "is_left_unmarked": bool,
}


def spotting_table(references: Mapping[int, OverrideRef]) -> Table:
    """Returns the sorted `key` of some overrides, and each field of their spotting."""
    if isinstance(references, PackedOverrides):
        return references.spotting
    rows = [references[key].spotting for key in sorted(references)]
    table = {name: np.array([getattr(row, name) for row in rows], kind) for name, kind in _SPOTTING.items()}
    return table | {
        "key": np.array(sorted(references), np.int64),
        "probabilities": table["probabilities"].reshape(len(rows), SHAPES),
    }


class PackedOverrides(Mapping[int, OverrideRef]):
    """The overrides of one release by mention, with the bytes of each one's file."""

    def __init__(self, home: Path, fingerprints: Sequence[str]) -> None:
        self._stack = Stack(
            layers_in((read_pack(CheckedFiles().checked(changes_path(home, each))) for each in fingerprints), _LAYER)
        )

    @cached_property
    def spotting(self) -> Table:
        return self._stack.only(*_SPOTTING).merged().table

    def content(self, mention: int) -> bytes:
        """Returns the bytes of a mention's file. There are none if that was damaged when it was packed."""
        return items_of(*self._cell(mention, "content")).tobytes()

    def __getitem__(self, mention: int) -> OverrideRef:
        table, _, row = self._cell(mention, "examples")
        spotting = Spotting(*(table[name][row].tolist() for name in _SPOTTING))
        return OverrideRef(string_at(table, "fingerprint", row), spotting, items_of(table, "examples", row).tolist())

    def __iter__(self) -> Iterator[int]:
        return iter(self.spotting["key"].tolist())

    def __len__(self) -> int:
        return len(self.spotting["key"])

    def _cell(self, mention: int, name: str) -> tuple[Table, str, int]:
        (layer,), (row,) = self._stack.locate(np.array([mention]))
        if row < 0:
            raise KeyError(mention)
        return self._stack.layers[layer].table, name, int(row)


def pack_overrides(
    home: Path, changed: Mapping[int, OverrideRef], removed: Collection[int], older: Sequence[str]
) -> list[str]:
    """Stores some overrides in front of some files of others, and returns the fingerprints of the files with all."""
    table, ordered = spotting_table(changed), [changed[key] for key in sorted(changed)]
    contents = [_content(override_path(home, each.fingerprint)) for each in ordered]
    table |= string_column("fingerprint", [each.fingerprint for each in ordered]) | bytes_column("content", contents)
    table["examples"] = np.array([number for each in ordered for number in each.examples], np.int64)
    table["examples_offsets"] = offsets_of([len(each.examples) for each in ordered])
    new = Layer(table, np.array(sorted(removed), np.int64)).arrays(_LAYER)
    files, rest = files_to_merge(home, new, older, _ALWAYS_MERGED_BYTES, _MAX_MERGED_BYTES)
    return [store_layers(home, Stack(layers_in(files, _LAYER)).merged().arrays(_LAYER)), *rest]


def _content(path: Path) -> bytes:
    with suppress(Damaged, FileNotFoundError):
        arrays_in(path, content := fetched(path).read_bytes(), verify=True)
        return content
    return b""
