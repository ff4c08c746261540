"""A user's unlabelled texts and word vectors, read when a build is planned and copied into the home."""

from collections.abc import Iterator, Sequence
from heapq import heappush, heappushpop
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from mentionary.arrays import Array, array_digest, digest, text_key
from mentionary.artefacts.coherence import input_path
from mentionary.coherence.vectors import MAX_WORDS, word_vectors
from mentionary.errors import MentionaryError
from mentionary.linking.documents import json_lines, open_text
from mentionary.parquet import write_parquet
from mentionary.storage import write_pack
from mentionary.text.analyzer import analyzer_for

# The budget of the weak labels, whatever the size of the corpus.
MAX_TEXTS, TEXT_CHARACTERS = 20_000, 5000
_MAX_DIMENSIONS = 1024


def store_corpus(home: Path, paths: Sequence[Path]) -> str:
    """Keeps the distinct texts of lowest hash, so that their order and their files do not matter."""
    heap: list[int] = []
    kept: dict[int, str] = {}
    for path in paths:
        is_empty = True
        for whole in _texts_in(path):
            text = whole.strip().replace("\r\n", "\n")[:TEXT_CHARACTERS].encode(errors="replace").decode()
            is_empty = is_empty and not text
            if text and (key := -text_key(text)) not in kept:
                kept[key] = text
                if len(heap) < MAX_TEXTS:
                    heappush(heap, key)
                else:
                    del kept[heappushpop(heap, key)]
        if is_empty:
            raise MentionaryError(f"{path} holds no text. Give JSON lines, Parquet or a folder of .txt files.")
    name = digest(keys := sorted(kept))
    write_parquet(input_path(home, name, "parquet"), {"text": [kept[key] for key in keys]})
    return name


def _texts_in(path: Path) -> Iterator[str]:
    if path.is_dir() or path.suffix.lower() == ".txt":
        for each in sorted(path.rglob("*.[tT][xX][tT]")) if path.is_dir() else [path]:
            with open_text(each) as file:
                yield file.read(2 * TEXT_CHARACTERS)
    elif path.suffix.lower() == ".parquet":
        yield from _parquet_texts(path)
    else:
        for place, row in json_lines(path):
            if not isinstance(row.get("text"), str):
                raise MentionaryError(f'{place}: no "text". Write lines of {{"text": "..."}}.')
            yield row["text"]


def _parquet_texts(path: Path) -> Iterator[str]:
    try:
        with pq.ParquetFile(path) as file:
            if not (names := [name for name in file.schema_arrow.names if name.lower() == "text"]):
                raise MentionaryError(f"{path} has no column named text. Rename the one that holds the texts.")
            for batch in file.iter_batches(1024, columns=names[:1]):
                yield from filter(None, batch[0].cast(pa.large_string()).to_pylist())
    except (OSError, pa.ArrowException) as error:
        raise MentionaryError(f"{path} cannot be read as Parquet: {error}") from error


def store_word_vectors(home: Path, path: Path, language: str) -> str:
    """Such files list the commonest words first, so of the words with one normal form, the first stands for all."""
    analyzer, kept = analyzer_for(language), dict[int, Array]()
    for word, vector in _vectors_in(path):
        kept.setdefault(text_key(analyzer.normal_form(word)) & 0xFFFFFFFF, vector)
        if len(kept) == MAX_WORDS:
            break
    if not kept:
        raise MentionaryError(f"{path} holds no word vectors. Give word2vec's or GloVe's text form.")
    words = word_vectors(np.array(list(kept)), np.array(list(kept.values())))
    name = f"{array_digest(*words):016x}"
    write_pack(input_path(home, name, "pack"), words._asdict())
    return name


def _vectors_in(path: Path) -> Iterator[tuple[str, Array]]:
    size = 0
    with open_text(path) as file:
        for number, line in enumerate(file, 1):
            if not (fields := line.replace("\t", " ").rstrip("\n ").split(" "))[-1]:
                continue
            if not size and len(fields) == 2 and all(map(str.isdecimal, fields)):  # word2vec's header
                size = int(fields[1])
                continue
            size = size or len(fields) - 1
            try:
                vector = np.array(fields[-size:], np.float32)
            except ValueError:
                vector = np.array([np.nan])
            # A few of GloVe's words hold spaces, but none ends in a number.
            words = fields[:-size]
            is_longer = len(words) > 1 and words[-1].lstrip("-").replace(".", "").isdecimal()
            if not words or is_longer or not np.isfinite(vector).all() or size > _MAX_DIMENSIONS:
                raise MentionaryError(
                    f"{path}, line {number}: not a word and {size or 'its'} numbers. Give word2vec's or GloVe's text "
                    f"form, with the same number of dimensions, at most {_MAX_DIMENSIONS:,}, on every line."
                )
            if len(words) == 1 and words[0]:
                yield words[0], vector
