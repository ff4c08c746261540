"""The stage `weak-labels` finds E+ and E- for the names in unlabelled text, and groups the held-out links alike."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from mentionary.arrays import Array, scramble
from mentionary.artefacts.basis import HELD_OUT_RULE
from mentionary.artefacts.builds import Build
from mentionary.artefacts.parts import PartResult
from mentionary.build.executor.stage_steps import StageSteps
from mentionary.build.held_out import articles_in, text_between, through, with_sentences
from mentionary.build.plan import Plan
from mentionary.candidates.look_up_forms import whole_forms
from mentionary.coherence import network
from mentionary.coherence.groups import MentionGroups
from mentionary.coherence.label_files import each_group, held_out_path, labels_path, write_groups
from mentionary.coherence.mention_groups import groups_of
from mentionary.coherence.reranker import group_features
from mentionary.core.batch import ASKED, Batch, LookUpForms
from mentionary.core.options import Options
from mentionary.core.passages import Passages, Scorer
from mentionary.corpus.articles import MAX_FITTING_ARTICLES, read_articles
from mentionary.corpus.partitions import Corpus
from mentionary.errors import MentionaryError
from mentionary.io.corpora import MAX_TEXTS
from mentionary.io.documents import in_batches
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.linking.methods import Methods
from mentionary.linking.presets import methods_in
from mentionary.phases.score import Score
from mentionary.records import Document
from mentionary.storage.layout import input_path
from mentionary.storage.packs import read_pack
from mentionary.storage.parquet import read_parquet
from mentionary.tables import Table

_CORPUS_PARTS = 16
_ARTICLE_WORDS = 400


def weak_labels(plan: Plan, steps: StageSteps) -> None:
    """Labels the user's corpus, or the wiki's own articles if there is none."""
    build, partitions = plan.build, Corpus(plan.build.corpus).partitions
    if build.inputs and build.inputs.corpus:
        steps.run(
            "label", _label_corpus, build, input_path(build.home, build.inputs.corpus, "parquet"), parts=_CORPUS_PARTS
        )
        if not steps.counts["names in the texts"]:
            raise MentionaryError(
                f"The corpus holds no name that {build.site.name} knows. Give texts in the wiki's language."
            )
    else:
        steps.run("label", _label_articles, build, -(-MAX_TEXTS // partitions), parts=partitions)
    steps.run("read held-out articles", _read_held_out, build, parts=partitions)


def _label_corpus(build: Build, path: Path, part: int) -> PartResult:
    return _label(build, read_parquet(path)["text"][part::_CORPUS_PARTS], part)


def _label_articles(build: Build, count: int, partition: int) -> PartResult:
    """Labels the start of some articles, with their links hidden."""
    corpus, articles = Corpus(build.corpus), read_articles(build, partition)
    pages = articles.pages
    rows = np.flatnonzero(pages["is_article"] & pages["is_evidence"])
    rows = rows[np.argsort(scramble(pages["page_id"][rows]))[:count]]
    shard, ends = (
        read_pack(corpus.tokens_path(partition)),
        np.minimum(pages["prose_end"], pages["start"] + _ARTICLE_WORDS),
    )
    return _label(build, (text_between(shard, pages["start"][row], ends[row])[0] for row in rows), partition)


def _label(build: Build, texts: Iterable[str], part: int) -> PartResult:
    methods, labelled = methods_in(build), list[Table]()
    counts = {"unlabelled texts": 0, "names in the texts": 0, "weak labels": 0}
    parts = methods.parts("full")._replace(
        forms=partial(_as_full_names, methods.kb), has_coreference=False, has_evidence=False
    )
    pipeline = methods.retrieving(parts)
    for documents in in_batches(Document(None, text) for text in texts):
        batch = pipeline.run(Batch(documents, Options("full", "names")))
        counts["unlabelled texts"] += len(documents)
        counts["names in the texts"] += int(np.count_nonzero(batch.mentions.alias_rows >= 0))
        for _, groups in groups_in(methods, batch, methods.first_scorers()):
            positives = network.best_slots(groups.graph.marginals, network.POSITIVES_IN_TRAINING)
            for group in each_group(groups, {"positives": positives}):
                if labels := int(np.count_nonzero(group["probabilities"][:, network.POSITIVES_IN_TRAINING])):
                    labelled.append(group)
                    counts["weak labels"] += labels
    write_groups(path := labels_path(build, part), labelled)
    return PartResult([path], counts)


def _as_full_names(kb: KnowledgeBase, batch: Batch) -> LookUpForms:
    """As in the paper, each word of a person's name stands for the whole name. Unknown names have no candidate."""
    spans, terms, documents = batch.mentions.spans, batch.tokens.terms.tolist(), batch.mentions.documents.tolist()
    (aliases, entities), sources = kb.look_up(spans.phrases.mentions), np.arange(len(spans.starts))
    known = np.flatnonzero((rows := aliases.rows_of(spans.phrases.mentions)) >= 0)
    is_long = spans.ends[known] - spans.starts[known] > 1
    people = known[is_long & entities.is_person[entities.rows_of(aliases.usual_senses(rows[known]))]].tolist()
    names = {(documents[row], term): row for row in people for term in terms[spans.starts[row] : spans.ends[row]]}
    for row in known[~is_long].tolist():
        sources[row] = names.get((documents[row], terms[spans.starts[row]]), row)
    return whole_forms(batch)._replace(spans=spans._replace(phrases=spans.select(sources).phrases))


def _read_held_out(build: Build, partition: int) -> PartResult:
    methods, rule, stored = methods_in(build), HELD_OUT_RULE.read(build), list[Table]()
    pipeline = methods.retrieving(methods.parts("full"))
    for is_for_fitting, half in (True, rule.is_for_fitting), (False, rule.is_for_measuring):
        articles = articles_in(build, partition, partial(half, at_most=MAX_FITTING_ARTICLES))
        for batch, answers in through(pipeline, with_sentences(articles), "full"):
            for passages, groups in groups_in(methods, batch, methods.first_scorers()):
                mentions = passages.mentions[groups.asked]
                columns = {
                    "positives": network.best_slots(groups.graph.marginals, network.POSITIVES_IN_LINKING),
                    "features": group_features(methods.kb.base, groups).reshape(len(mentions), -1),
                    "is_asked": (groups.asked >= 0) & (batch.mentions.roles[mentions] == ASKED),
                    "is_right": are_right(passages, groups, answers),
                    "is_for_fitting": np.full(len(mentions), is_for_fitting),
                }
                stored += each_group(groups, columns)
    write_groups(path := held_out_path(build, partition), stored)
    fitting = sum(int(np.sum(group["is_asked"] & group["is_for_fitting"])) for group in stored)
    return PartResult([path], {"examples that fit the join": fitting})


def groups_in(methods: Methods, batch: Batch, scorers: Sequence[Scorer]) -> Iterator[tuple[Passages, MentionGroups]]:
    """Yields the mention groups of a batch that has been through `retrieve`, with their passages."""
    for passages in Score(methods.kb, scorers).passages(batch):
        if groups := groups_of(methods.kb, passages, methods.network_sizes.side_words):
            yield passages, groups


def are_right(passages: Passages, groups: MentionGroups, answers: Array) -> Array:
    """Marks the slots that have the right entity, which `answers` has for each of the batch's mentions."""
    return (groups.keys == answers[passages.mentions[groups.asked], None]) & (groups.slots >= 0)
