"""The base is the last segment of a release: all that a build made of a wiki. A catalogue alone has an empty one."""

from dataclasses import replace

from mentionary.arrays import Array
from mentionary.artefacts.artefact import Base
from mentionary.kb.aliases import ALIASES, AliasTable
from mentionary.kb.entities import ENTITIES, EntityTable
from mentionary.kb.entity_facts import ENTITY_FACTS, STORED_TYPES
from mentionary.kb.segments import Segment, rows_with
from mentionary.records import Entity
from mentionary.tables import string_at


class BaseSegment(Segment):
    """The wiki's aliases and entities."""

    def __init__(self, base: Base) -> None:
        self._base, self.aliases, self.entities = base, base[ALIASES], base[ENTITIES]

    def knows(self, mentions: Array) -> Array:
        return self.aliases.rows_of(mentions) >= 0

    def alias_rows(self, mentions: Array) -> list[AliasTable]:
        return [rows_with(self.aliases, mentions)] if len(self.aliases.keys) else [self.aliases]

    def entity_rows(self, mentions: Array, entities: Array) -> list[EntityTable]:
        return [rows_with(self.entities, entities)] if len(self.entities.keys) else [self.entities]

    def described(self, key: int, entity: Entity) -> Entity:
        if (row := self.entities.row_of(key)) < 0:
            return entity
        facts, url = self._base[ENTITY_FACTS], self._base.build.site.url(entity.title)
        kind, description = STORED_TYPES[facts["type"].item(row)], string_at(facts, "description", row)
        return replace(entity, type=kind, description=description or None, url=url)
