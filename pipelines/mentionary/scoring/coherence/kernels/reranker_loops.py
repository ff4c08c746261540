"""These loops fill in the reranker's features, which `reranker` lists, for the slots that have a candidate."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.libc.math import log, log1p, rint, sqrt
from cython.cimports.mentionary.kernels.views import (
    Doubles,
    FloatBlocks,
    FloatRows,
    FloatVectors,
    Index,
    Int32Rows,
    Int64Rows,
    Int64s,
    OutDoubles,
    OutFloatBlocks,
    OutFloatRows,
    SlotVectors,
)
from cython.cimports.mentionary.scoring.coherence.evidence import SUPPORTS
from cython.cimports.mentionary.scoring.coherence.kernels.dense import add_scaled, dot, make_unit
from cython.cimports.mentionary.scoring.coherence.reranker import (
    CONTEXT_FIT,
    ENTITY_FIT,
    FIRST_LEAD,
    FIRST_SIGNAL,
    FIRST_SUPPORT,
    GRAPH_LOSS,
    GRAPH_PROBABILITY,
    LOGIT,
    POPULARITY,
    PRIOR,
    PROBABILITY,
)

if TYPE_CHECKING:
    from mentionary.scoring.coherence.mention_groups import MentionGroup

_MIN_DOUBT = 0.003


def add_own_signals(x: OutFloatBlocks, group: MentionGroup, say: FloatRows, supports: FloatBlocks) -> None:
    """Adds each candidate's probabilities and what the graph says of it."""
    probabilities: FloatRows = group.uses.probabilities
    priors: FloatRows = group.uses.priors
    marginals: FloatRows = group.marginals
    places: Int64Rows = group.subgraph.places
    sizes: Int64s = group.subgraph.sizes
    popularity: Doubles = group.subgraph.popularity
    totals: OutDoubles = np.zeros(len(sizes))
    with cython.nogil:
        for use in range(len(sizes)):
            for slot in range(sizes[use]):
                totals[use] += probabilities[use, slot]
        for use in range(len(sizes)):
            others: float = 0
            level: Index = 0  # the candidates that the graph likes best, up to what damping has left
            for voter in range(len(sizes)):
                others += say[use, voter] * totals[voter]
            for slot in range(sizes[use]):
                level += rint(marginals[use, slot]) == 0
            for slot in range(sizes[use]):
                x[use, slot, 0], x[use, slot, 1] = 1, log1p(others)
                signals = cython.address(x[use, slot, FIRST_SIGNAL])
                signals[LOGIT] = log(max(probabilities[use, slot], 1e-9) / max(1 - totals[use], _MIN_DOUBT))
                signals[PROBABILITY], signals[PRIOR] = probabilities[use, slot], priors[use, slot]
                signals[POPULARITY] = log(popularity[places[use, slot]])
                signals[GRAPH_PROBABILITY] = 1.0 / level if rint(marginals[use, slot]) == 0 else 0
                signals[GRAPH_LOSS] = log(1 + min(-marginals[use, slot], 1.0 * len(sizes)))
                for kind in range(SUPPORTS):
                    if supports[use, slot, kind]:
                        signals[FIRST_SUPPORT + kind] = log(1 + sqrt(supports[use, slot, kind]))


def add_fits(x: OutFloatBlocks, group: MentionGroup, say: FloatRows, words: FloatVectors) -> None:
    """Adds how well each candidate's vector fits the words around its use, and the other uses' entities."""
    probabilities: FloatRows = group.uses.probabilities
    window: Int32Rows = group.uses.window
    sizes: Int64s = group.subgraph.sizes
    entities: SlotVectors = group.vectors
    size = words.shape[1]
    expected: OutFloatRows = np.zeros((len(sizes), size), np.float32)
    sums: OutFloatRows = np.empty((2, size), np.float32)
    context, others = cython.address(sums[0, 0]), cython.address(sums[1, 0])
    with cython.nogil:
        for use in range(len(sizes)):
            for slot in range(sizes[use]):
                vector = cython.address(entities[use, slot, 0])
                add_scaled(cython.address(expected[use, 0]), vector, probabilities[use, slot], size)
        for use in range(len(sizes)):
            sums[:, :] = 0
            for place in range(window.shape[1]):
                if window[use, place] >= 0:
                    add_scaled(context, cython.address(words[window[use, place], 0]), 1, size)
            for voter in range(len(sizes)):
                add_scaled(others, cython.address(expected[voter, 0]), say[use, voter], size)
            make_unit(context, size)
            make_unit(others, size)
            for slot in range(sizes[use]):
                vector = cython.address(entities[use, slot, 0])
                x[use, slot, FIRST_SIGNAL + CONTEXT_FIT] = dot(vector, context, size)
                x[use, slot, FIRST_SIGNAL + ENTITY_FIT] = dot(vector, others, size)


def add_leads(x: OutFloatBlocks, probabilities: FloatRows, first: Index, end: Index) -> None:
    """Adds how far each of some signals is above its mean over the use's candidates."""
    with cython.nogil:
        for use in range(len(x)):
            total: float = 0
            size = 0
            while size < probabilities.shape[1] and probabilities[use, size] > 0:
                total += probabilities[use, size]
                size += 1
            for signal in range(first, end):
                mean: float = 0
                for slot in range(size):
                    mean += probabilities[use, slot] * x[use, slot, FIRST_SIGNAL + signal]
                for slot in range(size):
                    x[use, slot, FIRST_LEAD + signal] = x[use, slot, FIRST_SIGNAL + signal] - mean / total
