"""A user's word vectors and types are read when a build is planned, and copied home."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from mentionary.arrays import Array, array_digest, digest, text_key
from mentionary.errors import MentionaryError
from mentionary.io.text_files import text_lines
from mentionary.io.type_files import read_type_file
from mentionary.kb.vectors import MAX_WORDS, word_vectors
from mentionary.storage.json_files import write_json
from mentionary.storage.layout import input_path
from mentionary.storage.packs import write_pack
from mentionary.text.analyzer import Analyzer

_MAX_DIMENSIONS = 1024


def store_types(home: Path, path: Path, encoding: str | None, log: Callable[[str], None]) -> str:
    """Stores a table of types, and returns the copy's name."""
    name = digest(table := read_type_file(path, encoding, log))
    write_json(input_path(home, name, "json"), table)
    return name


def store_word_vectors(home: Path, path: Path, encoding: str | None, analyzer: Analyzer) -> str:
    """Stores a file's vectors by normal form, and returns the copy's name.

    Such files list the commonest words first, so of the words with one normal form, the first stands for all.
    """
    kept = dict[int, Array]()
    for word, vector in _vectors_in(path, encoding):
        kept.setdefault(text_key(analyzer.normal_form(word)) & 0xFFFFFFFF, vector)
        if len(kept) == MAX_WORDS:
            break
    if not kept:
        raise MentionaryError(f"{path} holds no word vectors. Give word2vec's or GloVe's text form.")
    words = word_vectors(np.array(list(kept)), np.array(list(kept.values())))
    name = f"{array_digest(*words):016x}"
    write_pack(input_path(home, name, "pack"), words._asdict())
    return name


def _vectors_in(path: Path, encoding: str | None) -> Iterator[tuple[str, Array]]:
    size = 0
    for number, line in enumerate(text_lines(path, encoding), 1):
        if not (fields := line.replace("\t", " ").rstrip("\r\n ").split(" "))[-1]:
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
