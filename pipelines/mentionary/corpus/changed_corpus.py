"""A release's corpus is its dump's partitions, and the sources of the pages that it has caught up with.

A source is a pack. It has a record of each of its pages, their tokens and links, and all that they contribute.
"""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from mentionary.arrays import Array
from mentionary.artefacts.builds import Build
from mentionary.corpus.sparse_reading import SparseCorpus
from mentionary.storage.layout import changes_path
from mentionary.storage.packs import read_pack
from mentionary.storage.stacks import Stack, layers_in
from mentionary.tables import Table, unprefixed


class ChangedCorpus(SparseCorpus):
    """Source i, counted from the newest, is the partition `-1 - i`."""

    def __init__(self, folder: Path, sources: Sequence[Table]) -> None:
        super().__init__(folder)
        self.sources = sources

    @classmethod
    def of(cls, build: Build) -> Self:
        """Returns the corpus of the release that a build was read from."""
        names = build.caught_up.sources if build.caught_up else []
        return cls(build.corpus, [read_pack(changes_path(build.home, each)) for each in names])

    @cached_property
    def records(self) -> Stack:
        """The newest record of each page that a source has."""
        return Stack(layers_in(self.sources, "pages"))

    def sources_of(self, pages: Array) -> Array:
        """Returns the number of the source that has each page's key, or -1 if it is as in the dump."""
        return self.records.locate(pages)[0] if self.sources else np.full(len(pages), -1)

    def shard(self, partition: int) -> Table:
        return super().shard(partition) if partition >= 0 else unprefixed("tokens", self.sources[-1 - partition])
