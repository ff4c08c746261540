"""First paper, section 4.2: each mention has a multinomial regression on the similarities of section 4.1.

It is stored as below. Only the P parts that hold a word are kept: the others' features are all zero.

    kind, senses K, words N | K entity keys, two words each | N sorted terms | N parts | N tf-idf | K x (4P + 1) weights
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from mentionary.arrays import Array, owners
from mentionary.artefacts.artefact import Base
from mentionary.core.passages import Passages
from mentionary.learning.mlp import products
from mentionary.learning.multinomial import fit_multinomial
from mentionary.mention_models.model_format import HEADER, PAPER, senses_of
from mentionary.mention_models.training_data import Caps, Fitted, PageReader, TrainingData
from mentionary.paper.feature_extraction import Parts, contrast, similarities
from mentionary.paper.sizes import SIMILARITIES
from mentionary.ranking.prior import priors_of
from mentionary.text.codes import SIDE_WORDS
from mentionary.text.context_features import ContextFeatures
from mentionary.text.contexts import Contexts, windows


class PaperTrainer:
    """Trains the paper's model, which depends on the candidates' whole pages too."""

    caps = Caps(articles_per_sense=5000, uses_per_article=5000, uses_per_sense=5000)

    def __init__(self, base: Base) -> None:
        self._recipe = base.build.recipe

    def prepare(self, data: TrainingData, pages_of: PageReader) -> tuple[list[Array], Callable[[], Fitted]]:
        pages, recipe = pages_of(data.senses), self._recipe
        return pages, partial(train, data, pages, recipe.paper_words, recipe.paper_parts)

    def logits(self, model: Array, data: TrainingData) -> Array:
        return score(model, data.contexts)


class PaperKind:
    """Applies the paper's models, which read the contexts themselves."""

    def logits(self, model: Array, contexts: Contexts, features: ContextFeatures, uses: Array) -> Array:
        return score(model, contexts.select(uses))

    def word_weights(
        self, model: Array, contexts: Contexts, features: ContextFeatures, use: int, key: int
    ) -> list[tuple[int, float]]:
        return word_weights(model, contexts.select(slice(use, use + 1)), key)


def share_out_priors(passages: Passages) -> None:
    """A scorer, which lets the modelled senses share out their prior by the model. The others keep theirs."""
    uses, modelled, priors = owners(passages.shortlist.offsets), passages.model_probabilities, priors_of(passages)
    passages.probabilities = np.where(
        modelled < 0, priors, modelled * np.bincount(uses, priors * (modelled >= 0))[uses]
    )


def train(uses: TrainingData, pages: Sequence[Array], words: int, parts: int) -> Fitted:
    """Returns a model, with its accuracy on its own training data: leaving an article out would be costly here."""
    top = contrast(pages, words, parts)
    features = similarities(uses.contexts, top, len(np.unique(top.numbers)))
    weights = fit_multinomial(features, uses.labels, len(uses.senses)).astype(np.float32)
    header = np.array([PAPER, len(uses.senses), len(top.terms)], np.uint32)
    model = np.concatenate([part.ravel().view(np.uint32) for part in (header, uses.senses, *top, weights)])
    answers = (features @ weights[:, :-1].T + weights[:, -1]).argmax(axis=1)
    return Fitted(model, float(np.mean(answers == uses.labels)), float(np.bincount(uses.labels).max() / len(answers)))


def decode(model: Array) -> tuple[Parts, Array]:
    """Returns a stored model's parts, and its weights as (senses, features + 1)."""
    senses, size = int(model[1]), int(model[2])
    terms, numbers, values, weights = np.split(model[HEADER + 2 * senses :], [size, 2 * size, 3 * size])
    return Parts(terms, numbers, values.view(np.float32)), weights.view(np.float32).reshape(senses, -1)


def score(model: Array, contexts: Contexts) -> Array:
    """Returns a model's logits, by use and sense."""
    parts, weights = decode(model)
    features = similarities(contexts, parts, weights.shape[1] // SIMILARITIES)
    return products(features, weights[:, :-1].T).astype(np.float64) + weights[:, -1]


def word_weights(model: Array, context: Contexts, sense: int) -> list[tuple[int, float]]:
    """Returns each token of one use that a part holds, with what it adds to a sense's lead over its rival."""
    (parts, weights), is_own = decode(model), senses_of(model) == sense
    lead = weights[is_own][0] - weights[np.where(is_own, -np.inf, score(model, context)[0]).argmax()]
    (left,), (right,) = windows(context.gaps, context.starts[:1], context.ends[:1], SIDE_WORDS)
    added, seen = [], set()
    for token, term in enumerate(context.terms[left:right].tolist(), left):
        for word in np.flatnonzero(parts.terms == term):
            is_first, value, column = term not in seen, parts.values[word], SIMILARITIES * int(parts.numbers[word])
            amounts = np.array([is_first, 1, is_first * value, value]) / np.log(right - left + 1)
            added.append((token, float(amounts @ lead[column : column + SIMILARITIES])))
        seen.add(term)
    return added
