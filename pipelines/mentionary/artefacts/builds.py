"""A build names the artefacts that one run of the stages makes, and says where they are kept."""

from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from mentionary.arrays import digest
from mentionary.errors import MentionaryError, Outdated
from mentionary.settings import Recipe
from mentionary.sources.wikipedia.site import Site
from mentionary.storage.layout import Folder, changes_path, input_path
from mentionary.text.analyzer import Analyzer, analyzer_of, is_reproducible
from mentionary.text.languages.normaliser import Normaliser

# A linker keeps every model shard open, and each costs a file descriptor.
_MAX_MODEL_SHARDS = 16
# Raised when the stages come to write something else, so that no page, and no folder after ingest, is reused.
REVISION = 7


@dataclass(frozen=True)
class Inputs:
    """What a user gave the document-level stages, by the names of the copies in the home."""

    corpus: str | None = None
    word_vectors: str | None = None


@dataclass(frozen=True)
class CaughtUp:
    """What a release has learnt of its wiki since the dump. Files are named by their fingerprints, the newest first."""

    segments: list[str]  # what linking reads
    sources: list[str]  # the changed pages themselves, and what each has contributed
    counts: dict[str, int]  # of the wiki as it is now
    peaks: dict[str, int]  # the highest counts since the gate was last overruled
    nodes: int  # the entities that the link graph has numbered so far
    unmeasured: int = 0  # the pages that have changed since the gate last measured accuracy
    newest: int = 0  # the time of the newest revision that a file has given, in seconds since 1970
    namespaces: dict[str, int] = field(default_factory=dict)  # those with articles, if only the API has said so

    def paths(self, home: Path) -> list[Path]:
        """Returns all its files."""
        return [changes_path(home, each) for each in (*self.segments, *self.sources)]


@dataclass(frozen=True)
class Build:
    """A build describes one base. Each of its ids is a digest of all that the artefacts under it are made from."""

    home: Path
    site: Site
    normaliser: Normaliser
    recipe: Recipe
    buckets: int
    corpus_id: str
    basis_id: str
    id: str  # of the stages up to train-mentions
    inputs: Inputs | None = None  # None if the build ends there
    revision: int = REVISION  # of the stages that made it, which an upgrade of its files leaves as it is
    dated: str | None = None  # of a dump that was downloaded
    language_data: str | None = None  # a digest of the data that its wikitext was read by
    type_table: str | None = None  # the name of the home's copy of a user's table of types
    is_blank: bool = False  # a base with no wiki, for a catalogue alone
    refresh_recipe: Recipe | None = None  # what a refresh inherits, if not `recipe`
    skips_network: bool = False  # since torch was not installed when it was planned
    # A base that is an export's has no corpus. This names the home's record of the corrections that came with it.
    adopted: str | None = None
    caught_up: CaughtUp | None = None  # of the release that it was read from. No stage sees this.

    @cached_property
    def live_site(self) -> Site:
        """Its site, with the namespaces that have come to hold articles since."""
        return self.site.with_articles_in(self.caught_up.namespaces) if self.caught_up else self.site

    @property
    def analyzer(self) -> Analyzer:
        """Reads text as the build's corpus was read."""
        self.expect_readable()
        return analyzer_of(self.normaliser)

    @property
    def base_id(self) -> str:
        """Covers all its stages, and names the base in the registry."""
        return digest(self._labels_id, "no network") if self.skips_network else self._labels_id

    @property
    def _labels_id(self) -> str:
        return digest(self.id, asdict(self.inputs)) if self.inputs else self.id

    @property
    def corpus(self) -> Path:
        """The folder of what `ingest` writes."""
        return self.home / Folder.CORPUS / self.corpus_id

    @property
    def basis(self) -> Path:
        """The folder of what refreshes inherit."""
        return self.home / Folder.BASIS / self.basis_id

    @property
    def annotations(self) -> Path:
        """The folder of what `extend` writes."""
        return self.home / Folder.ANNOTATIONS / self.id

    @property
    def models(self) -> Path:
        """The folder of what `train-mentions` writes."""
        return self.home / Folder.MODELS / self.id

    @property
    def graph(self) -> Path:
        """The folder of what `link-graph` writes."""
        return self.home / Folder.GRAPH / self.id

    @property
    def vectors(self) -> Path:
        """The folder of what `embed` writes."""
        return self.home / Folder.VECTORS / digest(self.id, self.inputs and self.inputs.word_vectors)

    @property
    def labels(self) -> Path:
        """The folder of what `weak-labels` writes."""
        return self.home / Folder.LABELS / self._labels_id

    @property
    def global_model(self) -> Path:
        """The folder of what `train-global` writes."""
        return self.home / Folder.GLOBAL_MODEL / self.base_id

    @property
    def model_shards(self) -> int:
        """The mentions' models are stored in so many files."""
        return 0 if self.is_blank else min(self.buckets, _MAX_MODEL_SHARDS)

    @property
    def stage_folders(self) -> dict[str, Path]:
        """Returns the folder of each stage that this build runs."""
        if self.is_blank:
            return {}
        folders = {"ingest": self.corpus, "extend": self.annotations, "train-mentions": self.models}
        if self.inputs:
            folders |= {"link-graph": self.graph, "embed": self.vectors, "weak-labels": self.labels}
            folders["train-global"] = self.global_model
        return folders

    @property
    def input_files(self) -> list[Path]:
        """Returns the home's copies of the corpus, the word vectors and the table of types that a user gave."""
        names = {"parquet": self.inputs.corpus, "pack": self.inputs.word_vectors} if self.inputs else {}
        pairs = *names.items(), ("json", self.type_table), ("json", self.adopted)
        return [input_path(self.home, name, suffix) for suffix, name in pairs if name]

    @property
    def is_outdated(self) -> bool:
        """Tells whether its files hold keys that this version cannot make."""
        return not is_reproducible(self.normaliser)

    def expect_readable(self) -> None:
        """Raises `Outdated` unless this version can read its files."""
        if self.is_outdated:
            raise Outdated(
                f"The release in {self.home} was built with the normaliser {self.normaliser.name}, and what is "
                "installed here reads words differently. Install the Mentionary and the stemmer that built it, or "
                "build again with `mentionary build DUMP`: the examples are kept."
            )

    def to_json(self) -> dict[str, Any]:
        """Returns its description without the home, so that the folder can be moved."""
        return {name: value for name, value in asdict(self).items() if name != "home"}

    @classmethod
    def from_json(cls, home: Path, stored: dict[str, Any]) -> "Build":
        """Returns the build that `to_json` described, in a home."""
        if stored["revision"] > REVISION:
            raise MentionaryError(f"The release in {home} is from a newer Mentionary. Upgrade the package to open it.")
        parts: dict[str, Any] = {
            "site": Site(**stored["site"]),
            "normaliser": Normaliser.from_json(stored["normaliser"]),
            "recipe": Recipe(**stored["recipe"]),
        }
        parts["inputs"] = Inputs(**stored["inputs"]) if stored["inputs"] else None
        parts["refresh_recipe"] = (recipe := stored.get("refresh_recipe")) and Recipe(**recipe)
        parts["caught_up"] = (caught_up := stored.get("caught_up")) and CaughtUp(**caught_up)
        return cls(home, **stored | parts)
