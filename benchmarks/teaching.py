"""How well a few sentences teach, and what they cost the senses that were right.

The mentions are those whose model at least halves the errors of the most common sense by context alone. The examples
are sentences of the second sense, and its other articles test them. Articles of the other senses that the correction
has not seen test the old ones. Settings were chosen on the mentions with an even key, the tuning half.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from benchmarks.sample import Rows, snapshot
from mentionary.arrays import Array
from mentionary.corpus.extension import ORIGINAL
from mentionary.corpus.partitions import Corpus
from mentionary.kb.entities import ENTITIES, NIL_KEY
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.kb.overrides import Correction
from mentionary.kb.vectors import word_vectors_of
from mentionary.mention_models import correction_model, default_model, linear_model
from mentionary.mention_models.annotations import annotations_path, each_mention, page_terms
from mentionary.mention_models.default_model import SHARED_WEIGHTS
from mentionary.mention_models.model_format import senses_of
from mentionary.mention_models.training_data import Caps, TrainingData, choose_annotations
from mentionary.storage.parquet import read_parquet
from mentionary.tables import where
from mentionary.text.codes import SIDE_WORDS
from mentionary.text.context_features import read_context_features
from mentionary.text.contexts import Contexts, cut_out, windows

_MIN_ARTICLES, _MIN_TESTS = 10, 5
_MIN_SENTENCE_WORDS, _DESCRIPTION_WORDS = 10, 30
_CAPS = Caps(articles_per_sense=125, uses_per_article=1, uses_per_sense=125)


class Mention(NamedTuple):
    key: int
    uses: TrainingData
    titles: list[Array]
    pages: list[Array]

    @property
    def descriptions(self) -> dict[int, Array]:
        return dict(zip(self.uses.senses.tolist(), map(np.append, self.titles, self.pages), strict=True))


class Trial(NamedTuple):
    mention: int
    correction: Correction
    wanted: TrainingData  # the examples should take these
    others: TrainingData  # and leave these


def measure() -> Rows:
    kb = snapshot().kb
    mentions = list(_mentions(kb))
    described = [each for each in mentions if len(each.pages[1])]
    many = [each for each in mentions if np.sum(each.uses.labels == 1) >= 10 + _MIN_TESTS]
    settings = {
        "a new sense, 3 sentences": [_new_sense(kb, each, 3) for each in mentions],
        "the same, with no word vectors": [_new_sense(kb, each, 3, with_vectors=False) for each in mentions],
        "mentions with enough uses, 3 sentences": [_new_sense(kb, each, 3) for each in many],
        "the same, 10 sentences": [_new_sense(kb, each, 10) for each in many],
        "the same, all but 5 sentences": [_new_sense(kb, each, -_MIN_TESTS) for each in many],
        "senses with a page, 3 sentences": [_new_sense(kb, each, 3) for each in described],
        "the same, with a description": [_new_sense(kb, each, 3, _DESCRIPTION_WORDS) for each in described],
        "a new sense, 3 sentences, on an export": [_new_sense(kb, each, 3, on_export=True) for each in mentions],
        "NIL, 3 sentences": [_new_sense(kb, each, 3, as_nil=True) for each in mentions],
        "a known sense, up to 3 mistakes": list(filter(None, (_known_sense(kb, each) for each in mentions))),
    }
    return [{"taught": name} | _figures(kb, trials) for name, trials in settings.items()]


def _new_sense(
    kb: KnowledgeBase,
    mention: Mention,
    count: int,
    page_words: int = 0,
    with_vectors: bool = True,
    as_nil: bool = False,
    on_export: bool = False,
) -> Trial:
    """The second sense is taken out of the wiki, and taught as an entity with no page, or as NIL."""
    uses = mention.uses
    new, old = np.flatnonzero(uses.labels == 1), np.flatnonzero(uses.labels != 1)
    examples = _as_examples(uses, new[:count])
    if as_nil:
        examples = examples._replace(senses=np.array([NIL_KEY]))
    own = {int(uses.senses[1]): np.append(mention.titles[1], mention.pages[1][:page_words])}
    wiki, vectors = _part(uses, np.setdiff1d(old, old[::5])), word_vectors_of(kb.base) if with_vectors else None
    described = mention.descriptions
    if on_export:  # which has the senses' counts and profiles, and no text
        entities = kb.wiki_entities(wiki.senses)
        rows = enumerate(entities.keys.tolist())
        described = {key: np.append(entities.title_words(row), entities.profile_words(row)) for row, key in rows}
        wiki = _part(uses, new[:0])._replace(senses=wiki.senses, article_counts=wiki.article_counts)
    correction = correction_model.teach(examples, wiki, described | own, kb.words, vectors)
    return Trial(mention.key, correction, _part(uses, new[count:]), _part(uses, old[::5]))


def _known_sense(kb: KnowledgeBase, mention: Mention) -> Trial | None:
    """The wiki keeps half of the uses. Its model's mistakes on the second sense are the examples and the tests."""
    uses, every = mention.uses, np.arange(len(mention.uses.labels))
    wiki, unseen = _part(uses, every[::2]), every[1::2]
    model = default_model.train(wiki, kb.words.idf, kb.base[SHARED_WEIGHTS]).model
    features = read_context_features(uses.contexts.sentences_only(), uses.forms, uses.caseless, kb.words.idf)
    is_right = (
        senses_of(model)[linear_model.score(model, features, unseen).argmax(1)] == uses.senses[uses.labels[unseen]]
    )
    mistakes, others = unseen[~is_right & (uses.labels[unseen] == 1)], unseen[is_right & (uses.labels[unseen] != 1)]
    if len(mistakes) < 2 or not len(others):
        return None
    count = min(3, len(mistakes) - 1)
    correction = correction_model.teach(
        _as_examples(uses, mistakes[:count]), wiki, mention.descriptions, kb.words, word_vectors_of(kb.base)
    )
    return Trial(mention.key, correction, _part(uses, mistakes[count:]), _part(uses, others))


