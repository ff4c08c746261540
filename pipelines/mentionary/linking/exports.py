"""A release as a folder that needs no registry: the files that linking reads, and `release.json`, written last."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mentionary.arrays import digest
from mentionary.artefacts.build import Build
from mentionary.artefacts.coherence import Coherence
from mentionary.artefacts.corpus import Corpus
from mentionary.artefacts.dictionary import dictionary_path
from mentionary.artefacts.entities import entities_path, title_index_path
from mentionary.artefacts.override import override_path
from mentionary.errors import MentionaryError
from mentionary.linking.snapshot import Snapshot
from mentionary.storage import checksum, damaged, read_json, read_pack, write_json

_MANIFEST = "release.json"


def is_export(folder: Path) -> bool:
    """The second file marks one that has lost its manifest, or was not finished."""
    return (folder / _MANIFEST).exists() or (folder / "EXPORT").exists()


def export_release(release: int, snapshot: Snapshot, folder: Path) -> int:
    """Gives its size in bytes."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise MentionaryError(f"{folder} exists already. Give a new or empty folder.")
    home, checksums = snapshot.build.home, {}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "EXPORT").write_text(
            "A release of Mentionary. Point MENTIONARY_HOME or Linker.open at this folder.\n"
        )
        for path in _files(snapshot):
            if path.suffix == ".pack":  # or the export's checksum would vouch for a file that was damaged before
                read_pack(path, verify=True)
            (copy := folder / path.relative_to(home)).parent.mkdir(parents=True, exist_ok=True)
            checksums[path.relative_to(home).as_posix()] = checksum(Path(shutil.copyfile(path, copy)))
        manifest = {"release": release, "snapshot": snapshot.to_json(), "files": checksums}
        write_json(folder / _MANIFEST, manifest | {"checksum": digest(manifest)})
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    return sum((folder / name).stat().st_size for name in checksums)


def open_export(folder: Path) -> tuple[int, Snapshot]:
    """Reads every file once, to check it."""
    manifest: dict[str, Any] = read_json(folder / _MANIFEST)
    if manifest.pop("checksum", None) != digest(manifest):
        raise damaged(folder / _MANIFEST, "its checksum does not match")
    for name, expected in manifest["files"].items():
        if not (folder / name).is_file() or checksum(folder / name) != expected:
            raise MentionaryError(f"{folder / name} is missing or damaged. Copy the export again.")
    return manifest["release"], Snapshot.from_json(folder, manifest["snapshot"])


def _files(snapshot: Snapshot) -> Iterator[Path]:
    build: Build = snapshot.build
    yield from (Corpus(build.corpus).titles_path, dictionary_path(build), entities_path(build))
    yield from [title_index_path(build)] * build.searches_titles
    paths = {*build.basis.glob("*.pack"), *build.basis.glob("*.json"), *build.models.glob("*.pack")}
    if build.inputs:
        model = Coherence(build)
        paths |= {model.graph_path, model.words_path, model.entities_path, *build.global_model.glob("*.pack")}
    yield from sorted(paths | {override_path(build.home, each.fingerprint) for each in snapshot.references.values()})
