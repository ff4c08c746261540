"""The linker that users hold."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from functools import lru_cache, partial
from itertools import chain
from typing import Any, Literal, Self

from mentionary.core.options import Options, checked_markup, checked_options, checked_render, methods_of
from mentionary.errors import MentionaryError
from mentionary.io.documents import checked, document_from, in_batches, is_offset
from mentionary.io.result_files import fitted, result_schema
from mentionary.linking.browsing import Browser
from mentionary.linking.opening import open_release
from mentionary.linking.snapshot import Snapshot
from mentionary.phases.document_entities import checked_types
from mentionary.records import Document, Entity, Markup, Method, Result, Spot
from mentionary.settings import load_settings
from mentionary.text.rendering.rendered_text import rendered

_MAX_FOUND = 1000
_NAMES_HELD = 4096

Names = str | Iterable[str]


class Linker:
    """Links text with one release, whatever is published after it was opened. Threads may share it."""

    def __init__(self, release: int, snapshot: Snapshot) -> None:
        self._release, self._threshold, self._snapshot = release, snapshot.threshold, snapshot
        self._browser = Browser(snapshot.kb)
        self._key_of = lru_cache(_NAMES_HELD)(self._browser.key_of)

    @classmethod
    def open(
        cls, home: str | os.PathLike[str] | None = None, release: int | None = None, *, verify: bool | None = None
    ) -> Self:
        """Opens a release. Nothing else that a linker does uses SQL.

        Args:
            home: A home or an export. By default, it is `MENTIONARY_HOME`.
            release: The number of a release. By default, it is the current one.
            verify: A file is read whole, to check it, if it has changed since that was last done. `False` trusts an
                export.
        """
        return cls(*open_release(load_settings(home=home, verify_export=verify), release))

    def __reduce__(self) -> tuple[Any, ...]:
        return _linker_of, (self._release, self._snapshot)

    @property
    def release(self) -> int:
        """The number that `mentionary releases` shows for it."""
        return self._release

    @property
    def threshold(self) -> float:
        """A link that scores less than this is NIL, unless a call says otherwise."""
        return self._threshold

    @property
    def methods(self) -> tuple[Method, ...]:
        """What `method` may be. The last is the best, and the default."""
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
        type: Names | None = None,
        only: Names | None = None,
        under: Names | None = None,
        entities: bool = False,
        markup: Markup | None = None,
        context: str | None = None,
        render: Markup | None = None,
        every_mention: bool = False,
    ) -> Result:
        """Links one text.

        Args:
            text: Offsets count its code points.
            spans: The start and the end of each mention. Each gets a link, in this order, which may be NIL. Without
                them, mentions are spotted.
            method: One of `methods`.
            spot: `all` spots names and concepts, and leaves out what is NIL. `names` spots names, and keeps those too.
            threshold: A link that scores less is NIL. By default, it is the release's own.
            top_k: Each link lists so many candidates, the likeliest first.
            explain: Whether each link says why its best candidate came first.
            type: Keeps the links of one or more types.
            only: Keeps the links to some entities, by title or catalogue id. `"catalogue"` stands for all their rows.
            under: Keeps the links to some entities, and to all that a catalogue has below them.
            entities: Whether the result lists the text's distinct entities and unknown names, by salience.
            markup: `html` or `markdown`, whose tags and code are then read past.
            context: More text, such as the rest of the story. It gives evidence and antecedents, and is not linked.
            render: `html` or `markdown`, in which the result's `rendered` then has the text with its links in it. A
                text with `markup` is otherwise unchanged, and a plain one is escaped.
            every_mention: Whether `rendered` links each mention of an entity, and not just the first.
        """
        options = self._options(
            method, spot, threshold, top_k, explain, type, only, entities, markup, under, render, every_mention
        )
        return self._link(checked(None, text, spans, context), options)

    def link_many(
        self,
        documents: Iterable[Document | Mapping[str, Any] | str],
        *,
        method: Method | None = None,
        spot: Spot = "all",
        threshold: float | None = None,
        top_k: int = 0,
        explain: bool = False,
        type: Names | None = None,
        only: Names | None = None,
        under: Names | None = None,
        entities: bool = False,
        markup: Markup | None = None,
        render: Markup | None = None,
        every_mention: bool = False,
    ) -> Iterator[Result]:
        """Yields a result for each document, in order. The options are those of `link`.

        Args:
            documents: Texts, or mappings with `text` and maybe `id`, `spans` and `context`. A list is linked in
                batches, which is faster. An iterator is never read ahead, since it may wait for a result.
        """
        if isinstance(documents, str | Mapping):
            raise MentionaryError("link_many takes a list of documents. For one text, call link.")
        options = self._options(
            method, spot, threshold, top_k, explain, type, only, entities, markup, under, render, every_mention
        )
        if isinstance(documents, Sized):
            return self._link_in_batches(map(document_from, documents), options)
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
        type: Names | None = None,
        only: Names | None = None,
        under: Names | None = None,
        entities: bool = False,
        markup: Markup | None = None,
        render: Markup | None = None,
        every_mention: bool = False,
    ) -> Any:
        """Returns a series of lists of links or entities, as dicts, or of rendered texts.

        The options are those of `link`.

        Args:
            column: A pandas or Dask series of texts or nulls.
        """
        options = self._options(
            method, spot, threshold, top_k, explain, type, only, entities, markup, under, render, every_mention
        )
        if getattr(column, "ndim", None) != 1 or not hasattr(column, "fillna"):
            raise MentionaryError("link_column takes one column of a pandas or Dask frame. For a list, call link_many.")
        if hasattr(column, "map_partitions"):
            meta = _column_name(options), _declared_type(options)
            # Enforcing it would give an empty partition that type.
            return column.map_partitions(partial(self._link_series, options), meta=meta, enforce_metadata=False)
        return self._link_series(options, column)

    def entity(self, name: str) -> Entity:
        """Returns an entity with its other names, its related entities, and its parents and children.

        Args:
            name: A title, the address of an article, or a catalogue id.
        """
        self._snapshot.checks.expect_unchanged()
        return self._browser.entity(name)

    def search(self, text: str, *, type: Names | None = None, top_k: int = 10) -> list[Entity]:
        """Returns some entities, the best first.

        Args:
            text: The start of a name, some of its words, or a misspelling.
            type: Keeps the entities of one or more types.
            top_k: The most to return, up to 1,000.
        """
        if not is_offset(top_k) or not 0 < top_k <= _MAX_FOUND:
            raise MentionaryError(f"top-k is the number of entities to find, 1 to {_MAX_FOUND:,}, not {top_k!r}.")
        self._snapshot.checks.expect_unchanged()
        return self._browser.search(text, checked_types(self._snapshot.kb, type), top_k)

    def _link_series(self, options: Options, texts: Any) -> Any:
        pairs = zip(texts.index, texts, texts.isna(), strict=True)
        documents = (checked(str(name), "" if is_missing else text, None) for name, text, is_missing in pairs)
        results, name = self._link_in_batches(documents, options), _column_name(options)
        rows = [fitted(result.to_json(), has_whole_ids=False)[name] for result in results]
        return type(texts)(rows, texts.index, object, name)

    def _link(self, document: Document, options: Options) -> Result:
        return next(self._link_batch(options, [document]))

    def _link_in_batches(self, documents: Iterator[Document], options: Options) -> Iterator[Result]:
        return chain.from_iterable(map(partial(self._link_batch, options), in_batches(documents)))

    def _link_batch(self, options: Options, documents: list[Document]) -> Iterator[Result]:
        batch = self._snapshot.run(documents, options)
        for document, links, entities in zip(documents, batch.links, batch.entities, strict=True):
            text = options.render and rendered(
                document.text, links, options.markup, options.render, options.every_mention
            )
            yield Result(document.id, self._release, links, entities, text)

    def _options(
        self,
        method: Method | None,
        spot: Spot,
        threshold: float | None,
        top_k: int,
        explain: bool,
        types: Names | None,
        only: Names | None,
        entities: bool,
        markup: Markup | None,
        under: Names | None,
        render: Markup | None,
        every_mention: bool,
    ) -> Options:
        threshold = self._threshold if threshold is None else threshold
        return checked_options(self.methods, method, spot, threshold, top_k, explain)._replace(
            entities=entities,
            types=checked_types(self._snapshot.kb, types),
            only=self._watched(only),
            markup=checked_markup(markup),
            under=None if under is None else frozenset(map(self._key_of, listed(under))),
            render=checked_render(render, markup, every_mention),
            every_mention=every_mention,
        )

    def _watched(self, only: Names | None) -> frozenset[int] | Literal["catalogue"] | None:
        if only is None:
            return None
        if (names := listed(only)) != ["catalogue"]:
            return frozenset(map(self._key_of, names))
        if not self._snapshot.kb.catalogue:
            raise MentionaryError("This release has no catalogue. Give it one with `mentionary catalogue load FILE`.")
        return "catalogue"


def listed(names: Names) -> list[str]:
    """Returns one name, or several, as a list."""
    return [names] if isinstance(names, str) else list(map(str, names))


def _column_name(options: Options) -> str:
    return "rendered" if options.render else "entities" if options.entities else "links"


def _declared_type(options: Options) -> Any:
    """Dask takes a file's schema from this, and would take `object` for text. The rows themselves stay objects.

    In a column that really had this type, `map` would get arrays, and pandas could not read the file back.
    """
    import pandas as pd

    schema = result_schema(False, options.top_k, options.explain, options.entities, bool(options.render))
    return pd.ArrowDtype(schema.field(_column_name(options)).type)


@lru_cache(1)
def _linker_of(release: int, snapshot: Snapshot) -> Linker:
    """A worker keeps it, with the names that it has looked up."""
    return Linker(release, snapshot)
