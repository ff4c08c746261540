"""Where each article's prose is in the corpus. Profiles and some models read it, and linking never does."""

import numpy as np

from mentionary.arrays import Array, find_all, pick
from mentionary.artefacts.artefact import Artefact
from mentionary.artefacts.basis import HELD_OUT_RULE
from mentionary.artefacts.builds import Build
from mentionary.corpus.changed_corpus import ChangedCorpus
from mentionary.corpus.partitions import Corpus
from mentionary.storage.packs import read_pack
from mentionary.tables import Table

_PLACE = "partition", "start", "end"
NO_PROSE: Table = {"key": np.zeros(0, np.int64)} | {name: np.zeros(0, np.int32) for name in _PLACE}

# By the sorted keys of the articles that are not held out.
PROSE = Artefact("extend", lambda build: build.annotations / "prose.pack", read_pack, lambda _: NO_PROSE)


def prose_of(build: Build, corpus: Corpus, keys: Array) -> Table:
    """Returns where each entity's prose is. The range of a missing page, or of a held-out one, is empty."""
    rows = find_all((of_dump := PROSE.read(build))["key"], keys)
    places = {name: pick(of_dump[name], rows).astype(np.int64) for name in _PLACE}
    if isinstance(corpus, ChangedCorpus) and corpus.sources:
        own = np.flatnonzero((sources := corpus.sources_of(keys)) >= 0)
        starts, ends, ids = (corpus.records.values(name, keys[own]) for name in ("start", "prose_end", "page_id"))
        places["partition"][own], places["start"][own] = -1 - sources[own], starts
        places["end"][own] = np.where(HELD_OUT_RULE.read(build).is_held_out(ids), starts, ends)
    return places
