"""Held-out articles as texts with links, for linking as a user's text would be."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mentionary.arrays import find_all, offsets_of
from mentionary.artefacts.articles import read_articles
from mentionary.artefacts.basis import Basis
from mentionary.artefacts.build import Build
from mentionary.artefacts.corpus import Corpus
from mentionary.artefacts.entities import entities_path
from mentionary.parquet import read_parquet
from mentionary.storage import read_pack
from mentionary.tables import string_at, where
from mentionary.text import tokenizer as t

MAX_ARTICLES = 300
# The corpus keeps the kind of each gap, not its characters. These are read back as the same kinds.
_GAPS = {t.OPEN: " ", t.BROKEN: ", ", t.SENTENCE: "\u3002", t.PARAGRAPH: "\n\n", t.SECTION: "\n\n"}


class Answer(NamedTuple):
    start: int
    end: int
    title: str | None
    page_id: int | None


def held_out_articles(build: Build, rival: Build) -> Iterator[tuple[str, list[Answer]]]:
    """Those of `build` that neither build has learnt from or been fitted on."""
    corpus = Corpus(build.corpus)
    for partition in range(corpus.partitions):
        page_ids = read_parquet(corpus.pages_path(partition), ["page_id"])["page_id"]
        is_wanted = Basis(build.basis).is_for_measuring(page_ids, MAX_ARTICLES)
        is_wanted &= Basis(rival.basis).is_for_measuring(page_ids, Basis(rival.basis).articles)
        if is_wanted.any():
            yield from _articles_in(build, partition, np.flatnonzero(is_wanted).tolist())


def _articles_in(build: Build, partition: int, pages: list[int]) -> Iterator[tuple[str, list[Answer]]]:
    articles, entities = read_articles(build, partition), read_pack(entities_path(build))
    shard, links = read_pack(Corpus(build.corpus).tokens_path(partition)), articles.links
    links = where(links, np.isin(links["page"], pages) & links["in_prose"] & (links["end"] > links["start"]))
    links["row"] = find_all(entities["key"], links["entity"])
    for page in pages:
        own = where(links, (links["page"] == page) & (links["row"] >= 0))
        if not (len(own["row"]) and articles.pages["is_held_out"][page]):
            continue
        tokens = slice(articles.pages["start"][page], articles.pages["prose_end"][page])
        gaps, codes = shard["gaps"][tokens].tolist(), shard["codes"][tokens].tolist()
        pieces = [
            piece
            for gap, code in zip(gaps, codes, strict=True)
            for piece in (_GAPS[gap], string_at(shard, "spellings", code))
        ]
        bounds = offsets_of([len(piece) for piece in pieces])
        starts, ends = (
            bounds[2 * (own["start"] - tokens.start) + 1],
            bounds[2 * (np.minimum(own["end"], tokens.stop) - tokens.start)],
        )
        answers = [
            Answer(start, end, string_at(entities, "title", row), int(entities["page_id"][row]) or None)
            for start, end, row in zip(starts.tolist(), ends.tolist(), own["row"].tolist(), strict=True)
        ]
        yield "".join(pieces), answers
