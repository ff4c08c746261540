"""Each shortlisted sense gets its share of a mention's counts."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.mentionary.kb.aliases import EXACT
from cython.cimports.mentionary.kernels.views import Bytes, Index, Int32s, Int64s, OutDoubles

if TYPE_CHECKING:
    from mentionary.arrays import Array
    from mentionary.kb.aliases import AliasTable

# These are added to every count. A sense that nobody links stays possible, and a title or redirect breaks a tie.
_UNLINKED, _UNLINKED_TITLE = 0.001, 0.01


def article_shares(aliases: AliasTable, offsets: Int64s, senses: Int64s) -> Array:
    """Returns each one's share of the articles behind its use's shortlist."""
    articles: Int32s = aliases.article_counts
    name_kinds: Bytes = aliases.name_kinds
    shares: OutDoubles = np.empty(len(senses))
    with cython.nogil:
        for use in range(len(offsets) - 1):
            total = 0.0
            for row in range(offsets[use], offsets[use + 1]):
                shares[row] = _smoothed(articles, name_kinds, senses[row])
                total += shares[row]
            for row in range(offsets[use], offsets[use + 1]):
                shares[row] /= total
    return shares.base


def link_shares(aliases: AliasTable, alias_rows: Int64s, offsets: Int64s, senses: Int64s) -> Array:
    """Returns each one's share of all its mention's links."""
    sense_offsets: Int32s = aliases.sense_offsets
    links: Int32s = aliases.link_counts
    name_kinds: Bytes = aliases.name_kinds
    shares: OutDoubles = np.empty(len(senses))
    with cython.nogil:
        for use in range(len(alias_rows)):
            alias, total = alias_rows[use], 0.0
            for sense in range(
                sense_offsets[alias] if alias >= 0 else 0, sense_offsets[alias + 1] if alias >= 0 else 0
            ):
                total += _smoothed(links, name_kinds, sense)
            for row in range(offsets[use], offsets[use + 1]):
                shares[row] = _smoothed(links, name_kinds, senses[row]) / total
    return shares.base


@cython.cfunc
@cython.nogil
def _smoothed(counts: Int32s, name_kinds: Bytes, sense: Index) -> float:
    if sense < 0:
        return _UNLINKED
    return counts[sense] + (_UNLINKED_TITLE if name_kinds[sense] & EXACT else _UNLINKED)
