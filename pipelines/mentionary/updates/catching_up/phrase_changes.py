"""Changed pages alter how often phrases are seen and linked, and so where they are spotted."""

from typing import NamedTuple

import numpy as np

from mentionary.arrays import NO_ROWS, Array, find_all, offsets_of, pick, scramble, spread
from mentionary.artefacts.artefact import Base
from mentionary.artefacts.basis import HELD_OUT_RULE
from mentionary.corpus.page_rows import ANNOTATIONS
from mentionary.corpus.titles import page_keys, page_place
from mentionary.kb.aliases import ALIASES, AliasTable
from mentionary.kb.changed.changed_pages import ChangedPages
from mentionary.kb.compiling.annotating import linked_ranges
from mentionary.kb.lexicon import extend_reach, linked_path, new_reach
from mentionary.spotting.link_probability import sightings, wiki_phrases
from mentionary.spotting.phrase_counts import PHRASE_COUNTS, counts_in, lexicon_rows, link_ends_of, stored_counts
from mentionary.storage.packs import read_pack
from mentionary.storage.parquet import read_parquet
from mentionary.storage.stacks import Layer, Stack, layers_in
from mentionary.tables import Table, unprefixed, where
from mentionary.text.analyzer import Tokens
from mentionary.text.codes import SHAPES
from mentionary.updates.catching_up.contributions import Contribution
from mentionary.updates.catching_up.mention_changes import MentionChanges
from mentionary.updates.catching_up.page_store import PageStore

PHRASES = "phrases"
# No index says which pages hold a phrase. So a new one is sought in so many words, of sources and of the dump, and
# its count is scaled up to the wiki.
_WORDS_OF_SOURCES, _WORDS_OF_THE_DUMP = 1_000_000, 2_000_000


class _Pages(NamedTuple):
    """The prose of some pages, with the token ranges that count as linked."""

    tokens: Tokens
    starts: Array
    ends: Array
    linked: Table

    def counts(self, aliases: AliasTable) -> Array:
        """Returns the pages in which each phrase is seen, and linked, as (2, phrases, shapes)."""
        extend_reach(reach := new_reach(len(aliases.keys)), aliases.heads, aliases.lengths)
        found = sightings(
            self.tokens, self.starts, self.ends, link_ends_of(self.linked, self.tokens), aliases.keys, reach
        )
        size = len(aliases.keys) * SHAPES
        return np.stack([np.bincount(each >> 1, minlength=size) for each in (found, found[found & 1 > 0])]).reshape(
            2, -1, SHAPES
        )


def changed_lexicon(
    wiki: ChangedPages,
    now: ChangedPages,
    store: PageStore,
    sides: tuple[Contribution, Contribution],
    mentions: MentionChanges,
    words: int,
) -> tuple[Layer, Table]:
    """Returns the rows of the lexicon that change, and a source's arrays of the new counts.

    The store has the new pages in its first source, and they all have so many words of prose.
    """
    added = mentions.new.take(np.flatnonzero(~wiki.knows(mentions.new.keys)))
    differing = [
        _prose(side, is_wanted) for side, is_wanted in zip(sides, _are_spotted_differently(*sides), strict=True)
    ]
    found = [_phrases_in(wiki, each) for each in differing]
    counted = Stack([*layers_in(store.corpus.sources, PHRASES), Layer(_counts_of(wiki.base))])
    met = np.concatenate([*found, np.setdiff1d(mentions.new.keys, added.keys)])
    known = now.aliases_for(met[counted.has(met)])
    stored = counted.take(known.keys)
    change = differing[1].counts(known) - differing[0].counts(known)
    counts = np.maximum(0, counts_in(stored) + change)
    is_touched = change.any(axis=(0, 2)) | (mentions.new.rows_of(known.keys) >= 0)
    keys, counts = known.keys[is_touched], counts[:, is_touched]
    if len(added.keys):
        own = _prose(sides[1], sides[1].articles.pages["is_evidence"]).counts(added) + _elsewhere(store, added, words)
        keys, counts = np.append(keys, added.keys), np.concatenate([counts, own], axis=1)
    order = np.argsort(keys)
    table = {"key": keys[order]} | stored_counts(counts[:, order])
    rows = {"key": table["key"]} | lexicon_rows(now.aliases_for(keys), *counts[:, order])
    lexicon, _, places = wiki.lexicon_for(rows["key"])
    is_same = (pick(lexicon.probabilities, places) == rows["chances"]).all(axis=1) & (places >= 0)
    is_same &= pick(lexicon.is_proper, places) == rows["is_proper"]
    return Layer(where(rows, ~is_same)), Layer(table).arrays(PHRASES)


