"""First paper, section 7: a mention's pruner is trained on the scrambled set F, and can turn its answer into NIL."""

from dataclasses import dataclass

import numpy as np

from mentionary.arrays import Array
from mentionary.kb.entities import EntityTable
from mentionary.learning.probabilities import softmax
from mentionary.paper import pruner
from mentionary.paper.validation_sets import scrambled
from mentionary.scoring.mention_models.model_format import senses_of, split_off, with_pruner_table
from mentionary.scoring.mention_models.model_scores import MentionModels
from mentionary.scoring.mention_models.shards import stored_model
from mentionary.scoring.mention_models.training_data import ModelTrainer, TrainingData
from mentionary.settings import Recipe
from mentionary.steps.state import LinkingState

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
    """Records which candidates of the passage in hand their mention's pruner would not let through."""

    models: MentionModels

    def run(self, state: LinkingState) -> None:
        passage = state.passage
        probabilities, (offsets, _, keys, entities) = self.models.probabilities(passage), passage.shortlist
        for mention, uses in passage.by_mention():
            model, table = split_off(stored_model(self.models.kb, mention))
            if not len(table):
                continue
            numbers = {key: number for number, key in enumerate(senses_of(model).tolist())}
            for use in uses.tolist():
                rows = offsets[use] + np.flatnonzero(probabilities[offsets[use] : offsets[use + 1]] >= 0)
                senses = np.array([numbers[key] for key in keys[rows].tolist()], np.int64)
                is_kept = pruner.keeps(table, senses, probabilities[rows])
                passage.candidate_scores[use].pruned = entities[rows[~is_kept]].tolist()


class ZeroPruned:
    """Scores a pruned answer as zero. A short form that follows its long one is not pruned."""

    def run(self, state: LinkingState) -> None:
        for span, scores in enumerate(state.candidate_scores):
            if scores.pruned and state.best.sources[span] == span and state.best.rows[span] in scores.pruned:
                state.scores[span] = 0
