"""Old files are stored anew beside themselves. Each appears whole, and one that is there already is not made again."""

import math
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TypeVar

from mentionary.arrays import array_digest
from mentionary.artefacts.builds import Build
from mentionary.errors import Damaged
from mentionary.kb.vectors import WORD_VECTORS
from mentionary.storage.files import checksum, damaged, duplicate
from mentionary.storage.integrity import MANIFEST
from mentionary.storage.json_files import read_json, write_json
from mentionary.storage.layout import override_path
from mentionary.storage.object_store import evict, exists, fetched, matching
from mentionary.storage.packs import read_pack, write_pack
from mentionary.tables import Table
from mentionary.upgrade.old_packs import converter_of, lacking_packs, upgraded_override, upgraded_word_vectors

_SECONDS_BETWEEN_LINES = 10
Item = TypeVar("Item")


class Conversion:
    """Converts the files of one home or export, with progress on standard error.

    A missing or damaged file raises `Damaged`, unless it `skips_damage`: then it is missing in the new folder too.
    """

    def __init__(self, home: Path, skips_damage: bool = False) -> None:
        self._home, self._skips_damage = home, skips_damage

    def convert_base(self, old: Build, new: Build, has_manifests: bool = True) -> None:
        """Fills the folders of an upgraded build from those of the old one. An export has no manifests."""
        pairs = zip([old.basis, *old.stage_folders.values()], [new.basis, *new.stage_folders.values()], strict=True)
        sources = {target: source for source, target in pairs if target != source}
        writers: dict[Path, Callable[[Path], None]] = {}
        for target, source in sources.items():
            for draft in target.glob(".*"):  # of an upgrade that was killed
                draft.unlink()
            writers |= {target / path.name: partial(_carry, path) for path in matching(source, "[!.]*.*")}
            writers.pop(target / MANIFEST, None)
        if old.inputs and old.inputs.word_vectors:
            writers[WORD_VECTORS.path(new)] = partial(_convert, upgraded_word_vectors, WORD_VECTORS.path(old))
        added = lacking_packs(old, new) if sources else {}
        writers |= {path: partial(_make, arrays) for path, arrays in added.items()}
        for path in _with_progress(f"files of the build {old.id}", list(writers)):
            if not exists(path):
                with self._meeting_damage():
                    writers[path](path)
        for target in sources.keys() - {new.basis} if has_manifests else ():
            with self._meeting_damage():
                self._write_manifest(sources[target], target, [path for path in added if path.parent == target])

    def convert_overrides(self, fingerprints: Iterable[str]) -> dict[str, str]:
        """Converts files of `overrides/`, and returns the new fingerprint of each that changes."""
        renamed = {}
        for fingerprint in _with_progress("corrections and catalogues", sorted(fingerprints)):
            with self._meeting_damage():
                if arrays := upgraded_override(read_pack(override_path(self._home, fingerprint), verify=True)):
                    renamed[fingerprint] = f"{array_digest(*arrays.values()):016x}"
                    if not exists(path := override_path(self._home, renamed[fingerprint])):
                        write_pack(path, arrays)
        return renamed

    def _write_manifest(self, source: Path, target: Path, added: list[Path]) -> None:
        """A file that was only carried over keeps its old checksum, so that `verify` still finds damage to it."""
        manifest = read_json(source / MANIFEST)
        for name in [*manifest["files"], *(path.name for path in added)]:
            with self._meeting_damage():
                if not exists(path := target / name):
                    raise damaged(source / name, "no such file")
                if path in added or converter_of(path):
                    manifest["files"][name] = checksum(fetched(path))
        write_json(target / MANIFEST, manifest)

    @contextmanager
    def _meeting_damage(self) -> Iterator[None]:
        try:
            yield
        except Damaged as error:
            if not self._skips_damage:
                raise
            print(f"Skipped: {error}", file=sys.stderr, flush=True)


def _carry(source: Path, target: Path) -> None:
    if convert := converter_of(source):
        _convert(convert, source, target)
    else:
        duplicate(source, target)


def _convert(convert: Callable[[Table], Table], source: Path, target: Path) -> None:
    write_pack(target, convert(read_pack(source, verify=True)))
    evict(source)


def _make(arrays: Callable[[], Table], target: Path) -> None:
    write_pack(target, arrays())


def _with_progress(name: str, items: list[Item]) -> Iterator[Item]:
    shown = -math.inf
    for done, item in enumerate(items):
        if time.monotonic() - shown > _SECONDS_BETWEEN_LINES:
            shown = time.monotonic()
            print(f"upgrade: {name} {done}/{len(items)}", file=sys.stderr, flush=True)
        yield item