def _figures(kb: KnowledgeBase, trials: list[Trial]) -> dict[str, float]:
    def shares(shortened: bool) -> Array:
        return np.array([[_taken(kb, each.correction, uses, shortened) for uses in each[2:]] for each in trials])

    sentences, paragraphs, is_unseen = shares(True), shares(False), np.array([each.mention % 2 == 1 for each in trials])
    figures: dict[str, float] = {"mentions": len(trials)}
    for name, rows in {
        "a sentence": sentences,
        "a paragraph": paragraphs,
        "untuned half": sentences[is_unseen],
    }.items():
        figures |= {f"{name}: found": rows[:, 0].mean(), f"{name}: kept": 1 - rows[:, 1].mean()}
    return figures


def _taken(kb: KnowledgeBase, correction: Correction, uses: TrainingData, shortened: bool) -> float:
    contexts = uses.contexts.sentences_only() if shortened else uses.contexts
    probabilities = correction_model.apply(
        correction, contexts, uses.forms, uses.caseless, kb.words, word_vectors_of(kb.base)
    )
    return float(np.mean(probabilities[:, senses_of(correction.model) != correction_model.DEFERS].sum(axis=1) > 0.5))


def _mentions(kb: KnowledgeBase) -> Iterator[Mention]:
    build, entities = kb.build, kb.base[ENTITIES]
    for bucket in range(build.buckets):
        annotations = read_parquet(annotations_path(build, bucket))
        chosen = choose_annotations(where(annotations, annotations["flag"] == ORIGINAL), _CAPS, 2)
        is_second = (chosen["label"] == 1) & (chosen["articles"] >= _MIN_ARTICLES)
        wanted = np.isin(chosen["mention"], chosen["mention"][is_second])
        wanted &= chosen["label"] < correction_model.MAX_WIKI_SENSES
        for key, every_use in each_mention(Corpus(build.corpus), where(chosen, wanted)):
            lefts, rights = windows(*every_use.contexts[1:], -1)
            uses = _part(every_use, np.flatnonzero(rights - lefts >= _MIN_SENTENCE_WORDS))
            if np.sum(uses.labels == 1) >= _MIN_ARTICLES and _is_told_apart(kb, uses):
                titles = [entities.title_words(entities.row_of(sense)) for sense in uses.senses]
                pages = page_terms(build, Corpus(build.corpus), uses.senses, correction_model.PAGE_WORDS)
                yield Mention(key, uses._replace(contexts=_copied(uses.contexts)), titles, pages)


def _copied(contexts: Contexts) -> Contexts:
    """The contexts of one mention, without those of the whole batch."""
    terms, gaps, starts, ends = contexts
    return cut_out(Contexts(terms, gaps, starts, ends), SIDE_WORDS)


def _is_told_apart(kb: KnowledgeBase, uses: TrainingData) -> bool:
    """Many senses differ by a shade (Germany, Nazi Germany), or are one entity whose redirect the sample lacks."""
    alike = uses._replace(forms=0 * uses.forms, caseless=0 * uses.caseless + 1, article_counts=np.bincount(uses.labels))
    _, accuracy, prior = default_model.train(alike, kb.words.idf, kb.base[SHARED_WEIGHTS])
    return accuracy is not None and prior is not None and 0 < 1 - prior >= 2 * (1 - accuracy)


def _as_examples(uses: TrainingData, rows: Array) -> TrainingData:
    examples = _part(uses, rows)
    return examples._replace(contexts=examples.contexts.sentences_only(), article_counts=np.array([len(rows)]))


def _part(uses: TrainingData, rows: Array) -> TrainingData:
    kept, labels = np.unique(uses.labels[rows], return_inverse=True)
    columns = uses.forms[rows], uses.caseless[rows], uses.articles[rows]
    return TrainingData(uses.contexts.select(rows), *columns, labels, uses.senses[kept], uses.article_counts[kept])
