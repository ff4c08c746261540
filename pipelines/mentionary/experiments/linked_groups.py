"""Texts with known links as the second paper's groups: to train on Wikipedia's links, and to measure on."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from mentionary.arrays import Array, scramble
from mentionary.artefacts.basis import Basis
from mentionary.artefacts.builds import Build
from mentionary.build.held_out import MAX_ARTICLES, articles_in
from mentionary.build.stages.weak_labels import groups_in
from mentionary.candidates.look_up_forms import token_spans
from mentionary.corpus.articles import read_articles
from mentionary.corpus.partitions import Corpus
from mentionary.evaluation.gold import Gold
from mentionary.evaluation.judge import Judge
from mentionary.linking.methods import Job
from mentionary.linking.snapshot import Snapshot
from mentionary.records import Document
from mentionary.scoring.coherence import coherence_steps, network
from mentionary.scoring.coherence.label_files import write_groups
from mentionary.scoring.coherence.mention_groups import groups_of
from mentionary.steps.candidate_scores import priors_of
from mentionary.steps.options import Options
from mentionary.tables import Table, where

_TRAINING_ARTICLES, _LINKS_AN_ARTICLE = 3000, 64

Linked = tuple[Document, list[int]]  # with the entity of each span


def from_held_out(build: Build, partition: int, path: Path) -> int:
    is_wanted = partial(Basis(build.basis).is_for_measuring, at_most=MAX_ARTICLES)
    texts = (
        (Document(None, text, tuple(answer[:2] for answer in answers)), [answer.entity for answer in answers])
        for text, answers in articles_in(build, partition, is_wanted)
    )
    return _to_measure_on(build, texts, path)


def from_gold(build: Build, gold: Gold, path: Path) -> int:
    judge, texts = Judge(build), []
    for document in gold.documents:
        linked = {span: judge.entity_of(titles[0]) for span, titles in document.titles.items() if titles}
        texts.append((Document(None, document.text, tuple(linked)), list(linked.values())))
    return _to_measure_on(build, texts, path)


def from_articles(build: Build, partition: int, path: Path) -> None:
    """E+ is the editor's link alone."""
    articles, snapshot, groups = read_articles(build, partition), Snapshot(build, {}), []
    pages, links = articles.pages, articles.evidence
    links = where(links, links["in_prose"] & (links["end"] > links["start"]))
    rows = np.unique(links["page"])
    for page in rows[
        np.argsort(scramble(pages["page_id"][rows]))[: -(-_TRAINING_ARTICLES // Corpus(build.corpus).partitions)]
    ]:
        own, first = np.flatnonzero(links["page"] == page)[:_LINKS_AN_ARTICLE], pages["start"][page]
        tokens = articles.tokens.part(slice(first, pages["prose_end"][page]))[0]
        spans = token_spans(tokens, links["start"][own] - first, links["end"][own] - first)
        for group in groups_in(snapshot, tokens, spans, None, by_prior=True):
            is_right = group.keys == links["entity"][own][group.spans, None]
            if len(kept := np.flatnonzero(is_right.any(axis=1))):
                positives = np.repeat(is_right[kept].argmax(axis=1)[:, None], network.POSITIVES_IN_TRAINING, axis=1)
                groups.append(group.uses.select(kept)._asdict() | {"positives": positives})
    write_groups(path, groups)


def _to_measure_on(build: Build, texts: Iterable[Linked], path: Path) -> int:
    """Gives the number of links, with or without a candidate."""
    snapshot, groups, links = Snapshot(build, {}), list[Table](), 0
    for document, entities in texts:
        groups += _groups(snapshot, document, np.array(entities, np.int64))
        links += len(entities)
    write_groups(path, groups)
    return links


def _groups(snapshot: Snapshot, document: Document, entities: Array) -> Iterator[Table]:
    job = Job(snapshot, document, Options("prior"))
    for passage in job.passages():
        for group in groups_of(snapshot, job.known, passage, priors_of(job.known, passage)):
            spelling = coherence_steps.spelling_of(job.known, passage, group, lambda span: job.text_of(job.spans, span))
            yield group.uses._asdict() | {
                "positives": network.best_slots(group.marginals, network.POSITIVES_IN_LINKING),
                "ranking": network.best_slots(group.marginals, group.keys.shape[1]),
                "alone": coherence_steps.candidate_scores(group, spelling, coherence_steps.ALONE),
                "with_network": coherence_steps.candidate_scores(group, spelling, coherence_steps.WITH_NETWORK),
                "is_right": group.keys == entities[passage.rows[group.spans], None],
            }
