"""The stage `weak-labels` finds E+ and E- for the names in unlabelled text, and groups the held-out links alike."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from mentionary.arrays import scramble
from mentionary.artefacts.basis import HELD_OUT_RULE
from mentionary.artefacts.builds import Build
from mentionary.artefacts.parts import PartResult
from mentionary.build.executor.stage_steps import StageSteps
from mentionary.build.inputs import MAX_TEXTS
from mentionary.build.plan import Plan
from mentionary.candidates.shortlists import passages
from mentionary.corpus.articles import MAX_FITTING_ARTICLES, held_out_texts, read_articles
from mentionary.corpus.partitions import Corpus
from mentionary.errors import MentionaryError
from mentionary.linking.methods import Methods
from mentionary.linking.presets import methods_in
from mentionary.scoring.coherence import network
from mentionary.scoring.coherence.label_files import held_out_path, labels_path, write_groups
from mentionary.scoring.coherence.mention_groups import MentionGroup, MentionGrouper
from mentionary.scoring.coherence.reranker import group_features
from mentionary.scoring.short_forms import as_full_names
from mentionary.spotting.spotter import FindOtherPhrases
from mentionary.spotting.truecasing.restore_case import RestoreCase
from mentionary.steps.state import LinkingState, Step
from mentionary.storage.layout import input_path
from mentionary.storage.packs import read_pack
from mentionary.storage.parquet import read_parquet
from mentionary.tables import Table, strings_of
from mentionary.text.analyzer import Analysis
from mentionary.text.spans import token_spans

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
    methods = methods_in(build)
    return _label(methods, map(methods.kb.analyzer.analyze, read_parquet(path)["text"][part::_CORPUS_PARTS]), part)


def _label_articles(build: Build, count: int, partition: int) -> PartResult:
    """Labels the start of some articles, with their links hidden."""
    corpus, articles = Corpus(build.corpus), read_articles(build, partition)
    pages = articles.pages
    rows = np.flatnonzero(pages["is_article"] & pages["is_evidence"])
    rows = rows[np.argsort(scramble(pages["page_id"][rows]))[:count]]
    spellings, nowhere = strings_of(read_pack(corpus.tokens_path(partition)), "spellings"), np.zeros(0, np.int64)
    ranges = map(slice, pages["start"][rows], np.minimum(pages["prose_end"], pages["start"] + _ARTICLE_WORDS)[rows])
    texts = (
        Analysis(tokens, nowhere, nowhere, [spellings[code] for code in used.tolist()])
        for tokens, used in map(articles.tokens.part, ranges)
    )
    return _label(methods_in(build), texts, partition)


def _label(methods: Methods, texts: Iterator[Analysis], part: int) -> PartResult:
    groups: list[Table] = []
    counts = {"unlabelled texts": 0, "names in the texts": 0, "weak labels": 0}
    for analysis in map(RestoreCase(methods.kb).restored, texts):
        spotted = methods.spotter.spot(analysis, wants_names=True)
        names = spotted.spans.select(spotted.is_name & methods.kb.knows(spotted.spans.phrases.mentions))
        counts["unlabelled texts"] += 1
        counts["names in the texts"] += len(names.starts)
        names = as_full_names(methods.kb, analysis.tokens, names)
        for group in groups_in(methods, LinkingState.of_spans(analysis.tokens, names), methods.first_scores()):
            if labels := int(np.sum(group.subgraph.sizes > network.POSITIVES_IN_TRAINING)):
                positives = network.best_slots(group.marginals, network.POSITIVES_IN_TRAINING)
                groups.append(group.uses._asdict() | {"positives": positives})
                counts["weak labels"] += labels
    write_groups(path := labels_path(methods.kb.build, part), groups)
    return PartResult([path], counts)


def _read_held_out(build: Build, partition: int) -> PartResult:
    articles, methods, rule = read_articles(build, partition), methods_in(build), HELD_OUT_RULE.read(build)
    page_ids, groups = articles.pages["page_id"], list[Table]()
    finding_evidence = [FindOtherPhrases(methods.spotter), *methods.context_entities()]
    fitted_on, measured_on = (
        half(page_ids, MAX_FITTING_ARTICLES) for half in (rule.is_for_fitting, rule.is_for_measuring)
    )
    for is_for_fitting, is_wanted in (True, fitted_on), (False, measured_on):
        for tokens, starts, ends, answers in held_out_texts(articles, is_wanted):
            state = LinkingState.of_spans(tokens, token_spans(tokens, starts, ends)).through(finding_evidence)
            for group in groups_in(methods, state, methods.first_scores()):
                groups.append(
                    group.uses._asdict()
                    | {
                        "positives": network.best_slots(group.marginals, network.POSITIVES_IN_LINKING),
                        "features": group_features(methods.kb.base, group).reshape(len(group.asked), -1),
                        "is_asked": group.asked >= 0,
                        "is_right": group.keys == answers[group.asked, None],
                        "is_for_fitting": np.full(len(group.asked), is_for_fitting),
                    }
                )
    write_groups(path := held_out_path(build, partition), groups)
    fitting = sum(int(np.sum(group["is_asked"] & group["is_for_fitting"])) for group in groups)
    return PartResult([path], {"examples that fit the join": fitting})


def groups_in(methods: Methods, state: LinkingState, scoring: Sequence[Step]) -> Iterator[MentionGroup]:
    """Yields the mention groups of a text, scored by some steps. Their `asked` numbers the text's spans."""
    grouper = MentionGrouper(methods.kb, methods.network_sizes)
    for passage in passages(state.through(methods.look_up()), methods.kb.words):
        state.passage = passage
        for group in grouper.groups(state.through(scoring), passage):
            yield group._replace(asked=np.where(group.asked >= 0, passage.spans[group.asked], -1))
