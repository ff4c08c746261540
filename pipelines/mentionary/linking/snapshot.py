"""A snapshot is one release, opened: its knowledge base, and each of its methods as a list of steps."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from mentionary.artefacts.builds import Build
from mentionary.errors import Damaged
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.linking.inventory import artefacts_of, linking_files
from mentionary.linking.presets import preset_of
from mentionary.records import Document, Link
from mentionary.registry.rows import Adaptation, OverrideRef, Spotting
from mentionary.scoring.calibration import calibration_of
from mentionary.steps.options import Options, methods_of
from mentionary.steps.state import LinkingState, run_together
from mentionary.storage.checked_files import CheckedFiles
from mentionary.storage.files import damaged
from mentionary.storage.object_store import fetched, url_behind

_DOWNLOADS_AT_ONCE = 8


class Snapshot:
    """Links documents with one release. It reads files, and never the registry."""

    def __init__(
        self,
        build: Build,
        overrides: Mapping[int, OverrideRef],
        adapted: Adaptation | None = None,
        rules: str | None = None,
        catalogue: str | None = None,
        verify: bool = True,
    ) -> None:
        self.build, self.adapted, self.checks = build, adapted, CheckedFiles(is_trusting=not verify)
        self.kb = KnowledgeBase(build, overrides, rules, catalogue, self.checks)
        methods, adaptations = preset_of(build).methods(self.kb), adapted["methods"] if adapted else {}
        self.steps = {method: methods.steps(method, adaptations.get(method)) for method in methods_of(build)}

    @property
    def threshold(self) -> float:
        """The score below which a link is NIL by default."""
        if self.adapted:
            return self.adapted["threshold"]
        return self.kb.base[calibration_of(methods_of(self.build)[-1])].threshold

    def link(self, document: Document, options: Options) -> tuple[Link, ...]:
        """Returns the links of a document that has been checked."""
        return self.run(document, options).links

    def run(self, document: Document, options: Options) -> LinkingState:
        """Returns all that the steps find out about a document that has been checked."""
        self.checks.expect_unchanged()
        return LinkingState(document, options).through(self.steps[options.method])

    def run_many(self, documents: Sequence[Document], options: Options) -> list[LinkingState]:
        """Works as `run`, on a batch of documents."""
        self.checks.expect_unchanged()
        run_together(states := [LinkingState(document, options) for document in documents], self.steps[options.method])
        return states

    def to_json(self) -> dict[str, Any]:
        """Returns all that the registry says of the release."""
        overrides = [[mention, *each] for mention, each in self.kb.overrides.references.items()]
        files = {"rules": self.kb.rules, "catalogue": self.kb.catalogue}
        fingerprints = {name: layer and layer.fingerprint for name, layer in files.items()}
        return {"build": self.build.to_json(), "overrides": overrides, "adapted": self.adapted, **fingerprints}

    @classmethod
    def from_json(cls, home: Path, stored: dict[str, Any], verify: bool = True) -> Self:
        """Returns the snapshot that `to_json` described, over the files in a home or an export."""
        overrides = {
            mention: OverrideRef(fingerprint, Spotting(*spotting), examples)
            for mention, fingerprint, spotting, examples in stored["overrides"]
        }
        return cls(
            Build.from_json(home, stored["build"]),
            overrides,
            stored["adapted"],
            stored["rules"],
            stored["catalogue"],
            verify,
        )

    def files(self) -> list[Path]:
        """Returns all the files that linking reads."""
        return [*linking_files(self.build), *(path for layer in self.kb.layers for path in layer.files())]

    def held(self) -> Self:
        """Opens its files now, so that it outlives their cleanup, and needs no store. A damaged one fails when used."""
        if url_behind(self.build.home):
            with ThreadPoolExecutor(_DOWNLOADS_AT_ONCE) as pool:
                list(pool.map(_fetch, [path for path in self.files() if not path.exists()]))
        for artefact in artefacts_of(self.build):
            with suppress(Damaged):
                self.kb.base[artefact]
        for layer in self.kb.layers:
            layer.hold()
        return self


def _fetch(path: Path) -> None:
    try:
        fetched(path)
    except OSError as error:
        raise damaged(path, error) from error
