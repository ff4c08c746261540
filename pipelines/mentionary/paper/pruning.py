"""Gives a mention's model the pruner that the settings name, trained on the scrambled set F."""

import numpy as np

from mentionary.arrays import Array, find_all
from mentionary.paper import learning_model, pruner
from mentionary.paper.validation_sets import scrambled
from mentionary.scoring.mention_models import linear_model
from mentionary.scoring.mention_models.training_data import Uses
from mentionary.settings import Recipe
from mentionary.tables import Table, items_of
from mentionary.text.context_features import read_cues

NO_NOISE = np.zeros(0, np.uint32)


def likeness_of(uses: Uses, entities: Table) -> Array:
    rows = find_all(entities["key"], uses.senses).tolist()
    names = [items_of(entities, "words", row)[: entities["name_length"][row]] for row in rows]
    return pruner.title_likeness(uses.contexts.terms[uses.contexts.starts[0] : uses.contexts.ends[0]], names)


def with_pruner(model: Array, mention: int, uses: Uses, likeness: Array, idf: Array, recipe: Recipe) -> Array:
    contexts = scrambled(uses.contexts, "F", NO_NOISE, mention)
    if model[0] == linear_model.PAPER:
        scores = learning_model.score(model, contexts)
    else:
        cues = read_cues(contexts, uses.forms, uses.caseless, idf)
        scores = linear_model.score(model, cues, cues.values, np.arange(len(uses.labels)))
    counts = pruner.tally(linear_model.softmax(scores), uses.labels)
    if recipe.pruner == "mention":
        return pruner.attach(model, pruner.per_mention(counts, likeness, mention))
    if recipe.pruner == "candidate":
        return pruner.attach(model, pruner.per_candidate(counts, mention))
    return pruner.attach(model, pruner.by_threshold(counts, recipe.pruner_beta0, recipe.pruner_beta1))
