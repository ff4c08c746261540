"""Unlabelled texts may come from whatever holds documents. A home keeps a copy of those that it learns from."""

from collections.abc import Iterator, Sequence
from heapq import heappush, heappushpop
from pathlib import Path

from mentionary.arrays import text_key
from mentionary.errors import MentionaryError
from mentionary.io.document_files import DocumentFile, markup_of, read_documents
from mentionary.io.tabular.columns import Log
from mentionary.storage.integrity import corpus_name
from mentionary.storage.layout import input_path
from mentionary.storage.parquet import write_sealed
from mentionary.text.plain.markup import without_markup

# The budget of what is learnt, whatever the size of the corpus.
MAX_TEXTS, TEXT_CHARACTERS = 20_000, 5000


def store_corpus(home: Path, paths: Sequence[Path], encoding: str | None, log: Log) -> str:
    """Stores the distinct texts of lowest hash, so that order and files do not matter. Returns the copy's name."""
    heap: list[int] = []
    kept: dict[int, str] = {}
    for text in (text for path in paths for text in texts_in(path, TEXT_CHARACTERS, encoding, log)):
        if (key := -text_key(text)) not in kept:
            kept[key] = text
            if len(heap) < MAX_TEXTS:
                heappush(heap, key)
            else:
                del kept[heappushpop(heap, key)]
    name = corpus_name(texts := [kept[key] for key in sorted(kept)])
    write_sealed(input_path(home, name, "parquet"), texts)
    return name


def texts_in(path: Path, characters: int, encoding: str | None = None, log: Log = print) -> Iterator[str]:
    """Yields the start of each text that is not blank."""
    is_empty, markup = True, markup_of(path)
    for document in read_documents(DocumentFile(path, encoding=encoding, wants_only_texts=True), log):
        whole = without_markup(document.text, markup).text
        if text := whole.strip()[: 2 * characters].replace("\r\n", "\n")[:characters]:
            is_empty = False
            yield text.encode(errors="replace").decode()
    if is_empty:
        raise MentionaryError(f"{path} holds no text. Give a table with a column text, or a folder of .txt files.")
