"""The linker that users hold."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Self

from mentionary.artefacts.build import Build
from mentionary.errors import MentionaryError
from mentionary.linking.documents import checked, document_from
from mentionary.linking.options import Options, checked_options, methods_of
from mentionary.linking.pipeline import link_document
from mentionary.linking.records import Document, Method, Result, Spot
from mentionary.linking.snapshot import Snapshot
from mentionary.registry.records import Release
from mentionary.registry.store import Registry
from mentionary.settings import load_settings


class Linker:
    """Links text with one release, whatever is published after it was opened. Threads may share it."""

    def __init__(self, release: int, snapshot: Snapshot) -> None:
        self._release, self._threshold, self._snapshot = release, snapshot.threshold, snapshot

    @classmethod
    def open(cls, home: str | os.PathLike[str] | None = None, release: int | None = None) -> Self:
        """By default, the current release of `MENTIONARY_HOME`. Only this call uses the registry."""
        registry = Registry.open(load_settings(home=home))
        found = registry.release(release)
        return cls(found.id, open_snapshot(registry, found))

    @property
    def release(self) -> int:
        return self._release

    @property
    def threshold(self) -> float:
        """The score below which a link is NIL, unless a call says otherwise."""
        return self._threshold

    @property
    def methods(self) -> tuple[Method, ...]:
        """Those that the release holds. The last is the best, and the default."""
        return methods_of(self._snapshot.build)

    def link(
        self,
        text: str,
        spans: Iterable[Sequence[int]] | None = None,
        *,
        method: Method | None = None,
        spot: Spot = "all",
        threshold: float | None = None,
        top_k: int = 0,
        explain: bool = False,
    ) -> Result:
        """With `spans`, one link for each, in order. Without, mentions are spotted; only `names` keeps NIL ones."""
        return self._link(checked(None, text, spans), self._options(method, spot, threshold, top_k, explain))

    def link_many(
        self,
        documents: Iterable[Document | Mapping[str, Any] | str],
        *,
        method: Method | None = None,
        spot: Spot = "all",
        threshold: float | None = None,
        top_k: int = 0,
        explain: bool = False,
    ) -> Iterator[Result]:
        """Results in order, as the documents come. A mapping has the keys `text`, and maybe `id` and `spans`."""
        if isinstance(documents, str | Mapping):
            raise MentionaryError("link_many takes a list of documents. For one text, call link.")
        options = self._options(method, spot, threshold, top_k, explain)
        return (self._link(document_from(document), options) for document in documents)

    def _link(self, document: Document, options: Options) -> Result:
        return Result(document.id, self._release, link_document(self._snapshot, document, options))

    def _options(
        self, method: Method | None, spot: Spot, threshold: float | None, top_k: int, explain: bool
    ) -> Options:
        return checked_options(
            self.methods, method, spot, self._threshold if threshold is None else threshold, top_k, explain
        )


def build_of(registry: Registry, release: Release) -> Build:
    if release.status == "removed":
        raise MentionaryError(f"Release {release.id} was removed by a cleanup. `mentionary pin` keeps a release.")
    return Build.from_json(registry.settings.home, registry.base(release.base).build)


def open_snapshot(registry: Registry, release: Release) -> Snapshot:
    return Snapshot(build_of(registry, release), registry.overrides(release), release.adapted)
