"""Retraining needs a few contexts from all over the corpus, and should not download whole partitions for them."""

import numpy as np

from mentionary.arrays import Array, offsets_of
from mentionary.corpus.partitions import Corpus
from mentionary.storage.files import damaged
from mentionary.storage.object_store import read_ranges, store_of
from mentionary.storage.packs import Layout, stored_layouts
from mentionary.text.codes import MAX_SIDE_WORDS, SECTION
from mentionary.text.contexts import Contexts, cut_out, join


class SparseCorpus(Corpus):
    """A corpus that fetches from an object store only the tokens of the contexts that it is asked for."""

    def contexts(self, partitions: Array, starts: Array, ends: Array, side_words: int) -> Contexts:
        layouts = self._remote_layouts(partitions)
        is_remote = np.isin(partitions, list(layouts))
        near, far = np.flatnonzero(~is_remote), np.flatnonzero(is_remote)
        found = [super().contexts(partitions[near], starts[near], ends[near], side_words)]
        if len(far):
            found.append(
                self._fetch(
                    layouts, partitions[far], starts[far].astype(np.int64), ends[far].astype(np.int64), side_words
                )
            )
        return join(found).select(np.argsort(np.append(near, far)))

    def _remote_layouts(self, partitions: Array) -> dict[int, Layout]:
        """Leaves out the partitions that are on this machine, or that were copied to the store without their terms."""
        numbers = np.unique(partitions[partitions >= 0]).tolist() if store_of(self.folder) else []
        missing = [number for number in numbers if not self.tokens_path(number).exists()]
        layouts = zip(missing, stored_layouts(list(map(self.tokens_path, missing))), strict=True)
        return {number: layout for number, layout in layouts if "terms" in layout}

    def _fetch(
        self, layouts: dict[int, Layout], partitions: Array, starts: Array, ends: Array, side_words: int
    ) -> Contexts:
        paths, own = (
            [self.tokens_path(number) for number in partitions.tolist()],
            [layouts[number] for number in partitions.tolist()],
        )
        firsts = np.maximum(starts - MAX_SIDE_WORDS, 0)
        lasts = np.minimum(ends + MAX_SIDE_WORDS, [layout["terms"][2][0] for layout in own])

        def column(name: str, dtype: type[np.integer]) -> Array:
            positions, size = np.array([layout[name][0] for layout in own]), np.dtype(dtype).itemsize
            pieces = read_ranges(paths, (positions + size * firsts).tolist(), (positions + size * lasts).tolist())
            if sum(map(len, pieces)) != size * np.sum(lasts - firsts):
                raise damaged(self.folder, "a file of tokens is cut short")
            return np.frombuffer(bytearray().join(pieces), dtype)

        terms, gaps, origins = column("terms", np.uint32), column("gaps", np.uint8), offsets_of(lasts - firsts)[:-1]
        gaps[origins] = SECTION
        return cut_out(Contexts(terms, gaps, starts + origins - firsts, ends + origins - firsts), side_words)
