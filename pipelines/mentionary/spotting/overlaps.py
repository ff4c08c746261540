"""Every source proposes mentions, and this module alone settles their overlaps.

Within one source, the proposals that put the most weight on the text win. They then displace what sources of a lower
priority have left, unless they yield to a longer mention around them.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mentionary.arrays import NO_ROWS, Array, pick
from mentionary.spotting.kernels import overlap_loops
from mentionary.text.spans import overlap_any

# The kinds of longer mention that a proposal can yield to, as bits.
ANY, A_NAME, A_KNOWN_PHRASE = 1, 2, 4
# It yields to whatever overlaps it, however short.
ANY_OVERLAP = 8


class Spotted(NamedTuple):
    """Token ranges in the order of their starts."""

    starts: Array
    ends: Array
    is_name: Array
    link_probabilities: Array  # that an editor would link it
    bound_probabilities: Array  # that these are its bounds

    @classmethod
    def for_certain(cls, starts: Array, ends: Array, is_name: Array | bool = True) -> "Spotted":
        """Returns some ranges as mentions that leave no doubt."""
        return cls(starts, ends, np.full(len(starts), is_name), *np.ones((2, len(starts))))

    def select(self, rows: Array) -> "Spotted":
        """Returns some of the ranges."""
        return Spotted(*[column[rows] for column in self])


NOTHING_SPOTTED = Spotted.for_certain(NO_ROWS, NO_ROWS)


class Proposed(NamedTuple):
    """What one source proposes."""

    mentions: Spotted
    weights: Array | None  # of each of a proposal's words; None if they do not overlap
    yields_to: Array | int = 0


def best_apart(starts: Array, ends: Array, weights: Array) -> tuple[Array, Array]:
    """Returns the rows of the heaviest ranges that do not overlap, and each one's share of the weight at its place."""
    return overlap_loops.best_apart(starts, ends, weights)


def resolve(kept: Spotted, proposed: Proposed, are_known: Callable[[Array, Array], Array]) -> Spotted:
    """Returns some mentions that do not overlap, after the proposals of a source with a higher priority."""
    new, weights, yields_to = proposed
    if len(new.starts) and len(kept.starts):
        rows = kept.starts.searchsorted(new.starts, side="right") - 1
        starts, ends = pick(kept.starts, rows), pick(kept.ends, rows)
        kinds = ANY_OVERLAP * overlap_any(new.starts, new.ends, kept.starts, kept.ends)
        if (is_inside := (ends >= new.ends) & (ends - starts > new.ends - new.starts)).any():
            kinds |= is_inside * (ANY | A_NAME * kept.is_name[rows] | A_KNOWN_PHRASE * are_known(starts, ends))
        if not (stays := kinds & yields_to == 0).all():
            new, weights = new.select(stays), None if weights is None else weights[stays]
    if len(new.starts) > 1 and weights is not None:
        new = new.select(best_apart(new.starts, new.ends, weights)[0])
    if not (len(new.starts) and len(kept.starts)):
        return new if len(new.starts) else kept
    stays = ~overlap_any(kept.starts, kept.ends, new.starts, new.ends)
    joined = Spotted(*[np.concatenate((old[stays], own)) for old, own in zip(kept, new, strict=True)])
    return joined.select(joined.starts.argsort())
