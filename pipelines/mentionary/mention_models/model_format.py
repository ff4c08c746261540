"""Every kind of mention model is stored as one array of 32-bit words, which begins in the same way.

    kind, senses K, size N | K entity keys, two words each | what the kind needs

A model with a pruner is: PRUNED, the table's length | the pruner's table | the model.
"""

from collections.abc import Callable

import numpy as np

from mentionary.arrays import Array

LINEAR, PAPER, PRUNED = 1, 2, 3
HEADER = 3
MAX_SENSES = 1 << 12  # of a linear model


def senses_of(model: Array) -> Array:
    """Returns the key of each sense that a model covers."""
    return model[HEADER : HEADER + 2 * model.item(1)].view(np.int64)


def split_off(stored: Array) -> tuple[Array, Array]:
    """Returns a stored model without its pruner, and the pruner's table, which is empty if it has none."""
    if not len(stored) or stored.item(0) != PRUNED:
        return stored, stored[:0]
    return stored[2 + stored[1] :], stored[2 : 2 + stored[1]]


def with_senses(stored: Array, renamed: Callable[[Array], Array]) -> Array:
    """Returns a copy of a stored model whose senses have other keys."""
    senses = senses_of(split_off(copy := stored.copy())[0])
    senses[:] = renamed(senses)
    return copy


def with_pruner_table(model: Array, table: Array) -> Array:
    """Returns a model and its pruner's table, as they are stored together."""
    return np.concatenate([np.array([PRUNED, len(table)], np.uint32), table, model])
