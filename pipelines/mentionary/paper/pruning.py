"""First paper, section 7: a mention's pruner is trained on the scrambled set F, and can turn its answer into NIL."""

from dataclasses import dataclass

import numpy as np

from mentionary.arrays import Array, owners, spread
from mentionary.core.passages import Passages
from mentionary.kb.entities import EntityTable
from mentionary.learning.probabilities import softmax
from mentionary.mention_models.model_format import senses_of, split_off, with_pruner_table
from mentionary.mention_models.model_scores import MentionModels
from mentionary.mention_models.shards import stored_model
from mentionary.mention_models.training_data import ModelTrainer, TrainingData
from mentionary.paper import pruner
from mentionary.paper.validation_sets import scrambled
from mentionary.settings import Recipe

_NO_NOISE = np.zeros(0, np.uint32)


def likeness_of(data: TrainingData, entities: EntityTable) -> Array:
    """Returns an array of (senses, 2), which says how alike the mention and each sense's name are."""
    names = [entities.title_words(row)[: entities.name_lengths[row]] for row in entities.rows_of(data.senses).tolist()]
    return pruner.title_likeness(data.contexts.terms[data.contexts.starts[0] : data.contexts.ends[0]], names)


def with_pruner(
    model: Array, mention: int, data: TrainingData, likeness: Array, trainer: ModelTrainer, recipe: Recipe
) -> Array:
    """Returns a mention's model together with the pruner that the recipe names."""
    scrambled_data = data._replace(contexts=scrambled(data.contexts, "F", _NO_NOISE, mention))
    counts = pruner.tally(softmax(trainer.logits(model, scrambled_data)), data.labels)
    if recipe.pruner == "mention":
        is_kept = pruner.per_mention(counts, likeness, mention)
    elif recipe.pruner == "candidate":
        is_kept = pruner.per_candidate(counts, mention)
    else:
        is_kept = pruner.by_threshold(counts, recipe.pruner_beta0, recipe.pruner_beta1)
    return with_pruner_table(model, pruner.pack(is_kept))


@dataclass(frozen=True)
class Prune:
    """A scorer, which marks the candidates that their mention's pruner would not let through."""

    models: MentionModels

    def __call__(self, passages: Passages) -> None:
        probabilities, (offsets, _, keys, _) = self.models.probabilities(passages), passages.shortlist
        passages.is_pruned = np.zeros(len(keys), bool)
        for mention, uses in passages.by_mention(np.unique(owners(offsets)[probabilities >= 0])).items():
            model, table = split_off(stored_model(self.models.kb, mention))
            if len(table):
                rows = spread(offsets[uses], offsets[uses + 1])
                rows = rows[probabilities[rows] >= 0]
                senses = (keys[rows, None] == senses_of(model)).argmax(axis=1)
                passages.is_pruned[rows] = ~pruner.keeps(table, senses, probabilities[rows])
