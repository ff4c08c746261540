"""How well three sentences teach a sense, and what they cost the old senses.

For each mention whose model at least halves the errors of the most common sense by context alone, the second sense is
taken out of the wiki and taught again from three of its sentences, as an entity known by its title alone. Its other
articles test the new sense. Articles of the other senses that the correction has not seen test the old ones.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmarks.sample import Rows, snapshot
from mentionary.arrays import Array
from mentionary.corpus.extension import ORIGINAL
from mentionary.corpus.partitions import Corpus
from mentionary.linking.snapshot import Snapshot
from mentionary.scoring import correction_model
from mentionary.scoring.mention_models import default_model
from mentionary.scoring.mention_models.annotations import annotations_path, each_mention, page_terms
from mentionary.scoring.mention_models.default_model import SHARED_WEIGHTS
from mentionary.scoring.mention_models.model_format import senses_of
from mentionary.scoring.mention_models.training_data import Caps, TrainingData, choose_annotations
from mentionary.storage.parquet import read_parquet
from mentionary.tables import where
from mentionary.text.context_features import read_context_features
from mentionary.text.contexts import windows
from mentionary.text.word_weights import WordWeights

_EXAMPLES, _MIN_ARTICLES = 3, 10
_MIN_SENTENCE_WORDS = 10
_CAPS = Caps(articles_per_sense=125, uses_per_article=1, uses_per_sense=125)
Case = tuple[TrainingData, TrainingData, dict[int, Array], TrainingData, TrainingData]


def measure() -> Rows:
    release = snapshot()
    return summarise(list(cases(release)), release.kb.words)


def summarise(trials: list[Case], words: WordWeights) -> Rows:
    rows: dict[str, list[Any]] = {"a sentence": [], "a paragraph": []}
    for examples, wiki, descriptions, new, old in trials:
        correction = correction_model.teach(examples, wiki, descriptions, words)
        rows["a sentence"].append([_share_taken(correction, _shortened(uses), words) for uses in (new, old)])
        rows["a paragraph"].append([_share_taken(correction, uses, words) for uses in (new, old)])
    means = {context: np.mean(shares, axis=0).tolist() for context, shares in rows.items()}
    return [
        {"tested on": context, "mentions": len(trials), "new sense found": found, "old senses kept": 1 - lost}
        for context, (found, lost) in means.items()
    ]


def cases(release: Snapshot) -> Iterator[Case]:
    build, entities = release.build, release.kb.wiki.entities
    for bucket in range(build.buckets):
        annotations = read_parquet(annotations_path(build, bucket))
        chosen = choose_annotations(where(annotations, annotations["flag"] == ORIGINAL), _CAPS, 2)
        is_second = (chosen["label"] == 1) & (chosen["articles"] >= _MIN_ARTICLES)
        wanted = np.isin(chosen["mention"], chosen["mention"][is_second]) & (
            chosen["label"] < correction_model.MAX_WIKI_SENSES
        )
        for _, every_use in each_mention(Corpus(build.corpus), where(chosen, wanted)):
            lefts, rights = windows(*every_use.contexts[1:], -1)
            uses = _part(every_use, np.flatnonzero(rights - lefts >= _MIN_SENTENCE_WORDS))
            if np.sum(uses.labels == 1) < _MIN_ARTICLES or not _is_told_apart(uses, release):
                continue
            titles = [entities.title_words(entities.row_of(key)) for key in uses.senses]
            pages = page_terms(Corpus(build.corpus), entities, uses.senses, correction_model.PAGE_WORDS)
            descriptions = dict(zip(uses.senses.tolist(), map(np.append, titles, pages), strict=True))
            new, old = np.flatnonzero(uses.labels == 1), np.flatnonzero(uses.labels != 1)
            examples = _shortened(_part(uses, new[:_EXAMPLES]))._replace(article_counts=np.array([_EXAMPLES]))
            wiki = _part(uses, np.setdiff1d(old, old[::5]))
            yield (
                examples,
                wiki,
                descriptions | {int(uses.senses[1]): titles[1]},
                _part(uses, new[_EXAMPLES:]),
                _part(uses, old[::5]),
            )


def _is_told_apart(uses: TrainingData, release: Snapshot) -> bool:
    """Many senses differ by a shade (Germany, Nazi Germany), or are one entity whose redirect the sample lacks."""
    alike = uses._replace(forms=0 * uses.forms, caseless=0 * uses.caseless + 1, article_counts=np.bincount(uses.labels))
    _, accuracy, prior = default_model.train(alike, release.kb.words.idf, release.kb.base[SHARED_WEIGHTS])
    return accuracy is not None and prior is not None and 0 < 1 - prior >= 2 * (1 - accuracy)


def _part(uses: TrainingData, rows: Array) -> TrainingData:
    kept, labels = np.unique(uses.labels[rows], return_inverse=True)
    columns = uses.forms[rows], uses.caseless[rows], uses.articles[rows]
    return TrainingData(uses.contexts.select(rows), *columns, labels, uses.senses[kept], uses.article_counts[kept])


def _shortened(uses: TrainingData) -> TrainingData:
    return uses._replace(contexts=uses.contexts.sentences_only())


def _share_taken(correction: Array, uses: TrainingData, words: WordWeights) -> float:
    features = correction_model.adapt_features(
        uses.contexts, read_context_features(uses.contexts, uses.forms, uses.caseless, words.idf)
    )
    probabilities = correction_model.apply(correction, features, np.arange(len(uses.labels)))
    return float(np.mean(probabilities[:, senses_of(correction) != correction_model.DEFERS].sum(axis=1) > 0.5))
