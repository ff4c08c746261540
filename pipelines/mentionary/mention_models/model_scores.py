"""Each mention's own model scores its uses."""

from collections.abc import Mapping
from functools import lru_cache, partial
from typing import Protocol

import numpy as np

from mentionary.arrays import Array, lengths_of
from mentionary.core.passages import Passages
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.mention_models import linear_model
from mentionary.mention_models.kernels import model_loops
from mentionary.mention_models.model_format import split_off
from mentionary.mention_models.shards import stored_model
from mentionary.text.context_features import ContextFeatures
from mentionary.text.contexts import Contexts

_MODELS_HELD = 1 << 15  # as views of their shards


class ModelKind(Protocol):
    """How the models of one kind are applied. A release may hold several kinds, if a mention was rolled back."""

    def logits(self, model: Array, contexts: Contexts, features: ContextFeatures, uses: Array) -> Array:
        """Returns the logits of some uses, by use and sense."""

    def word_weights(
        self, model: Array, contexts: Contexts, features: ContextFeatures, use: int, key: int
    ) -> list[tuple[int, float]]:
        """Returns tokens of a use's context, each with what it adds to a sense's lead over its closest rival."""


class LinearKind:
    """The default models, which are linear in the context features."""

    def logits(self, model: Array, contexts: Contexts, features: ContextFeatures, uses: Array) -> Array:
        return linear_model.score(model, features, uses)

    def word_weights(
        self, model: Array, contexts: Contexts, features: ContextFeatures, use: int, key: int
    ) -> list[tuple[int, float]]:
        return linear_model.word_weights(model, features, use, key)


class MentionModels:
    """A scorer, which sets `model_probabilities`. `kinds` go by the first word of a stored model."""

    def __init__(self, kb: KnowledgeBase, kinds: Mapping[int, ModelKind]) -> None:
        self.kb, self.kinds, self.model_of = kb, kinds, lru_cache(_MODELS_HELD)(partial(_model_of, kb))

    def __call__(self, passages: Passages) -> None:
        passages.model_probabilities = self.probabilities(passages)

    def probabilities(self, passages: Passages) -> Array:
        """Returns a probability for each row of the shortlist, or -1 if no model covers it."""
        shortlist = passages.shortlist
        probabilities, uses = np.full(len(shortlist.keys), -1.0), (lengths_of(shortlist.offsets) > 1).nonzero()[0]
        if not len(uses):
            return probabilities
        # The uses of one mention follow each other, while its model is in the processor's cache.
        uses, features = uses[passages.phrases.mentions[uses].argsort()], passages.context_features
        models = list(map(self.model_of, passages.phrases.mentions[uses].tolist()))
        if others := model_loops.apply_linear(models, uses, features, shortlist, probabilities):
            for mention, own in passages.by_mention(np.array(others)).items():
                logits = self.kinds[(model := self.model_of(mention)).item(0)].logits(
                    model, passages.contexts, features, own
                )
                model_loops.place(model, logits.astype(np.float64), own, shortlist, probabilities)
        return probabilities


def _model_of(kb: KnowledgeBase, mention: int) -> Array:
    """Returns a mention's model without its pruner. It is empty if there is none."""
    return split_off(stored_model(kb, mention))[0]
