"""The weak labels and the held-out articles are stored as groups of mentions in Parquet, a row for each use.

The columns are `group`, those of `GroupedUses` (`probabilities` is stored as `chances`), and `positives`: the slots of
E+. The other filled slots are E-. Held-out groups also have the reranker's `features`, `is_asked`,
`is_right` and `is_for_fitting`.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from mentionary.arrays import Array, run_offsets
from mentionary.artefacts.artefact import Base
from mentionary.artefacts.builds import Build
from mentionary.coherence import network
from mentionary.coherence.groups import GroupedUses, MentionGroups
from mentionary.coherence.network_weights import NetworkSizes, Weights
from mentionary.kb.kernels import vector_loops
from mentionary.kb.vectors import ENTITY_VECTORS, WORD_VECTORS
from mentionary.storage.layout import numbered
from mentionary.storage.object_store import matching
from mentionary.storage.parquet import read_parquet, write_parquet
from mentionary.tables import Table, concatenate


def labels_path(build: Build, part: int) -> Path:
    """Returns the file of one part of the weak labels."""
    return numbered(build.labels, "labels", part, "parquet")


def held_out_path(build: Build, partition: int) -> Path:
    """Returns the file of one partition's held-out groups."""
    return numbered(build.labels, "held-out", partition, "parquet")


def each_group(groups: MentionGroups, columns: Table) -> Iterator[Table]:
    """Yields the uses of each group as they are stored, with their rows of some more columns."""
    columns = groups.uses._asdict() | columns
    for start, end in pairwise(groups.bounds.tolist()):
        yield {name: column[start:end] for name, column in columns.items()}


def write_groups(path: Path, groups: Sequence[Table]) -> None:
    """Stores some groups in a file."""
    numbers = np.repeat(np.arange(len(groups)), [len(group["mentions"]) for group in groups])
    columns = {"group": numbers} | (concatenate(groups) if groups else {})
    write_parquet(path, {"chances" if name == "probabilities" else name: column for name, column in columns.items()})


def read_labels(build: Build) -> list[Table]:
    """Returns all the weakly labelled groups of a build."""
    return list(read_groups(matching(build.labels, "labels-*.parquet")))


def read_held_out(build: Build, skipping: str | None = None) -> Iterator[Table]:
    """Yields the held-out groups of a build, perhaps without one column."""
    return read_groups(matching(build.labels, "held-out-*.parquet"), skipping)


def uses_of(group: Table) -> GroupedUses:
    """Returns the uses of a stored group."""
    return GroupedUses(*(group[name] for name in GroupedUses._fields))


def read_groups(paths: Iterable[Path], skipping: str | None = None) -> Iterator[Table]:
    """Yields the groups of some files, perhaps without one column."""
    for path in paths:
        table = read_parquet(path, skipping=[skipping] if skipping else [])
        for start, end in pairwise(run_offsets(table["group"]).tolist()):
            yield {"probabilities" if name == "chances" else name: column[start:end] for name, column in table.items()}


def vectors_of(base: Base, group: Table) -> Array:
    """Returns the vectors of a stored group's candidates, as an array of (uses, slots, dimensions)."""
    return vector_loops.unit_vectors(base[ENTITY_VECTORS], group["entities"], base[WORD_VECTORS].dimensions)


def network_scores(base: Base, sizes: NetworkSizes, weights: Weights, group: Table) -> tuple[Array, Array]:
    """Returns s and ŝ of a stored group, by use and slot."""
    words = base[WORD_VECTORS].vectors
    return network.forward(
        weights, uses_of(group), vectors_of(base, group), words, group["positives"], sizes.best_words
    )
