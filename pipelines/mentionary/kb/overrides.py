"""All that one mention needs, in place of the base's: entry, model, what its examples teach, and its entities."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, array_digest
from mentionary.storage.files import read_pack, write_pack
from mentionary.tables import Table

NO_MODEL = np.zeros(0, np.uint32)
NO_VECTORS = np.zeros((0, 0), np.int8)


class Override(NamedTuple):
    entry: Table
    entities: Table
    model: Array  # empty if the mention has none
    lesson: Array  # empty if it has no examples
    taught: Array  # the entity of each example; 0 is NIL
    vectors: Array = NO_VECTORS  # of its entities, if they are new and the base has vectors

    def save(self, home: Path) -> str:
        """Gives the fingerprint, which names the file."""
        arrays = {"model": self.model, "lesson": self.lesson, "taught": self.taught, "vectors": self.vectors}
        for part, table in {"entry": self.entry, "entities": self.entities}.items():
            arrays |= {f"{part}/{name}": table[name] for name in sorted(table)}
        fingerprint = f"{array_digest(*arrays.values()):016x}"
        write_pack(override_path(home, fingerprint), arrays)
        return fingerprint


def load_override(home: Path, fingerprint: str) -> Override:
    # Copied, so that thousands of overrides do not each hold a file open.
    arrays = {name: array.copy() for name, array in read_pack(override_path(home, fingerprint), verify=True).items()}
    entry, entities = (
        {name.removeprefix(part): array for name, array in arrays.items() if name.startswith(part)}
        for part in ("entry/", "entities/")
    )
    return Override(
        entry, entities, arrays["model"], arrays["lesson"], arrays["taught"], arrays.get("vectors", NO_VECTORS)
    )


def override_path(home: Path, fingerprint: str) -> Path:
    return home / "overrides" / f"{fingerprint}.pack"
