"""A new segment, or source, is stored together with the newest ones before it, so that a release has few of each."""

from collections.abc import Iterable, Sequence

import numpy as np

from mentionary.arrays import Array
from mentionary.artefacts.artefact import Base
from mentionary.artefacts.builds import Build
from mentionary.candidates.title_search import index_titles
from mentionary.corpus.changed_corpus import ChangedCorpus
from mentionary.corpus.page_rows import PAGE_ROWS
from mentionary.kb.changed.changed_pages import SEGMENT_TABLES
from mentionary.kb.entities import EntityTable
from mentionary.kb.lexicon import extend_reach, new_reach
from mentionary.kb.segments import rows_with
from mentionary.storage.stacks import Stack, files_to_merge, layers_in, store_layers
from mentionary.tables import Table, concatenate, prefixed, unprefixed, where
from mentionary.updates.catching_up.entity_changes import PROFILE_DRIFT
from mentionary.updates.catching_up.mention_changes import MODEL_DRIFT
from mentionary.updates.catching_up.page_store import by_key, source_arrays, source_texts
from mentionary.updates.catching_up.phrase_changes import PHRASES

# Each file makes every look-up a little slower, and each merge leaves old files to a cleanup.
_ALWAYS_MERGED_BYTES = 512 << 10
# No segment outgrows its wiki, so only a wiki that needs a large machine reaches its limit.
_MAX_SEGMENT_BYTES, _MAX_SOURCE_BYTES = 16 << 30, 1 << 30


def store_segment(base: Base, new: Table, older: Sequence[str]) -> list[str]:
    """Stores a segment in front of some others, and returns the fingerprints of the files that have them all."""
    files, rest = files_to_merge(base.build.home, new, older, _ALWAYS_MERGED_BYTES, _MAX_SEGMENT_BYTES)
    merged = _merged_layers(files, SEGMENT_TABLES)
    aliases, entities = (unprefixed(name, merged) for name in ("aliases", "entities"))
    extend_reach(reach := new_reach(len(aliases["key"])), aliases["head"], aliases["length"])
    merged["reach"] = reach
    if len((retitled := rows_with(EntityTable.from_columns(entities), merged["retitled/key"])).keys):
        # The indexes need only their titles.
        none = {
            "profile_offsets": 0 * retitled.profile_offsets,
            "profile": retitled.profile_terms[:0],
            "profile.weight": retitled.profile_weights[:0],
        }
        merged |= prefixed("indexed", retitled.columns() | none) | prefixed(
            "title-index", index_titles(retitled)._asdict()
        )
    return [store_layers(base.build.home, merged), *rest]


def store_source(build: Build, new: Table, older: Sequence[str]) -> list[str]:
    """Works as `store_segment`. Of a page that several of the merged sources have, only the newest text is kept."""
    files, rest = files_to_merge(build.home, new, older, _ALWAYS_MERGED_BYTES, _MAX_SOURCE_BYTES)
    if len(files) > 1:
        corpus = ChangedCorpus(build.corpus, files)

        def are_live(number: int, pages: Array) -> Array:
            return corpus.sources_of(pages) == number

        new = source_arrays(
            by_key(
                [
                    source_texts(each, np.flatnonzero(are_live(number, each["pages/key"])))
                    for number, each in enumerate(files)
                ]
            )
        )
        new |= _merged_layers(files, ("holders", PHRASES, MODEL_DRIFT, PROFILE_DRIFT))
        for kind in PAGE_ROWS:
            parts = [unprefixed(kind.name, each) for each in files]
            rows = concatenate([where(part, are_live(number, part["article"])) for number, part in enumerate(parts)])
            new |= prefixed(kind.name, kind.as_stored(rows))
    return [store_layers(build.home, new), *rest]


def _merged_layers(files: Sequence[Table], names: Iterable[str]) -> Table:
    merged: Table = {}
    for name in names:
        if layers := layers_in(files, name):
            merged |= Stack(layers).merged().arrays(name)
    return merged
