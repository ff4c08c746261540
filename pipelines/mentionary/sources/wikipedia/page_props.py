"""Wikidata ids and disambiguation marks come from `page_props.sql.gz`."""

import gzip
import re
from array import array
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array
from mentionary.errors import MentionaryError
from mentionary.sources.wikipedia.dump_files import reading
from mentionary.storage.object_store import streamed

PAGE_PROPS_FILE = "page_props.sql.gz"

_COLUMN = re.compile(rb"\s*`(\w+)` ")
_VALUE = rb"(?:'(?:[^'\\]++|\\.|'')*+'|[^,()']*+)"
_IS_NUMBER = re.compile(rb"[0-9]{1,18}").fullmatch
_WANTED = (b"pp_page", b"pp_propname", b"pp_value")


class PageProps(NamedTuple):
    """The ids of the pages that have a Wikidata id, and of the disambiguation pages."""

    pages: Array
    qids: Array  # the number after the Q, for each of `pages`
    disambiguations: Array
    newest_page: int  # the table says nothing of pages that were made after it


def read_page_props(path: Path) -> PageProps:
    """Returns what a dump of the table says."""
    pages, qids, disambiguations = array("q"), array("q"), array("q")
    columns: list[bytes] = []
    row, newest = None, 0
    with reading(path), streamed(path) as packed, gzip.open(packed) as file:
        for line in file:
            if row is None and (column := _COLUMN.match(line)):
                columns.append(column[1])
            elif line.startswith((b"INSERT INTO", b"(")):
                row = row or _row_pattern(path, columns)
                for match in row.finditer(line):
                    page, name, value = match.group("pp_page", "pp_propname", "pp_value")
                    if not _IS_NUMBER(page):
                        continue
                    newest = max(newest, int(page))
                    if name == b"'wikibase_item'" and _IS_NUMBER(value[2:-1]):
                        pages.append(int(page))
                        qids.append(int(value[2:-1]))
                    elif name == b"'disambiguation'":
                        disambiguations.append(int(page))
    if row is None:
        _row_pattern(path, columns)
    return PageProps(np.array(pages, np.int64), np.array(qids, np.int64), np.array(disambiguations, np.int64), newest)


def _row_pattern(path: Path, columns: list[bytes]) -> re.Pattern[bytes]:
    if any(columns.count(name) != 1 for name in _WANTED):
        raise MentionaryError(
            f"{path} is not a dump of the page_props table: it needs the columns pp_page, pp_propname and pp_value, "
            "once each. Replace it, or move it away to build without Wikidata ids."
        )
    values = (b"(?P<%s>%s)" % (name, _VALUE) if name in _WANTED else _VALUE for name in columns)
    return re.compile(rb"\(" + b",".join(values) + rb"\)", re.DOTALL)
