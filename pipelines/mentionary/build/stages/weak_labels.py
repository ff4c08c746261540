"""Weak-labels: E+ and E- for the names in unlabelled text, and the held-out articles in the same form."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from mentionary.arrays import scramble
from mentionary.artefacts.builds import Build
from mentionary.build.executor.stage_steps import Outcome, Steps
from mentionary.build.inputs import MAX_TEXTS
from mentionary.build.plan import Plan
from mentionary.candidates.look_up_forms import Spans, read_backing_off, token_spans
from mentionary.candidates.shortlists import passages
from mentionary.corpus.articles import read_articles
from mentionary.corpus.partitions import Corpus
from mentionary.errors import MentionaryError
from mentionary.linking.snapshot import Snapshot
from mentionary.scoring import coreference
from mentionary.scoring.coherence import coherence_steps, network
from mentionary.scoring.coherence.coherence_files import input_path
from mentionary.scoring.coherence.label_files import held_out_path, labels_path, write_groups
from mentionary.scoring.coherence.mention_groups import Bystanders, Group, bystanders_among, groups_of
from mentionary.scoring.ranker_training import MAX_ARTICLES, held_out_texts
from mentionary.spotting import spotter
from mentionary.steps.candidate_scores import local_chances, priors_of
from mentionary.storage.files import read_pack
from mentionary.storage.parquet import read_parquet
from mentionary.tables import Table, strings_of
from mentionary.text.analyzer import Analysis, Tokens

_CORPUS_PARTS = 16
_ARTICLE_WORDS = 400


def weak_labels(plan: Plan, steps: Steps) -> None:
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
        steps.run("label", _label_articles, build, parts=partitions)
    steps.run("read held-out articles", _read_held_out, build, parts=partitions)


def _label_corpus(build: Build, path: Path, part: int) -> Outcome:
    snapshot = Snapshot(build, {})
    return _label(snapshot, map(snapshot.analyzer.analyze, read_parquet(path)["text"][part::_CORPUS_PARTS]), part)


def _label_articles(build: Build, partition: int) -> Outcome:
    """The start of some articles, with their links hidden."""
    corpus, articles = Corpus(build.corpus), read_articles(build, partition)
    pages = articles.pages
    rows = np.flatnonzero(pages["is_article"] & pages["is_evidence"])
    rows = rows[np.argsort(scramble(pages["page_id"][rows]))[: -(-MAX_TEXTS // corpus.partitions)]]
    spellings, nowhere = strings_of(read_pack(corpus.tokens_path(partition)), "spellings"), np.zeros(0, np.int64)
    ranges = map(slice, pages["start"][rows], np.minimum(pages["prose_end"], pages["start"] + _ARTICLE_WORDS)[rows])
    texts = (
        Analysis(tokens, nowhere, nowhere, [spellings[code] for code in used.tolist()])
        for tokens, used in map(articles.tokens.part, ranges)
    )
    return _label(Snapshot(build, {}), texts, partition)


def _label(snapshot: Snapshot, texts: Iterator[Analysis], part: int) -> Outcome:
    groups: list[Table] = []
    counts = {"unlabelled texts": 0, "names in the texts": 0, "weak labels": 0}
    for analysis in texts:
        spotted = spotter.spot(snapshot, analysis, wants_names=True)
        names = spotted.spans.select(spotted.is_name & snapshot.knows(spotted.spans.phrases.mentions))
        counts["unlabelled texts"] += 1
        counts["names in the texts"] += len(names.starts)
        names = coreference.as_full_names(snapshot, analysis.tokens, names)
        is_paper = snapshot.build.recipe.preset == "paper"
        for group in groups_in(snapshot, analysis.tokens, names, None, by_prior=is_paper):
            if labels := int(np.sum(group.subgraph.sizes > network.POSITIVES_IN_TRAINING)):
                positives = network.best_slots(group.marginals, network.POSITIVES_IN_TRAINING)
                groups.append(group.uses._asdict() | {"positives": positives})
                counts["weak labels"] += labels
    write_groups(path := labels_path(snapshot.build, part), groups)
    return Outcome([path], counts)


def _read_held_out(build: Build, partition: int) -> Outcome:
    articles, snapshot = read_articles(build, partition), Snapshot(build, {})
    page_ids, groups, is_paper = articles.pages["page_id"], list[Table](), build.recipe.preset == "paper"
    fitted_on, measured_on = (
        pick(page_ids, MAX_ARTICLES) for pick in (snapshot.basis.is_for_fitting, snapshot.basis.is_for_measuring)
    )
    for is_for_fitting, is_wanted in (True, fitted_on), (False, measured_on):
        for tokens, starts, ends, answers in held_out_texts(articles, is_wanted):
            spans = token_spans(tokens, starts, ends)
            others = bystanders_among(snapshot, spotter.known_phrases(snapshot, tokens), spans)
            for group in groups_in(snapshot, tokens, spans, None if is_paper else others, by_prior=is_paper):
                groups.append(
                    group.uses._asdict()
                    | {
                        "positives": network.best_slots(group.marginals, network.POSITIVES_IN_LINKING),
                        "features": coherence_steps.full_features(snapshot, group).reshape(len(group.spans), -1),
                        "is_asked": group.spans >= 0,
                        "is_right": group.keys == answers[group.spans, None],
                        "is_for_fitting": np.full(len(group.spans), is_for_fitting),
                    }
                )
    write_groups(path := held_out_path(build, partition), groups)
    fitting = sum(int(np.sum(group["is_asked"] & group["is_for_fitting"])) for group in groups)
    return Outcome([path], {"examples that fit the join": fitting})


def groups_in(
    snapshot: Snapshot, tokens: Tokens, spans: Spans, others: Bystanders | None, by_prior: bool
) -> Iterator[Group]:
    """With `spans` numbering the text's spans, not the passage's."""
    readings = read_backing_off(snapshot, tokens, spans)
    known = snapshot.gather(readings.spans.phrases.mentions, readings.similar)
    for passage in passages(snapshot, known, tokens.terms, tokens.gaps, readings):
        chances = priors_of(known, passage) if by_prior else local_chances(snapshot, known, passage, readings)
        for group in groups_of(snapshot, known, passage, chances, others):
            yield group._replace(spans=np.where(group.spans >= 0, passage.rows[group.spans], -1))
