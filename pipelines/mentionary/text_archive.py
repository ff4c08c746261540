"""Keeping linked texts, and asking about them, from Python."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from mentionary.archive import TOP_K, open_keeper
from mentionary.editor import Edit
from mentionary.errors import MentionaryError
from mentionary.io.document_files import DocumentFile
from mentionary.io.tabular.archived_texts import plain_documents
from mentionary.linking.linker import Names, listed
from mentionary.records import Document, Markup, Method, Result, Spot
from mentionary.settings import load_settings

if TYPE_CHECKING:
    from pandas import DataFrame

    from mentionary.archive.adding import Added
    from mentionary.archive.keeper import Keeper
    from mentionary.archive.questions import Period
    from mentionary.archive.relinking import Relinked

Day = date | str | None
_TYPES = {"date": "datetime64[s]", "period": "datetime64[s]", "page_id": "Int64"}


class Archive:
    """An archive holds linked texts, and keeps their links current. Each answer is from its latest version."""

    def __init__(self, keeper: "Keeper") -> None:
        self._keeper = keeper

    @classmethod
    def open(cls, home: str | os.PathLike[str] | None = None, location: str | os.PathLike[str] | None = None) -> Self:
        """Opens a home's archive, which may still be empty.

        Args:
            home: By default, it is `MENTIONARY_HOME`.
            location: A folder, or an address in an object store. By default, it is `MENTIONARY_ARCHIVE`, or else in the
                home.
        """
        # Starting local workers would run the caller's script again in each.
        return cls(open_keeper(load_settings(home=home, archive=location and os.fspath(location), workers=1)))

    @property
    def location(self) -> str:
        """The folder or the address of its Delta table."""
        return self._keeper.location

    def add(
        self,
        *sources: str | os.PathLike[str] | Iterable[Document | Mapping[str, Any] | str],
        text_column: str = "text",
        id_column: str | None = None,
        date_column: str | None = None,
        input_format: str | None = None,
        encoding: str | None = None,
        new_files: bool = False,
        method: Method | None = None,
        spot: Spot | None = None,
        threshold: float | None = None,
        top_k: int | None = None,
        explain: bool | None = None,
        type: Names | None = None,
        only: Names | None = None,
        under: Names | None = None,
        entities: bool | None = None,
        markup: Markup | None = None,
    ) -> "Added":
        """Links and stores the documents that are new or have changed. A bad one refuses them all.

        The options from `method` on are those of `Linker.link`. If none but `markup` is given, the last add's hold.

        Args:
            sources: Each is the path of a file or a folder, a pandas frame, or a list of what `link_many` takes.
            text_column: The column or the key of the texts.
            id_column: By default `id`. A document with none gets a digest of its text.
            date_column: By default `date`, if there is one.
            input_format: By default, as a file's name says.
            encoding: That of the text files. By default, it is UTF-8.
            new_files: Whether to pass over the files of a folder that were added before, and have not changed.
        """
        if any(isinstance(each, Mapping | Document) for each in sources):
            raise MentionaryError("add takes paths, frames or lists of documents. Put one document in a list.")
        reading = DocumentFile(
            Path(), input_format, text_column, id_column, encoding, markup, date_column=date_column or ""
        )
        given = [
            (reading._replace(path=Path(each)), None) if isinstance(each, str | os.PathLike) else (reading, each)
            for each in sources
        ]
        options: dict[str, Any] = {"method": method, "spot": spot, "threshold": threshold, "top_k": top_k}
        options |= {"explain": explain, "entities": entities}
        options |= {name: _listed(own) for name, own in {"type": type, "only": only, "under": under}.items()}
        return self._keeper.add(given, options, new_files)

    def remove(self, *ids: str | int) -> int:
        """Erases some documents, from every earlier version too. Returns their number."""
        return self._keeper.remove(ids)

    def relink(self) -> "Relinked":
        """Brings all documents to the current release. Only those that its changes can reach are linked."""
        return self._keeper.relink()

    def links(self) -> Iterator[Result]:
        """Yields each document's result, in the order of their adding."""
        return iter(self._keeper.results())

    def documents(self) -> Iterator[Document]:
        """Yields the documents, as for `Edit.preview`. One with markup comes as a reader sees it."""
        return plain_documents(self.location)

    def find(
        self, *entities: str, exact: bool = False, since: Day = None, until: Day = None, limit: int | None = None
    ) -> "DataFrame":
        """Returns the documents that mention all of some entities, the newest first.

        Args:
            entities: Titles, catalogue ids or the ids of unknown names.
            exact: Whether to leave out what a catalogue has below them.
            since: The first day, month or year.
            until: The last one.
            limit: The most to return.
        """
        from mentionary.archive.questions import FOUND

        return _frame(self._keeper.ask(lambda asked: asked.find(entities, exact, since, until, limit)), FOUND)

    def top(
        self,
        *,
        type: Names | None = None,
        with_: Names | None = None,
        unknown: bool = False,
        rising: bool = False,
        since: Day = None,
        until: Day = None,
        top_k: int | None = TOP_K,
    ) -> "DataFrame":
        """Returns the entities that most documents mention.

        Args:
            type: Keeps those of one or more types.
            with_: Counts only the documents that mention one or more entities, and leaves those out.
            unknown: Whether to list the names that have no entity instead.
            rising: Whether to rank by the rise over the time before the period, which is then the last week by default.
            since: The first day, month or year.
            until: The last one.
            top_k: The most to return, or None for all.
        """
        from mentionary.archive.questions import RANKED

        others = _listed(with_) or ()
        rows = self._keeper.ask(lambda asked: asked.top(_listed(type), others, unknown, rising, since, until, top_k))
        return _frame(rows, (*RANKED, *["expected"] * rising))

    def timeline(self, *entities: str, by: "Period | None" = None, exact: bool = False) -> "DataFrame":
        """Returns how many documents mention all of some entities in each `day`, `week`, `month` or `year`."""
        rows = self._keeper.ask(lambda asked: asked.timeline(entities, by, exact))
        return _frame(rows, ("period", "documents", "mentions", "all_documents"))

    def quality(self, by: "Period | None" = None) -> "DataFrame":
        """Returns each period's share of NIL names, its links by type, and a histogram of their scores."""
        rows = self._keeper.ask(lambda asked: asked.quality(by))
        return _frame(rows, ("period", "documents", "links", "nil_share", "mean_score", "types", "scores"))

    def promote(self, *ids: str, name: str = "archive", type: str | None = None, dry_run: bool = False) -> Edit:
        """Makes some unknown names rows of the catalogue with a `name`, as one release. A relink then links them."""
        done = self._keeper.promote(ids, name, type, dry_run)
        return Edit(done.release.id if done.release else None, tuple(done.notes), done.versions)


def _listed(names: Names | None) -> list[str] | None:
    return None if names is None else listed(names)


def _frame(rows: Sequence[Mapping[str, Any]], columns: Sequence[str]) -> "DataFrame":
    import pandas as pd

    cells = {name: [row[name] for row in rows] for name in columns}
    return pd.DataFrame({name: pd.array(own, _TYPES[name]) if name in _TYPES else own for name, own in cells.items()})
