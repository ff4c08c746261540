"""Texts with known links are stored as the second paper's groups, to train on and to measure on."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

import numpy as np

from mentionary.arrays import Array, scramble
from mentionary.artefacts.basis import HELD_OUT_RULE
from mentionary.artefacts.builds import Build
from mentionary.build.held_out import MAX_ARTICLES, Answer, LinkedText, articles_in, through
from mentionary.build.stages.weak_labels import are_right, groups_in
from mentionary.coherence import network
from mentionary.coherence.label_files import each_group, write_groups
from mentionary.corpus.articles import read_articles
from mentionary.corpus.partitions import Corpus
from mentionary.evaluation.gold import Gold
from mentionary.evaluation.judge import Judge
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.linking.presets import methods_in
from mentionary.paper.aggregate_scoring import ALONE, WITH_NETWORK, s_c, spelling_likeness
from mentionary.ranking.prior import count_articles
from mentionary.tables import Table, where

_TRAINING_ARTICLES, _LINKS_AN_ARTICLE = 3000, 64


def from_held_out(build: Build, partition: int, path: Path) -> int:
    """Stores the groups of a partition's held-out articles, and returns their number of links."""
    is_wanted = partial(HELD_OUT_RULE.read(build).is_for_measuring, at_most=MAX_ARTICLES)
    return _to_measure_on(build, articles_in(build, partition, is_wanted), path)


def from_gold(build: Build, gold: Gold, path: Path) -> int:
    """Stores the groups of a gold set, and returns its number of links."""
    entity_of = Judge(KnowledgeBase(build)).entity_of
    texts = (
        (each.text, [Answer(*span, None, None, entity_of(titles[0])) for span, titles in each.titles.items() if titles])
        for each in gold.documents
    )
    return _to_measure_on(build, texts, path)


def from_articles(build: Build, partition: int, path: Path) -> None:
    """Stores the groups of some articles, with the editor's link alone as E+."""
    articles, methods, stored = read_articles(build, partition), methods_in(build), list[Table]()
    page_ids = articles.pages["page_id"][np.unique(articles.evidence["page"])]
    page_ids = page_ids[np.argsort(scramble(page_ids))[: -(-_TRAINING_ARTICLES // Corpus(build.corpus).partitions)]]

    def is_wanted(ids: Array) -> Array:
        return np.isin(ids, page_ids)

    texts = (
        (text, answers[:_LINKS_AN_ARTICLE])
        for text, answers in articles_in(build, partition, is_wanted, is_held_out=False)
    )
    for batch, answers in through(methods.retrieving(methods.parts("prior")), texts, "prior"):
        for passages, groups in groups_in(methods, batch, [count_articles]):
            is_right = are_right(passages, groups, answers)
            positives = np.repeat(is_right.argmax(axis=1)[:, None], network.POSITIVES_IN_TRAINING, axis=1)
            for group in each_group(groups, {"positives": positives, "is_known": is_right.max(axis=1)}):
                if (is_known := group.pop("is_known")).any():
                    stored.append(where(group, is_known))
    write_groups(path, stored)


def _to_measure_on(build: Build, texts: Iterable[LinkedText], path: Path) -> int:
    """Stores the groups of some texts, and returns their number of links, with or without a candidate."""
    methods, stored, links = methods_in(build), list[Table](), 0
    for batch, answers in through(methods.retrieving(methods.parts("prior")), texts, "prior"):
        links += len(answers)
        for passages, groups in groups_in(methods, batch, [count_articles]):
            spelling, marginals = spelling_likeness(passages, groups), groups.graph.marginals
            columns = {
                "positives": network.best_slots(marginals, network.POSITIVES_IN_LINKING),
                "ranking": network.best_slots(marginals, marginals.shape[1]),
                "alone": s_c(groups, spelling, ALONE),
                "with_network": s_c(groups, spelling, WITH_NETWORK),
                "is_right": are_right(passages, groups, answers),
            }
            stored += each_group(groups, columns)
    write_groups(path, stored)
    return links
