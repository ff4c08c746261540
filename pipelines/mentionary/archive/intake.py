"""All documents are read and checked before any is linked, so that a bad one is found quickly and nothing is added."""

import pickle
from array import array
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import IO, Any

import numpy as np

from mentionary.archive.archive_rows import GivenDocument, storable
from mentionary.arrays import text_key
from mentionary.errors import MentionaryError
from mentionary.io.document_files import DocumentFile, PlacedDocument
from mentionary.io.documents import document_from, naming
from mentionary.io.tabular.written_dates import DateColumn
from mentionary.records import Markup


@dataclass
class Intake:
    """The documents of one call. Only a few numbers for each stay in memory."""

    spool: IO[bytes]  # a file with no name, since standard input cannot be read twice
    _keys: "array[int]" = field(default_factory=lambda: array("q"))
    _sources: list[tuple[int, DateColumn, Markup | None]] = field(default_factory=list)  # each with its size

    def take(self, documents: Iterable[PlacedDocument], markup: Markup | None) -> None:
        """Reads some files' documents. One with no id gets a digest of its text."""
        for _, of_file in groupby(documents, lambda each: each.file):
            dates, seen, first = DateColumn(), set[int](), len(self._keys)
            for _, place, document, date in of_file:
                text, context = storable(document.text), document.context and storable(document.context)
                id = f"{text_key(text):016x}" if document.id in (None, "") else storable(str(document.id))
                if (key := text_key(id)) in seen and document.id not in (None, ""):
                    raise MentionaryError(f"{place}: the id {id!r:.80} is in an earlier row too. Give each its own.")
                seen.add(key)
                self._keys.append(key)
                row = id, isinstance(document.id, int), dates.read(place, date), text, document.spans, context
                pickle.dump(row, self.spool)
            dates.expect_clear()
            self._sources.append((len(self._keys) - first, dates, markup))

    def __len__(self) -> int:
        return len(np.unique(self._keys))

    def documents(self, options: str) -> Iterator[tuple[int, GivenDocument]]:
        """Yields each document with the key of its id. Of two files that have one id, the later wins."""
        keys, is_last = np.array(self._keys), np.zeros(len(self._keys), bool)
        is_last[len(keys) - 1 - np.unique(keys[::-1], return_index=True)[1]] = True
        self.spool.seek(0)
        sources = ((dates, markup) for size, dates, markup in self._sources for _ in range(size))
        for key, is_wanted, (dates, markup) in zip(self._keys, is_last, sources, strict=True):
            id, is_number, readings, *rest = pickle.load(self.spool)
            if is_wanted:
                cells: Any = id, is_number, dates.meant(readings), *rest, markup, options
                yield key, GivenDocument._make((*cells, text_key(repr(cells))))


def placed_in_memory(documents: Iterable[Any], source: DocumentFile) -> Iterator[PlacedDocument]:
    """Yields a program's documents, or the rows of a frame, as those of a file that has the same columns."""
    text, id, date = source.text_column, source.id_column, source.date_column
    if hasattr(documents, "itertuples"):
        frame: Any = documents
        documents = frame.astype(object).where(frame.notna(), None).to_dict("records")
    for number, given in enumerate(documents, 1):
        row = given if isinstance(given, Mapping) else {}
        with naming(place := f"Document {number}"):
            if isinstance(given, Mapping):
                if missing := [name for name in (text, id, date) if name and name not in row]:
                    raise MentionaryError(f"no {missing[0]!r}. It has {', '.join(map(str, row)) or 'no key':.200}.")
                given = {**row, "text": row[text], "id": row.get(id or "id")}
            document = document_from(given)
        yield PlacedDocument(Path(), place, document, row.get(date or "date"))
