"""Four tables record what each page has contributed to a build, so that a change of the page can take that back."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, bucket_slice, spread
from mentionary.artefacts.builds import Build
from mentionary.corpus.changed_corpus import ChangedCorpus
from mentionary.storage.layout import numbered
from mentionary.storage.packs import read_pack, write_pack
from mentionary.storage.parquet import read_matching, write_parquet
from mentionary.tables import Table, concatenate, sort_by, take, unprefixed, where


class PageRows(NamedTuple):
    """A kind of row that comes from one `article`. A build has a file for each range of the first column, sorted."""

    name: str
    columns: tuple[str, ...]
    is_compressed: bool = False  # which suits a table that is large, and that a build reads whole

    @property
    def key(self) -> str:
        return self.columns[0]

    def path(self, build: Build, bucket: int) -> Path:
        """Returns the file of one range."""
        return numbered(build.annotations, self.name, bucket, "parquet" if self.is_compressed else "pack")

    def as_stored(self, rows: Table) -> Table:
        """Returns the stored columns of some rows, sorted. Those of a source have no partition."""
        return sort_by({name: rows[name] for name in self.columns if name in rows}, rows[self.key])

    def write(self, build: Build, bucket: int, rows: Table) -> Path:
        """Stores the rows of one range, and returns the file."""
        path, rows = self.path(build, bucket), self.as_stored(rows)
        write_parquet(path, rows, self.key) if self.is_compressed else write_pack(path, rows)
        return path

    def read(self, build: Build, corpus: ChangedCorpus, keys: Array) -> Table:
        """Returns the rows that some sorted keys have now: each article's are those of its newest text."""
        parts = [self._of_dump(build, keys)]
        if not corpus.sources:
            return parts[0]
        parts[0] = where(parts[0], corpus.sources_of(parts[0]["article"]) < 0)
        for number, source in enumerate(corpus.sources):
            rows = self._matching(unprefixed(self.name, source), keys)
            rows = where(rows, corpus.sources_of(rows["article"]) == number)
            if "partition" in self.columns:
                # A source counts tokens from their page's start, since its text moves whenever sources are merged.
                rows["start"] = rows["start"] + corpus.records.values("start", rows["article"])
                rows["partition"] = np.full(len(rows["start"]), -1 - number)
            parts.append(rows)
        return concatenate(parts)

    def _of_dump(self, build: Build, keys: Array) -> Table:
        ranges = {bucket: keys[bucket_slice(keys, bucket, build.buckets)] for bucket in range(build.buckets)}
        wanted = {bucket: own for bucket, own in ranges.items() if len(own)} or {0: keys}
        files = ((self.path(build, bucket), own) for bucket, own in wanted.items())
        if self.is_compressed:
            return concatenate([read_matching(path, self.key, own) for path, own in files])
        return concatenate([self._matching(read_pack(path), own) for path, own in files])

    def _matching(self, rows: Table, keys: Array) -> Table:
        return take(rows, spread(rows[self.key].searchsorted(keys), rows[self.key].searchsorted(keys, side="right")))


ANNOTATIONS = PageRows(
    "annotations", ("mention", "entity", "article", "flag", "partition", "start", "length", "form", "caseless"), True
)
# The names that redirects and disambiguation pages give.
PAGE_NAMES = PageRows("page-names", ("mention", "entity", "article", "head", "length", "names"))
# Each article's first link to an entity. A build keeps those that the entity's profile is made from.
INLINKS = PageRows("inlinks", ("entity", "article", "partition", "start", "length"))
BACKLINKS = PageRows("backlinks", ("title", "article", "is_redirect"))
PAGE_ROWS = ANNOTATIONS, PAGE_NAMES, INLINKS, BACKLINKS
