"""How the default model of a mention is trained.

Each sense is the sum of the context features of its uses, each article counting once. A few features compare a use with
each sense. Their weights start at the shared ones, and move as far as the mention's own examples justify; a sparse term
weight then takes up what they still get wrong. All of it folds into one linear model.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from mentionary.arrays import Array
from mentionary.artefacts.artefact import Artefact, Base
from mentionary.artefacts.basis import HELD_OUT_RULE, WORD_WEIGHTS
from mentionary.learning.conditional_logit import Choices, fit_weights
from mentionary.mention_models import linear_model
from mentionary.mention_models.kernels import sense_loops
from mentionary.mention_models.training_data import Caps, Fitted, PageReader, TrainingData
from mentionary.storage.packs import read_pack
from mentionary.text.context_features import read_context_features
from mentionary.text.term_tables import number_terms

# Where the shared weights start from. A wiki too small to fit them stays here.
BUILT_IN_WEIGHTS = np.array([0.7, 0.3, 2.0, 2.0, 8.0, 1.0, 0.3, 0.8, 0.0])
# How much evidence it takes to move each weight away from the shared one.
STIFFNESS = np.array([10.0, 10.0, 1.0, 1.0, 0.1, 1.0, 3.0, 20.0, 10.0])

_TERM_EPOCHS = 3
# At full thrift, a weight is kept if it is worth so much: about how far it moves the logits of the mention's hard uses.
_LEAST_WORTH = 0.04


SHARED_WEIGHTS = Artefact(
    "train-mentions",
    lambda build: build.basis / "shared-weights.pack",
    lambda path: read_pack(path, verify=True)["weights"],
)


class DefaultTrainer:
    """Trains the default model, from the weights that all mentions share."""

    caps = Caps(articles_per_sense=256, uses_per_article=3, uses_per_sense=768)

    def __init__(self, base: Base) -> None:
        self._idf, self._shared = base[WORD_WEIGHTS].idf, base[SHARED_WEIGHTS]
        self._thrift = base[HELD_OUT_RULE].thrift

    def prepare(self, data: TrainingData, pages_of: PageReader) -> tuple[list[Array], Callable[[], Fitted]]:
        return [], partial(train, data, self._idf, self._shared, thrift=self._thrift)

    def logits(self, model: Array, data: TrainingData) -> Array:
        features = read_context_features(data.contexts, data.forms, data.caseless, self._idf)
        return linear_model.score(model, features, np.arange(len(data.labels)))


def train(uses: TrainingData, idf: Array, shared: Array, adapt: bool = True, thrift: float = 0) -> Fitted:
    """Returns a mention's model. Without `adapt`, it keeps the shared weights: that is the baseline to beat."""
    sums, terms = _sense_sums(uses, idf)
    fields, kept_uses, row_senses = sums.compare()
    choices = Choices(*fields)
    weights = fit_weights(choices, shared, STIFFNESS) if adapt else shared
    logits, right, right_by_prior, total = sense_loops.judge(choices, weights)
    corrections = sums.correct(choices, kept_uses, row_senses, logits, _TERM_EPOCHS if adapt else 0)
    biases, rows, labels, values = sums.fold(weights, corrections, thrift * _LEAST_WORTH)
    model = linear_model.encode(uses.senses, biases, terms[rows], labels, values)
    return Fitted(model, right / total, right_by_prior / total) if total else Fitted(model, None, None)


def left_out_choices(uses: TrainingData, idf: Array) -> Choices:
    """Returns a mention's uses as evidence for the shared weights."""
    return Choices(*_sense_sums(uses, idf)[0].compare()[0])


def _sense_sums(uses: TrainingData, idf: Array) -> tuple[sense_loops.SenseSums, Array]:
    features = read_context_features(uses.contexts, uses.forms, uses.caseless, idf)
    numbers, terms = number_terms(features.terms)
    return sense_loops.SenseSums(uses, features, numbers, len(terms)), terms
