"""A release is a stack of segments: the base, and in front of it a catalogue, examples and rules."""

from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

import numpy as np

from mentionary.arrays import NO_ROWS, Array
from mentionary.kb.aliases import AliasTable
from mentionary.kb.entities import EntityTable
from mentionary.records import Entity
from mentionary.tables import concatenate

KeyedTable = TypeVar("KeyedTable", AliasTable, EntityTable)


class Segment:
    """Adds, replaces or removes rows of the segments behind it. By default, it changes nothing.

    Mentions and entities are arrays of keys.
    """

    def knows(self, mentions: Array) -> Array:
        """Marks the mentions that it has something to say on."""
        return np.zeros(len(mentions), bool)

    def has_rows(self, mentions: Array, entities: Array) -> bool:
        """Tells whether `alias_rows` or `entity_rows` would return any."""
        return False

    def alias_rows(self, mentions: Array) -> list[AliasTable]:
        """Returns its rows for some mentions, which replace those behind. A row with no senses removes them all."""
        return []

    def entity_rows(self, mentions: Array, entities: Array) -> list[EntityTable]:
        """Returns its rows for some entities, and for those that only these mentions have. They too replace."""
        return []

    def further_entities(self, mentions: Array, entities: Array) -> Array:
        """Returns whatever else it may answer with, for some mentions that have some candidates."""
        return NO_ROWS

    def successors(self, entities: Array) -> Array:
        """Returns the entity that takes the place of each, or NIL_KEY for a removed one. With none, the same array."""
        return entities

    def described(self, key: int, entity: Entity) -> Entity:
        """Returns an entity's record with what this segment knows of it."""
        return entity

    def named_entities(self) -> Iterable[EntityTable]:
        """Returns the entities that only a user's correction names, and that no index therefore lists."""
        return ()

    def files(self) -> list[Path]:
        """Returns the files that it reads."""
        return []

    def hold(self) -> None:
        """Reads now what it should not have to wait for when linking."""


def rows_with(table: KeyedTable, keys: Array) -> KeyedTable:
    """Returns a copy of the rows that have some keys."""
    rows = table.rows_of(np.unique(keys))
    return table.take(rows[rows >= 0])


def joined_by_key(*tables: KeyedTable) -> KeyedTable:
    """Returns all rows, sorted by key. Of two rows with one key, the earlier table's wins."""
    if len(filled := [table for table in tables if len(table.keys)]) < 2:
        return (filled or tables)[0]
    joined = tables[0].from_columns(concatenate([table.columns() for table in filled]))
    return joined.take(np.unique(joined.keys, return_index=True)[1])
