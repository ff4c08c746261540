"""A plan holds everything that the stages need, named by its content. It is made from dump files and settings."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from mentionary.arrays import digest, power_of_two
from mentionary.artefacts.builds import REVISION, Build, Inputs
from mentionary.build import DOCUMENT_STAGES, LOCAL_STAGES, STAGES
from mentionary.build.inputs import store_corpus, store_word_vectors
from mentionary.errors import MentionaryError
from mentionary.settings import Recipe, Settings
from mentionary.sources.wikipedia.dump_files import (
    check_ending,
    find_dump_files,
    is_compressed,
    is_splittable,
    read_site,
    reading,
)
from mentionary.sources.wikipedia.page_props import find_page_props
from mentionary.sources.wikipedia.site import Site
from mentionary.storage.files import FORMAT_VERSION, checksum
from mentionary.text.snowball import normaliser_name

# In compressed bytes. The size never depends on the number of workers, so neither do the results.
PARTITION_BYTES = 6 << 20
PLAIN_EXPANSION = 4
_MAX_PARTITIONS, _MAX_BUCKETS = 4096, 1024


@dataclass(frozen=True)
class Request:
    """A request is what a user asked of a build. What is left out is as in the current release."""

    paths: Sequence[Path]  # with none, only the document model is trained again
    rebase: bool = False
    until: str | None = None
    corpus: Sequence[Path] = ()
    word_vectors: Path | None = None
    dated: str | None = None  # if the paths are a whole wiki's dump, which was downloaded


@dataclass(frozen=True)
class Plan:
    """A plan says what to build, and from which files."""

    build: Build
    previous: Build | None  # whose models may be reused
    files: list[Path]
    checksums: list[str]
    page_props: Path | None
    partition_bytes: int

    @property
    def stages(self) -> tuple[str, ...]:
        """These stages have to run before the build can be published."""
        if not self.files:
            return DOCUMENT_STAGES
        return STAGES if self.build.inputs else LOCAL_STAGES

    def to_json(self) -> dict[str, Any]:
        """Returns the plan as the registry stores it."""
        return {
            "build": self.build.to_json(),
            "previous": self.previous and self.previous.to_json(),
            "files": list(map(str, self.files)),
            "checksums": self.checksums,
            "page_props": self.page_props and str(self.page_props),
            "partition_bytes": self.partition_bytes,
        }

    @classmethod
    def from_json(cls, home: Path, stored: dict[str, Any]) -> "Plan":
        """Returns the plan that `to_json` described."""
        return cls(
            Build.from_json(home, stored["build"]),
            stored["previous"] and Build.from_json(home, stored["previous"]),
            list(map(Path, stored["files"])),
            stored["checksums"],
            stored["page_props"] and Path(stored["page_props"]),
            stored["partition_bytes"],
        )


def make_plan(settings: Settings, request: Request, previous: Build | None) -> Plan:
    """Returns the plan for a request, once its files have been checked."""
    if not request.paths:
        return _for_document_model(settings, request, previous)
    files = find_dump_files(request.paths)
    site = _one_site(files, previous)
    for file in filter(is_splittable, files):
        check_ending(file)
    inputs = _inputs(settings.home, request, site, previous)
    page_props = find_page_props(files)
    checksums = [_checksum(file) for file in files]
    size = sum(file.stat().st_size // (1 if is_compressed(file) else PLAIN_EXPANSION) for file in files)
    partition_bytes = max(PARTITION_BYTES, size // _MAX_PARTITIONS)
    buckets = min(_MAX_BUCKETS, power_of_two(size // partition_bytes))

    recipe = settings.recipe(previous.recipe if previous else Recipe(keep_missing_targets=not request.dated))
    normaliser = normaliser_name(site.language)
    corpus_id = digest(
        FORMAT_VERSION, REVISION, normaliser, checksums, page_props and _checksum(page_props), partition_bytes
    )
    basis_id = previous.basis_id if previous else None
    if request.rebase or not basis_id or (previous and previous.is_outdated):
        basis_id = _new_basis_id(corpus_id, recipe, basis_id)
    build_id = _build_id(corpus_id, basis_id, recipe)
    build = Build(
        settings.home, site, normaliser, recipe, buckets, corpus_id, basis_id, build_id, inputs, REVISION, request.dated
    )
    return Plan(build, previous, files, checksums, page_props, partition_bytes)


def rebased(build: Build) -> Build:
    """Returns the same build on a new basis."""
    basis_id = _new_basis_id(build.corpus_id, build.recipe, build.basis_id)
    return replace(build, basis_id=basis_id, id=_build_id(build.corpus_id, basis_id, build.recipe))


def _new_basis_id(corpus_id: str, recipe: Recipe, old: str | None) -> str:
    return digest(corpus_id, asdict(recipe), old)


def _build_id(corpus_id: str, basis_id: str, recipe: Recipe) -> str:
    return digest(corpus_id, basis_id, asdict(recipe), REVISION)


def _for_document_model(settings: Settings, request: Request, previous: Build | None) -> Plan:
    if not previous:
        raise MentionaryError("There is no release yet whose document model could be trained. Build from a dump first.")
    previous.expect_readable()
    if request.rebase or request.until in LOCAL_STAGES or settings.recipe(previous.recipe) != previous.recipe:
        raise MentionaryError(
            "Without a dump, only the document model is trained, on the current settings. Give the dump."
        )
    inputs = _inputs(settings.home, replace(request, until=STAGES[-1]), previous.site, previous)
    return Plan(replace(previous, inputs=inputs), previous, [], [], None, 0)


def _inputs(home: Path, request: Request, site: Site, previous: Build | None) -> Inputs | None:
    is_given, inherited = request.corpus or request.word_vectors, previous.inputs if previous else Inputs()
    if request.until in LOCAL_STAGES:
        if is_given:
            raise MentionaryError(f"No stage up to {request.until} reads a corpus or word vectors. Leave out --until.")
        return None
    if not (inherited or is_given or request.until):
        return None
    kept = inherited or Inputs()
    return Inputs(
        store_corpus(home, request.corpus) if request.corpus else kept.corpus,
        store_word_vectors(home, request.word_vectors, site.language) if request.word_vectors else kept.word_vectors,
    )


def _checksum(path: Path) -> str:
    with reading(path):
        return checksum(path)


def _one_site(files: Sequence[Path], previous: Build | None) -> Site:
    sites = [read_site(file) for file in files]
    for file, site in zip(files, sites, strict=True):
        if site.name != sites[0].name:
            raise MentionaryError(
                f"{file} is from {site.name}, but {files[0]} is from {sites[0].name}. Give the files of one wiki."
            )
    if previous and previous.site.name != sites[0].name:
        raise MentionaryError(
            f"{files[0]} is from {sites[0].name}, but {previous.home} holds {previous.site.name}. "
            "One home holds one wiki: set MENTIONARY_HOME to another folder."
        )
    return sites[0]
