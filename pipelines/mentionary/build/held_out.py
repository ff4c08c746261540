"""Held-out articles are read back as texts with links, to be linked as a user's text would be."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, offsets_of, pick
from mentionary.artefacts.basis import HELD_OUT_RULE
from mentionary.artefacts.builds import Build
from mentionary.corpus.articles import read_articles
from mentionary.corpus.partitions import Corpus
from mentionary.kb.entities import ENTITIES
from mentionary.storage.packs import read_pack
from mentionary.storage.parquet import read_parquet
from mentionary.tables import string_at, where
from mentionary.text import tokenizer as t

MAX_ARTICLES = 300
SENTENCE_END = "\u3002"
# The corpus keeps the kind of each gap, not its characters. These are read back as the same kinds.
_GAPS = {t.OPEN: " ", t.BROKEN: ", ", t.SENTENCE: SENTENCE_END, t.PARAGRAPH: "\n\n", t.SECTION: "\n\n"}


class Answer(NamedTuple):
    """An answer is a link that an editor or a user made, with its offsets in characters."""

    start: int
    end: int
    title: str | None
    page_id: int | None
    entity: int = 0  # its key in the build that it is from


def held_out_articles(build: Build, rival: Build) -> Iterator[tuple[str, list[Answer]]]:
    """Yields the articles of `build` that neither build has learnt from or been fitted on."""
    own, other = HELD_OUT_RULE.read(build), HELD_OUT_RULE.read(rival)

    def is_wanted(page_ids: Array) -> Array:
        return own.is_for_measuring(page_ids, MAX_ARTICLES) & other.is_for_measuring(page_ids, other.articles)

    for partition in range(Corpus(build.corpus).partitions):
        yield from articles_in(build, partition, is_wanted)


def articles_in(
    build: Build, partition: int, is_wanted: Callable[[Array], Array]
) -> Iterator[tuple[str, list[Answer]]]:
    """Yields a partition's held-out articles that are wanted by page id.

    Links to entities that the build lacks are kept, since no answer to those is right.
    """
    page_ids = read_parquet(Corpus(build.corpus).pages_path(partition), ["page_id"])["page_id"]
    if not (pages := np.flatnonzero(is_wanted(page_ids)).tolist()):
        return
    keeping_all = replace(build, recipe=replace(build.recipe, keep_missing_targets=True))
    articles = read_articles(keeping_all, partition, with_targets=True)
    entities, shard = ENTITIES.read(build), read_pack(Corpus(build.corpus).tokens_path(partition))
    links = articles.links
    links = where(links, np.isin(links["page"], pages) & links["in_prose"] & (links["end"] > links["start"]))
    links["page_id"] = pick(entities.page_ids, entities.rows_of(links["entity"]))
    for page in pages:
        own = where(links, links["page"] == page)
        if not (len(own["page"]) and articles.pages["is_held_out"][page]):
            continue
        tokens = slice(articles.pages["start"][page], articles.pages["prose_end"][page])
        gaps, codes = shard["gaps"][tokens].tolist(), shard["codes"][tokens].tolist()
        spellings = {code: string_at(shard, "spellings", code) for code in set(codes)}
        pieces = [piece for gap, code in zip(gaps, codes, strict=True) for piece in (_GAPS[gap], spellings[code])]
        bounds = offsets_of([len(piece) for piece in pieces])
        starts = bounds[2 * (own["start"] - tokens.start) + 1]
        ends = bounds[2 * (np.minimum(own["end"], tokens.stop) - tokens.start)]
        columns = starts, ends, own["target"], own["page_id"], own["entity"]
        yield "".join(pieces), list(map(Answer, *(column.tolist() for column in columns)))
