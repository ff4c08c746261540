"""The names of a home's folders and files, and of the user's cache."""

from enum import StrEnum
from pathlib import Path

# What experiments hand from worker to worker. It is in the object store, but no release needs it.
EXPERIMENTS = "experiments"
# Dumps stay on the machine that downloaded them.
DOWNLOADS = "downloads"
# The users' linked texts, in a home or its store. No cleanup touches them.
ARCHIVE, ARCHIVE_FORMAT = "archive", 1
DELTA_LOG = "_delta_log"
# In a home and in a store, the file that names the registry which they belong to.
OWNER = "registry.id"
# Unless the registry is on a server. An upgrade leaves the second for the earlier release, until a cleanup.
REGISTRY, REGISTRY_BEFORE_UPGRADE = "registry.sqlite", "registry-before-upgrade.sqlite"


class Folder(StrEnum):
    """A folder of artefacts. Whatever is below one is kept in the object store, and removed once nothing needs it."""

    CORPUS = "corpus"
    BASIS = "basis"
    ANNOTATIONS = "annotations"
    MODELS = "models"
    GRAPH = "graph"
    VECTORS = "vectors"
    LABELS = "labels"
    GLOBAL_MODEL = "global"
    INPUTS = "inputs"
    OVERRIDES = "overrides"
    CHANGES = "changes"


def download_folder(home: Path, dated: str) -> Path:
    """Returns the folder of the dump with a date."""
    return home / DOWNLOADS / dated


def numbered(folder: Path, name: str, number: int, suffix: str = "pack") -> Path:
    """Returns the file of one part, partition or bucket."""
    return folder / f"{name}-{number:05d}.{suffix}"


def changes_path(home: Path, fingerprint: str) -> Path:
    """Returns a file of layers: a segment of changed pages, a source of them, or packed overrides."""
    return home / Folder.CHANGES / f"{fingerprint}.pack"


def input_path(home: Path, digest: str, suffix: str) -> Path:
    """Returns the home's own copy of a user's corpus or word vectors, which refreshes inherit."""
    return home / Folder.INPUTS / f"{digest}.{suffix}"


def override_path(home: Path, fingerprint: str) -> Path:
    """Returns the file of the override with a fingerprint."""
    return home / Folder.OVERRIDES / f"{fingerprint}.pack"
