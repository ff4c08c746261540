"""This module applies each mention's own model to its uses."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from mentionary.arrays import Array
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.scoring.kernels import model_loops
from mentionary.scoring.mention_models import linear_model
from mentionary.scoring.mention_models.model_format import senses_of, split_off
from mentionary.scoring.mention_models.shards import stored_model
from mentionary.steps.passage import Passage
from mentionary.steps.state import LinkingState
from mentionary.text.context_features import ContextFeatures
from mentionary.text.contexts import Contexts


class ModelKind(Protocol):
    """How the models of one kind are applied. A release may hold several kinds, if a mention was rolled back."""

    def logits(self, model: Array, contexts: Contexts, features: ContextFeatures, uses: Array) -> Array:
        """Returns the logits of some uses, by use and sense."""

    def word_weights(self, model: Array, passage: Passage, use: int, key: int) -> list[tuple[int, float]]:
        """Returns tokens of a use's context, each with what it adds to a sense's lead over its closest rival."""


class LinearKind:
    """The default models, which are linear in the context features."""

    def logits(self, model: Array, contexts: Contexts, features: ContextFeatures, uses: Array) -> Array:
        return linear_model.score(model, features, uses)

    def word_weights(self, model: Array, passage: Passage, use: int, key: int) -> list[tuple[int, float]]:
        return linear_model.word_weights(model, passage.context_features, use, key)


@dataclass(frozen=True)
class MentionModels:
    """The models of one release. As a step, it sets the `model_probabilities` of the passage in hand."""

    kb: KnowledgeBase
    kinds: Mapping[int, ModelKind]  # by the first word of a stored model

    def run(self, state: LinkingState) -> None:
        state.passage.model_probabilities = self.probabilities(state.passage)

    def model_of(self, mention: int) -> Array:
        """Returns a mention's model without its pruner. It is empty if there is none."""
        return split_off(stored_model(self.kb, mention))[0]

    def probabilities(self, passage: Passage) -> Array:
        """Returns a probability for each row of the shortlist, or -1 if no model covers it."""
        probabilities = np.full(len(passage.shortlist.keys), -1.0)
        for mention, uses in passage.by_mention(min_candidates=2):
            if len(model := self.model_of(mention)):
                logits = self.kinds[model.item(0)].logits(model, passage.contexts, passage.context_features, uses)
                model_loops.place(logits, senses_of(model), uses, passage.shortlist, probabilities)
        return probabilities
