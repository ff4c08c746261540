"""A correction model holds what a user's examples teach about a mention. It stands in front of the mention's own.

It is naive Bayes over the words around a use. There is a class for each taught sense, one for each of the wiki's
main senses, and one for ordinary text. Word vectors add `prototypes`.

Where a taught class wins, it answers; elsewhere the wiki's model does. A taught class is held back until it takes
hardly any of the wiki's own uses. So three examples can stand against thousands, and the old senses keep working.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, array_digest, find_all, owners, pick
from mentionary.kb.overrides import Correction
from mentionary.kb.vectors import WordVectors, unit
from mentionary.learning.mlp import products
from mentionary.learning.probabilities import softmax
from mentionary.mention_models import linear_model, prototypes
from mentionary.mention_models.model_format import MAX_SENSES, senses_of
from mentionary.mention_models.training_data import Caps, TrainingData
from mentionary.text.codes import CASELESS_FEATURE, FIRST_WORD, FORM_FEATURE, LEFT, MIN_IDF, RIGHT, SENTENCE
from mentionary.text.context_features import ContextFeatures, read_context_features
from mentionary.text.contexts import Contexts, windows
from mentionary.text.word_weights import WordWeights

DEFERS = -1  # in place of an entity's key: the wiki's model decides
CAPS = Caps(articles_per_sense=100, uses_per_article=1, uses_per_sense=100)
MAX_WIKI_SENSES = 16
MAX_TAUGHT_SENSES = MAX_SENSES - MAX_WIKI_SENSES - 1
PAGE_WORDS = 200

# A correction model has no use for a mention's neighbours, so their two features carry these.
_LENGTH, _SENTENCE = LEFT, RIGHT
_LENGTH_TERM = 0x4C454E47
_SAME_SENTENCE = 1000.0
_SMOOTHING = 800.0
# No one rare word, which may be in an example by chance, decides alone.
_MIN_FREQUENCY = 4e-5
_PAGE_WEIGHT = 0.7
_FULL_WEIGHT_WORDS = 6.0
_ORDINARY_SHARE = 0.3
_HANDICAP = 1.5
# A mention's few uses give its margins roughly, so the bar is halfway between their quantile and what is usual.
_BAR_QUANTILE, _USUAL_BAR = 0.95, 1.7
_MOST_FLIPS = 0.1
_MOST_RAISED = 2.0  # a class that is far from all of the wiki's uses may reach further
_SPELLING_WEIGHT = 2.0
CERTAINTY = 0.995
# A sentence decides a use by itself if its words favour one of the wiki's senses by so much, in nats.
_CLEAR_LEAD = 2.0
# A smaller claim of the examples overturns nothing, so the sentence need not be asked.
_MIN_CLAIM = 0.1


class _Counts(NamedTuple):
    keys: Array  # sorted: term * MAX_SENSES + class
    amounts: Array
    totals: Array  # by class


def teach(
    examples: TrainingData,
    wiki: TrainingData,
    descriptions: Mapping[int, Array],
    words: WordWeights,
    vectors: WordVectors | None,
) -> Correction:
    """Returns the correction model for some examples, held back by the wiki's own uses of the mention.

    `wiki.senses` may go on past those that have uses. `descriptions` holds each entity's title and first words.
    """
    taught, size = len(examples.senses), len(examples.senses) + len(wiki.senses)
    entities = np.concatenate([examples.senses, wiki.senses, np.full(min(1, len(wiki.senses)), DEFERS)])
    own, old = (_features_of(uses, uses.contexts, words) for uses in (examples, wiki))
    sources = [(own, examples.labels), (old, wiki.labels + taught)]
    pages = [descriptions.get(entity) for entity in entities.tolist()]
    counts = _count_words(sources, pages, words)
    terms, classes = np.divmod(counts.keys, MAX_SENSES)
    sentences = np.unique(own.terms[own.offsets[:-1] + _SENTENCE].astype(np.int64) * MAX_SENSES + examples.labels)
    parts = [
        (terms, classes, _word_weights(counts.amounts, terms, words)),
        (np.full(size, _LENGTH_TERM), np.arange(size), _length_weights(counts.totals[:size])),
        (*np.divmod(sentences, MAX_SENSES), np.full(len(sentences), _SAME_SENTENCE)),
        *(
            _spelling_weights(kind, [*sources, (old, np.full_like(wiki.labels, size))], len(entities))
            for kind in (FORM_FEATURE, CASELESS_FEATURE)
        ),
    ]
    terms, classes, weights = map(np.concatenate, zip(*parts, strict=True))

    biases = np.log(examples.article_counts / examples.article_counts.max())
    if len(wiki.senses):
        shares = np.append((wiki.article_counts + 0.5) / (wiki.article_counts + 0.5).sum(), _ORDINARY_SHARE)
        # Senses that the wiki only has names for yield to the examples; those that it uses do not.
        biases = np.append(biases + (-_HANDICAP if wiki.article_counts.any() else _HANDICAP / 2), np.log(shares))
    answers = np.where(np.isin(entities, examples.senses), entities, DEFERS)
    encode = partial(
        linear_model.encode, answers, terms=terms.astype(np.uint32), sense_numbers=classes, weights=weights
    )
    if not len(wiki.labels):
        if not wiki.article_counts.any():
            return Correction(encode(biases))
        biases = biases - _USUAL_BAR * (answers != DEFERS)  # the wiki has uses, but they are not at hand
        if vectors is None:
            return Correction(encode(biases))
        directions = _prototypes(examples, wiki, pages, words, vectors)[0]
        return Correction(encode(biases), directions, np.zeros(len(answers)))
    short, unbiased = _features_of(wiki, wiki.contexts.sentences_only(), words), encode(0 * biases)
    scores = [_left_out_scores(unbiased, each, old, wiki.labels + taught, counts, words) for each in (old, short)]
    held_back = partial(_held_back, biases, entities, taught, wiki.senses[wiki.labels])
    by_words = held_back(scores)
    if vectors is None:
        return Correction(encode(by_words))
    directions, cosines = _prototypes(examples, wiki, pages, words, vectors)
    gains = [prototypes.logits_of(each, answers == DEFERS) for each in cosines]
    return Correction(encode(by_words), directions, held_back(np.add(scores, gains)) - by_words)


def apply(
    correction: Correction,
    contexts: Contexts,
    forms: Array,
    caseless: Array,
    words: WordWeights,
    vectors: WordVectors | None,
) -> Array:
    """Returns the probability of each class, as (uses, classes).

    A use whose own sentence speaks clearly for the wiki goes by that alone, not by the sentences around it.
    """
    features = read_context_features(contexts, forms, caseless, words.idf)
    probabilities = _probabilities(correction, contexts, features, vectors)
    claims = probabilities[:, senses_of(correction.model) != DEFERS].sum(axis=1)
    if len(claimed := np.flatnonzero(claims >= _MIN_CLAIM)):
        sentences = contexts.select(claimed).sentences_only()
        features = read_context_features(sentences, forms[claimed], caseless[claimed], words.idf)
        is_clear = _wiki_lead(correction.model, adapt_features(sentences, features)) > _CLEAR_LEAD
        probabilities[claimed[is_clear]] = _probabilities(correction, sentences, features, vectors)[is_clear]
    return probabilities


def word_weights(
    correction: Correction,
    contexts: Contexts,
    features: ContextFeatures,
    use: int,
    key: int,
    vectors: WordVectors | None,
) -> list[tuple[int, float]]:
    """Returns the token of each word around a use, with how much it speaks for a taught entity."""
    weights = linear_model.word_weights(correction.model, adapt_features(contexts, features), use, key, FIRST_WORD)
    if vectors and len(correction.prototypes):
        prototype = correction.prototypes[np.argmax(senses_of(correction.model) == key)]
        weights += prototypes.word_gains(features, use, prototype, vectors)
    return weights


def sentence_keys(contexts: Contexts) -> list[int]:
    """Returns a term for the words around each use in its own sentence."""
    lefts, rights = windows(contexts.gaps, contexts.starts, contexts.ends, -1)
    return [
        array_digest(contexts.terms[left:start], contexts.terms[end:right]) & 0xFFFFFFFF
        for left, start, end, right in zip(lefts, contexts.starts, contexts.ends, rights, strict=True)
    ]


def taught_in(model: Array, sentence: int) -> int | None:
    """Returns the entity, or NIL_KEY, of the example that has a sentence, if there is one."""
    classes, weights = linear_model.weights_of(model, sentence)
    own = classes[weights > _SAME_SENTENCE / 2]
    return int(senses_of(model)[own[0]]) if len(own) else None


def adapt_features(contexts: Contexts, context_features: ContextFeatures) -> ContextFeatures:
    """Returns context features in the form that correction models read."""
    firsts, uses = context_features.offsets[:-1], owners(context_features.offsets)
    is_word = np.arange(len(uses)) >= firsts[uses] + FIRST_WORD
    lengths = np.bincount(uses, is_word * context_features.nearness, len(firsts))
    # Words are not independent: past a few, each further one counts for less.
    damping = np.sqrt(_FULL_WEIGHT_WORDS / np.maximum(lengths, _FULL_WEIGHT_WORDS)) / 1.5
    terms, values = context_features.terms.copy(), (context_features.nearness * damping[uses]).astype(np.float32)
    # Any word has a capital at the start of a sentence.
    values[firsts + FORM_FEATURE], values[firsts + CASELESS_FEATURE] = (
        0.5 * (contexts.gaps.take(contexts.starts, mode="clip") < SENTENCE),
        0.5,
    )
    terms[firsts + _LENGTH], values[firsts + _LENGTH] = _LENGTH_TERM, lengths * damping
    terms[firsts + _SENTENCE] = sentence_keys(contexts)
    values[firsts + _SENTENCE] = 1
    return context_features._replace(terms=terms, values=values)


def _probabilities(
    correction: Correction, contexts: Contexts, features: ContextFeatures, vectors: WordVectors | None
) -> Array:
    logits = linear_model.score(correction.model, adapt_features(contexts, features), np.arange(len(contexts.starts)))
    if vectors and len(correction.prototypes):
        cosines = products(prototypes.use_vectors(features, vectors), correction.prototypes.T)
        gains = prototypes.logits_of(cosines, senses_of(correction.model) == DEFERS) + correction.shifts
        logits += prototypes.trust(features, vectors)[:, None] * gains
    return CERTAINTY * softmax(logits)


def _wiki_lead(model: Array, features: ContextFeatures) -> Array:
    """Returns by how much each use's words alone favour one of the wiki's other senses over every taught one."""
    firsts, values = features.offsets[:-1], features.values.copy()
    values[firsts + FORM_FEATURE] = values[firsts + CASELESS_FEATURE] = 0
    words = linear_model.score(model, features._replace(values=values), np.arange(len(firsts)))
    words -= linear_model.biases_of(model)
    defers = senses_of(model) == DEFERS
    rivals = np.flatnonzero(defers)[:-1]  # the last class is ordinary text
    return words[:, rivals].max(axis=1, initial=-np.inf) - words[:, ~defers].max(axis=1)


def _prototypes(
    examples: TrainingData, wiki: TrainingData, pages: Sequence[Array | None], words: WordWeights, vectors: WordVectors
) -> tuple[Array, list[Array]]:
    """Returns each class's prototype, and the cosines of the wiki's uses: in their contexts, and in their sentences."""
    own, old, short = (
        prototypes.use_vectors(read_context_features(contexts, uses.forms, uses.caseless, words.idf), vectors)
        for uses, contexts in (
            (examples, examples.contexts),
            (wiki, wiki.contexts),
            (wiki, wiki.contexts.sentences_only()),
        )
    )
    labels = wiki.labels + len(examples.senses)
    sums = prototypes.class_sums(np.vstack([own, old]), np.append(examples.labels, labels), pages, words, vectors)
    return unit(sums), [prototypes.left_out_cosines(each, old, labels, sums) for each in (old, short)]


def _features_of(uses: TrainingData, contexts: Contexts, words: WordWeights) -> ContextFeatures:
    return adapt_features(contexts, read_context_features(contexts, uses.forms, uses.caseless, words.idf))


def _word_rows(context_features: ContextFeatures) -> tuple[Array, Array]:
    uses = owners(context_features.offsets)
    rows = np.flatnonzero(np.arange(len(uses)) >= context_features.offsets[uses] + FIRST_WORD)
    return rows, uses[rows]


def _count_words(
    sources: Sequence[tuple[ContextFeatures, Array]], pages: Sequence[Array | None], words: WordWeights
) -> _Counts:
    keys, amounts = [], []
    for context_features, labels in sources:
        rows, uses = _word_rows(context_features)
        keys.append(context_features.terms[rows].astype(np.int64) * MAX_SENSES + labels[uses])
        amounts.append(context_features.nearness[rows])
    for number, page in enumerate(pages):
        if page is not None:
            terms, repeats = np.unique(page[words.idf_of(page) >= MIN_IDF], return_counts=True)
            keys.append(terms.astype(np.int64) * MAX_SENSES + number)
            amounts.append(_PAGE_WEIGHT * np.sqrt(repeats))
    distinct, numbers = np.unique(np.concatenate(keys), return_inverse=True)
    sums = np.bincount(numbers, np.concatenate(amounts), len(distinct))
    return _Counts(distinct, sums, np.bincount(distinct % MAX_SENSES, sums, len(pages)))


def _word_weights(amounts: Array, terms: Array, words: WordWeights) -> Array:
    """With `_length_weights`, these give the log of how much likelier a word is in a class than in the wiki."""
    frequencies = _MIN_FREQUENCY + words.frequency_of(terms)
    return np.log1p(amounts / (_SMOOTHING * frequencies))


def _length_weights(totals: Array) -> Array:
    return -np.log1p(totals / _SMOOTHING)


def _spelling_weights(
    kind: int, sources: Sequence[tuple[ContextFeatures, Array]], classes: int
) -> tuple[Array, Array, Array]:
    terms = np.concatenate(
        [context_features.terms[context_features.offsets[:-1] + kind] for context_features, _ in sources]
    )
    counted = np.concatenate(
        [context_features.values[context_features.offsets[:-1] + kind] > 0 for context_features, _ in sources]
    )
    spellings, numbers = np.unique(terms[counted], return_inverse=True)
    seen = np.zeros((len(spellings), classes))
    np.add.at(seen, (numbers, np.concatenate([labels for _, labels in sources])[counted]), 1)
    typical = (seen / np.maximum(seen.sum(axis=0), 1)).sum(axis=1, keepdims=True)
    weights = np.log((seen + 0.5 * typical / typical.sum()) / (seen.sum(axis=0) + 0.5))
    return (
        np.repeat(spellings, classes),
        np.tile(np.arange(classes), len(spellings)),
        _SPELLING_WEIGHT * weights.ravel(),
    )


def _left_out_scores(
    model: Array,
    context_features: ContextFeatures,
    counted: ContextFeatures,
    labels: Array,
    counts: _Counts,
    words: WordWeights,
) -> Array:
    """Returns the scores of the wiki's uses, each as if its own words (`counted`) were not in its class."""
    scores, every = linear_model.score(model, context_features, np.arange(len(labels))), np.arange(len(labels))
    rows, uses = _word_rows(context_features)
    own_rows, own_uses = _word_rows(counted)
    own_keys = own_uses << 32 | counted.terms[own_rows]
    order, terms = np.argsort(own_keys), context_features.terms[rows].astype(np.int64)
    own = pick(counted.nearness[own_rows][order], find_all(own_keys[order], uses << 32 | terms))
    amounts = pick(counts.amounts, find_all(counts.keys, terms * MAX_SENSES + labels[uses]))
    lost = _word_weights(amounts, terms, words) - _word_weights(np.maximum(amounts - own, 0), terms, words)
    totals, own_totals = counts.totals[labels], np.bincount(own_uses, counted.nearness[own_rows], len(labels))
    gained = (_length_weights(totals - own_totals) - _length_weights(totals)) * context_features.values[
        context_features.offsets[:-1] + _LENGTH
    ]
    scores[every, labels] += gained - np.bincount(uses, lost * context_features.values[rows], len(labels))
    return scores


def _held_back(biases: Array, entities: Array, taught: int, answers: Array, scores: Sequence[Array] | Array) -> Array:
    """Returns the biases with each class that answers lowered, until it wins few of the wiki's uses of other senses."""
    lowered, score = biases.copy(), np.concatenate(scores)
    for number in reversed(np.flatnonzero(np.isin(entities, entities[:taught]))):
        rivals = taught + np.flatnonzero(entities[taught:] != entities[number])
        margins = score[:, number] + biases[number] - np.logaddexp.reduce(score[:, rivals] + biases[rivals], axis=1)
        # A use in the very sentence of an example is one that the user means to correct.
        margins = margins[np.tile(answers != entities[number], len(scores)) & (margins < _SAME_SENTENCE / 2)]
        if len(margins):
            own_bar, least = np.quantile(margins, [_BAR_QUANTILE, 1 - _MOST_FLIPS])
            lowered[number] -= max(-_MOST_RAISED, least, (own_bar + _USUAL_BAR) / 2)
    return lowered
