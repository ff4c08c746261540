"""A layer holds what users changed, and stands in front of the base."""

from pathlib import Path
from typing import NamedTuple, Protocol

from mentionary.arrays import Array
from mentionary.kb.aliases import AliasTable
from mentionary.kb.entities import EntityTable


class Patch(NamedTuple):
    """The rows that a layer has for one mention."""

    aliases: AliasTable  # these take the place of the base's rows with the same keys
    entities: EntityTable  # these are added, where the base lacks them


class Layer(Protocol):
    """What a `KnowledgeBase` asks of each of its layers. Mentions are arrays of keys."""

    def knows(self, mentions: Array) -> Array:
        """Marks the mentions that the layer has rows for."""

    def patches(self, mentions: Array) -> list[Patch]:
        """Returns its rows for those of the mentions that it knows."""

    def more_entities(self, mentions: Array, entities: Array) -> Array:
        """Returns the keys of whatever else it may answer with, for some mentions that have some candidates."""

    def files(self) -> list[Path]:
        """Returns the files that it reads."""

    def hold(self) -> None:
        """Reads now what it should not have to wait for when linking."""
