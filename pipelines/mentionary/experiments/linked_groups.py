"""Texts with known links are stored as the second paper's groups, to train on and to measure on."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from mentionary.arrays import Array, scramble
from mentionary.artefacts.basis import HELD_OUT_RULE
from mentionary.artefacts.builds import Build
from mentionary.build.held_out import MAX_ARTICLES, articles_in
from mentionary.build.stages.weak_labels import groups_in
from mentionary.candidates.shortlists import passages
from mentionary.corpus.articles import read_articles
from mentionary.corpus.partitions import Corpus
from mentionary.evaluation.gold import Gold
from mentionary.evaluation.judge import Judge
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.linking.methods import Methods
from mentionary.linking.presets import methods_in
from mentionary.paper.aggregate_scoring import ALONE, WITH_NETWORK, s_c, spelling_likeness
from mentionary.records import Document
from mentionary.scoring.coherence import network
from mentionary.scoring.coherence.label_files import write_groups
from mentionary.scoring.coherence.mention_groups import MentionGrouper
from mentionary.scoring.prior import CountArticles, priors_of
from mentionary.steps.options import Options
from mentionary.steps.state import LinkingState
from mentionary.tables import Table, where
from mentionary.text.spans import token_spans

_TRAINING_ARTICLES, _LINKS_AN_ARTICLE = 3000, 64

Linked = tuple[Document, list[int]]  # with the entity of each span


def from_held_out(build: Build, partition: int, path: Path) -> int:
    """Stores the groups of a partition's held-out articles, and returns their number of links."""
    is_wanted = partial(HELD_OUT_RULE.read(build).is_for_measuring, at_most=MAX_ARTICLES)
    texts = (
        (Document(None, text, tuple(answer[:2] for answer in answers)), [answer.entity for answer in answers])
        for text, answers in articles_in(build, partition, is_wanted)
    )
    return _to_measure_on(build, texts, path)


def from_gold(build: Build, gold: Gold, path: Path) -> int:
    """Stores the groups of a gold set, and returns its number of links."""
    judge, texts = Judge(KnowledgeBase(build)), []
    for document in gold.documents:
        linked = {span: judge.entity_of(titles[0]) for span, titles in document.titles.items() if titles}
        texts.append((Document(None, document.text, tuple(linked)), list(linked.values())))
    return _to_measure_on(build, texts, path)


def from_articles(build: Build, partition: int, path: Path) -> None:
    """Stores the groups of some articles, with the editor's link alone as E+."""
    articles, methods, groups = read_articles(build, partition), methods_in(build), []
    pages, links = articles.pages, articles.evidence
    links = where(links, links["in_prose"] & (links["end"] > links["start"]))
    rows = np.unique(links["page"])
    for page in rows[
        np.argsort(scramble(pages["page_id"][rows]))[: -(-_TRAINING_ARTICLES // Corpus(build.corpus).partitions)]
    ]:
        own, first = np.flatnonzero(links["page"] == page)[:_LINKS_AN_ARTICLE], pages["start"][page]
        tokens = articles.tokens.part(slice(first, pages["prose_end"][page]))[0]
        spans = token_spans(tokens, links["start"][own] - first, links["end"][own] - first)
        for group in groups_in(methods, LinkingState.of_spans(tokens, spans), [CountArticles()]):
            is_right = group.keys == links["entity"][own][group.asked, None]
            if len(kept := np.flatnonzero(is_right.any(axis=1))):
                positives = np.repeat(is_right[kept].argmax(axis=1)[:, None], network.POSITIVES_IN_TRAINING, axis=1)
                groups.append(group.uses.select(kept)._asdict() | {"positives": positives})
    write_groups(path, groups)


def _to_measure_on(build: Build, texts: Iterable[Linked], path: Path) -> int:
    """Stores the groups of some texts, and returns their number of links, with or without a candidate."""
    methods, groups, links = methods_in(build), list[Table](), 0
    for document, entities in texts:
        groups += _groups(methods, document, np.array(entities, np.int64))
        links += len(entities)
    write_groups(path, groups)
    return links


def _groups(methods: Methods, document: Document, entities: Array) -> Iterator[Table]:
    state = LinkingState(document, Options("prior")).through(methods.choosing("prior"))
    for passage in passages(state, methods.kb.words):
        passage.probabilities = priors_of(state.known.aliases, passage.shortlist)
        for group in MentionGrouper(methods.kb, methods.network_sizes).groups(state, passage):
            spelling = spelling_likeness(state, passage, group)
            yield group.uses._asdict() | {
                "positives": network.best_slots(group.marginals, network.POSITIVES_IN_LINKING),
                "ranking": network.best_slots(group.marginals, group.keys.shape[1]),
                "alone": s_c(group, spelling, ALONE),
                "with_network": s_c(group, spelling, WITH_NETWORK),
                "is_right": group.keys == entities[passage.spans[group.asked], None],
            }
