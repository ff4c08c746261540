"""The corpus is a dump's tokenised pages, in partitions. Later stages point into it by partition and token."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from mentionary.arrays import Array, run_offsets
from mentionary.storage.integrity import MANIFEST
from mentionary.storage.json_files import read_json
from mentionary.storage.layout import numbered
from mentionary.storage.packs import read_pack
from mentionary.tables import Table, string_at
from mentionary.text.analyzer import Tokens
from mentionary.text.contexts import Contexts, cut_out, join


class Corpus:
    """Names the files that `ingest` wrote, and copies token ranges out of them."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @property
    def counts(self) -> dict[str, int]:
        """As `ingest` reported them."""
        return read_json(self.folder / MANIFEST)["counts"]

    @property
    def partitions(self) -> int:
        return self.counts["partitions"]

    def tokens_path(self, partition: int) -> Path:
        """Returns the file of a partition's tokens and their spellings."""
        return numbered(self.folder, "tokens", partition)

    def pages_path(self, partition: int) -> Path:
        """Returns the file with a row for each page of a partition."""
        return numbered(self.folder, "pages", partition, "parquet")

    def links_path(self, partition: int) -> Path:
        """Returns the file with a row for each link of a partition."""
        return numbered(self.folder, "links", partition, "parquet")

    def paths(self, partition: int) -> tuple[Path, Path, Path]:
        """Returns all the files of a partition."""
        return self.tokens_path(partition), self.pages_path(partition), self.links_path(partition)

    def tokens(self, partition: int) -> Tokens:
        """Reads a partition's tokens, without its pages and links."""
        return _tokens(self.shard(partition))

    def shard(self, partition: int) -> Table:
        """Maps the arrays of a partition's tokens and their spellings."""
        return read_pack(self.tokens_path(partition))

    def contexts(self, partitions: Array, starts: Array, ends: Array, side_words: int) -> Contexts:
        """Returns copies of the contexts of token ranges anywhere in the corpus, in the order given."""
        order, places = np.argsort(partitions, kind="stable"), np.empty(len(starts), np.int64)
        places[order] = np.arange(len(order))
        starts, ends = starts[order].astype(np.int64), ends[order].astype(np.int64)
        shards = self._shards(partitions[order])
        return join([_cut_out(shard, starts[run], ends[run], side_words) for shard, run in shards]).select(places)

    def spell(self, partitions: Array, starts: Array, ends: Array) -> list[str]:
        """Returns the words of each token range, joined by spaces."""
        order, phrases = np.argsort(partitions, kind="stable"), [""] * len(starts)
        for shard, run in self._shards(partitions[order]):
            for row in order[run].tolist():
                codes = shard["codes"][starts[row] : ends[row]].tolist()
                phrases[row] = " ".join(string_at(shard, "spellings", code) for code in codes)
        return phrases

    def _shards(self, partitions: Array) -> Iterator[tuple[Table, slice]]:
        """Yields the tokens of each of some sorted partitions, with its run among them."""
        for first, end in pairwise(run_offsets(partitions).tolist()):
            yield self.shard(partitions.item(first)), slice(first, end)


def _cut_out(shard: Table, starts: Array, ends: Array, side_words: int) -> Contexts:
    coded = cut_out(Contexts(shard["codes"].view(np.uint32), shard["gaps"], starts, ends), side_words)
    return coded._replace(terms=Tokens(coded.terms.view(np.int32), coded.gaps, shard["vocabulary"]).terms)


def _tokens(shard: Table) -> Tokens:
    return Tokens(shard["codes"], shard["gaps"], shard["vocabulary"])
