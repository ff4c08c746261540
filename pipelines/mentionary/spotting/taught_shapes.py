"""A mention's row of the lexicon says in which shapes it is spotted. Examples change that."""

from mentionary.artefacts.artefact import Base
from mentionary.kb.aliases import ALIASES
from mentionary.kb.lexicon import wiki_lexicon
from mentionary.registry.rows import Spotting
from mentionary.spotting.link_probability import to_byte
from mentionary.text.codes import CAPITAL, LOWER, OPENING, PUNCTUATED, SHAPES, SHOUTED

TAUGHT_PROBABILITY = int(to_byte(0.9))


def wiki_spotting(base: Base, mention: int) -> Spotting | None:
    """Returns how the base spots a mention, if it knows it."""
    aliases = base[ALIASES]
    if (row := aliases.row_of(mention)) < 0:
        return None
    lexicon = wiki_lexicon(base)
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
