"""Groups of mentions as Parquet, a row for each use: the weak labels, and the held-out articles.

The columns are `group`, those of `coherence.groups.Uses`, and `positives`: the slots of E+. The other filled slots are
E-. Held-out groups also have the join's `features`, `is_asked`, `is_right` and `is_for_fitting`.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from mentionary.arrays import run_offsets
from mentionary.artefacts.builds import Build, numbered
from mentionary.scoring.coherence.groups import Uses
from mentionary.storage.object_store import matching
from mentionary.storage.parquet import read_parquet, write_parquet
from mentionary.tables import Table, concatenate


def labels_path(build: Build, part: int) -> Path:
    return numbered(build.labels, "labels", part, "parquet")


def held_out_path(build: Build, partition: int) -> Path:
    return numbered(build.labels, "held-out", partition, "parquet")


def write_groups(path: Path, groups: Sequence[Table]) -> None:
    numbers = np.repeat(np.arange(len(groups)), [len(group["mentions"]) for group in groups])
    write_parquet(path, {"group": numbers} | (concatenate(groups) if groups else {}))


def read_labels(build: Build) -> list[Table]:
    return list(read_groups(matching(build.labels, "labels-*.parquet")))


def read_held_out(build: Build, skipping: str | None = None) -> Iterator[Table]:
    return read_groups(matching(build.labels, "held-out-*.parquet"), skipping)


def uses_of(group: Table) -> Uses:
    return Uses(*(group[name] for name in Uses._fields))


def read_groups(paths: Iterable[Path], skipping: str | None = None) -> Iterator[Table]:
    for path in paths:
        table = read_parquet(path, skipping=skipping)
        for start, end in pairwise(run_offsets(table["group"]).tolist()):
            yield {name: column[start:end] for name, column in table.items()}
