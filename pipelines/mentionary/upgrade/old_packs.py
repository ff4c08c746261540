"""These functions give the arrays of a pack in today's format, whichever format it was stored in.

Before format 4, a table had a value for each slot, which all terms with those low bits shared, and did not say which
terms it had. Today's table reads the same if every slot is free, and holds that value.
"""

import numpy as np

from mentionary.arrays import Array
from mentionary.tables import Table, prefixed, string_column, unprefixed
from mentionary.text.term_tables import FREE


def upgraded_word_weights(stored: Table) -> Table:
    """Returns the arrays of `WordWeights`."""
    if stored["idf"].ndim == 2:
        return stored
    return stored | {name: _in_free_slots(stored[name]) for name in ("idf", "frequency")}


def upgraded_trigrams(stored: Table) -> Table:
    """Returns the arrays of a `TrigramIndex`."""
    if "hashes" in stored:
        return stored
    return stored | {"hashes": _free_slots(stored["idf"]), "idf": _in_free_slots(stored["idf"])}


def upgraded_type_model(stored: Table) -> Table:
    """Returns the arrays of a `TypeModel`."""
    return stored if "features" in stored else stored | {"features": _free_slots(stored["weights"])}


def upgraded_catalogue(stored: Table) -> Table:
    """Returns the arrays of a catalogue."""
    if stored["idf"].ndim == 2:
        return stored
    upgraded = stored | prefixed("names/trigrams", upgraded_trigrams(unprefixed("names/trigrams", stored)))
    upgraded |= {"idf": _in_free_slots(stored["idf"]), "disowned": np.zeros(0, np.int64)}
    if "encoder/name_keys" in stored:
        # Its vectors depended on their batches, so the next load must use none of them again.
        upgraded |= string_column("encoder/pooling", ["mean"]) | {"encoder/name_keys": np.zeros(0, np.int64)}
    return upgraded


def _free_slots(by_slot: Array) -> Array:
    return np.full(len(by_slot), FREE, np.uint32)


def _in_free_slots(weights: Array) -> Array:
    return np.column_stack([_free_slots(weights), weights.view(np.uint32)])
