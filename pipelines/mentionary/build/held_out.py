"""Held-out articles are read back as texts with links, to be linked as a user's text would be."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, islice, starmap, tee
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, offsets_of, pick
from mentionary.artefacts.basis import HELD_OUT_RULE
from mentionary.artefacts.builds import Build
from mentionary.core.batch import ASKED, Batch
from mentionary.core.options import Options
from mentionary.core.phase import Pipeline
from mentionary.corpus.articles import read_articles
from mentionary.corpus.partitions import Corpus
from mentionary.io.documents import in_batches
from mentionary.kb.entities import ENTITIES, NIL_KEY
from mentionary.records import Document, Method
from mentionary.storage.packs import read_pack
from mentionary.storage.parquet import read_parquet
from mentionary.tables import Table, string_at, where
from mentionary.text.codes import BROKEN, OPEN, PARAGRAPH, SECTION, SENTENCE

MAX_ARTICLES = 300
SENTENCE_END = "\u3002"
# The corpus keeps the kind of each gap, not its characters. These are read back as the same kinds.
_GAPS = {OPEN: " ", BROKEN: ", ", SENTENCE: SENTENCE_END, PARAGRAPH: "\n\n", SECTION: "\n\n"}


class Answer(NamedTuple):
    """A link that an editor or a user made, with its offsets in characters."""

    start: int
    end: int
    title: str | None
    page_id: int | None
    entity: int = 0  # its key in the build that it is from


LinkedText = tuple[str, list[Answer]]


def document_of(text: str, answers: Sequence[Answer]) -> Document:
    """Returns a text with its links as given spans."""
    return Document(None, text, tuple((answer.start, answer.end) for answer in answers))


def through(pipeline: Pipeline, texts: Iterable[LinkedText], method: Method) -> Iterator[tuple[Batch, Array]]:
    """Yields some texts in batches that have been through some phases, each with the right entity of every mention."""
    texts, copies = tee(texts)
    for documents in in_batches(starmap(document_of, texts)):
        batch = pipeline.run(Batch(documents, Options(method)))
        entities = np.full(len(batch.mentions.roles), NIL_KEY)
        entities[batch.mentions.roles == ASKED] = [
            each.entity for _, answers in islice(copies, len(documents)) for each in answers
        ]
        yield batch, entities


def with_sentences(articles: Iterable[LinkedText], most: int | None = None) -> Iterator[LinkedText]:
    """Yields each article, and then its sentences that have links, or about so many of them, as short texts."""
    for text, answers in articles:
        yield text, answers
        by_sentence = groupby(answers, lambda each, text=text: text.rfind(SENTENCE_END, 0, each.start) + 1)  # type: ignore[misc]
        sentences = [(first, list(own)) for first, own in by_sentence]
        for first, own in sentences[:: max(1, len(sentences) // most) if most else 1]:
            end = text.find(SENTENCE_END, max(each.end for each in own))
            yield (
                text[first : end if end >= 0 else len(text)],
                [each._replace(start=each.start - first, end=each.end - first) for each in own],
            )


def text_between(shard: Table, first: int, end: int) -> tuple[str, Array]:
    """Returns some of a partition's tokens as a text, and where each gap and each token starts in it."""
    gaps, codes = shard["gaps"][first:end].tolist(), shard["codes"][first:end].tolist()
    spellings = {code: string_at(shard, "spellings", code) for code in set(codes)}
    pieces = [piece for gap, code in zip(gaps, codes, strict=True) for piece in (_GAPS[gap], spellings[code])]
    return "".join(pieces), offsets_of(list(map(len, pieces)))


def held_out_articles(build: Build, rival: Build) -> Iterator[LinkedText]:
    """Yields the articles of `build` that neither build has learnt from or been fitted on."""
    own, other = HELD_OUT_RULE.read(build), HELD_OUT_RULE.read(rival)

    def is_wanted(page_ids: Array) -> Array:
        return own.is_for_measuring(page_ids, MAX_ARTICLES) & other.is_for_measuring(page_ids, other.articles)

    for partition in range(Corpus(build.corpus).partitions):
        yield from articles_in(build, partition, is_wanted)


def articles_in(
    build: Build, partition: int, is_wanted: Callable[[Array], Array], is_held_out: bool = True
) -> Iterator[LinkedText]:
    """Yields those of a partition's held-out articles, or of its others, that are wanted by page id.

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
        if not (len(own["page"]) and articles.pages["is_held_out" if is_held_out else "is_evidence"][page]):
            continue
        tokens = slice(articles.pages["start"][page], articles.pages["prose_end"][page])
        text, bounds = text_between(shard, tokens.start, tokens.stop)
        starts = bounds[2 * (own["start"] - tokens.start) + 1]
        ends = bounds[2 * (np.minimum(own["end"], tokens.stop) - tokens.start)]
        columns = starts, ends, own["target"], own["page_id"], own["entity"]
        yield text, list(map(Answer, *(column.tolist() for column in columns)))
