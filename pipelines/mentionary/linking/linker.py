"""This module has the linker that users hold."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, Self

from mentionary.errors import MentionaryError
from mentionary.io.documents import checked, document_from
from mentionary.linking.opening import open_release
from mentionary.linking.snapshot import Snapshot
from mentionary.records import Document, Method, Result, Spot
from mentionary.settings import load_settings
from mentionary.steps.options import Options, checked_options, methods_of
from mentionary.storage.object_store import attach, url_behind


class Linker:
    """A linker links text with one release, whatever is published after it was opened. Threads may share it."""

    def __init__(self, release: int, snapshot: Snapshot) -> None:
        self._release, self._threshold, self._snapshot = release, snapshot.threshold, snapshot

    @classmethod
    def open(cls, home: str | os.PathLike[str] | None = None, release: int | None = None) -> Self:
        """Opens a home or an export; by default, the current release of `MENTIONARY_HOME`. Only this uses SQL."""
        return cls(*open_release(load_settings(home=home), release))

    def __reduce__(self) -> tuple[Any, ...]:
        """It travels to another process as a path and a description, and maps the same files there."""
        home = self._snapshot.build.home
        return _reopened, (self._release, home, json.dumps(self._snapshot.to_json()), url_behind(home))

    @property
    def release(self) -> int:
        """This is the number of its release."""
        return self._release

    @property
    def threshold(self) -> float:
        """A link that scores less than this is NIL, unless a call says otherwise."""
        return self._threshold

    @property
    def methods(self) -> tuple[Method, ...]:
        """The release holds these methods. The last is the best, and the default."""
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
        """Returns a link for each of the `spans`, in order.

        With no spans, it spots mentions. Of those, only `names` keeps the ones that are NIL.
        """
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
        """Yields results in order, as the documents come. A mapping has the keys `text`, and maybe `id` and `spans`."""
        if isinstance(documents, str | Mapping):
            raise MentionaryError("link_many takes a list of documents. For one text, call link.")
        options = self._options(method, spot, threshold, top_k, explain)
        return (self._link(document_from(document), options) for document in documents)

    def link_column(
        self,
        column: Any,
        *,
        method: Method | None = None,
        spot: Spot = "all",
        threshold: float | None = None,
        top_k: int = 0,
        explain: bool = False,
    ) -> Any:
        """Returns a series of lists of links as dicts, for a pandas or Dask series of texts, which may be missing."""
        options = self._options(method, spot, threshold, top_k, explain)
        if getattr(column, "ndim", None) != 1 or not hasattr(column, "fillna"):
            raise MentionaryError("link_column takes one column of a pandas or Dask frame. For a list, call link_many.")
        if hasattr(column, "map_partitions"):
            return column.map_partitions(partial(self._link_series, options), meta=("links", object))
        return self._link_series(options, column)

    def _link_series(self, options: Options, texts: Any) -> Any:
        pairs = zip(texts.index, texts, texts.isna(), strict=True)
        results = (
            self._link(checked(str(name), "" if is_missing else text, None), options)
            for name, text, is_missing in pairs
        )
        return type(texts)([result.to_json()["links"] for result in results], texts.index, object, "links")

    def _link(self, document: Document, options: Options) -> Result:
        return Result(document.id, self._release, self._snapshot.link(document, options))

    def _options(
        self, method: Method | None, spot: Spot, threshold: float | None, top_k: int, explain: bool
    ) -> Options:
        return checked_options(
            self.methods, method, spot, self._threshold if threshold is None else threshold, top_k, explain
        )


@lru_cache(1)
def _reopened(release: int, home: Path, stored: str, storage_url: str | None = None) -> Linker:
    attach(home, storage_url)
    return Linker(release, Snapshot.from_json(home, json.loads(stored)))
