"""Gives a mention's model the pruner that the settings name, trained on the scrambled set F."""

import numpy as np

from mentionary.arrays import Array, find_all
from mentionary.local import linear, paper_model, pruners
from mentionary.local.cues import read_cues
from mentionary.local.scrambling import scrambled
from mentionary.local.uses import Uses
from mentionary.settings import Recipe
from mentionary.tables import Table, items_of

NO_NOISE = np.zeros(0, np.uint32)


def likeness_of(uses: Uses, entities: Table) -> Array:
    rows = find_all(entities["key"], uses.senses).tolist()
    names = [items_of(entities, "words", row)[: entities["name_length"][row]] for row in rows]
    return pruners.title_likeness(uses.contexts.terms[uses.contexts.starts[0] : uses.contexts.ends[0]], names)


def with_pruner(model: Array, mention: int, uses: Uses, likeness: Array, idf: Array, recipe: Recipe) -> Array:
    contexts = scrambled(uses.contexts, "F", NO_NOISE, mention)
    if model[0] == linear.PAPER:
        scores = paper_model.score(model, contexts)
    else:
        cues = read_cues(contexts, uses.forms, uses.caseless, idf)
        scores = linear.score(model, cues, cues.values, np.arange(len(uses.labels)))
    counts = pruners.tally(linear.softmax(scores), uses.labels)
    if recipe.pruner == "mention":
        return pruners.attach(model, pruners.per_mention(counts, likeness, mention))
    if recipe.pruner == "candidate":
        return pruners.attach(model, pruners.per_candidate(counts, mention))
    return pruners.attach(model, pruners.by_threshold(counts, recipe.pruner_beta0, recipe.pruner_beta1))
