"""Stored annotations become training data, by fetching their contexts from the corpus."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from mentionary.arrays import Array, run_offsets
from mentionary.artefacts.builds import Build
from mentionary.corpus.partitions import Corpus
from mentionary.corpus.prose import prose_of
from mentionary.mention_models.training_data import TrainingData, training_data_in
from mentionary.storage.layout import numbered
from mentionary.tables import Table, take
from mentionary.text.codes import SIDE_WORDS

# Annotations whose contexts are in memory at once: some 150 MB.
_BATCH = 250_000
WHOLE_PAGE = 1 << 30


def annotations_path(build: Build, bucket: int) -> Path:
    """Returns the file of the annotations of a range of mentions, which are sorted by mention."""
    return numbered(build.annotations, "annotations", bucket, "parquet")


def each_mention(corpus: Corpus, chosen: Table) -> Iterator[tuple[int, TrainingData]]:
    """Yields each mention's key with its training data. `chosen` comes from `choose_annotations`."""
    offsets = run_offsets(chosen["mention"])
    cuts = np.unique(np.append(np.searchsorted(offsets, np.arange(0, offsets[-1], _BATCH)), len(offsets) - 1))
    for first, last in pairwise(cuts.tolist()):
        batch = take(chosen, np.arange(offsets[first], offsets[last]))
        ends = batch["start"] + batch["length"]
        contexts = corpus.contexts(batch["partition"], batch["start"], ends, SIDE_WORDS)
        for start, end in pairwise((offsets[first : last + 1] - offsets[first]).tolist()):
            yield int(batch["mention"][start]), training_data_in(batch, contexts, slice(start, end))


def page_terms(build: Build, corpus: Corpus, keys: Array, limit: int) -> list[Array]:
    """Returns the first words of each entity's prose. A missing page, or a held-out one, has none."""
    partitions, starts, ends = prose_of(build, corpus, keys).values()
    present = np.flatnonzero(ends > starts)
    found = corpus.contexts(partitions[present], starts[present], np.minimum(ends, starts + limit)[present], -1)
    pages = [np.zeros(0, np.uint32)] * len(keys)
    for place, start, end in zip(present, found.starts, found.ends, strict=True):
        pages[place] = found.terms[start:end]
    return pages
