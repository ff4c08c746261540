"""This module reads unlabelled texts from JSON lines, Parquet, or a folder of text files."""

from collections.abc import Iterator
from pathlib import Path

from mentionary.errors import MentionaryError
from mentionary.io.documents import json_lines, open_text
from mentionary.io.table_files import parquet_rows


def texts_in(path: Path, characters: int) -> Iterator[str]:
    """Yields the start of each text that is not blank."""
    is_empty = True
    for whole in _texts_in(path, 2 * characters):
        if text := whole.strip().replace("\r\n", "\n")[:characters].encode(errors="replace").decode():
            is_empty = False
            yield text
    if is_empty:
        raise MentionaryError(f"{path} holds no text. Give JSON lines, Parquet or a folder of .txt files.")


def _texts_in(path: Path, characters: int) -> Iterator[str]:
    if path.is_dir() or path.suffix.lower() == ".txt":
        for each in sorted(path.rglob("*.[tT][xX][tT]")) if path.is_dir() else [path]:
            with open_text(each) as file:
                yield file.read(characters)
    elif path.suffix.lower() == ".parquet":
        yield from (str(row["text"]) for _, row in parquet_rows(path, ["text"]) if row["text"])
    else:
        for place, row in json_lines(path):
            if not isinstance(row.get("text"), str):
                raise MentionaryError(f'{place}: no "text". Write lines of {{"text": "..."}}.')
            yield row["text"]
