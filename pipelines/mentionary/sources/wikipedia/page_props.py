"""This module reads Wikidata ids and disambiguation marks from `page_props.sql.gz`."""

import gzip
import re
from array import array
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array
from mentionary.errors import MentionaryError
from mentionary.sources.wikipedia.dump_files import reading
from mentionary.storage.object_store import streamed

_COLUMN = re.compile(rb"\s*`(\w+)` ")
_VALUE = rb"(?:'(?:[^'\\]++|\\.|'')*+'|[^,()']*+)"
_IS_NUMBER = re.compile(rb"[0-9]{1,18}").fullmatch
_WANTED = (b"pp_page", b"pp_propname", b"pp_value")


class PageProps(NamedTuple):
    """These are the ids of the pages that have a Wikidata id, and of the disambiguation pages."""

    pages: Array
    qids: Array  # the number after the Q, for each of `pages`
    disambiguations: Array


def find_page_props(dump_files: Sequence[Path]) -> Path | None:
    """Returns the table beside the dump. Of several, it is the one named for the same wiki and date."""
    found = sorted({path for file in dump_files for path in file.parent.glob("*page_props.sql.gz")})
    name = re.sub(r"(?<=\d)-(?=\d)", "", dump_files[0].name)
    same = [path for path in found if name.startswith(path.name.removesuffix("page_props.sql.gz"))]
    wiki = name.partition("-")[0]
    # Content exports have no SQL tables of their own, so theirs comes from a run of another date.
    usable = same or [path for path in found if path.name.startswith(f"{wiki}-") or len(found) == 1]
    return usable[-1] if usable else None


def read_page_props(path: Path) -> PageProps:
    """Returns what a dump of the table says."""
    pages, qids, disambiguations = array("q"), array("q"), array("q")
    columns: list[bytes] = []
    row = None
    with reading(path), streamed(path) as packed, gzip.open(packed) as file:
        for line in file:
            if row is None and (column := _COLUMN.match(line)):
                columns.append(column[1])
            elif line.startswith((b"INSERT INTO", b"(")):
                row = row or _row_pattern(path, columns)
                for match in row.finditer(line):
                    page, name, value = match.group("pp_page", "pp_propname", "pp_value")
                    if name == b"'wikibase_item'" and _IS_NUMBER(page) and _IS_NUMBER(value[2:-1]):
                        pages.append(int(page))
                        qids.append(int(value[2:-1]))
                    elif name == b"'disambiguation'" and _IS_NUMBER(page):
                        disambiguations.append(int(page))
    if row is None:
        _row_pattern(path, columns)
    return PageProps(np.array(pages, np.int64), np.array(qids, np.int64), np.array(disambiguations, np.int64))


def _row_pattern(path: Path, columns: list[bytes]) -> re.Pattern[bytes]:
    if any(columns.count(name) != 1 for name in _WANTED):
        raise MentionaryError(
            f"{path} is not a dump of the page_props table: it needs the columns pp_page, pp_propname and pp_value, "
            "once each. Replace it, or move it away to build without Wikidata ids."
        )
    values = (b"(?P<%s>%s)" % (name, _VALUE) if name in _WANTED else _VALUE for name in columns)
    return re.compile(rb"\(" + b",".join(values) + rb"\)", re.DOTALL)
