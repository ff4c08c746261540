"""A plan holds everything that the stages need, named by its content. It is made from dump files and settings."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from mentionary.arrays import Array, array_digest, digest, power_of_two
from mentionary.artefacts.artefact import Base
from mentionary.artefacts.builds import REVISION, Build, Inputs
from mentionary.build import DOCUMENT_STAGES, LOCAL_STAGES, STAGES
from mentionary.build.inputs import store_types, store_word_vectors
from mentionary.build.word_rules import new_normaliser
from mentionary.entity_types.seeds import seeds_digest
from mentionary.errors import MentionaryError
from mentionary.extras import has
from mentionary.io.corpora import store_corpus
from mentionary.kb.changed.changed_pages import wiki_of
from mentionary.kb.entities import ENTITIES
from mentionary.settings import Recipe, Settings
from mentionary.sources.wikipedia.dump_files import check_ending, is_compressed, is_splittable, read_site, reading
from mentionary.sources.wikipedia.folders import find_beside, find_dump_files
from mentionary.sources.wikipedia.namespaces import NAMESPACES_FILE, with_namespaces
from mentionary.sources.wikipedia.page_props import PAGE_PROPS_FILE
from mentionary.sources.wikipedia.site import Site, interwiki
from mentionary.storage.checked_files import CheckedFiles
from mentionary.storage.files import FORMAT_VERSION, checksum
from mentionary.storage.integrity import are_whole, faults_of
from mentionary.text.analyzer import analyzer_of
from mentionary.text.languages.normaliser import Normaliser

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
    types: Path | None = None
    encoding: str | None = None  # of the corpus, the word vectors and the types


@dataclass(frozen=True)
class Plan:
    """A plan says what to build, and from which files."""

    build: Build
    previous: Build | None  # whose models may be reused
    files: list[Path]
    checksums: list[str]
    page_props: Path | None
    partition_bytes: int
    inherits_qids: bool = False  # from the previous build, for want of page_props

    @property
    def stages(self) -> tuple[str, ...]:
        """The stages that have to run before the build can be published."""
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
            "inherits_qids": self.inherits_qids,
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
            stored["inherits_qids"],
        )


def make_plan(settings: Settings, request: Request, previous: Build | None, log: Callable[[str], None]) -> Plan:
    """Returns the plan for a request, once its files have been checked."""
    if not request.paths:
        return _for_document_model(settings, request, previous, log)
    if previous and previous.caught_up and not are_whole(previous.caught_up.paths(previous.home)):
        previous = replace(previous, caught_up=replace(previous.caught_up, segments=[], sources=[]))
    files = find_dump_files(request.paths, log)
    site = _one_site(files, previous)
    if namespaces := find_beside(files, site.name, NAMESPACES_FILE, log):
        site = with_namespaces(site, namespaces)
    site = site.with_articles_in(_own_namespaces(settings, site, previous))
    for file in filter(is_splittable, files):
        check_ending(file)
    first_recipe = Recipe(keep_missing_targets=False if request.dated else None)  # a download is whole
    recipe = settings.recipe((previous.refresh_recipe or previous.recipe) if previous else first_recipe)
    kept = previous if previous and not request.rebase and _has_fit_basis(previous, recipe) else None
    normaliser = kept.normaliser if kept else new_normaliser(site, files, recipe)
    if kept and kept.revision != REVISION:
        log("The current release was built by an earlier Mentionary, so this build makes a new basis and all models.")
        kept = None
    inputs = _inputs(settings.home, request, normaliser, previous, log)
    page_props = find_beside(files, site.name, PAGE_PROPS_FILE, log)
    inherited_qids = None if page_props else _digest_of_qids(previous)
    if inherited_qids:
        log("There is no page_props beside the dump, so pages keep the Wikidata ids of the current release.")
    checksums = [_checksum(file) for file in files]
    size = sum(file.stat().st_size // (1 if is_compressed(file) else PLAIN_EXPANSION) for file in files)
    partition_bytes = max(PARTITION_BYTES, size // _MAX_PARTITIONS)
    buckets = min(_MAX_BUCKETS, power_of_two(size // partition_bytes))

    language_data = digest(asdict(site.facts), [sorted(prefixes) for prefixes in interwiki()])
    rules = FORMAT_VERSION, REVISION, asdict(site), language_data, asdict(normaliser)
    corpus_id = digest(*rules, checksums, _checksum(page_props) if page_props else inherited_qids, partition_bytes)
    basis_id = kept.basis_id if kept else _new_basis_id(corpus_id, recipe, previous.basis_id if previous else None)
    kept_types = previous.type_table if previous else None
    types = store_types(settings.home, request.types, request.encoding, log) if request.types else kept_types
    ids = corpus_id, basis_id, _build_id(corpus_id, basis_id, recipe, types)
    build = Build(
        settings.home, site, normaliser, recipe, buckets, *ids, None, REVISION, request.dated, language_data, types
    )
    return Plan(
        _with_inputs(build, inputs), previous, files, checksums, page_props, partition_bytes, bool(inherited_qids)
    )


def qids_of(build: Build) -> tuple[Array, Array]:
    """Returns the ids of a build's pages that have a Wikidata id, and the numbers of those."""
    if build.is_outdated:  # none of its words can be read, but these can
        entities = ENTITIES.read(build)
        return entities.page_ids[entities.qids > 0], entities.qids[entities.qids > 0]
    return wiki_of(Base(build, CheckedFiles(is_trusting=True))).wikidata_ids()[1:]


