"""The base is the last segment of a release: all that a build made of a wiki. A catalogue alone has an empty one."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mentionary.arrays import NO_ROWS, Array, find_all
from mentionary.artefacts.artefact import Base
from mentionary.corpus.titles import TITLES
from mentionary.kb.aliases import ALIASES, AliasTable
from mentionary.kb.entities import ENTITIES, EntityTable
from mentionary.kb.entity_facts import ENTITY_FACTS, NAME_SEPARATOR, STORED_TYPES
from mentionary.kb.lexicon import Lexicon, wiki_lexicon
from mentionary.kb.segments import Segment, rows_with
from mentionary.records import Entity
from mentionary.storage.stacks import Layer, Stack
from mentionary.tables import Table, string_at


class KnowledgeView(NamedTuple):
    """Tables that hold at least the rows of some mentions and their candidates, through all segments."""

    aliases: AliasTable
    entities: EntityTable


class BaseSegment(Segment):
    """The wiki as its dump had it. A method named `..._for` returns at least the rows of some keys: here, all."""

    changed_models: Sequence[Table] = ()

    def __init__(self, base: Base) -> None:
        self.base, self._whole = base, KnowledgeView(base[ALIASES], base[ENTITIES])

    def aliases_for(self, mentions: Array) -> AliasTable:
        return self._whole.aliases

    def entities_for(self, entities: Array) -> EntityTable:
        return self._whole.entities

    def view_for(self, mentions: Array, entities: Array) -> KnowledgeView:
        """Also has the entities of the mentions' senses."""
        return self._whole

    def titles_for(self, titles: Array) -> Table:
        return self.base[TITLES]

    def lexicon_for(self, phrases: Array) -> tuple[Lexicon, AliasTable, Array]:
        """Returns a lexicon, an alias table with the same rows, and the row of each phrase or -1."""
        return self._lexicon, self._whole.aliases, find_all(self._lexicon.keys, phrases)

    def attached_for(self, name: str, of_base: Table, entities: Array) -> tuple[Table, Array]:
        """Returns a table that the base has a row of for each entity, as its vectors, and each key's row or -1."""
        return of_base, self.nodes_of(entities)

    @property
    def reaches(self) -> list[Array]:
        """Those of all its phrases."""
        return [self._lexicon.reach]

    def knows(self, mentions: Array) -> Array:
        return self._whole.aliases.rows_of(mentions) >= 0

    def has(self, entities: Array) -> Array:
        """Marks the entities that it has."""
        return self._whole.entities.rows_of(entities) >= 0

    def nodes_of(self, entities: Array) -> Array:
        """Returns each entity's number in the link graph, or -1. That of a base's entity is its row."""
        return self._whole.entities.rows_of(entities)

    def keys_at(self, nodes: Array) -> Array:
        """Returns the key of the entity that has each number in the link graph."""
        return self._whole.entities.keys[nodes]

    def stack(self, name: str, of_base: Table) -> Stack:
        """Returns one of its tables in all its layers. The base's has a row for each entity, unless it has keys."""
        return Stack([Layer({"key": self._whole.entities.keys} | of_base)])

    def title_stack(self) -> Stack:
        """Returns the table of titles in all its layers, with the columns that each layer has."""
        return self.stack("titles", {name: self.base[TITLES][name] for name in ("key", "entity", "status")})

    def is_whole(self, view: KnowledgeView) -> bool:
        """Tells whether a view is the base's own tables, whose rows need no looking up."""
        return view is self._whole

    def retitled(self) -> list[tuple[EntityTable, Table]]:
        """Returns the entities whose titles the base's indexes lack, in parts that each have a title index."""
        return []

    def changed_keys(self, name: str) -> Array:
        """Returns the keys whose rows, in the `aliases` or the `entities`, may not be the base's."""
        return NO_ROWS

    def wikidata_ids(self) -> tuple[Array, Array, Array]:
        """Returns the key, the page id and Wikidata's number of each entity that has one."""
        of_base, changed = self._whole.entities, self.changed_keys("entities")
        own = rows_with(self.entities_for(changed), changed)
        rows = np.flatnonzero(of_base.qids)
        parts = (of_base, rows[find_all(changed, of_base.keys[rows]) < 0]), (own, np.flatnonzero(own.qids))
        columns = [(table.keys[kept], table.page_ids[kept], table.qids[kept]) for table, kept in parts]
        keys, page_ids, qids = map(np.concatenate, zip(*columns, strict=True))
        return keys, page_ids, qids

    def counts(self) -> dict[str, int]:
        """Returns the number of its `entities` and of its `aliases`."""
        return {"entities": len(self._whole.entities.keys), "aliases": len(self._whole.aliases.keys)}

    def title_of(self, key: int) -> str:
        """Returns the title of one of its entities."""
        return self._whole.entities.title(self._whole.entities.row_of(key))

    def facts_of(self, key: int) -> tuple[Table, int]:
        """Returns a table of `ENTITY_FACTS`, and an entity's row there or -1."""
        row = self._whole.entities.row_of(key)
        return self.base[ENTITY_FACTS] if row >= 0 else {}, row

    def other_names_of(self, key: int) -> list[str]:
        """Returns the commonest other names of one of its entities."""
        facts, row = self.facts_of(key)
        return string_at(facts, "aliases", row).split(NAME_SEPARATOR)

    def alias_rows(self, mentions: Array) -> list[AliasTable]:
        return [rows_with(table, mentions) if len((table := self._whole.aliases).keys) else table]

    def entity_rows(self, mentions: Array, entities: Array) -> list[EntityTable]:
        return [rows_with(table, entities) if len((table := self._whole.entities).keys) else table]

    def described(self, key: int, entity: Entity) -> Entity:
        facts, row = self.facts_of(key)
        if row < 0:
            return entity
        kind, description = STORED_TYPES[facts["type"].item(row)], string_at(facts, "description", row)
        return replace(entity, type=kind, description=description or None, url=self.base.build.site.url(entity.title))

    @cached_property
    def _lexicon(self) -> Lexicon:
        return wiki_lexicon(self.base)
