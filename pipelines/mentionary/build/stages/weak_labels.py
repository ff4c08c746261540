"""The stage `weak-labels` finds E+ and E- for the names in unlabelled text, and groups the held-out links alike.

It also counts the entities that a user's corpus is about.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from mentionary.arrays import Array, scramble
from mentionary.artefacts.basis import HELD_OUT_RULE
from mentionary.artefacts.builds import Build
from mentionary.artefacts.parts import PartResult, scratch
from mentionary.build.corpus_faults import corpus_fault, count_corpus
from mentionary.build.executor.stage_steps import StageSteps
from mentionary.build.held_out import articles_in, text_between, through, with_sentences
from mentionary.build.plan import Plan
from mentionary.candidates.look_up_forms import whole_forms
from mentionary.coherence import network
from mentionary.coherence.groups import MentionGroups
from mentionary.coherence.label_files import each_group, held_out_path, labels_path, read_groups, write_groups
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
from mentionary.ranking.corpus_prior import CORPUS_PRIOR, CorpusPrior, names_in
from mentionary.records import Document
from mentionary.storage.layout import input_path, numbered
from mentionary.storage.packs import read_pack, write_pack
from mentionary.storage.parquet import read_parquet
from mentionary.tables import Table, concatenate

MIN_LABELS = 1000  # to train the network on
_CORPUS_PARTS = 16
_ARTICLE_WORDS = 400


def weak_labels(plan: Plan, steps: StageSteps) -> None:
    """Labels the user's corpus, or the wiki's own articles if that gives too little to train the network on."""
    build, partitions, corpus_parts = plan.build, Corpus(plan.build.corpus).partitions, 0
    if build.inputs and build.inputs.corpus:
        path = input_path(build.home, build.inputs.corpus, "parquet")
        steps.run("read corpus", _read_corpus, build, path, parts=_CORPUS_PARTS)
        if not steps.counts["names in the corpus"]:
            raise MentionaryError(
                f"The corpus holds no name that {build.site.name} knows. Give texts in the wiki's language."
            )
        corpus_parts = 0 if corpus_fault(steps.counts) else _CORPUS_PARTS
    steps.run("count entities", _join_priors, build, corpus_parts)
    if corpus_parts and steps.counts["weak labels in the corpus"] >= MIN_LABELS:
        steps.run("label", _keep_corpus_labels, build, parts=corpus_parts)
    else:
        steps.run("label", _label_articles, build, -(-MAX_TEXTS // partitions), parts=partitions)
    steps.run("read held-out articles", _read_held_out, build, parts=partitions)


def _corpus_files(build: Build, part: int) -> tuple[Path, Path]:
    return numbered(scratch(build.labels), "groups", part, "parquet"), numbered(scratch(build.labels), "prior", part)


def _read_corpus(build: Build, path: Path, part: int) -> PartResult:
    """Its results wait in the scratch folder, until the counts of all parts show whether to use them."""
    methods, labelled, priors, counts = methods_in(build), list[Table](), list[CorpusPrior](), Counter[str]()
    for batch in _with_names(methods, read_parquet(path)["text"][part::_CORPUS_PARTS]):
        counts.update(count_corpus(methods.kb.words, batch.tokens.terms, len(batch.documents)))
        counts["names in the corpus"] += int(np.count_nonzero(batch.mentions.alias_rows >= 0))
        named = []
        for passages, groups in groups_in(methods, batch, methods.first_scorers()):
            labelled += _labelled(groups)
            named.append(names_in(passages))
        priors += [CorpusPrior.of(concatenate(named))] if named else []
    files = _corpus_files(build, part)
    write_groups(files[0], labelled)
    write_pack(files[1], CorpusPrior.joined(priors)._asdict())
    return PartResult(list(files), {**counts, "weak labels in the corpus": sum(map(_labels_in, labelled))})


def _join_priors(build: Build, parts: int) -> PartResult:
    prior = CorpusPrior.joined([CORPUS_PRIOR.load(_corpus_files(build, part)[1]) for part in range(parts)])
    write_pack(CORPUS_PRIOR.path(build), prior._asdict())
    return PartResult(
        [CORPUS_PRIOR.path(build)], {"entities in the corpus": int(np.sum(prior.texts > 0.5))} if parts else {}
    )


def _keep_corpus_labels(build: Build, part: int) -> PartResult:
    return _store(build, list(read_groups(_corpus_files(build, part)[:1])), part)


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
    methods, texts = methods_in(build), (text_between(shard, pages["start"][row], ends[row])[0] for row in rows)
    found = (
        each for batch in _with_names(methods, texts) for each in groups_in(methods, batch, methods.first_scorers())
    )
    return _store(build, [group for _, groups in found for group in _labelled(groups)], partition)


def _with_names(methods: Methods, texts: Iterable[str]) -> Iterator[Batch]:
    parts = methods.parts("full")._replace(
        forms=partial(_as_full_names, methods.kb), has_coreference=False, has_evidence=False
    )
    pipeline = methods.retrieving(parts)
    for documents in in_batches(Document(None, text) for text in texts):
        yield pipeline.run(Batch(documents, Options("full", "names")))


def _labelled(groups: MentionGroups) -> Iterator[Table]:
    positives = network.best_slots(groups.graph.marginals, network.POSITIVES_IN_TRAINING)
    return filter(_labels_in, each_group(groups, {"positives": positives}))


def _labels_in(group: Table) -> int:
    """A use is a label if it has an E-."""
    return int(np.count_nonzero(group["probabilities"][:, network.POSITIVES_IN_TRAINING]))


def _store(build: Build, labelled: list[Table], part: int) -> PartResult:
    write_groups(path := labels_path(build, part), labelled)
    return PartResult([path], {"weak labels": sum(map(_labels_in, labelled))})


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
