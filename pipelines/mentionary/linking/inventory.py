"""The files that a build is made of, and whether they are whole."""

from collections.abc import Iterator
from pathlib import Path
from typing import IO

from mentionary.arrays import digest, text_key
from mentionary.artefacts.basis import Basis
from mentionary.artefacts.builds import Build
from mentionary.corpus.partitions import Corpus
from mentionary.errors import Damaged
from mentionary.kb.aliases import dictionary_path
from mentionary.kb.entities import entities_path, title_index_path
from mentionary.scoring.calibration_files import LOCAL_METHODS, calibration_path
from mentionary.scoring.coherence.coherence_files import Coherence, input_path
from mentionary.scoring.mention_models.shards import shard_path
from mentionary.scoring.ranker import ranker_path
from mentionary.spotting.lexicon import chances_path, reach_path
from mentionary.storage.files import checksum_of, damaged, parse_json
from mentionary.storage.object_store import evict, exists, store_of, streamed

MANIFEST = "manifest.json"


def stage_folders(build: Build) -> dict[str, Path]:
    folders = {"ingest": build.corpus, "extend": build.annotations, "train-mentions": build.models}
    later = {"link-graph": build.graph, "embed": build.vectors, "weak-labels": build.labels}
    return folders | later | {"train-global": build.global_model} if build.inputs else folders


def basis_files(build: Build) -> dict[Path, str]:
    """Each with the stage that makes it, for a basis that lacks it."""
    basis = Basis(build.basis)
    files = {basis.rule_path: "extend", basis.words_path: "extend"}
    if build.recipe.preset != "paper":
        files[basis.weights_path] = "train-mentions"
    if build.reads_raw_text:
        files |= dict.fromkeys((basis.habits_path, basis.spotter_path), "train-mentions")
    if build.inputs and not build.inputs.word_vectors:
        files[Coherence(build).words_path] = "embed"
    return files


def input_files(build: Build) -> list[Path]:
    names = {"parquet": build.inputs.corpus, "pack": build.inputs.word_vectors} if build.inputs else {}
    return [input_path(build.home, name, suffix) for suffix, name in names.items() if name]


def linking_files(build: Build) -> Iterator[Path]:
    yield from (Corpus(build.corpus).titles_path, dictionary_path(build), entities_path(build), *basis_files(build))
    yield from (chances_path(build), reach_path(build), *(shard_path(build, n) for n in range(build.model_shards)))
    yield from [title_index_path(build)] * build.searches_titles
    yield from [ranker_path(build)] * (build.recipe.preset != "paper")
    if build.inputs:
        model = Coherence(build)
        yield from (model.graph_path, model.entities_path, model.network_path, model.join_path)
        yield from [model.words_path] * bool(build.inputs.word_vectors)
    if build.reads_raw_text:
        methods = (*LOCAL_METHODS, "graph", "full") if build.inputs else LOCAL_METHODS
        yield from (calibration_path(build, method) for method in methods)


def expect_files(build: Build) -> None:
    for path in linking_files(build):
        if not exists(path):
            raise damaged(path, "no such file")


def corpus_name(texts: list[str]) -> str:
    return digest(sorted(-text_key(text) for text in texts))


def faults_listed(folder: Path, listing: Path) -> Iterator[Path]:
    """Of a manifest or a part's marker: the files that are not as it says, or itself."""
    if faults := list(faults_of(listing)):
        yield from faults
    else:
        with streamed(listing) as file:
            files = parse_json(listing, file.read())["files"]
        for name, expected in files.items():
            yield from faults_of(folder / name, expected)


def faults_of(path: Path, expected: str | None = None) -> Iterator[Path]:
    """The path, if the stored file is missing or damaged. With no checksum given, it must vouch for itself.

    A damaged copy in the cache is no fault: it is dropped, to be downloaded again.
    """
    try:
        if store_of(path) and path.exists():
            with path.open("rb") as copy:
                if not _is_whole(path, copy, expected):
                    evict(path)
        with streamed(path) as file:
            is_whole = _is_whole(path, file, expected)
    except FileNotFoundError:
        is_whole = False
    if not is_whole:
        yield path


def _is_whole(path: Path, file: IO[bytes], expected: str | None) -> bool:
    try:
        if expected:
            return checksum_of(file) == expected
        if path.suffix == ".json":
            return bool(parse_json(path, file.read()))
        if path.suffix == ".parquet":  # a user's corpus, which is named by its texts
            from mentionary.storage.parquet import has_broken_seal, read_parquet  # linking does without PyArrow

            evict(path)
            return not has_broken_seal(file.read()) and corpus_name(read_parquet(path)["text"].tolist()) == path.stem
    except (Damaged, KeyError, UnicodeError):
        return False
    size = file.seek(0, 2)
    file.seek(0)
    return size > 8 and checksum_of(file, size - 8) == file.read().hex()
