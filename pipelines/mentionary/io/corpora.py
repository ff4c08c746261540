"""Unlabelled texts may come from whatever holds documents."""

from collections.abc import Iterator
from pathlib import Path

from mentionary.errors import MentionaryError
from mentionary.io.document_files import DocumentFile, markup_of, read_documents
from mentionary.io.tabular.columns import Log
from mentionary.text.plain.markup import without_markup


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
