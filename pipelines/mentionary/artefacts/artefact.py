"""An artefact is a file that a build stores and linking reads. A base is all the artefacts of one build."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from mentionary.artefacts.builds import Build
from mentionary.storage.checked_files import CheckedFiles

Content = TypeVar("Content")


@dataclass(frozen=True, eq=False)
class Artefact(Generic[Content]):
    """The one declaration of a stored file: the stage that writes it, where it is, and how it is loaded.

    Once `linking.inventory` lists it, it is opened with a release, exported, verified and kept from the cleanup.
    """

    stage: str
    path: Callable[[Build], Path]
    load: Callable[[Path], Content]
    empty: Callable[[Build], Content] | None = None  # what stands for it in a release that has no wiki

    def read(self, build: Build) -> Content:
        """Returns the content of this artefact in a build."""
        return self.empty(build) if build.is_blank and self.empty else self.load(self.path(build))


class Base:
    """The artefacts of one build. `base[ARTEFACT]` checks and loads one when first used."""

    def __init__(self, build: Build, files: CheckedFiles | None = None) -> None:
        build.expect_readable()
        self.build, self.files = build, files or CheckedFiles()
        self.analyzer = build.analyzer
        self._loaded: dict[Artefact[Any], Any] = {}

    def __getitem__(self, artefact: Artefact[Content]) -> Content:
        if artefact not in self._loaded:
            if not self.build.is_blank:
                self.files.checked(artefact.path(self.build))
            self._loaded[artefact] = artefact.read(self.build)
        return self._loaded[artefact]
