"""A mention's row of the lexicon says in which shapes it is spotted. Examples change that."""

import numpy as np

from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.registry.rows import Spotting
from mentionary.spotting.link_probability import to_byte
from mentionary.text.codes import CAPITAL, LOWER, OPENING, PUNCTUATED, SHAPES, SHOUTED

TAUGHT_PROBABILITY = int(to_byte(0.9))


def wiki_spotting(kb: KnowledgeBase, mention: int) -> Spotting | None:
    """Returns how the wiki spots a mention, if it knows it."""
    lexicon, aliases, (row,) = kb.wiki.lexicon_for(np.array([mention]))
    if row < 0:
        return None
    head, length = int(aliases.heads[row]), int(aliases.lengths[row])
    return Spotting(head, length, bool(lexicon.is_proper[row]), lexicon.probabilities[row].tolist())


def also_spotted_as(spotting: Spotting, shapes: set[int]) -> Spotting:
    """Returns a mention's row of the lexicon, changed so that it is spotted in some shapes and in those like them."""
    if shapes and (spotting.length > 1 or LOWER in shapes):
        shapes = shapes | (set(range(SHAPES)) - {PUNCTUATED})
    elif shapes - {SHOUTED}:
        shapes = shapes | {CAPITAL, SHOUTED, OPENING}
    raised = [
        max(probability, TAUGHT_PROBABILITY) if shape in shapes else probability
        for shape, probability in enumerate(spotting.probabilities)
    ]
    return spotting._replace(probabilities=raised)
