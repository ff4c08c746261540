"""The names of one build's artefacts, and where they are kept."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from mentionary.arrays import digest
from mentionary.errors import MentionaryError
from mentionary.paper import parameters
from mentionary.settings import Recipe
from mentionary.sources.wikipedia.site import Site

# A linker keeps every model shard open, and each costs a file descriptor.
_MAX_MODEL_SHARDS = 16
# Raised when the stages come to write something else, so that no page, and no folder after ingest, is reused.
REVISION = 3
DOWNLOADS = "downloads"


@dataclass(frozen=True)
class Inputs:
    """What a user gave the document-level stages, by the names of their copies in the home."""

    corpus: str | None = None
    word_vectors: str | None = None


@dataclass(frozen=True)
class Build:
    """Each id is a digest of all that its artefact is made from."""

    home: Path
    site: Site
    normaliser: str
    recipe: Recipe
    buckets: int
    corpus_id: str
    basis_id: str
    id: str  # of the stages up to train-mentions
    inputs: Inputs | None = None  # None if the build ends there
    revision: int = 1
    dated: str | None = None  # of a dump that was downloaded

    @property
    def searches_titles(self) -> bool:
        return self.revision >= 2 and self.recipe.preset != "paper"

    @property
    def reads_raw_text(self) -> bool:
        """Whether it has a learned spotter and calibrated scores, as far as its wiki is large enough."""
        return self.revision >= 3

    @property
    def has_paper_fallbacks(self) -> bool:
        """Whether the paper preset leaves common verbs unlinked, and takes a mention with no model as a title."""
        return self.revision >= 3

    @property
    def design(self) -> parameters.Design:
        return parameters.PAPER if self.revision >= 2 and self.recipe.preset == "paper" else parameters.DEFAULT

    @property
    def base_id(self) -> str:
        return digest(self.id, asdict(self.inputs)) if self.inputs else self.id

    @property
    def corpus(self) -> Path:
        return self.home / "corpus" / self.corpus_id

    @property
    def basis(self) -> Path:
        return self.home / "basis" / self.basis_id

    @property
    def annotations(self) -> Path:
        return self.home / "annotations" / self.id

    @property
    def models(self) -> Path:
        return self.home / "models" / self.id

    @property
    def graph(self) -> Path:
        return self.home / "graph" / self.id

    @property
    def vectors(self) -> Path:
        return self.home / "vectors" / digest(self.id, self.inputs and self.inputs.word_vectors)

    @property
    def labels(self) -> Path:
        return self.home / "labels" / self.base_id

    @property
    def global_model(self) -> Path:
        return self.home / "global" / self.base_id

    @property
    def model_shards(self) -> int:
        return min(self.buckets, _MAX_MODEL_SHARDS)

    def to_json(self) -> dict[str, Any]:
        """Without the home, so that the folder can be moved."""
        return {name: value for name, value in asdict(self).items() if name != "home"}

    @classmethod
    def from_json(cls, home: Path, stored: dict[str, Any]) -> "Build":
        if stored.get("revision", 1) > REVISION:
            raise MentionaryError(f"The release in {home} is from a newer Mentionary. Upgrade the package to open it.")
        parts: dict[str, Any] = {"site": Site(**stored["site"]), "recipe": Recipe(**stored["recipe"])}
        parts["inputs"] = Inputs(**stored["inputs"]) if stored.get("inputs") else None
        return cls(home, **stored | parts)


def download_folder(home: Path, dated: str) -> Path:
    return home / DOWNLOADS / dated


def numbered(folder: Path, name: str, number: int, suffix: str = "pack") -> Path:
    return folder / f"{name}-{number:05d}.{suffix}"
