"""The corrections that came with an adopted export belong to its base. A user's own stand in front of them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from mentionary.artefacts.builds import Build
from mentionary.registry.rows import OverrideRef, Spotting
from mentionary.storage.json_files import read_json
from mentionary.storage.layout import input_path, override_path


class Adopted(NamedTuple):
    """What an export's maker had corrected. A newer export's is compared with it, to see what has changed."""

    overrides: Sequence[list[Any]] = ()  # each one's mention, fingerprint and spotting
    rules: Sequence[dict[str, Any]] = ()
    catalogues: Mapping[str, int] = {}  # a digest of each one's rows

    @classmethod
    def of(cls, build: Build) -> "Adopted":
        """Returns that of a base. One that was built from a dump has none."""
        return cls(**read_json(input_path(build.home, build.adopted, "json"))) if build.adopted else cls()

    def references(self) -> dict[int, OverrideRef]:
        """Returns its overrides, which have no examples that could teach them again."""
        return {mention: OverrideRef(name, Spotting(*spotting), []) for mention, name, spotting in self.overrides}

    def files(self, home: Path) -> list[Path]:
        return [override_path(home, name) for _, name, _ in self.overrides]