def rebased(build: Build) -> Build:
    """Returns the same build on a new basis."""
    basis_id = _new_basis_id(build.corpus_id, build.recipe, build.basis_id)
    return replace(build, basis_id=basis_id, id=_build_id(build.corpus_id, basis_id, build.recipe, build.type_table))


def _own_namespaces(settings: Settings, site: Site, previous: Build | None) -> dict[str, int]:
    """Returns the namespaces with articles that a user has named, or else those that the current release has."""
    if settings.namespaces is None:
        kept = previous.live_site.content_namespaces if previous else []
        return {name: number for name, number in site.namespaces.items() if number in kept}
    named = {
        each.strip(): site.namespace_of(f"{each.strip()}:") for each in settings.namespaces.split(",") if each.strip()
    }
    if unknown := [name for name, number in named.items() if number <= 0]:
        raise MentionaryError(
            f"MENTIONARY_NAMESPACES names {unknown[0]!r:.80}, which is no namespace of the dump. "
            f"It has: {', '.join(site.namespaces) or 'none'}."
        )
    return {name: number for name, number in site.namespaces.items() if number in named.values()}


def _has_fit_basis(build: Build, recipe: Recipe) -> bool:
    """Tells whether a build with some recipe can inherit another's basis."""
    return not (
        build.adopted or build.is_outdated or (recipe.stems_with_nltk and build.normaliser.library == "pystemmer")
    )


def _digest_of_qids(build: Build | None) -> int | None:
    """Returns None if there are none to inherit."""
    if not build or any(faults_of(ENTITIES.path(build))):
        return None
    page_ids, qids = qids_of(build)
    return array_digest(page_ids, qids) if len(qids) else None


def _new_basis_id(corpus_id: str, recipe: Recipe, old: str | None) -> str:
    return digest(corpus_id, asdict(recipe), old)


def _build_id(corpus_id: str, basis_id: str, recipe: Recipe, types: str | None) -> str:
    return digest(corpus_id, basis_id, asdict(recipe), REVISION, types, seeds_digest())


def _for_document_model(
    settings: Settings, request: Request, previous: Build | None, log: Callable[[str], None]
) -> Plan:
    if not previous:
        raise MentionaryError("There is no release yet whose document model could be trained. Build from a dump first.")
    previous.expect_readable()
    if previous.adopted:
        raise MentionaryError("The document model learns from the wiki's text, which an export lacks. Give the dump.")
    if (
        request.rebase
        or request.types
        or request.until in LOCAL_STAGES
        or settings.recipe(previous.recipe) != previous.recipe
    ):
        raise MentionaryError(
            "Without a dump, only the document model is trained, on the current settings. Give the dump."
        )
    inputs = _inputs(settings.home, replace(request, until=STAGES[-1]), previous.normaliser, previous, log)
    return Plan(_with_inputs(replace(previous, caught_up=None), inputs), previous, [], [], None, 0)


def _with_inputs(build: Build, inputs: Inputs | None) -> Build:
    return replace(build, inputs=inputs, skips_network=inputs is not None and not has("network"))


def _inputs(
    home: Path, request: Request, normaliser: Normaliser, previous: Build | None, log: Callable[[str], None]
) -> Inputs | None:
    is_given, inherited = request.corpus or request.word_vectors, previous.inputs if previous else Inputs()
    if request.until in LOCAL_STAGES:
        if is_given:
            raise MentionaryError(f"No stage up to {request.until} reads a corpus or word vectors. Leave out --until.")
        return None
    if not (inherited or is_given or request.until):
        return None
    kept = inherited or Inputs()
    if kept.word_vectors and not request.word_vectors and previous and not _has_same_words(previous, normaliser):
        raise MentionaryError(
            "This build normalises words in a new way, so the stored word vectors no longer fit. "
            "Give --word-vectors again."
        )
    analyzer = analyzer_of(normaliser)
    return Inputs(
        store_corpus(home, request.corpus, request.encoding, log) if request.corpus else kept.corpus,
        store_word_vectors(home, request.word_vectors, request.encoding, analyzer)
        if request.word_vectors
        else kept.word_vectors,
    )


def _has_same_words(build: Build, normaliser: Normaliser) -> bool:
    return not build.is_outdated and build.normaliser.word_rules == normaliser.word_rules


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
