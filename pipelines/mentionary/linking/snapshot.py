"""A snapshot is one release, opened: its knowledge base, and the phases of each of its methods."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from mentionary.artefacts.builds import Build
from mentionary.core.batch import Batch
from mentionary.core.options import Options, methods_of
from mentionary.core.phase import PhaseTotals
from mentionary.deciding.calibration import calibration_of
from mentionary.errors import Damaged
from mentionary.io.documents import in_batches
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.linking.inventory import artefacts_of, linking_files
from mentionary.linking.presets import preset_of
from mentionary.records import Document, Link
from mentionary.registry.rows import Adaptation, OverrideRef, Spotting
from mentionary.storage.checked_files import CheckedFiles
from mentionary.storage.files import damaged
from mentionary.storage.object_store import attach, fetched, url_behind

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
        as_of: int | None = None,
    ) -> None:
        self.as_of = as_of  # the time of its wiki
        self.build, self.adapted, self.checks = build, adapted, CheckedFiles(is_trusting=not verify)
        self.kb = KnowledgeBase(build, overrides, rules, catalogue, self.checks)
        methods, adaptations = preset_of(build).methods(self.kb), adapted["methods"] if adapted else {}
        self.totals = PhaseTotals()
        self.observer: Callable[[Batch], None] | None = None  # sees each batch once it is linked
        self.pipelines = {
            method: methods.pipeline(method, adaptations.get(method), self.totals) for method in methods_of(build)
        }

    def __reduce__(self) -> tuple[Any, ...]:
        """It travels to another process as a path and a description, and maps the same files there."""
        home = self.build.home
        return _reopened, (home, json.dumps(self.to_json()), url_behind(home), not self.checks.is_trusting)

    @property
    def threshold(self) -> float:
        """The score below which a link is NIL by default."""
        if self.adapted:
            return self.adapted["threshold"]
        return self.kb.base[calibration_of(methods_of(self.build)[-1])].threshold

    def link(self, document: Document, options: Options) -> tuple[Link, ...]:
        """Returns the links of a document that has been checked."""
        return self.run([document], options).links[0]

    def link_each(self, documents: Iterable[Document], options: Options) -> Iterator[tuple[Link, ...]]:
        """Works as `link`, on a batch at a time."""
        return (links for batch in in_batches(documents) for links in self.run(batch, options).links)

    def run(self, documents: Sequence[Document], options: Options) -> Batch:
        """Returns all that the phases find out about one of `in_batches`."""
        self.checks.expect_unchanged()
        batch = self.pipelines[options.method].run(Batch(documents, options))
        if self.observer:
            self.observer(batch)
        return batch

    def to_json(self) -> dict[str, Any]:
        """Returns all that the registry says of the release."""
        overrides = [[mention, *each] for mention, each in self.kb.overrides.references.items()]
        files = {"rules": self.kb.rules, "catalogue": self.kb.catalogue}
        fingerprints = {name: segment and segment.fingerprint for name, segment in files.items()}
        return {
            "build": replace(self.build, adopted=None).to_json(),
            "overrides": overrides,
            "adapted": self.adapted,
            "as_of": self.as_of,
            **fingerprints,
        }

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
            stored.get("as_of"),
        )

    def files(self) -> list[Path]:
        """Returns all the files that linking reads."""
        return [*linking_files(self.build), *(path for segment in self.kb.segments for path in segment.files())]

    def held(self) -> Self:
        """Opens its files now, so that it outlives their cleanup, and needs no store. A damaged one fails when used."""
        if url_behind(self.build.home):
            packed = set(self.kb.overrides.files() if self.kb.overrides.packed else ())
            with ThreadPoolExecutor(_DOWNLOADS_AT_ONCE) as pool:
                list(pool.map(_fetch, [path for path in self.files() if path not in packed and not path.exists()]))
        for artefact in artefacts_of(self.build):
            with suppress(Damaged):
                self.kb.base[artefact]
        for segment in self.kb.segments:
            segment.hold()
        return self


@lru_cache(1)
def _reopened(home: Path, stored: str, storage_url: str | None, verify: bool) -> Snapshot:
    attach(home, storage_url)
    return Snapshot.from_json(home, json.loads(stored), verify)


def _fetch(path: Path) -> None:
    try:
        fetched(path)
    except OSError as error:
        raise damaged(path, error) from error
