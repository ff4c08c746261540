"""A word beside a name may be part of the mention, as `chronic` often is. Then the name alone has the wrong bounds."""

from collections.abc import Callable

import numpy as np

from mentionary.arrays import Array, run_starts
from mentionary.core.batch import NameUses
from mentionary.learning.probabilities import sigmoid
from mentionary.spotting.listed.neighbours import LEFTWARDS, RIGHTWARDS, Neighbours
from mentionary.text.phrases import MAX_MENTION_WORDS

# Gives the probability that each of some next words joins. It takes their keys, and the token of each word that could
# qualify a name in lower case, or else -1.
Joins = Callable[[Array, Array], Array]
_MOST_JOINS = 4  # on each side
_LIKELY = 0.55


def with_longer_ranges(uses: NameUses, is_lower: Array, neighbours: Neighbours, joins_of: Joins) -> NameUses:
    """Adds the range around each use whose next words likely join it, and doubts the bounds of the use itself."""
    edges = {LEFTWARDS: uses.starts.copy(), RIGHTWARDS: uses.ends - 1}
    alone, joined = uses.probabilities.copy(), uses.probabilities.copy()
    for step, own in edges.items():
        rows = np.arange(len(own))
        for number in range(_MOST_JOINS):
            keys, farthest = neighbours.next_words(own[rows], step)
            joins = joins_of(keys, np.where(is_lower[rows] & (keys != 0) & (farthest == own[rows] - 1), farthest, -1))
            alone[rows] *= 1 if number else 1 - joins
            joined[rows] *= np.where(goes_on := joins > _LIKELY, np.sqrt(joins), 1 - joins)
            if not len(rows := rows[goes_on]):
                break
            own[rows] = farthest[goes_on]
    starts, ends = edges[LEFTWARDS], edges[RIGHTWARDS] + 1
    is_new = (uses.rows_at(starts, ends) < 0) & (ends - starts <= MAX_MENTION_WORDS) & np.isfinite(uses.logits)
    longer = NameUses(starts, ends, uses.mentions, uses.logits, joined).select(is_new)
    return in_order(uses._replace(probabilities=alone), longer)


def in_order(*parts: NameUses) -> NameUses:
    """Returns some uses together. Of two with the same range, the likelier stays."""
    uses = NameUses(*map(np.concatenate, zip(*parts, strict=True)))
    order = np.lexsort((-uses.probabilities * sigmoid(uses.logits), uses.ends, uses.starts))
    return uses.select(order[run_starts(uses.starts[order], uses.ends[order])])