def _counts_of(base: Base) -> Table:
    """An export has no counts, so its phrases keep their link probabilities."""
    if base.build.adopted:
        return {"key": NO_ROWS} | stored_counts(np.zeros((2, 0, SHAPES)))
    return {"key": base[ALIASES].keys} | PHRASE_COUNTS.read(base.build)


def _are_spotted_differently(before: Contribution, after: Contribution) -> list[Array]:
    """Marks each side's pages, but for those whose links have only come to lead elsewhere."""
    digests = []
    for side in before, after:
        pages, ranges = side.articles.pages, linked_ranges(side.annotations)
        rows, own = (
            np.searchsorted(pages["end"], ranges["start"], side="right"),
            pages["text_hash"] ^ side.texts.pages["key"],
        )
        np.add.at(own, rows, scramble((ranges["start"] - pages["start"][rows]) << 8 | ranges["end"] - ranges["start"]))
        digests.append(np.where(pages["is_evidence"], own, 0))
    return [(own != 0) & ~np.isin(own, other) for own, other in (digests, digests[::-1])]


def _prose(side: Contribution, is_wanted: Array) -> _Pages:
    pages = side.articles.pages
    return _Pages(
        side.articles.tokens, pages["start"][is_wanted], pages["prose_end"][is_wanted], linked_ranges(side.annotations)
    )


def _phrases_in(wiki: ChangedPages, pages: _Pages) -> Array:
    (codes, gaps, vocabulary), places = pages.tokens, spread(pages.starts, pages.ends)
    return wiki_phrases(wiki, Tokens(codes[places], gaps[places], vocabulary)).aliases.keys


def _elsewhere(store: PageStore, added: AliasTable, words: int) -> Array:
    """Estimates some new phrases' counts in the pages that have not changed. In a small wiki it is exact."""
    sources, counts, read = store.corpus.sources, np.zeros((2, len(added.keys), SHAPES)), 0
    of_sources = (_in_source(store, number) for number in range(1, len(sources)))
    of_the_dump = (_in_partition(store, number) for number in range(store.corpus.partitions))
    for parts, left in (of_sources, _WORDS_OF_SOURCES), (of_the_dump, _WORDS_OF_THE_DUMP):
        for pages, page_ids, is_disambiguation in parts:
            sizes = offsets_of(pages.ends - pages.starts)
            is_read = sizes[:-1] < left
            is_used = is_read & (is_disambiguation | ~HELD_OUT_RULE.read(store.build).is_held_out(page_ids))
            counts += pages._replace(starts=pages.starts[is_used], ends=pages.ends[is_used]).counts(added)
            read += sizes[np.count_nonzero(is_read)]
            if (left := left - sizes[-1]) <= 0:
                break
    unchanged = words - np.sum(sources[0]["pages/prose_end"] - sources[0]["pages/start"])
    return np.rint(counts * max(1, unchanged / max(read, 1))).astype(np.int64)


def _in_source(store: PageStore, number: int) -> tuple[_Pages, Array, Array]:
    every, rows = (unprefixed(name, store.corpus.sources[number]) for name in ("pages", ANNOTATIONS.name))
    is_live = store.corpus.sources_of(every["key"]) == number
    linked = linked_ranges(rows | {"start": rows["start"] + every["start"][find_all(every["key"], rows["article"])]})
    prose = _Pages(store.corpus.tokens(-1 - number), every["start"][is_live], every["prose_end"][is_live], linked)
    return prose, every["page_id"][is_live], every["is_disambiguation"][is_live]


def _in_partition(store: PageStore, number: int) -> tuple[_Pages, Array, Array]:
    pages, indexed = read_parquet(store.corpus.pages_path(number), ["page_id", "start", "prose_end"]), store.index.pages
    rows = find_all(indexed["key"], keys := page_keys(pages["page_id"]))
    is_live = (pick(indexed["place"], rows, -1) == page_place(number, np.arange(len(rows)))) & (
        store.corpus.sources_of(keys) < 0
    )
    linked = read_pack(linked_path(store.build, number))
    prose = _Pages(store.corpus.tokens(number), pages["start"][is_live], pages["prose_end"][is_live], linked)
    return prose, pages["page_id"][is_live], indexed["is_disambiguation"][rows[is_live]]
