"""The reranker's features, which `groups` lists, are filled in for the slots that have a candidate."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.libc.math import log, log1p, rint, sqrt
from cython.cimports.mentionary.coherence.groups import (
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
    SUPPORTS,
)
from cython.cimports.mentionary.kernels.dense import add_bytes, add_scaled, dot, make_unit
from cython.cimports.mentionary.kernels.views import (
    ByteVectors,
    DoubleRows,
    FloatBlocks,
    FloatRows,
    Floats,
    Index,
    Int32Rows,
    Int64s,
    OutDoubles,
    OutFloatBlocks,
    OutFloatRows,
    SlotVectors,
)

if TYPE_CHECKING:
    from mentionary.coherence.groups import MentionGroups

_MIN_DOUBT = 0.003


def add_own_signals(x: OutFloatBlocks, groups: MentionGroups) -> None:
    """Adds each candidate's probabilities and what the graph says of it."""
    bounds: Int64s = groups.bounds
    mentions: Int64s = groups.uses.mentions
    probabilities: FloatRows = groups.uses.probabilities
    priors: FloatRows = groups.uses.priors
    sizes: Int64s = groups.graph.sizes
    votes: Floats = groups.graph.votes
    popularity: DoubleRows = groups.graph.popularity
    marginals: FloatRows = groups.graph.marginals
    supports: FloatBlocks = groups.graph.supports
    totals: OutDoubles = np.zeros(len(sizes))
    group: Index = 0
    with cython.nogil:
        for use in range(len(sizes)):
            for slot in range(sizes[use]):
                totals[use] += probabilities[use, slot]
        for use in range(len(sizes)):
            others: float = 0
            level: Index = 0  # the candidates that the graph likes best, up to what damping has left
            group += use == bounds[group + 1]
            for voter in range(bounds[group], bounds[group + 1]):
                others += votes[voter] * totals[voter] if mentions[voter] != mentions[use] else 0
            for slot in range(sizes[use]):
                level += rint(marginals[use, slot]) == 0
            for slot in range(sizes[use]):
                x[use, slot, 0], x[use, slot, 1] = 1, log1p(others)
                signals = cython.address(x[use, slot, FIRST_SIGNAL])
                signals[LOGIT] = log(max(probabilities[use, slot], 1e-9) / max(1 - totals[use], _MIN_DOUBT))
                signals[PROBABILITY], signals[PRIOR] = probabilities[use, slot], priors[use, slot]
                signals[POPULARITY] = log(popularity[use, slot])
                signals[GRAPH_PROBABILITY] = 1.0 / level if rint(marginals[use, slot]) == 0 else 0
                signals[GRAPH_LOSS] = log(1 + min(-marginals[use, slot], 1.0 * (bounds[group + 1] - bounds[group])))
                for kind in range(SUPPORTS):
                    if supports[use, slot, kind]:
                        signals[FIRST_SUPPORT + kind] = log(1 + sqrt(supports[use, slot, kind]))


def add_fits(x: OutFloatBlocks, groups: MentionGroups, words: ByteVectors) -> None:
    """Adds how well each candidate's vector fits the words around its use, and the other uses' entities."""
    bounds: Int64s = groups.bounds
    mentions: Int64s = groups.uses.mentions
    probabilities: FloatRows = groups.uses.probabilities
    window: Int32Rows = groups.uses.window
    sizes: Int64s = groups.graph.sizes
    votes: Floats = groups.graph.votes
    entities: SlotVectors = groups.vectors
    group: Index = 0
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
                    add_bytes(context, cython.address(words[window[use, place], 0]), 1, size)
            group += use == bounds[group + 1]
            for voter in range(bounds[group], bounds[group + 1]):
                if mentions[voter] != mentions[use]:
                    add_scaled(others, cython.address(expected[voter, 0]), votes[voter], size)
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
